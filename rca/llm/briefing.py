"""The state as lines of a prompt, the most telling first."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from rca.llm.evidence_text import folded, observation, seconds
from rca.llm.question import Section
from rca.llm.text import clip
from rca.reason.case import Case
from rca.reason.citations import on_path
from rca.reason.observations import alarming, is_given
from rca.state import Entity, Environment, Evidence, Incident, Target
from rca.state.llm import LOOKED_UP, Quote

_STANDING = {"abnormal": "ABNORMAL", "normal": "healthy", "stale": "past", "context": "unjudged"}
MOST_PAST = 3  # log lines that were over before the incident
_STILL = timedelta(minutes=2)  # a line last seen this near the end of the data is still coming


def incident_section(incident: Incident, environment: Environment, target: Target) -> Section:
    stack = {
        "Kubernetes": environment.kubernetes_version,
        "CNI": environment.cni,
        "storage": environment.storage,
    }
    when = incident.timestamp and f"{incident.timestamp.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    lines = (
        _fields({"alert": clip(incident.alert_name, 100), "at": when or ""}),
        _fields({f"target {name}": clip(value, 100) for name, value in target}),
        _fields(stack),
        clip(incident.description, 400),
    )
    return Section("Incident", [line for line in lines if line], share=0.15)


class Briefing:
    """Every node words the evidence through this, so an item reads the same at each step."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self._items = {item.id: item for item in folded(case.evidence.values())}
        times = [time for i in self._items.values() for time in (i.timestamp, i.last_seen) if time]
        self.end = max(times, default=None)
        self._dated = len({time.astimezone(UTC).date() for time in times}) > 1
        self._troubled = {key for i in case.abnormal for key in (i.subject, i.observer) if key}
        self._near = self._troubled.union(*(case.graph.neighbours(key) for key in self._troubled))
        self.ranked = self._ranked()

    def item(self, id_: str) -> Evidence | None:
        return self._items.get(id_) or self.case.evidence.get(id_)

    def items(self, ids: Iterable[str]) -> list[Evidence]:
        return [item for id_ in dict.fromkeys(ids) if (item := self.item(id_))]

    def section(self, title: str, items: Iterable[Evidence], share: float = 1) -> Section:
        """Shown in time order, and cut in the order of `items`."""
        listed = list(items)
        return Section(title, list(map(self.line, listed)), share, list(map(seconds, listed)))

    def line(self, item: Evidence) -> str:
        seen = observation(item)
        if item.count > 1 and item.type != "metric" and item.standing != "normal":
            until = f" until {self._clock(item.last_seen)}" if item.last_seen else ""
            seen += f" (x{item.count}{until})"
        when = self._clock(item.timestamp) if item.timestamp else "-"
        return " | ".join((item.id, when, self._standing(item), clip(self.who(item), 160), seen))

    def who(self, item: Evidence) -> str:
        entities = self.case.graph.entities
        who = entities[item.subject].label if item.subject in entities else item.entity
        if (writer := entities.get(item.observer)) and writer.name not in who.split("/"):
            who += f", says {writer.label}"
        return who

    def attributed(self, quote: Quote) -> str:
        """A sentence that asserts nothing but where the words were seen."""
        item = self.case.evidence[quote.evidence_id]
        if item.type != "log":
            return f"On {self.who(item)}: “{quote.text}”."
        writer = self.case.graph.entities.get(item.observer)
        return f"{writer.label if writer else self.who(item)} logged “{quote.text}”."

    def paths(self) -> Section:
        """How the target leads to each entity in trouble, where those run, and what they call."""
        graph = self.case.graph
        keys = dict.fromkeys(item.subject for item in self.ranked if alarming(self.case, item))
        troubled = [graph.entities[key] for key in keys if on_path(self.case, key)]
        steps = (step for entity in troubled for step in pairwise(self.case.path_to(entity.key)))
        lines = [" -> ".join(_typed(graph.entities[key]) for key in step) for step in steps]
        lines += (f"{e.name} runs on {e.node}" for e in troubled if e.kind == "pod" and e.node)
        for key in (
            w for e in troubled if e.kind != "node" for w in sorted(graph.workloads(e.key))
        ):
            for verb, others in (("calls", graph.targets), ("is called by", graph.sources)):
                if found := [graph.entities[other].name for other in others(key, "calls")]:
                    lines.append(f"{graph.entities[key].name} {verb} {', '.join(found[:8])}")
        return Section("Paths from the target", list(dict.fromkeys(lines)), share=0.08)

    def resolve(self, name: str, cited: list[Evidence]) -> Entity | None:
        """The entity that the model means. Of several so named, one that its evidence is on."""
        graph, wanted = self.case.graph, name.strip(" `'\"").lower()
        subjects = {item.subject for item in cited}
        spelled = {i.subject for i in self.case.evidence.values() if i.entity.lower() == wanted}
        found = [
            entity
            for key, entity in graph.entities.items()
            if wanted in _spellings(entity) or graph.aliases.get(wanted) == key
        ] or [graph.entities[key] for key in sorted(spelled) if key in graph.entities]

        def preference(entity: Entity) -> tuple[object, ...]:
            cited_there = subjects & graph.own(entity.key)
            return not on_path(self.case, entity.key), not cited_there, entity.kind != "workload"

        return min(found, key=preference, default=None)

    def _standing(self, item: Evidence) -> str:
        if item.change:
            return "change"
        recent = item.last_seen and self.end and item.last_seen > self.end - _STILL
        standing = "ongoing" if item.standing == "stale" and recent else _STANDING[item.standing]
        standing += ", now over" * (item.ended and item.abnormal)
        return f"{standing}, off the path" if _is_apart(item) else standing

    def _ranked(self) -> list[Evidence]:
        """Each entity and kind gets its turn before any gets another, so that fifty pods with one
        complaint cannot crowd out the single line that no rule knows. Trouble that is off the path
        is shown only where it is next to trouble on it, as a greedy client of a database is."""
        graph = self.case.graph
        beside = self._near.union(*(graph.served(key) for key in self._near if _is_workload(key)))
        items = [i for i in self._items.values() if not _is_apart(i) or i.subject in beside]
        turns: Counter[tuple[str, str]] = Counter()
        rank = {}
        for item in sorted(items, key=self._tier):
            kind = item.signal or (item.name if item.type == "metric" else item.subject)
            rank[item.id] = self._tier(item) + 0.6 * turns[item.standing, kind]
            turns[item.standing, kind] += 1
        items.sort(key=lambda item: rank[item.id])
        # Every program logs errors as it starts. They would fill whatever room there is.
        over = [i.id for i in items if i.type == "log" and self._is_past(i) and not is_given(i)]
        return [item for item in items if item.id not in over[MOST_PAST:]]

    def _is_past(self, item: Evidence) -> bool:
        return self._standing(item) == "past" or (item.ended and not item.abnormal)

    def _tier(self, item: Evidence) -> float:
        if _is_apart(item):
            return 2
        if item.abnormal:
            return 0 if alarming(self.case, item) else 1.5
        far = 0 if item.subject in self._troubled else 0.5 if item.subject in self._near else 1.5
        return far + (2.5 if item.standing == "normal" or self._is_past(item) else 1)

    def _clock(self, time: datetime) -> str:
        return time.astimezone(UTC).strftime("%m-%d %H:%M:%S" if self._dated else "%H:%M:%S")


def was_looked_up(item: Evidence) -> bool:
    return item.origin.startswith(LOOKED_UP)


def _is_apart(item: Evidence) -> bool:
    return item.apart == "place"


def _is_workload(key: str) -> bool:
    return key.startswith("workload/")


def _typed(entity: Entity) -> str:
    return f"{entity.kind} {entity.label}"


def _spellings(entity: Entity) -> set[str]:
    forms = (entity.name, entity.label, _typed(entity), f"{entity.node}:{entity.name}")
    return {form.lower() for form in (*forms, f"{entity.kind}/{entity.name}")}


def _fields(values: dict[str, str]) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items() if value)
