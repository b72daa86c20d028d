"""Log lines to evidence: one item for each signal or template, writer and subject."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf

from rca.catalog import Catalog, Signal
from rca.catalog.patterns import Facts, Hit, Patterns
from rca.detect.metrics.series import moment
from rca.detect.naming import Names, host_name
from rca.detect.relevance import mark_late
from rca.state import CLUSTER, Entity, Evidence, Standing
from rca.state.raw import LogLine, LogStream
from rca.text.lines import is_fatal, is_routine, message_of, template_of, time_in
from rca.units import counted

MOST_GROUPS = 5000  # of each sort, so that the size of a log does not set the memory
MOST_MOMENTS = 256
SAMPLE = 400  # characters
WARM_UP = 60  # seconds after a log begins in which errors are those of any start-up
SETTLE = 5  # seconds after a general all-clear in which stragglers still arrive
UNFAMILIAR_LASTS = 600


@dataclass
class _Group:
    signal: Signal | None
    writer: Entity
    subject: Entity
    stream: LogStream
    name: str
    sample: str
    facts: Facts
    count: int = 0
    last_line: int = 0
    moments: dict[float, float] = field(default_factory=dict)  # the first time in each 10 s
    last: float | None = None


def subject_of(names: Names, signal: Signal, facts: Facts, writer: Entity) -> Entity:
    """The writer is often the victim; the text names the culprit."""
    host = facts.get("host")
    if signal.entity == "drive" and ("drive" in facts or "device" in facts):
        return names.drive(
            host or host_name(writer), facts.get("drive", ""), facts.get("device", "")
        )
    if host and signal.entity in ("node", "drive"):
        return names.node(host)
    if service := facts.get("service"):
        for name in (service, service.partition(".")[0]):
            if found := names.graph.find(name, "service", "workload", "pod"):
                return names.lift(found, signal.entity)
    return names.lift(writer, signal.entity)


class LogReducer:
    def __init__(self, names: Names, catalog: Catalog) -> None:
        self.lines = 0
        self.dropped = 0
        self._names = names
        # Logs repeat themselves, and each call of RE2 hands the GIL to another thread.
        self._hits = lru_cache(1024)(Patterns(catalog).line)
        self._writers: dict[LogStream, Entity] = {}
        self._began: dict[LogStream, float] = {}
        self._ended: dict[LogStream, float] = {}
        self._known: dict[tuple[str, ...], _Group] = {}
        self._unfamiliar: dict[tuple[str, ...], _Group] = {}
        # (signal, writer, subject or "" for any) to the line number and time that cleared it
        self._cleared: dict[tuple[str, str, str], tuple[int, float | None]] = {}

    @property
    def latest(self) -> float | None:
        return max(self._ended.values(), default=None)

    def add(self, line: LogLine, writer: Entity | None = None) -> None:
        self.lines += line.repeats
        if line.time is not None:
            if line.time < self._began.get(line.stream, line.time + 1):
                self._began[line.stream] = line.time
            if (end := line.until or line.time) > self._ended.get(line.stream, -inf):
                self._ended[line.stream] = end
        if writer or line.stream not in self._writers:
            self._writers[line.stream] = writer or self._names.of_stream(line.stream)
        message = message_of(line.text)
        for hit in self._hits(message):
            self._record(line, message, hit)

    def _record(self, line: LogLine, message: str, hit: Hit) -> None:
        writer, signal = self._writers[line.stream], hit.signal
        time = line.time if line.time is not None else time_in(line.text)
        if not signal:
            if is_routine(message):
                return
            groups, subject, name = self._unfamiliar, writer, template_of(message)
        else:
            # A line that clears everything is about no one drive, and must not invent one.
            general = hit.role == "clears" and not hit.facts
            subject = writer if general else subject_of(self._names, signal, hit.facts, writer)
            groups, name = self._known, signal.id
            if hit.role == "clears":
                cleared = (name, writer.key, subject.key if hit.facts else "")
                if time is None or time >= (self._cleared.get(cleared, (0, 0))[1] or 0):
                    self._cleared[cleared] = (self.lines, line.until or time)
                return
        key = (name, writer.key, subject.key, line.stream.origin if not line.stream.pod else "")
        if key not in groups:
            if len(groups) >= MOST_GROUPS:
                self.dropped += 1
                return
            groups[key] = _Group(signal, writer, subject, line.stream, name, message, hit.facts)
        group = groups[key]
        group.count += line.repeats
        group.last_line = self.lines
        if time is None or time >= (group.last or 0):
            group.sample, group.facts = message, hit.facts
        if time is not None:
            group.last = max(group.last or 0, line.until or time)
            if len(group.moments) < MOST_MOMENTS:
                group.moments.setdefault(time // 10, time)

    def evidence(self, now: float) -> Iterator[Evidence]:
        for group in (*self._known.values(), *self._unfamiliar.values()):
            standing, onset = self._judge(group, now)
            title = group.signal.title if group.signal else "Unfamiliar error"
            about = (
                "" if group.subject in (group.writer, CLUSTER) else f" about {group.subject.label}"
            )
            own = group.subject.key in self._names.graph.holders(group.writer.key)
            said = f"{group.writer.label} logged {counted(group.count, 'line')}"
            item = Evidence(
                type="log",
                timestamp=moment(onset),
                last_seen=moment(group.last),
                entity=group.subject.label,
                subject=group.subject.key,
                observer="" if group.subject == group.writer else group.writer.key,
                name=group.name,
                raw=group.sample,
                origin=group.stream.origin,
                summary=f"{title}: {said}{'' if own else about}.",
                signal=group.signal.id if group.signal else "",
                standing=standing,
                lag=group.signal.lag if group.signal else 0,
                count=group.count,
                facts=group.facts,
            )
            yield mark_late(item, max(now, self._began.get(group.stream, inf)))

    def _judge_unfamiliar(self, group: _Group, first: float) -> Standing:
        """An error that was always there is noise, unless it is fatal and still comes."""
        began, ended = self._began[group.stream], self._ended[group.stream]
        last, fatal = group.last or first, is_fatal(group.sample)
        if (last if fatal else first) > began + WARM_UP or (fatal and last == ended):
            return "abnormal"
        # A container in a crash loop logs nothing but its start-up.
        return "context" if ended <= began + WARM_UP else "stale"

    def _judge(self, group: _Group, now: float) -> tuple[Standing, float | None]:
        first = min(group.moments.values(), default=None)
        lasts = group.signal.lasts if group.signal else UNFAMILIAR_LASTS
        if group.last is not None and group.last < now - lasts:
            return "stale", first
        if not group.signal:
            if first is None or group.stream not in self._began:
                return "context", first
            return self._judge_unfamiliar(group, first), first
        onset = first
        for subject in ("", group.subject.key):
            if cleared := self._cleared.get((group.name, group.writer.key, subject)):
                line, time = cleared
                if time is None or group.last is None or onset is None:
                    if group.last_line < line:
                        return "stale", first
                elif group.last <= (time := time + (0 if subject else SETTLE)):
                    return "stale", first
                else:
                    later = (t for t in group.moments.values() if t > time)
                    onset = max(onset, min(later, default=group.last))
        return "abnormal", onset
