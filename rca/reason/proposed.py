"""The rules for a hypothesis that a runbook or the model proposes.

The proposer only points at evidence. What counts, and what it adds up to, is decided here.
"""

from collections.abc import Iterable
from datetime import timedelta

from rca.reason.case import Case
from rca.reason.citations import admissible, itself, may_depend, names, stems
from rca.reason.symptoms import unfamiliar_severity
from rca.state import Entity, Evidence, Hypothesis, MatrixRow, Status

# An effect may be seen this long before its cause, as sources sample and report at different rates.
_SLACK = timedelta(minutes=10)
_UNLIKE = 5  # times, between all of one series and all of its peers
_HOST_KINDS = ("node", "drive")


def row_for(case: Case, hypothesis: Hypothesis) -> MatrixRow:
    entity = hypothesis.entity
    supporting = admissible(case, hypothesis.cited_for, entity)
    own = _first_hand(case, supporting, entity)
    # Trouble further off is no proof of the cause, but the cause may account for it.
    effects = [
        item
        for item in case.items(dict.fromkeys(hypothesis.cited_for))
        if item.abnormal
        and (item in supporting or may_depend(case, item.subject, entity))
        and not _precedes(item, own)
    ]
    against = admissible(case, hypothesis.cited_against, entity)
    lacking = []
    if not own and len({_writer(item) for item in supporting if item.abnormal}) < 2:
        lacking.append(f"Evidence from {entity.label} itself")
    # A runbook that describes the observation stands in for the second one.
    if _observations([*supporting, *effects]) + (hypothesis.author == "runbook") < 2:
        lacking.append(f"A second, independent observation of {entity.label}")
    if not _shows_fault(case, [*supporting, *effects]):
        lacking.append("A fault that this would account for")
    return MatrixRow(
        hypothesis_id=hypothesis.id,
        supporting=_ids(supporting),
        contradicting=_ids(item for item in against if item not in supporting),
        missing=[*lacking, *hypothesis.wanted],
        required=_ids(own + [item for item in supporting if item.abnormal and item not in own]),
        critical_missing=lacking,
        explained=_ids(effects),
    )


def judge(case: Case, hypothesis: Hypothesis, row: MatrixRow) -> tuple[Status, float, str]:
    """The status, the support score and the reason for them."""
    label = hypothesis.entity.label
    seen = _observations(case.items([*row.supporting, *row.explained]))
    against = case.items(row.contradicting)
    own = itself(case, hypothesis.entity)
    if ruling := [item for item in against if item.subject in own]:
        return "CONTRADICTED", 0.0, f"Ruled out by {', '.join(_ids(ruling))}."
    if not _observations(case.items(row.supporting)):
        return "UNKNOWN", 0.0, f"No evidence offered for it shows anything wrong with {label}."
    score = seen / (seen + 2 + 2 * len(against))
    if not _shows_fault(case, case.items([*row.supporting, *row.explained])):
        return "WEAK", round(score * 0.3, 2), "It accounts for no fault that was seen."
    if row.critical_missing:
        reason = f"Not yet seen: {'; '.join(row.critical_missing)}."
    elif len(against) >= seen:
        reason = f"As much speaks against it as for it: {', '.join(row.contradicting)}."
    elif hypothesis.author == "model" and hypothesis.initial_confidence == "LOW":
        reason = "The evidence allows it, but the model offered it only as a possibility."
    else:
        # Checked citations cannot prove a cause, so the score stays under 0.8.
        reason = f"{seen} checked observations agree with it; no catalog rule confirms it."
        return "SUPPORTED", round(0.5 + 0.3 * score, 2), reason
    return "PARTIALLY_SUPPORTED", round(score * 0.5, 2), reason


