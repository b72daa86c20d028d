"""The rules for a hypothesis that a runbook or the model proposes.

The proposer only points at evidence. What counts, and what it adds up to, is decided here.
"""

from collections.abc import Iterable
from datetime import timedelta

from rca.reason.case import Case
from rca.reason.citations import admissible, itself, may_depend
from rca.reason.observations import alarming, first_hand, observations, unlike_peers, writer
from rca.state import Evidence, Hypothesis, MatrixRow, Status

# An effect may be seen this long before its cause, as sources sample and report at different rates.
_SLACK = timedelta(minutes=10)


def row_for(case: Case, hypothesis: Hypothesis) -> MatrixRow:
    entity = hypothesis.entity
    supporting = admissible(case, hypothesis.cited_for, entity)
    own = first_hand(case, supporting, entity)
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
    if not own and len({writer(item) for item in supporting if item.abnormal}) < 2:
        lacking.append(f"Evidence from {entity.label} itself")
    # A runbook that describes the observation stands in for the second one.
    if observations([*supporting, *effects]) + (hypothesis.author == "runbook") < 2:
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
    seen = observations(case.items([*row.supporting, *row.explained]))
    against = case.items(row.contradicting)
    own = itself(case, hypothesis.entity)
    if ruling := [item for item in against if item.subject in own]:
        return "CONTRADICTED", 0.0, f"Ruled out by {', '.join(_ids(ruling))}."
    if not observations(case.items(row.supporting)):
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


def _shows_fault(case: Case, items: list[Evidence]) -> bool:
    """A fault may log no word of alarm and move no series. It then takes a line that a person
    picked out, and a reading that is unlike its peers'."""
    picked = [item for item in items if item.standing == "context" and not item.origin]
    return any(alarming(case, item) for item in items) or (
        any(item.type != "metric" for item in picked)
        and any(unlike_peers(case, item) for item in picked if item.type == "metric")
    )


def _precedes(effect: Evidence, cause: list[Evidence]) -> bool:
    """It began well before the cause did. Only abnormal evidence has an onset."""
    onsets = [i.timestamp - timedelta(seconds=i.lag) for i in cause if i.abnormal and i.timestamp]
    if not effect.timestamp or not onsets or len(onsets) < len(cause):
        return False
    return effect.timestamp < min(onsets) - _SLACK


def _ids(items: Iterable[Evidence]) -> list[str]:
    return [item.id for item in items]
