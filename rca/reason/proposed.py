"""The rules for a hypothesis that a runbook or the model proposes.

The proposer only points at evidence. What counts, and what it adds up to, is decided here.
"""

from collections.abc import Iterable
from datetime import timedelta

from rca.reason.case import Case
from rca.reason.citations import admissible, itself, may_depend, on_path
from rca.reason.observations import first_hand, observations, shows_fault, writer
from rca.state import Evidence, Hypothesis, MatrixRow, Status

# An effect may be seen this long before its cause, as sources sample and report at different rates.
_SLACK = timedelta(minutes=10)


def row_for(case: Case, hypothesis: Hypothesis) -> MatrixRow:
    entity, by_model = hypothesis.entity, hypothesis.author == "model"
    supporting = admissible(case, hypothesis.cited_for, entity)
    if not by_model:  # the model may argue from what is past, such as a restore; a runbook cannot
        supporting = [item for item in supporting if item.standing != "stale"]
    own = first_hand(case, supporting, entity)
    quoted = {quote.evidence_id for quote in hypothesis.quotes}
    grounds = [item for item in supporting if item.id in quoted] if by_model else own
    # Trouble further off is no proof of the cause, but the cause may account for it.
    claimed = case.items(dict.fromkeys(hypothesis.cited_for))
    if by_model:
        route = {key for step in case.path_to(entity.key) for key in case.graph.own(step)}
        route |= itself(case, entity)
        claimed += [i for i in case.abnormal if i.subject in route and i not in claimed]
    effects = [
        item
        for item in claimed
        if item.abnormal
        and (item in supporting or may_depend(case, item.subject, entity))
        and not _precedes(item, grounds)
    ]
    checks = {
        f"A path from the target to {entity.label}": on_path(case, entity.key),
        f"Evidence from {entity.label} itself": bool(grounds)
        or (not by_model and len({writer(item) for item in supporting if item.abnormal}) > 1),
        # A runbook that describes the observation stands in for the second one.
        f"A second, independent observation of {entity.label}": not by_model
        or observations([*supporting, *effects]) > 1,
        "A fault that this would account for": shows_fault(case, [*supporting, *effects]),
    }
    lacking = [wanted for wanted, met in checks.items() if not met]
    against = admissible(case, hypothesis.cited_against, entity)
    return MatrixRow(
        hypothesis_id=hypothesis.id,
        supporting=_ids(supporting),
        contradicting=_ids(i for i in against if i not in supporting and i.standing != "stale"),
        missing=[*lacking, *hypothesis.wanted],
        required=_ids(grounds + [i for i in supporting if i.abnormal and i not in grounds]),
        critical_missing=lacking,
        explained=_ids(effects),
    )


def judge(case: Case, hypothesis: Hypothesis, row: MatrixRow) -> tuple[Status, float, str]:
    """The status, the support score and the reason for them."""
    label = hypothesis.entity.label
    accounted = case.items([*row.supporting, *row.explained])
    seen = observations(accounted)
    against = case.items(row.contradicting)
    own = itself(case, hypothesis.entity)
    if ruling := [item for item in against if item.subject in own]:
        return "CONTRADICTED", 0.0, f"Ruled out by {', '.join(_ids(ruling))}."
    if not observations(case.items(row.supporting)):
        return "UNKNOWN", 0.0, f"No evidence offered for it shows anything wrong with {label}."
    score = seen / (seen + 2 + 2 * len(against))
    if not shows_fault(case, accounted):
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


def _precedes(effect: Evidence, cause: list[Evidence]) -> bool:
    """It began well before the cause did. Only abnormal evidence and changes have an onset."""
    onsets = [
        item.timestamp - timedelta(seconds=item.lag)
        for item in cause
        if item.timestamp and (item.abnormal or item.change)
    ]
    if not effect.timestamp or not onsets or len(onsets) < len(cause):
        return False
    return effect.timestamp < min(onsets) - _SLACK


def _ids(items: Iterable[Evidence]) -> list[str]:
    return [item.id for item in items]
