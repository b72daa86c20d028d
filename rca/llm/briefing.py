"""The state as lines of a prompt, the most telling first."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import groupby

from rca.llm.question import Section
from rca.llm.text import clip
from rca.reason.case import Case
from rca.reason.observations import alarming
from rca.state import Entity, Environment, Evidence, Hypothesis, Incident, SeriesSummary, Target
from rca.text.lines import without_frames

_STANDING = {"abnormal": "ABNORMAL", "normal": "healthy", "stale": "past", "context": "unjudged"}
_TRACE_POINTS = 6


def incident_section(incident: Incident, environment: Environment, target: Target) -> Section:
    stack = {
        "Kubernetes": environment.kubernetes_version,
        "CNI": environment.cni,
        "storage": environment.storage,
    }
    when = incident.timestamp and f"{incident.timestamp.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    lines = (
        _fields({"alert": clip(incident.alert_name, 100), "at": when or ""}),
        _fields({f"on {name}": clip(value, 100) for name, value in target}),
        _fields(stack),
        clip(incident.description, 400),
    )
    return Section("Incident", [line for line in lines if line], share=0.15)


def evidence_section(
    case: Case, items: Iterable[Evidence], title: str = "Evidence", share: float = 1
) -> Section:
    """Shown in time order, and cut in the order of `items`."""
    listed = list(items)
    days = {item.timestamp.astimezone(UTC).date() for item in listed if item.timestamp}
    return Section(
        f"{title} (id | first seen | standing | entity | observation)",
        [evidence_line(case, item, dated=len(days) > 1) for item in listed],
        share,
        order=[_seconds(item) for item in listed],
    )


def evidence_line(case: Case, item: Evidence, dated: bool = False) -> str:
    entity = case.graph.entities.get(item.subject)
    who = entity.label if entity else item.entity
    if (writer := case.graph.entities.get(item.observer)) and writer.name not in who.split("/"):
        who += f", says {writer.label}"
    when = _clock(item.timestamp, dated) if item.timestamp else "-"
    seen = _reading(item) if item.type == "metric" else _message(item, dated)
    return " | ".join((item.id, when, _STANDING[item.standing], clip(who, 160), seen))


def hypothesis_line(hypothesis: Hypothesis) -> str:
    return f"{hypothesis.id} | {hypothesis.entity.label} | {clip(hypothesis.description, 400)}"


def ranked(case: Case) -> list[Evidence]:
    """The evidence worth showing. Each kind gets its turn before any gets another, so that fifty
    pods with one complaint cannot crowd out the single line that no rule knows."""
    troubled = {key for item in case.abnormal for key in (item.subject, item.observer) if key}
    near = troubled.union(*(case.graph.neighbours(key) for key in troubled))
    items = _folded(case.evidence.values())

    def tier(item: Evidence) -> float:
        if item.abnormal:
            return 0 if alarming(case, item) else 1.5
        closeness = 0 if item.subject in troubled else 0.5 if item.subject in near else 1.5
        return closeness + {"context": 1, "stale": 2, "normal": 2.5}[item.standing]

    turns: Counter[tuple[str, str]] = Counter()
    rank = {}
    for item in sorted(items, key=tier):
        kind = item.standing, item.signal or (item.name if item.type == "metric" else item.subject)
        rank[item.id] = tier(item) + 0.6 * turns[kind]
        turns[kind] += 1
    return sorted(items, key=lambda item: rank[item.id])


def resolve(case: Case, name: str, cited: list[Evidence]) -> Entity | None:
    """The entity that the model means. Of several with that name, one that its evidence is on."""
    wanted = name.strip(" `'\"").lower()
    subjects = {item.subject for item in cited}
    spelled = {item.subject for item in case.evidence.values() if item.entity.lower() == wanted}
    found = [
        entity
        for key, entity in case.graph.entities.items()
        if wanted in {n.lower() for n in _spellings(entity)}
        or case.graph.aliases.get(wanted) == key
    ] or [case.graph.entities[key] for key in sorted(spelled) if key in case.graph.entities]
    return min(
        found,
        key=lambda e: (not subjects & case.graph.own(e.key), e.kind != "workload", e.key),
        default=None,
    )


def _spellings(entity: Entity) -> tuple[str, ...]:
    on_node = (f"{entity.node}:{entity.name}",) if entity.node else ()
    return entity.name, entity.label, f"{entity.kind} {entity.label}", *on_node


def _message(item: Evidence, dated: bool) -> str:
    """The words themselves: a rule's summary of a line leaves out what the rule does not know."""
    # The name that detection gives a line is its template or its signal, and says nothing more.
    named = item.name not in item.raw and item.name != item.signal
    named &= item.type == "event" or not item.origin
    parts = [f"{clip(item.name, 60)}:" if named else ""]
    parts.append(clip(without_frames(item.raw) or item.summary or str(item.value or ""), 300))
    if item.count > 1:
        until = f" until {_clock(item.last_seen, dated)}" if item.last_seen else ""
        parts.append(f"(x{item.count}{until})")
    return " ".join(filter(None, parts))


