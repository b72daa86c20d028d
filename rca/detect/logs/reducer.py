"""Log lines to evidence: one item for each thing that a workload keeps saying."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from rca.catalog import Catalog, Signal
from rca.catalog.patterns import Facts, Hit, Matches, Patterns
from rca.detect.errors import ErrorReader
from rca.detect.logs.activity import Activity
from rca.detect.logs.episodes import SLOT
from rca.detect.logs.groups import Group
from rca.detect.logs.relays import relayed_calls
from rca.detect.metrics.series import moment
from rca.detect.naming import Names, host_name
from rca.detect.path import mark_late
from rca.kube import ingresses
from rca.kube.pod_names import without_suffix
from rca.state import CLUSTER, Entity, Evidence, Standing
from rca.state.raw import LogLine, LogStream
from rca.text.lines import LONGEST, Line, LogLevel, parse_line, template_of
from rca.text.stack_traces import continues, innermost, opens_trace, statements
from rca.units import counted

MOST_GROUPS = 5000  # so that the size of a log does not set the memory
MOST_OF_ONE_WRITER = 200
MOST_DESTINATIONS = 10  # of one sender. The rest count as one, since a scan has thousands
MOST_LINES = 200  # of one stack trace
_REFUSES = re.compile(r"(?i)\b(refused|denied|rejected|blocked)\b")
SETTLE = 5  # seconds after a general all-clear in which stragglers still arrive
FAREWELL = 4  # lines that a program may write between its fatal error and its exit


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
        if namespace := facts.get("namespace"):  # one that was not read
            return names.named(without_suffix(service), signal.entity, namespace)
    return names.lift(writer, signal.entity)


@dataclass
class _Entry:
    """A line that may be an error, with the lines that go on with it."""

    head: LogLine
    line: Line
    found: Matches
    rest: list[str] = field(default_factory=list)
    latest: str = ""


@dataclass
class _Log:
    """One container's log, as far as it has been read."""

    writer: Entity
    activity: Activity
    entry: _Entry | None = None
    # The errors near its end so far, each with how many other lines had been read before it.
    closing: list[tuple[int, Group]] = field(default_factory=list)
    entries: int = 0


