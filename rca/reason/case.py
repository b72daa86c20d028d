"""The evidence of one investigation, indexed by signal and by place in the graph."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rca.catalog import Catalog
from rca.catalog.terms import Term, terms
from rca.kube.graph import Graph
from rca.state import CLUSTER, Entity, Evidence, Topology


def _distinct(items: list[Evidence]) -> int:
    """How many entities, at the least. The kernel's `sdb` may be MinIO's `/data2`."""
    subjects = {item.subject for item in items}
    by_path = sum(key.startswith("drive/") and "//" in key for key in subjects)
    return max(by_path, len(subjects) - by_path)


class Case:
    def __init__(self, catalog: Catalog, evidence: Sequence[Evidence], *topology: Topology) -> None:
        self.catalog = catalog
        self.graph = Graph(*topology)
        self.evidence = {item.id: item for item in evidence}
        self.abnormal = [item for item in evidence if item.abnormal]
        self._by_signal: defaultdict[str, list[Evidence]] = defaultdict(list)
        for item in evidence:
            self._by_signal[item.signal].append(item)
        self._scopes: dict[tuple[str, str], set[str]] = {}

    def items(self, ids: Iterable[str]) -> list[Evidence]:
        return [self.evidence[id_] for id_ in ids if id_ in self.evidence]

    def names(self, items: Iterable[Evidence]) -> list[str]:
        """What the items are about. A given item's `entity` may name only its writer."""
        subjects = (item.subject.split("/", 2) for item in items if item.subject != CLUSTER.key)
        return sorted({f"{n} on {at}" if kind == "drive" else n for kind, at, n in subjects})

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
        return [item for item in items if item.subject in within]

    def matching(self, clause: str, entity: Entity) -> list[Evidence]:
        """The evidence that makes a clause hold for an entity; none if it does not hold."""
        found: dict[str, Evidence] = {}
        for term in terms(clause):
            readings = self.readings(term, entity)
            hits = [item for item in readings if item.abnormal]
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
                return {*graph.parts(key), *graph.sources(key, "mounts"), *graph.workloads(key)} - {
                    key
                }
            case "callers":
                workloads = graph.callers(key)
            case _:
                workloads = {t for w in graph.workloads(key) for t in graph.targets(w, "calls")}
        return {own for workload in workloads for own in graph.own(workload)}
