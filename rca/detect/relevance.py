"""Trouble that lies apart from the incident: in an unrelated namespace, or long after it."""

from collections.abc import Iterable

from rca.kube.graph import Graph
from rca.state import Entity, Evidence

LONG_AFTER = 1200  # seconds
_FELT_EVERYWHERE = ("webhook_backend_down", "cluster_dns_down")


class Reach:
    """The namespaces that are known to matter to the one that was asked about."""

    def __init__(self, graph: Graph, namespace: str, shown: Iterable[tuple[str, Entity]]) -> None:
        own = [w.key for w in graph.of_kind("workload") if namespace and w.namespace == namespace]
        self._known = bool(own)
        self.namespaces = {"", *_linked(graph, own)}
        self.namespaces |= {e.namespace for signal, e in shown if signal in _FELT_EVERYWHERE}

    def excludes(self, entity: Entity) -> bool:
        place = entity.name if entity.kind == "namespace" else entity.namespace
        return self._known and place not in self.namespaces


def _linked(graph: Graph, own: list[str]) -> set[str]:
    """The namespaces of these workloads, of their callers, and of all that they depend on."""
    callers = {caller for key in own for caller in graph.sources(key, "calls")}
    reached, pending = set(own), list(own)
    while pending:
        new = set(graph.targets(pending.pop(), "calls")) - reached
        reached |= new
        pending += new
    return {graph.entities[key].namespace for key in reached | callers if key in graph.entities}


def mark_elsewhere(items: list[Evidence], graph: Graph, namespace: str) -> None:
    placed = [(i, e) for i in items if i.abnormal and (e := graph.entities.get(i.subject))]
    reach = Reach(graph, namespace, ((item.signal, entity) for item, entity in placed))
    for item, entity in placed:
        # What the target's own log says of another namespace is a link to it.
        if reach.excludes(entity) and reach.excludes(graph.entities.get(item.observer, entity)):
            item.apart = "place"


def mark_late(item: Evidence, watched_since: float) -> Evidence:
    """`watched_since` is the incident's time, or the start of the data if that is later."""
    onset = item.timestamp.timestamp() - item.lag if item.timestamp else watched_since
    if item.abnormal and onset > watched_since + LONG_AFTER:
        item.apart = "time"
    return item
