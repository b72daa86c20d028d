"""Many questions end at one culprit. Each fault is listed once, and the worst comes first."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import get_args

from rca.catalog import Catalog
from rca.kube.graph import Graph
from rca.state import Entity, Evidence, Hypothesis, Level, State
from rca.state.scan import Fault, Harm

MOST_EVIDENCE = 3

_Mark = tuple[str, ...]  # the same for one item in the answers to different questions


@dataclass
class _Found:
    fault: Fault
    rests_on: set[_Mark]
    explains: set[_Mark]
    victims: dict[str, Entity] = field(default_factory=dict)

    @property
    def doubt(self) -> tuple[bool, bool, int]:
        fault = self.fault
        return not fault.cause, bool(fault.recovered_at), get_args(Level).index(fault.confidence)

    def accounts_for(self, other: "_Found", key: str) -> bool:
        """A server that logs its clients' wrong password has no fault of its own."""
        if not self.fault.cause or self is other:
            return False
        shared = bool(other.rests_on) and other.rests_on <= self.explains
        return shared or (not other.fault.cause and key in self.victims)


class Faults:
    def __init__(self, graph: Graph, catalog: Catalog, onsets: dict[str, datetime]) -> None:
        """`onsets`: for some entities, an earlier beginning than their evidence gives."""
        self._graph, self._catalog, self._onsets = graph, catalog, onsets
        self._by_culprit: dict[str, _Found] = {}

    def add(self, asked: list[Entity], state: State) -> None:
        """Record the answer to a question about one entity, or about several that fail alike."""
        if not (signs := _signs(state)):
            return
        owner, ids = self._graph.owner, {item.id for item in signs}
        victims = {entity.key: entity for entity in asked}
        causes = [h for h in state.hypotheses if h.id in state.rca.hypothesis_ids]
        open_ = (h for h in state.hypotheses if h.status != "CONTRADICTED")
        suspects = [h for h in open_ if not ids.isdisjoint(h.supporting_evidence)]
        # Any other cause that the walk came across is listed when its own entity is asked about.
        own = [cause for cause in causes if owner(cause.entity.key) in victims]
        found = self._found(state, asked[0], next(iter(own or causes or suspects), None))
        key = owner(found.fault.entity.key)
        if key not in victims and all(i.observer and owner(i.observer) == key for i in signs):
            return  # the culprit only complains of it, as a client with the wrong port does
        known = self._by_culprit.setdefault(key, found)
        found.victims = known.victims = known.victims | victims
        found.explains = known.explains = known.explains | found.explains
        if found.doubt < known.doubt:
            self._by_culprit[key] = found

    def worst_first(self, now: datetime) -> list[Fault]:
        separate = dict(self._by_culprit)
        # The least certain go first, so that of two which account for each other the surer stays.
        for key, found in sorted(separate.items(), key=lambda pair: pair[1].doubt, reverse=True):
            if cause := next((c for c in separate.values() if c.accounts_for(found, key)), None):
                cause.victims |= separate.pop(key).victims
        for found in separate.values():
            victims = found.victims.values()
            named = [v.label for v in victims if v.kind not in ("service", "volume", "cluster")]
            others = [v.label for v in victims if v.kind != "cluster"] or [found.fault.entity.label]
            found.fault.reach = sorted(set(named or others))
            found.fault.harm = min(map(self._harm, victims), key=get_args(Harm).index)
        standing = self._catalog.thresholds["standing_fault"]

        def order(fault: Fault) -> tuple[object, ...]:
            age = (now - fault.since).total_seconds() if fault.since else standing
            minor = fault.harm == "background"
            return minor, bool(fault.recovered_at), age > standing, -len(fault.reach), age

        ordered = sorted((found.fault for found in separate.values()), key=order)
        for number, fault in enumerate(ordered, 1):
            fault.id = fault.state.incident.id = f"FAULT-{number:03d}"
        return ordered

    def _onset(self, items: list[Evidence]) -> datetime | None:
        times = (time for i in items for time in (i.timestamp, self._onsets.get(i.subject)))
        return min(filter(None, times), default=None)

    def _harm(self, victim: Entity) -> Harm:
        graph = self._graph
        if victim.kind in ("node", "drive", "cluster") or victim.program == "node_agent":
            return "platform"
        workloads = () if victim.kind == "namespace" else graph.workloads(victim.key)
        served = any(graph.sources(w, "selects") or graph.sources(w, "calls") for w in workloads)
        return "serving" if served or victim.kind == "service" else "background"

    def _found(self, state: State, asked: Entity, suspect: Hypothesis | None) -> _Found:
        by_id = {item.id: item for item in state.evidence}

        def wrong(ids: Iterable[str]) -> list[Evidence]:
            return [by_id[id_] for id_ in ids if id_ in by_id and by_id[id_].abnormal]

        grave = [symptom for symptom in state.symptoms if symptom.severity != "LOW"]
        grounds = wrong(suspect.supporting_evidence) if suspect else []
        grounds = grounds or _signs(state)
        fault = Fault(
            description=f"{grave[0].description}.",
            cause="",
            entity=suspect.entity if suspect else asked,
            confidence="LOW",
            harm="background",
            reach=[],
            since=self._onset(grounds) or self._onset(_signs(state)),
            recovered_at=state.rca.recovered_at,
            evidence=list(dict.fromkeys(item.summary for item in grounds))[:MOST_EVIDENCE],
            command=next((action.command for action in state.actions if action.command), ""),
            state=state,
        )
        explained: list[Evidence] = []
        if suspect and suspect.status in ("SUPPORTED", "PARTIALLY_SUPPORTED"):
            fault.description = suspect.description
        if suspect and suspect.id in state.rca.hypothesis_ids:
            fault.cause, fault.confidence = suspect.cause, state.confidence.level
            if suspect.id == state.rca.hypothesis_ids[0]:
                fault.description = state.rca.root_cause
            else:  # the confidence and the first action are those of another cause
                fault.confidence = "LOW" if fault.confidence == "LOW" else "MEDIUM"
                fault.command = next(
                    (a.command for a in state.actions if suspect.id in a.cites), ""
                )
            steps = (h for h in state.hypotheses if suspect.id in (h.id, h.effect_of))
            explained = wrong(id_ for step in steps for id_ in step.supporting_evidence)
        return _Found(fault, set(map(_mark, grounds)), set(map(_mark, explained)))


def _signs(state: State) -> list[Evidence]:
    """The evidence of its symptoms, but for the minor ones."""
    grave = {id_ for s in state.symptoms if s.severity != "LOW" for id_ in s.evidence_ids}
    return [item for item in state.evidence if item.id in grave]


def _mark(item: Evidence) -> _Mark:
    return item.subject, item.observer, item.signal, item.name, item.error
