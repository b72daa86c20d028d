"""The evidence of one investigation, indexed by signal and by place in the graph."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from rca.catalog import Catalog
from rca.catalog.terms import Term, terms
from rca.detect.path.trouble import Trouble
from rca.kube.graph import Graph
from rca.state import CLUSTER, Entity, Evidence, Topology
from rca.state.llm import LOOKED_UP


def _distinct(items: list[Evidence]) -> int:
    """How many entities, at the least. The kernel's `sdb` may be MinIO's `/data2`."""
    subjects = {item.subject for item in items}
    by_path = sum(key.startswith("drive/") and "//" in key for key in subjects)
    return max(by_path, len(subjects) - by_path)


class Case:
    """Rules see only the evidence that can be reached from the target."""

    def __init__(self, catalog: Catalog, evidence: Sequence[Evidence], *topology: Topology) -> None:
        self.catalog = catalog
        self.graph = Graph(*topology)
        self.evidence = {item.id: item for item in evidence}
        self._path = {key: before for part in topology for key, before in part.path.items()}
        self.struck = {signal: n for part in topology for signal, n in part.struck.items()}
        self._near = [
            item
            for item in evidence
            if (item.apart != "place" or item.standing == "normal")
            and not item.origin.startswith(LOOKED_UP)
        ]
        self.abnormal = [item for item in self._near if item.abnormal]
        self.changes = [item for item in self._near if item.change]
        self._by_signal: defaultdict[str, list[Evidence]] = defaultdict(list)
        for item in self._near:
            self._by_signal[item.signal].append(item)
        self._scopes: dict[tuple[str, str], set[str]] = {}

    @cached_property
    def trouble(self) -> Trouble:
        return Trouble(self._near, self.graph, self.catalog)

    def path_to(self, key: str) -> list[str]:
        """The keys from the target to an entity; none if it is off the path."""
        if not self._path:
            return [key]
        graph = self.graph
        places = (key, graph.owner(key), *sorted(graph.workloads(key) if "/" in key else ()))
        step = next(
            (
                place
                for place in places[: 2 if key.startswith("node/") else None]
                if place in self._path
            ),
            "",
        )
        path = [key] if step and step != key else []
        while step:
            path.append(step)
            step = self._path.get(step, "")
        return path[::-1]

    def items(self, ids: Iterable[str]) -> list[Evidence]:
        return [self.evidence[id_] for id_ in ids if id_ in self.evidence]

    def names(self, items: Iterable[Evidence]) -> list[str]:
        """What the items are about. A given item's `entity` may name only its writer."""
        subjects = (self.graph.entities.get(i.subject) for i in items if i.subject != CLUSTER.key)
        return sorted({e.label if e.kind == "drive" else e.name for e in subjects if e})

    def total(self, items: list[Evidence]) -> int:
        """How many entities show the items' signal, those whose evidence was cut included."""
        counted = self.struck.get(items[0].signal, {}).get(items[0].subject.partition("/")[0], 0)
        return max(counted, len(self.names(items))) if items[0].subject != CLUSTER.key else 0

    def showing(self, signal: str) -> list[Evidence]:
        """Every reading of a signal, healthy or not, on any entity."""
        return self.abnormal if signal == "*" else self._by_signal.get(signal, [])

    def readings(self, term: Term, entity: Entity) -> list[Evidence]:
        """Every reading of a term's signal within its scope."""
        items = self.showing(term.signal)
        if not items or term.scope == "any":
            return items
        if term.scope == "others":
            own = self._scope("self", entity.key)
            return [item for item in items if item.subject not in own]
        within = self._scope(term.scope, entity.key)
        return [
            item
            for item in items
            if item.subject in within
            or (item.change and not within.isdisjoint(item.change.affects))
        ]

    def matching(self, clause: str, entity: Entity) -> list[Evidence]:
        """The evidence that makes a clause hold for an entity; none if it does not hold."""
        found: dict[str, Evidence] = {}
        for term in terms(clause):
            readings = self.readings(term, entity)
            hits = [item for item in readings if item.abnormal or item.change]
            if term.normal:
                hits = [] if hits else [item for item in readings if item.standing == "normal"]
            if _distinct(hits) >= term.at_least:
                found |= {item.id: item for item in hits}
        return list(found.values())

    def _scope(self, scope: str, key: str) -> set[str]:
        if (scope, key) not in self._scopes:
            self._scopes[scope, key] = self._walk(scope, key)
        return self._scopes[scope, key]

    def _walk(self, scope: str, key: str) -> set[str]:
        graph = self.graph
        match scope:
            case "self":
                return graph.own(key)
            case "host":
                return graph.hosts(key)
            case "near":
                return graph.neighbours(key)
            case "parts":
                held = {*graph.parts(key), *graph.sources(key, "mounts"), *graph.workloads(key)}
                return held - {key}
            case "callers":
                workloads = graph.callers(key)
            case _:
                workloads = {t for w in graph.workloads(key) for t in graph.targets(w, "calls")}
        return {own for workload in workloads for own in graph.own(workload)}