def outranks(
    case: Case,
    proposed: Hypothesis,
    proposed_row: MatrixRow,
    catalog_hypothesis: Hypothesis,
    catalog_row: MatrixRow,
) -> bool:
    """Whether a supported proposal makes a supported catalog finding a later step of its chain.

    Whoever can write a log line can steer the model, and the model can cite real ids. So a finding
    that says why is never displaced, blame never leaves a host, and otherwise it moves only to
    something with an abnormal measurement of its own.
    """
    if case.catalog.modes[catalog_hypothesis.cause].at_most == "HIGH":
        return False
    if proposed.author == "model" and proposed.initial_confidence != "HIGH":
        return False
    if not set(catalog_row.required) & set(proposed_row.explained):
        return False
    beyond = case.items(id_ for id_ in proposed_row.supporting if id_ not in catalog_row.required)
    if _observations(beyond) + (proposed.author == "runbook") < 2:
        return False
    unread = [i for i in beyond if i.standing != "normal" and i.id not in catalog_row.supporting]
    if not _tells_more(proposed, unread, catalog_hypothesis, catalog_row):
        return False
    cause, finding = proposed.entity, catalog_hypothesis.entity
    if cause.key in itself(case, finding):
        return True
    own = _first_hand(case, unread, cause)
    return _rests_on(case, finding, cause, own) and any(
        item.type != "log"
        and item.id not in catalog_row.explained
        and (alarming(case, item) or (not item.origin and _unlike_peers(case, item)))
        for item in own
    )


def alarming(case: Case, item: Evidence) -> bool:
    """It is by itself a sign that something is wrong, and not merely unusual."""
    signal = case.catalog.signals.get(item.signal)
    return item.abnormal and (signal.severity if signal else unfamiliar_severity(item)) != "LOW"


def _rests_on(case: Case, victim: Entity, cause: Entity, seen_there: list[Evidence]) -> bool:
    if victim.kind in _HOST_KINDS:
        return False
    if cause.kind not in _HOST_KINDS:
        return may_depend(case, victim.key, cause)
    runs_on = case.graph.hosts(victim.key)
    return (
        not runs_on
        or bool(runs_on & case.graph.hosts(cause.key))
        or any(names(item.raw, victim) for item in seen_there)
    )


def _tells_more(
    proposed: Hypothesis, unread: list[Evidence], finding: Hypothesis, finding_row: MatrixRow
) -> bool:
    """It speaks of something that the finding leaves out. Any model can cite a few more ids."""
    new = [
        i for i in unread if not i.signal or i.type == "log" or i.id not in finding_row.explained
    ]
    if proposed.author == "runbook":
        return bool(new)
    said = stems(proposed.description) - stems(f"{finding.description} {proposed.entity.label}")
    return len(said & stems(" ".join(f"{i.name} {i.raw or i.summary}" for i in new))) >= 2


def _shows_fault(case: Case, items: list[Evidence]) -> bool:
    """A fault may log no word of alarm and move no series. It then takes a line that a person
    picked out, and a reading that is unlike its peers'."""
    picked = [item for item in items if item.standing == "context" and not item.origin]
    return any(alarming(case, item) for item in items) or (
        any(item.type != "metric" for item in picked)
        and any(_unlike_peers(case, item) for item in picked if item.type == "metric")
    )


def _unlike_peers(case: Case, reading: Evidence) -> bool:
    own: list[float] = []
    peers: list[float] = []
    for item in case.showing(""):
        if item.name == reading.name and isinstance(item.value, float):
            (own if item.subject == reading.subject else peers).append(abs(item.value))
    if not own or not peers:
        return False
    return min(own) > _UNLIKE * max(peers) or _UNLIKE * max(own) < min(peers)


def _first_hand(case: Case, items: list[Evidence], entity: Entity) -> list[Evidence]:
    """What was seen on the entity or in it, as opposed to what another's log says about it."""
    own = itself(case, entity) | set(case.graph.parts(entity.key))
    return [
        item
        for item in items
        if item.standing != "normal"
        and item.subject in own
        and (item.signal or not item.observer or item.observer in own)
    ]


def _observations(items: Iterable[Evidence]) -> int:
    """Samples of one series and repeats of one line are one; a healthy reading is none."""
    return len(
        {
            (item.subject, item.name)
            if item.type == "metric"
            else (_writer(item), item.raw or item.id)
            for item in items
            if item.standing != "normal"
        }
    )


def _writer(item: Evidence) -> str:
    return item.observer or item.subject


def _precedes(effect: Evidence, cause: list[Evidence]) -> bool:
    """It began well before the cause did. Only abnormal evidence has an onset."""
    onsets = [i.timestamp - timedelta(seconds=i.lag) for i in cause if i.abnormal and i.timestamp]
    if not effect.timestamp or not onsets or len(onsets) < len(cause):
        return False
    return effect.timestamp < min(onsets) - _SLACK


def _ids(items: Iterable[Evidence]) -> list[str]:
    return [item.id for item in items]
