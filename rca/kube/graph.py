"""A topology, indexed for lookups and open to additions."""

from collections import defaultdict
from collections.abc import Iterable

from rca.state import Edge, Entity, Topology
from rca.state.topology import kind_of


class Graph:
    def __init__(self, *topologies: Topology) -> None:
        self.entities: dict[str, Entity] = {}
        self.aliases: dict[str, str] = {}
        self.edges: dict[Edge, None] = {}
        self.target: dict[str, None] = {}
        self.complaints: dict[str, None] = {}
        self._named: defaultdict[str, list[str]] = defaultdict(list)
        self._parts: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._holders: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._out: defaultdict[str, list[Edge]] = defaultdict(list)
        self._in: defaultdict[str, list[Edge]] = defaultdict(list)
        for topology in topologies:
            for entity in topology.entities:
                self.add(entity)
            for edge in topology.edges:
                self.link(edge)
            self.aliases |= topology.aliases
            self.target |= dict.fromkeys(topology.target)
            self.complaints |= dict.fromkeys(topology.complaints)

    def add(self, entity: Entity, *aliases: str) -> Entity:
        """Add the entity and what holds it. Adding it again fills in the fields it lacked."""
        key = entity.key
        if known := self.entities.get(key):
            learned = {f: v for f, v in vars(entity).items() if v and not getattr(known, f)}
            entity = known.model_copy(update=learned) if learned else known
        else:
            self._named[entity.name].append(key)
        if entity is not known:
            self.entities[key] = entity
            for kind in ("node", "workload", "namespace"):
                if (name := getattr(entity, kind)) and kind != entity.kind:
                    namespace = entity.namespace if kind == "workload" else ""
                    if (holder := f"{kind}/{namespace}/{name}") not in self.entities:
                        self.add(Entity(kind=kind, name=name, namespace=namespace))
                    self._parts[holder][key] = None
                    self._holders[key][holder] = None
        for alias in aliases:
            self.aliases.setdefault(alias, key)
        return entity

    def link(self, edge: Edge) -> None:
        if edge not in self.edges and edge.source != edge.target:
            self.edges[edge] = None
            self._out[edge.source].append(edge)
            self._in[edge.target].append(edge)

    def find(self, name: str, *kinds: str, namespace: str = "") -> Entity | None:
        """The entity with this name or alias: of the earliest of `kinds`, or of any if none."""
        found = [self.entities[key] for key in self._named.get(name, ())]
        if aliased := self.entities.get(self.aliases.get(name, "")):
            found.append(aliased)
        if namespace:
            found = [e for e in found if e.namespace in ("", namespace)]
        if kinds:
            found = sorted((e for e in found if e.kind in kinds), key=lambda e: kinds.index(e.kind))
        return found[0] if found else None

    def of_kind(self, kind: str) -> list[Entity]:
        return [entity for entity in self.entities.values() if entity.kind == kind]

    def parts(self, key: str) -> list[str]:
        """What it holds: a node's pods and drives, a workload's pods, all of a namespace."""
        return list(self._parts.get(key, ()))

    def holders(self, key: str) -> list[str]:
        """Its node, workload and namespace."""
        return list(self._holders.get(key, ()))

    def targets(self, key: str, relation: str = "") -> list[str]:
        return [e.target for e in self._out.get(key, ()) if relation in ("", e.relation)]

    def sources(self, key: str, relation: str = "") -> list[str]:
        return [e.source for e in self._in.get(key, ()) if relation in ("", e.relation)]

    def own(self, key: str) -> set[str]:
        """The entity itself and, for a workload, its pods, services and volumes."""
        if kind_of(key) != "workload":
            return {key}
        parts = self.parts(key)
        mounted = (t for part in parts for t in self.targets(part, "mounts"))
        volumes = (t for t in mounted if kind_of(t) == "volume")
        return {key, *parts, *self.sources(key, "selects"), *volumes}

    def owner(self, key: str) -> str:
        """The workload of a pod; any other entity is its own owner."""
        for holder in self._holders.get(key, ()):
            if kind_of(holder) == "workload":
                return holder
        return key

    def hosts(self, key: str) -> set[str]:
        """The nodes that it is on. A node is its own host."""
        places = {place for own in self.own(key) for place in (own, *self.holders(own))}
        return {place for place in places if kind_of(place) == "node"}

    def workloads(self, key: str) -> set[str]:
        """The workloads that it is, belongs to or runs."""
        near = {key, *self.parts(key), *self.sources(key, "mounts"), *self.targets(key, "selects")}
        near |= {holder for other in near for holder in self.holders(other)}
        return {other for other in near if kind_of(other) == "workload"}

    def served(self, key: str) -> set[str]:
        """Those workloads, with their pods, services and volumes."""
        return {own for workload in self.workloads(key) for own in self.own(workload)}

    def callers(self, key: str) -> set[str]:
        """Every workload that reaches it through calls, however many."""
        found: set[str] = set()
        pending = list(self.workloads(key))
        while pending:
            new = set(self.sources(pending.pop(), "calls")) - found
            found |= new
            pending += new
        return found - {key}

    def neighbours(self, key: str) -> set[str]:
        """The entity and whatever is one step away. Sharing a namespace is not a step."""
        own = self.own(key)
        near = own | self.hosts(key)
        for member in own:
            near.update(self.parts(member), self.holders(member))
            near.update(self.targets(member), self.sources(member))
        return {k for k in near if k == key or kind_of(k) != "namespace"}

    def topology(self, keep: Iterable[str] | None = None) -> Topology:
        """The graph as data, in a fixed order; with `keep`, only those entities."""
        keys = self.entities.keys() & (self.entities if keep is None else keep)
        return Topology(
            entities=[self.entities[key] for key in sorted(keys)],
            edges=sorted(e for e in self.edges if e.source in keys and e.target in keys),
            aliases={name: key for name, key in sorted(self.aliases.items()) if key in keys},
            target=sorted(keys & self.target.keys()),
            complaints=sorted(self.complaints),
        )
