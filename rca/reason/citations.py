"""Whether a piece of evidence can bear on a claim that a runbook or the model makes."""

import re

from rca.reason.case import Case
from rca.state import Entity, Evidence
from rca.text.terms import UNSPACED

_WORD = re.compile(r"[A-Za-z0-9_-]+")
_NUMBERED_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:-[A-Za-z0-9]+)*-\d+|\d+(?:\.\d+){3}")
_UNSPACED_PAIR = re.compile(f"(?=([{UNSPACED}]{{2}}))")
_FILLER = """
    about after again all already also and any are around because been before began being both but
    can cannot caused could does during each even every for from had has have into its led more most
    much new not now once one only other out over same seen since some started still such than that
    the their them then there these they this those through two under until users very was were when
    where which while whose will with without would yet
"""
_FILLER_WORDS = frozenset(_FILLER.split())
# Words that say that something is wrong without saying what.
VAGUE = "affected bad broken cluster degraded down error failed failure fault high low lost"


def stems(text: str) -> set[str]:
    """The words that carry meaning, cut so that `stalls` and `stalled` are one."""
    words = re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", text)
    english = {word.lower()[:4] for word in words if word.lower() not in _FILLER_WORDS}
    return english | set(_UNSPACED_PAIR.findall(text))


def numbered_names(text: str) -> list[str]:
    """Addresses and names such as `rack-07`, which stand for something, known to us or not."""
    return _NUMBERED_NAME.findall(text)


def names(text: str, entity: Entity) -> bool:
    """The text holds the entity's whole name: `node-1` is not in `node-12`."""
    return f" {' '.join(_WORD.findall(entity.name))} " in f" {' '.join(_WORD.findall(text))} "


def itself(case: Case, entity: Entity) -> set[str]:
    """The keys under which evidence about the entity is filed: a pod's may be on its workload."""
    graph = case.graph
    owners = [key for key in graph.holders(entity.key) if key.startswith("workload/")]
    return graph.own(entity.key) | {*owners, *graph.targets(entity.key, "selects")}


def concerns(case: Case, item: Evidence, entity: Entity) -> bool:
    """It is about the entity or a neighbour, or was reported by one, or names it."""
    near = case.graph.neighbours(entity.key)
    return item.subject in near or item.observer in near or names(item.raw, entity)


def may_depend(case: Case, key: str, entity: Entity) -> bool:
    """A fault in the entity could reach `key`: the graph says so, or is too bare to say no."""
    graph = case.graph
    if key.startswith("cluster/") or not any(edge.relation == "calls" for edge in graph.edges):
        return True
    reached = graph.workloads(entity.key) | graph.callers(entity.key)
    return not reached or bool(graph.workloads(key) & reached)


def admissible(case: Case, ids: list[str], entity: Entity) -> list[Evidence]:
    """The cited items that exist, concern the entity, and were not over before the incident."""
    cited = case.items(dict.fromkeys(ids))
    return [item for item in cited if item.standing != "stale" and concerns(case, item, entity)]
