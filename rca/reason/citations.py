"""Whether a piece of evidence can bear on a claim that a runbook or the model makes."""

import re

from rca.kube.pod_names import without_suffix
from rca.reason.case import Case
from rca.state import Entity, Evidence
from rca.state.llm import LOOKED_UP

_WORD = re.compile(r"[A-Za-z0-9_-]+")


def names(text: str, entity: Entity) -> bool:
    """The text holds the entity's whole name: `node-1` is not in `node-12`."""
    return f" {' '.join(_WORD.findall(entity.name))} " in f" {' '.join(_WORD.findall(text))} "


def itself(case: Case, entity: Entity) -> set[str]:
    """The keys under which evidence about the entity is filed: a pod's may be on its workload."""
    graph = case.graph
    owners = [key for key in graph.holders(entity.key) if key.startswith("workload/")]
    return graph.own(entity.key) | {*owners, *graph.targets(entity.key, "selects")}


def on_path(case: Case, key: str) -> bool:
    """The target's trouble can be traced to it, or to the workload that it is part of."""
    entity = case.graph.entities.get(key)
    return entity is not None and any(case.path_to(own) for own in itself(case, entity))


def concerns(case: Case, item: Evidence, entity: Entity) -> bool:
    """It is about the entity or a neighbour, or was reported by one, or names it."""
    near = case.graph.neighbours(entity.key)
    about = {item.subject, item.observer, *(item.change.affects if item.change else ())}
    # An object that is no entity, such as a ConfigMap, is filed under its namespace.
    beside = item.origin.startswith(LOOKED_UP) and item.subject.startswith(
        ("namespace/", "cluster/")
    )
    # With no API objects, only its name says whose pod it is.
    its_pod = without_suffix(item.entity.rpartition("/")[2]) == entity.name
    return beside or its_pod or not near.isdisjoint(about) or names(item.raw, entity)


def may_depend(case: Case, key: str, entity: Entity) -> bool:
    """A fault in the entity could reach `key`: the graph says so, or is too bare to say no."""
    graph = case.graph
    if key.startswith("cluster/") or not any(edge.relation == "calls" for edge in graph.edges):
        return True
    reached = graph.workloads(entity.key) | graph.callers(entity.key) | {*case.path_to(entity.key)}
    return not reached or bool({key, *graph.workloads(key)} & reached)


def admissible(case: Case, ids: list[str], entity: Entity) -> list[Evidence]:
    """The cited items that exist and concern the entity."""
    return [item for item in case.items(dict.fromkeys(ids)) if concerns(case, item, entity)]
