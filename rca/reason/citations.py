"""Whether a piece of evidence can bear on a claim that a runbook or the model makes."""

from rca.reason.case import Case
from rca.state import Entity, Evidence


def concerns(case: Case, item: Evidence, entity: Entity) -> bool:
    """It is about the entity or a neighbour, or was reported by one, or names it."""
    near = case.graph.neighbours(entity.key)
    return item.subject in near or item.observer in near or names(item.raw, entity)


def names(text: str, entity: Entity) -> bool:
    words = "".join(c if c.isalnum() or c in "-_" else " " for c in text).split()
    return entity.name in words


def admissible(case: Case, ids: list[str], entity: Entity) -> list[Evidence]:
    """The cited items that exist, concern the entity, and were not over before the incident."""
    cited = case.items(dict.fromkeys(ids))
    return [item for item in cited if item.standing != "stale" and concerns(case, item, entity)]
