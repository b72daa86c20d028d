"""Order hypotheses: causes before their effects, then the most specific, then the fullest."""

from enum import IntEnum, auto
from math import inf
from typing import get_args

from rca.catalog import FailureMode
from rca.reason import effects
from rca.reason.case import Case
from rca.reason.correlation import LOOSE
from rca.reason.refinement import may_lie_behind, outranks, says_why
from rca.reason.widespread import joined
from rca.state import Hypothesis, Layer, MatrixRow, Status
from rca.state.topology import kind_of

Rows = dict[str, MatrixRow]


class Vagueness(IntEnum):
    """We say the most specific thing that is true."""

    MODE_SAYS_WHY = auto()
    ERROR_SAYS_WHY = auto()
    ERROR_SAYS_ROUGHLY = auto()
    MODE_SAYS_WHAT = auto()
    FAILED_CALL = auto()
    UNKNOWN_ERROR = auto()
    CHANGE = auto()
    SYMPTOM = auto()


def rank(case: Case, hypotheses: list[Hypothesis], rows: Rows) -> list[Hypothesis]:
    ordered = sorted(hypotheses, key=lambda h: _strength(case, h, rows[h.id]))
    supported = [h for h in ordered if h.status == "SUPPORTED"]
    causes = _mark_effects(case, [h for h in supported if not is_proposal(h)], rows)
    causes = joined(case, causes, rows)
    for proposal in filter(is_proposal, supported):
        row = rows[proposal.id]
        behind = [
            cause
            for cause in causes
            if not is_proposal(cause) and may_lie_behind(case, row, rows[cause.id])
        ]
        if causes and causes[0] not in behind and proposal.author != "model":
            proposal.reason = f"A rival: the evidence fits it, but {causes[0].id} is better shown."
        elif causes and not outranks(case, proposal, row, causes[0], rows[causes[0].id]):
            proposal.reason = f"It may lie behind {causes[0].id}, but the rules cannot verify that."
            proposal.behind = causes[0].id
        else:
            # Another finding that says why is a fault of its own, whatever the proposal claims.
            steps = behind[:1] + [cause for cause in behind[1:] if not says_why(case, cause)]
            for cause in steps:
                _follows(cause, proposal)
                if not proposal.repeats:  # the person may have cleared that very change
                    proposal.led_by = proposal.led_by or cause.led_by
            causes = [proposal, *(cause for cause in causes if cause not in steps)]
    first = {cause.id for cause in causes}
    return causes + [h for h in ordered if h.id not in first]


def is_proposal(hypothesis: Hypothesis) -> bool:
    """A runbook or the model put it forward, and the catalog has nothing of the kind."""
    return hypothesis.author != "catalog" and hypothesis.cause == "other"


def causes_among(ranked: list[Hypothesis]) -> list[Hypothesis]:
    """The faults found: more than one when none explains the others."""
    supported = [h for h in ranked if h.status == "SUPPORTED" and not h.effect_of]
    return supported[:1] + [h for h in supported[1:] if not is_proposal(h)]


def covers(cause: MatrixRow, effect: MatrixRow) -> bool:
    """All that `effect` rests on would follow from `cause`."""
    rests_on = set(effect.required) & set(effect.explained)
    return bool(rests_on) and rests_on <= set(cause.explained)


def vagueness(case: Case, hypothesis: Hypothesis) -> Vagueness:
    catalog = case.catalog
    if mode := catalog.modes.get(hypothesis.cause):
        return _of_mode(case, hypothesis, mode)
    kind = catalog.error_kinds.get(hypothesis.cause)
    if not kind or not kind.says_why:
        return Vagueness.CHANGE if kind else Vagueness.UNKNOWN_ERROR
    if kind.locus == "call":
        return Vagueness.FAILED_CALL
    return Vagueness.ERROR_SAYS_ROUGHLY if kind.generic else Vagueness.ERROR_SAYS_WHY


