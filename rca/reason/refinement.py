"""When a supported proposal takes the place of a finding of the rules, which becomes its effect.

A finding that only says what broke gives way: to a confirmed incident that repeats, or to a runbook
that knows its error or rests on more. One that says why yields to them only if the rules themselves
saw other trouble come first. `settled.py` has the limits on the model.
"""

from rca.reason.case import Case
from rca.reason.citations import itself
from rca.reason.observations import first_hand, source
from rca.state import OTHER, Entity, Hypothesis, MatrixRow


def says_why(case: Case, finding: Hypothesis) -> bool:
    mode = case.catalog.modes.get(finding.cause)
    return bool(mode and mode.at_most == "HIGH")


def may_lie_behind(case: Case, row: MatrixRow, finding_row: MatrixRow) -> bool:
    """The proposal accounts for what the finding rests on."""
    # A given item that shows two signals is listed twice, the second time with it as the origin.
    rests_on = {id_ for item in case.items(finding_row.required) for id_ in (item.id, item.origin)}
    return not rests_on.isdisjoint([*row.supporting, *row.explained])


def outranks(
    case: Case, proposal: Hypothesis, row: MatrixRow, finding: Hypothesis, finding_row: MatrixRow
) -> bool:
    if proposal.author == "model":
        return True
    if not may_lie_behind(case, row, finding_row):
        return False
    kind = case.catalog.error_kinds.get(finding.cause)
    explained = says_why(case, finding) or bool(
        kind and kind.says_why and kind.locus != "call" and not kind.generic
    )
    only_quotes = finding.cause == OTHER and not finding.led_by
    if not explained and (proposal.repeats or only_quotes):
        return True
    unread = [item for item in case.items(row.required) if item.id not in finding_row.supporting]
    own = first_hand(case, unread, proposal.entity)
    if not explained:
        return bool(own)
    came_first = not set(finding_row.precursors).isdisjoint(row.supporting)
    corroborated = len({source(item) for item in own}) > 1
    return came_first and corroborated and same_place(case, proposal.entity, finding.entity)


def same_place(case: Case, one: Entity, other: Entity) -> bool:
    hosts = case.graph.hosts
    return one.key in itself(case, other) or bool(hosts(one.key) & hosts(other.key))