class LogReducer:
    def __init__(self, names: Names, catalog: Catalog) -> None:
        self.lines = 0
        self.dropped = 0
        self.latest: float | None = None
        self._names = names
        self._catalog = catalog
        self._errors = ErrorReader(names.graph, catalog)
        # Logs repeat themselves, and each call of RE2 hands the GIL to another thread.
        self._match = lru_cache(1024)(Patterns(catalog).line)
        self._logs: dict[LogStream, _Log] = {}
        self._activities: dict[str, Activity] = {}
        self._groups: dict[tuple[str, ...], Group] = {}
        self._destinations: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        self._kinds_of_line: dict[str, int] = {}
        # (signal, writer, subject or "" for any) to the line number and time that cleared it
        self._cleared: dict[tuple[str, str, str], tuple[int, float | None]] = {}

    def add(self, line: LogLine) -> None:
        self.lines += line.repeats
        log = self._logs.get(line.stream) or self._open(line.stream)
        activity, time, text = log.activity, line.time, line.text
        if time is not None:
            end = line.until or time
            if activity.began is None or time < activity.began:
                activity.began = time
            if activity.ended is None or end > activity.ended:
                activity.ended, self.latest = end, max(self.latest or end, end)
        if log.entry:
            if self._extends(log.entry, line):
                return
            self._close(log)
        found = self._match(text[:LONGEST])
        plain = found.plain
        log.entries += not found.debug
        if plain and not found.may_be_request:
            if not found.debug:
                activity.work[None if time is None else int(time // SLOT)] += line.repeats
            return
        parsed = parse_line(text)
        if parsed.request:
            activity.served(parsed.request, time, line.repeats)
        # The level of an access log's line only repeats its status, which is counted above.
        if not plain and not (parsed.request and self._says_no_more(parsed.message)):
            log.entry = _Entry(line, parsed, found, latest=text)

    def _says_no_more(self, message: str) -> bool:
        found = self._match(message[:LONGEST])
        return not (found.shows or found.trouble or any(k.says_why for k, _ in found.kinds))

    def _open(self, stream: LogStream) -> _Log:
        graph, writer = self._names.graph, self._names.of_stream(stream)
        owner = graph.entities[graph.owner(writer.key)]
        activity = self._activities.setdefault(owner.key, Activity(owner, stream.origin))
        return self._logs.setdefault(stream, _Log(writer, activity))

    def _extends(self, entry: _Entry, line: LogLine) -> bool:
        if line.time and entry.head.time and line.time - entry.head.time > 1:
            return False
        if opens_trace(line.text) and not continues(entry.latest, line.text):
            if entry.rest or entry.line.level <= LogLevel.INFO or opens_trace(entry.latest):
                return False
        elif not continues(entry.latest, line.text):
            return False
        entry.latest = line.text if line.text.strip() else entry.latest
        if len(entry.rest) >= MOST_LINES:  # the cause comes last
            del entry.rest[MOST_LINES // 2]
        entry.rest.append(line.text[:LONGEST])
        return True

    def _close(self, log: _Log) -> None:
        entry, log.entry = log.entry, None
        if not entry:
            return
        head, line = entry.head, entry.line
        text = "\n".join([line.message, *entry.rest])
        said = statements(text)
        # A line of JSON is matched again once its quotes and line breaks are unescaped.
        more = said if head.text.startswith("{") else said[1:]
        found = [entry.found, *map(self._match, more[:20])]
        for hit in (hit for one in found for hit in one.clears):
            self._clear(hit, log.writer, head)
        level = _level(line, found)
        hits = {hit.signal.id: hit for one in found for hit in one.shows}
        if log.writer.kind == "node":  # the kubelet's failed calls are not an application's
            hits = {
                id_: hit
                for id_, hit in hits.items()
                if hit.signal.entity != "workload" or hit.signal.severity != "LOW"
            }
        if level < LogLevel.WARNING and not hits:
            if not line.request and line.level != LogLevel.DEBUG:
                slot = None if head.time is None else int(head.time // SLOT)
                log.activity.work[slot] += head.repeats
            return
        template = template_of(said[0]) + (template_of(innermost(said)) if len(said) > 1 else "")
        for one in hits.values() or [None]:
            if group := self._group(log, entry, one, text, template, level):
                group.saw(head.time, head.until, head.repeats, self.lines)
                group.writers[log.writer.key] = log.writer
                group.fails_requests |= bool(line.request and line.request.status >= 500)
                if level >= LogLevel.ERROR:
                    log.closing = [*log.closing[-2 * FAREWELL :], (log.entries, group)]

    def _clear(self, hit: Hit, writer: Entity, line: LogLine) -> None:
        # A line that clears everything is about no one drive, and must not invent one.
        about = subject_of(self._names, hit.signal, hit.facts, writer).key if hit.facts else ""
        key = hit.signal.id, writer.key, about
        if line.time is None or line.time >= (self._cleared.get(key, (0, 0))[1] or 0):
            self._cleared[key] = self.lines, line.until or line.time

    def _group(
        self, log: _Log, entry: _Entry, hit: Hit | None, text: str, template: str, level: LogLevel
    ) -> Group | None:
        writer, owner = log.writer, log.activity.entity.key
        subject = subject_of(self._names, hit.signal, hit.facts, writer) if hit else writer
        if hit and not _about_a_workload(hit.signal):
            key: tuple[str, ...] = hit.signal.id, writer.key, subject.key
            key += (self._destination(key, hit),)
        else:
            key = (hit.signal.id if hit else ""), owner, subject.key if hit else "", template
        if key in self._groups:
            return self._groups[key]
        kinds = self._kinds_of_line[owner] = self._kinds_of_line.get(owner, 0) + 1
        if len(self._groups) >= MOST_GROUPS * (2 if hit else 1) or (
            kinds > MOST_OF_ONE_WRITER and not hit and level < LogLevel.FATAL
        ):
            self.dropped += 1
            return None
        structured = entry.head.text.startswith("{")
        self._groups[key] = Group(
            signal=hit.signal if hit else None,
            name=hit.signal.id if hit else template[:120],
            writer=writer,
            subject=subject,
            activity=log.activity,
            origin=entry.head.stream.origin,
            level=level,
            sample=text if structured else "\n".join([entry.head.text[:LONGEST], *entry.rest]),
            facts=hit.facts if hit else {},
            text=text,
            fields=entry.line.fields,
        )
        return self._groups[key]

    def _destination(self, key: tuple[str, ...], hit: Hit) -> str:
        """Where a dropped packet was going, so that a routine drop does not hide a new one."""
        known, destination = self._destinations[key], hit.facts.get("destination", "")
        if len(known) < MOST_DESTINATIONS:
            known.add(destination)
        return destination if destination in known else ""

    def heard_from(self, now: float) -> set[str]:
        """The workloads and hosts that had logged by then. A log does not say why a run ended."""
        restarted = {log.activity for stream, log in self._logs.items() if stream.previous}
        return {
            key
            for key, activity in self._activities.items()
            if activity.began is not None and activity.began <= now and activity not in restarted
        }

    def evidence(self, now: float) -> Iterator[Evidence]:
        for log in self._logs.values():
            self._close(log)
            for position, group in log.closing:
                group.last_words |= log.entries - position <= FAREWELL
        # Only now are all the writers known, whom an error may name.
        for group in self._groups.values():
            group.error = self._errors.read(group.text, group.writer, group.fields)
        graph = self._names.graph
        for edge in relayed_calls(self._activities.values(), self._groups.values(), graph):
            graph.link(edge)
        end = self.latest or now
        for group in self._groups.values():
            # A log that begins late cannot show that its errors did not begin earlier.
            watched_since = max(now, group.activity.began or now)
            yield mark_late(self._evidence(group, now, end), watched_since, self._catalog)
        for activity in self._activities.values():
            yield from activity.evidence(self._catalog, now, end)

    def _evidence(self, group: Group, now: float, end: float) -> Evidence:
        catalog, signal, error = self._catalog, group.signal, group.error
        writer = group.activity.entity if len(group.writers) > 1 else group.writer
        subject = group.subject if signal else writer
        if group.activity.entity.program == "ingress" and error and not error.accused:
            subject = ingresses.requested_workload(group.text, self._names.graph) or subject
        about = subject in (writer, CLUSTER) or subject.key in self._names.graph.holders(writer.key)
        said = f"{writer.label} logged {counted(group.count, 'line')}"
        said += "" if about else f" about {subject.label}"
        title = signal.title if signal else error.kind.title if error and error.kind else "Error"
        item = Evidence(
            type="log",
            last_seen=moment(group.last),
            entity=subject.label,
            subject=subject.key,
            observer="" if subject == writer else writer.key,
            name=group.name,
            raw=group.sample,
            origin=group.origin,
            summary=f"{title}: {said}.",
            signal=signal.id if signal else "",
            lag=signal.lag if signal else 0,
            count=group.count,
            facts=(error.facts if error else {}) | group.facts | self._some_pods(group),
            accuses=error.accused.key if error and error.accused else "",
            from_start=group.from_start(catalog),
            last_words=group.last_words,
        )
        item.standing, onset = self._since_cleared(group, now)
        item.timestamp = moment(onset)
        if error and error.kind and error.kind.locus == "nowhere":
            item.standing, item.last_words = "context", False
        elif error and error.kind and error.kind.lasting and group.is_final():
            item.severity = "HIGH"
        elif not signal or _about_a_workload(signal):
            item.severity = group.severity(catalog)
            if episode := group.episode(catalog):
                item.ended = episode.is_over(end, catalog)
                if not episode.is_current(item.ended, now, catalog):
                    # It is no symptom now, but it may have begun one that lasts.
                    item.severity = "LOW"
                    recurred = group.count >= catalog.thresholds["recurring_error"]
                    old = now - episode.last > catalog.thresholds["still_asked_about"]
                    if (episode.from_start and (recurred or not signal)) or (old and not signal):
                        item.standing = "stale"
        elif group.last is None:  # with no time, it may be days old
            item.severity = "LOW"
        return item

    def _some_pods(self, group: Group) -> Facts:
        """Names the pods that wrote it, where other replicas did not."""
        if not 1 < len(group.writers) < len(self._names.graph.parts(group.activity.entity.key)):
            return {}
        return {"pods": ", ".join(sorted(pod.name for pod in group.writers.values())[:4])}

    def _since_cleared(self, group: Group, now: float) -> tuple[Standing, float | None]:
        """Whether a signal's lines still count, and when they began to after any all-clear."""
        first = onset = group.first
        if not group.signal:
            return "abnormal", first
        if group.last is not None and group.last < now - group.signal.lasts:
            return "stale", first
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


def _about_a_workload(signal: Signal) -> bool:
    """An application repeats its errors. The kernel or MinIO may report a lost drive just once."""
    return signal.entity in ("workload", "pod")


def _level(line: Line, found: list[Matches]) -> LogLevel:
    """The level that it deserves. Some programs state none, and some report faults at info."""
    kinds = [k for one in found for k, _ in one.kinds if k.says_why or k.locus == "call"]
    if line.level == LogLevel.UNSTATED:
        served = line.request and line.request.status < 500
        failed = not served and (
            any(one.trouble for one in found) or any(k.locus != "nowhere" for k in kinds)
        )
        return LogLevel.ERROR if failed else LogLevel.INFO
    if line.level == LogLevel.INFO and not (line.request and line.request.status < 400):
        refuses = _REFUSES.search(line.message)
        telling = refuses or any(not kind.generic and kind.locus != "nowhere" for kind in kinds)
        return LogLevel.WARNING if telling else LogLevel.INFO
    return line.level