def _of_mode(case: Case, hypothesis: Hypothesis, mode: FailureMode) -> Vagueness:
    first, *others = (case.matching(clause, hypothesis.entity) for clause in mode.requires)
    if all(item.signal in case.catalog.symptoms for item in first):
        return Vagueness.MODE_SAYS_WHAT if mode.at_most == "HIGH" else Vagueness.SYMPTOM
    if mode.at_most == "HIGH":
        return Vagueness.MODE_SAYS_WHY
    if first[0].change:
        return Vagueness.CHANGE if hypothesis.led_by else Vagueness.SYMPTOM
    # One that rests on an error which says why, and on more, says at least as much as that error.
    lines = (item for items in (first, *others) for item in items if item.type == "log")
    says_more = any(effects.says_why(case, item) for item in lines)
    return Vagueness.MODE_SAYS_WHY if says_more else Vagueness.MODE_SAYS_WHAT


def _mark_effects(case: Case, supported: list[Hypothesis], rows: Rows) -> list[Hypothesis]:
    def leads_to(cause: Hypothesis, effect: Hypothesis) -> bool:
        if cause is effect or _too_early(case, rows[effect.id], rows[cause.id]):
            return False
        if case.graph.owner(cause.entity.key) == case.graph.owner(effect.entity.key):
            # Of two accounts of one entity, the vaguer never lies behind the more specific.
            gap = vagueness(case, effect) - vagueness(case, cause)
            if gap < 0 or (gap > 0 and effect.cause not in case.catalog.modes):
                return gap > 0
        elif (
            vagueness(case, cause) in (Vagueness.SYMPTOM, Vagueness.FAILED_CALL)
            and vagueness(case, effect) < Vagueness.MODE_SAYS_WHAT
        ):
            return False
        return covers(rows[cause.id], rows[effect.id])

    roots = [
        h for h in supported if not any(leads_to(c, h) and not leads_to(h, c) for c in supported)
    ]
    causes: list[Hypothesis] = []
    # Roots first, so that of two which explain each other the stronger is the cause.
    for hypothesis in roots + [h for h in supported if h not in roots]:
        candidates = causes if hypothesis in roots or not causes else causes + supported
        if cause := next((c for c in candidates if leads_to(c, hypothesis)), None):
            _follows(hypothesis, cause)
        else:
            causes.append(hypothesis)
    return causes


def _follows(effect: Hypothesis, cause: Hypothesis) -> None:
    effect.effect_of = cause.id
    effect.reason = f"Not a cause of its own: {cause.id} accounts for all that it rests on."


def _too_early(case: Case, effect: MatrixRow, cause: MatrixRow) -> bool:
    """No cause begins after its effect.

    An object's times say when it was created or noticed, and an error as old as its log may be
    older still, so only series and new errors can show that something began later.
    """
    began = [item for item in case.items(cause.required) if item.abnormal]
    if not began or not all(i.timestamp and i.type != "event" and not i.from_start for i in began):
        return False
    seen = [
        item.timestamp.timestamp()
        for item in case.items(effect.required)
        if item.timestamp and item.type != "event" and item.abnormal
    ]
    return max(seen, default=inf) < onset(case, cause) - 4 * case.catalog.thresholds["clock_error"]


def onset(case: Case, row: MatrixRow) -> float:
    """The earliest that it may have begun; never, if it was so before the data begins."""
    items = (item for item in case.items(row.required) if item.abnormal)
    return min((i.timestamp.timestamp() - i.lag for i in items if i.timestamp), default=inf)


def _ignores_the_errors(case: Case, row: MatrixRow) -> bool:
    """Programs on the path say what is wrong, and it accounts for none of what they say."""
    errors = (i for i in case.abnormal if not i.apart and case.catalog.kind_of(i))
    said = {i.id for i in errors if case.catalog.alarming(i) and (i.severity or i.type == "event")}
    of_a_drive = any(i.error and kind_of(i.subject) == "drive" for i in case.items(row.required))
    return bool(said) and not of_a_drive and said.isdisjoint([*row.supporting, *row.explained])


def _strength(case: Case, hypothesis: Hypothesis, row: MatrixRow) -> tuple[object, ...]:
    suspect = hypothesis.status != "SUPPORTED"
    return (
        get_args(Status).index(hypothesis.status),
        row.unconfirmed in LOOSE,
        _ignores_the_errors(case, row),
        0 if suspect else vagueness(case, hypothesis),
        suspect and hypothesis.initial_confidence == "LOW",
        -len(hypothesis.path) if suspect else 0,
        -hypothesis.support_score,
        -len(row.explained),
        onset(case, row),
        get_args(Layer).index(hypothesis.layer),
        hypothesis.cause,
        hypothesis.entity.key,
    )