def _folded(items: Iterable[Evidence]) -> list[Evidence]:
    """An incident file may give each sample of a series, and each repeat of a line, as an item."""
    groups: defaultdict[tuple[str, ...], list[Evidence]] = defaultdict(list)
    for item in sorted(items, key=_seconds):
        alike = (item.entity, item.name) if item.type == "metric" else (item.raw, item.standing)
        is_sample = item.type != "metric" or isinstance(item.value, float)
        groups[item.type, item.subject, item.name, *alike, "" if is_sample else item.id].append(
            item
        )
    folded = []
    for group in groups.values():
        first, last = group[0], group[-1]
        if len(group) == 1 or not (first.raw or first.type == "metric"):
            folded += group
        elif first.type != "metric":
            repeats = {"count": sum(i.count for i in group), "last_seen": last.timestamp}
            folded.append(first.model_copy(update=repeats))
        elif judged := [item for item in group if item.series or item.signal]:
            folded += judged
        else:
            series = SeriesSummary(trace=[(_seconds(i), float(i.value or 0)) for i in group])
            folded.append(last.model_copy(update={"series": series, "timestamp": first.timestamp}))
    return folded


def _reading(item: Evidence) -> str:
    if item.signal:
        return clip(item.summary, 220)
    if not (item.series and item.series.trace):
        value = _figure(item.value) if isinstance(item.value, float) else item.value or ""
        return clip(f"{item.name}: {value} {item.unit} {item.raw}", 220)
    values = [value for _, value in item.series.trace]
    last = len(values) - 1
    picks = {round(n * last / (_TRACE_POINTS - 2)) for n in range(_TRACE_POINTS - 1)}
    picks.add(max(range(last + 1), key=lambda n: abs(values[n] - values[0])))
    figures = [figure for figure, _ in groupby(_figure(values[n]) for n in sorted(picks))]
    course = " -> ".join(figures) if len(figures) > 1 or not last else f"steady at {figures[0]}"
    peers = item.series.peer_median
    compared = "" if peers is None else f"(peers {_figure(peers)})"
    return " ".join(filter(None, (f"{clip(item.name, 100)}:", course, item.unit, compared)))


def _figure(value: float) -> str:
    return (
        f"{value:.3g}"
        if abs(value) < 100
        else f"{value:.0f}"
        if abs(value) < 1e7
        else f"{value:.5g}"
    )


def _seconds(item: Evidence) -> float:
    return item.timestamp.timestamp() if item.timestamp else 0


def _clock(time: datetime, dated: bool) -> str:
    return time.astimezone(UTC).strftime("%m-%d %H:%M" if dated else "%H:%M:%S")


def _fields(values: dict[str, str]) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items() if value)
