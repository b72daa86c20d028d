"""When a supported proposal takes the place of a finding of the rules, which becomes its effect.

A finding that only says what broke gives way. One that says why yields to a runbook only if the
rules themselves saw other trouble come first. `settled.py` has the limits on the model.
"""

from rca.reason.case import Case
from rca.reason.citations import itself
from rca.reason.observations import first_hand, observations, source
from rca.state import Entity, Hypothesis, MatrixRow


def says_why(case: Case, finding: Hypothesis) -> bool:
    mode = case.catalog.modes.get(finding.cause)
    return bool(mode and mode.at_most == "HIGH")


def may_lie_behind(
    case: Case, proposal: Hypothesis, row: MatrixRow, finding_row: MatrixRow
) -> bool:
    """It accounts for what the finding rests on. A runbook must also bring something more."""
    # A given item that shows two signals is listed twice, the second time with it as the origin.
    rests_on = {id_ for item in case.items(finding_row.required) for id_ in (item.id, item.origin)}
    beyond = case.items(id_ for id_ in row.supporting if id_ not in rests_on)
    accounted = not rests_on.isdisjoint([*row.supporting, *row.explained])
    return accounted and (proposal.author == "model" or observations(beyond) > 0)


def outranks(
    case: Case, proposal: Hypothesis, row: MatrixRow, finding: Hypothesis, finding_row: MatrixRow
) -> bool:
    if proposal.author == "model":
        return True
    if not may_lie_behind(case, proposal, row, finding_row):
        return False
    unread = [item for item in case.items(row.required) if item.id not in finding_row.supporting]
    own = first_hand(case, unread, proposal.entity)
    if not says_why(case, finding):
        return bool(own)
    came_first = not set(finding_row.precursors).isdisjoint(row.supporting)
    corroborated = len({source(item) for item in own}) > 1
    return came_first and corroborated and same_place(case, proposal.entity, finding.entity)


def same_place(case: Case, one: Entity, other: Entity) -> bool:
    hosts = case.graph.hosts
    return one.key in itself(case, other) or bool(hosts(one.key) & hosts(other.key))
