"""Order hypotheses: causes before their effects, then by what they explain, onset and depth."""

from math import inf
from typing import get_args

from rca.reason.case import Case
from rca.reason.correlation import LOOSE
from rca.reason.refinement import may_lie_behind, outranks
from rca.state import OTHER, Hypothesis, Layer, MatrixRow, Status

Rows = dict[str, MatrixRow]

CLOCK_SLACK = 120  # seconds by which an effect may seem to precede its cause


def rank(case: Case, hypotheses: list[Hypothesis], rows: Rows) -> list[Hypothesis]:
    ordered = sorted(hypotheses, key=lambda h: _strength(case, h, rows[h.id]))
    supported = [h for h in ordered if h.status == "SUPPORTED"]
    known = [h for h in supported if h.cause != OTHER]
    causes = _mark_effects(case, known, rows)
    for proposal in (h for h in supported if h.cause == OTHER):
        row = rows[proposal.id]
        behind = [
            cause
            for cause in causes
            if cause.cause != OTHER and may_lie_behind(case, proposal, row, rows[cause.id])
        ]
        if causes and causes[0] not in behind:
            proposal.reason = f"A rival: the evidence fits it, but {causes[0].id} is better shown."
        elif causes and not outranks(case, proposal, row, causes[0], rows[causes[0].id]):
            proposal.reason = f"It may lie behind {causes[0].id}, but the rules cannot verify that."
            proposal.behind = causes[0].id
        else:
            # Another finding that says why is a fault of its own, whatever the proposal claims.
            modes = case.catalog.modes
            steps = behind[:1] + [c for c in behind[1:] if modes[c.cause].at_most != "HIGH"]
            for cause in steps:
                _follows(cause, proposal)
            causes = [proposal, *(cause for cause in causes if cause not in steps)]
    first = {cause.id for cause in causes}
    return causes + [h for h in ordered if h.id not in first]


def causes_among(ranked: list[Hypothesis]) -> list[Hypothesis]:
    """The faults found: more than one when none explains the others."""
    supported = [h for h in ranked if h.status == "SUPPORTED" and not h.effect_of]
    return supported[:1] + [h for h in supported[1:] if h.cause != OTHER]


def covers(cause: MatrixRow, effect: MatrixRow) -> bool:
    """All that `effect` rests on would follow from `cause`."""
    rests_on = set(effect.required) & set(effect.explained)
    return bool(rests_on) and rests_on <= set(cause.explained)


def _mark_effects(case: Case, supported: list[Hypothesis], rows: Rows) -> list[Hypothesis]:
    def leads_to(cause: Hypothesis, effect: Hypothesis) -> bool:
        return (
            cause is not effect
            and covers(rows[cause.id], rows[effect.id])
            and not _too_early(case, rows[effect.id], rows[cause.id])
        )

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
    """An object's times say when it was created or noticed, so only measurements can show this."""
    began = [case.evidence[id_] for id_ in cause.required]
    if not all(item.type == "metric" and item.timestamp for item in began):
        return False
    seen = [
        item.timestamp.timestamp()
        for item in case.items(effect.required)
        if item.timestamp and item.type == "metric" and item.abnormal
    ]
    return max(seen, default=inf) < onset(case, cause) - CLOCK_SLACK


def onset(case: Case, row: MatrixRow) -> float:
    """The earliest that it may have begun; never, if it was so before the data begins."""
    items = (item for item in case.items(row.required) if item.abnormal)
    return min((i.timestamp.timestamp() - i.lag for i in items if i.timestamp), default=inf)


def _strength(case: Case, hypothesis: Hypothesis, row: MatrixRow) -> tuple[object, ...]:
    mode = case.catalog.modes.get(hypothesis.cause)
    return (
        get_args(Status).index(hypothesis.status),
        row.unconfirmed in LOOSE,
        not mode or mode.at_most != "HIGH",
        -hypothesis.support_score,
        -len(row.explained),
        onset(case, row),
        get_args(Layer).index(hypothesis.layer),
        hypothesis.cause,
        hypothesis.entity.key,
    )
