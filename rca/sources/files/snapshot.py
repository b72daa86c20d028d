"""A capture as a source: files, folders and archives, each file read by its format's reader."""

import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath

from rca.errors import InputError
from rca.kube.cluster import latest_time
from rca.sources.files.archive import File, as_text, files, plain_name
from rca.sources.files.arranging import arranged, kind_by_path
from rca.sources.files.content import Content, opened
from rca.sources.files.envelopes import envelope_of, is_from_host
from rca.sources.files.formats import event_table, format_of, incidents, logs
from rca.sources.files.gathered import Gathered, LogFile, Setting
from rca.sources.files.snapshot_logs import MAX_LINE, LogReader
from rca.sources.files.times import Clock
from rca.sources.files.writers import Writers, pod_log_at
from rca.state import Coverage, Incident, SourceCoverage, Window
from rca.state.raw import LogLine, LogStream, Raw, Scope
from rca.text.stamps import DAY, Stamps

_MAX_NAMED = 5  # files named in one note
_SAVED_WITHIN = 600  # seconds after the newest time that lone objects state
_ALWAYS_DATA = ("pods", "metrics")
_UNITS_OF_THE_JOURNAL = ("kubelet.log", "containerd.log")  # kind saves them beside journal.log


class SnapshotSource:
    answers_probes = False

    def __init__(self, *paths: Path, zone: str = "") -> None:
        self._paths = paths
        self._zone = zone

    def collect(self, scope: Scope) -> Raw:
        return Reading(self._paths, self._zone, scope).raw


def capture_time(paths: list[Path], zone: str = "") -> datetime | None:
    """The latest time that the files state. It takes a reading of all but the logs."""
    scope = Scope(incident=Incident())
    reading = Reading(tuple(paths), zone, scope)
    seconds = reading.captured or max(reading.stated_times(scope), default=None)
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


class Reading:
    """Everything but the logs is read at once. Those are streamed, when their writers are known."""

    def __init__(self, paths: tuple[Path, ...], zone: str, scope: Scope) -> None:
        self.raw = raw = Raw("snapshot", origin=as_text(paths[0].name))
        self._paths = paths
        self._gathered = gathered = Gathered(raw, Clock(zone), scope.target.namespace or "default")
        self._logs: dict[Path, dict[PurePosixPath, LogFile]] = {}
        self._modified = 0.0
        for path in paths:
            self._gather(path)
        log_paths = [log.file.path for log in gathered.log_files]
        pod_folders = [path.parent for path in log_paths if path.name.startswith("logs.")]
        raw.objects = arranged(gathered.listed, pod_folders)
        self._writers = Writers(raw.objects, scope.target, log_paths)
        self.captured = self._capture_time()
        self._latest = self._latest_time(scope)
        stated = self.captured or max(self.stated_times(scope), default=None)
        for finish in gathered.later:
            finish(Setting(stated, self._modified or time.time(), self._writers))
        raw.given += event_table.warnings_alone(raw.objects, raw.origin)
        has_logs = bool(log_paths or gathered.lines)
        if gathered.errors and not (raw.objects or raw.series or raw.spans or has_logs):
            raise gathered.errors[0]
        if stated and not (self.captured or has_logs or raw.series or scope.incident.timestamp):
            raw.coverage.window = self._when_saved(stated)
        self._cover(has_logs)
        if has_logs:
            raw.logs = chain.from_iterable(self._batches())

    def _gather(self, path: Path) -> None:
        gathered, seen, links = self._gathered, set(), []
        begin = len(gathered.log_files)
        for file in files(path):
            seen.add(file.path)
            self._modified = max(self._modified, file.modified)
            if file.link and not any(part.startswith(".") for part in file.link.parts):
                links += [file] if _may_hold_evidence(file.path) else []
            elif file.size:
                known = len(gathered.errors)
                try:
                    with opened(path, file) as content:
                        self._read(content)
                except InputError as error:
                    gathered.errors.append(error)
                if gathered.errors[known:] and not _may_hold_evidence(file.path):
                    del gathered.errors[known:]
                    gathered.unread.append(file.path)
            elif file.path.suffix in incidents.DATA_SUFFIXES and _must_hold_data(file.path):
                gathered.gaps.append(f"{file.path.name} is empty")  # the command failed
        gathered.gaps += (f"{f.path} is a link to nothing" for f in links if f.link not in seen)
        self._logs[path] = {log.file.path: log for log in gathered.log_files[begin:]}

    def _read(self, content: Content) -> None:
        gathered, path = self._gathered, content.path
        if format_ := format_of(content):
            format_.read(content, gathered)
        elif content.is_binary and logs.may_be_a_log(path):
            gathered.gaps.append(f"{path.name} is a log that is not text")
        elif path.suffix in incidents.DATA_SUFFIXES and _is_named_for_data(path):
            # What a failed command left, unless it is sound and only has such a name.
            misnamed = path.suffix == ".json" and not content.is_json
            if misnamed or (
                list(gathered.sound(content.documents())) and path.stem in _ALWAYS_DATA
            ):
                raise InputError(f"{content.name}: not API objects or a reply of Prometheus")
            gathered.unread.append(path)
        else:
            gathered.unread.append(path)

    def _capture_time(self) -> float | None:
        """When it was made, if it holds something that is renewed all the time."""
        raw = self.raw
        times = [series.times[-1] for series in raw.series if series.times]
        if raw.objects.get("nodes") and (moment := latest_time(raw.objects)):
            times.append(moment.timestamp())
        return max(times, default=None)

    def _when_saved(self, stated: float) -> Window:
        """A pod's newest time may be its creation, which would make it too young to judge.

        The file's own time is later, but after a copy it is far too late.
        """
        end = datetime.fromtimestamp(min(max(stated, self._modified), stated + _SAVED_WITHIN), UTC)
        return Window(start=end, end=end)

    def stated_times(self, scope: Scope) -> list[float]:
        moments = (latest_time(self.raw.objects), scope.incident.timestamp)
        return [
            *(moment.timestamp() for moment in moments if moment),
            *(log.dated for log in self._gathered.log_files if log.dated),
            *(line.time for line in self._gathered.lines if line.time),
        ]

    def _latest_time(self, scope: Scope) -> float:
        """The limit by which a date with no year gets one."""
        if self.captured:
            return self.captured + DAY
        if stated := self.stated_times(scope):  # they may be from long before the capture
            return min(max(stated) + 180 * DAY, max(time.time(), *stated) + DAY)
        return (self._modified or time.time()) + DAY

    def _batches(self) -> Iterator[list[LogLine]]:
        tally: Counter[str] = Counter(lines=len(self._gathered.lines))
        yield self._gathered.lines
        for path, wanted in self._logs.items():
            copies = _copies(wanted)
            tally["copies"] += len(copies)
            known = [log.file for log in wanted.values()]
            for file in known if all(file.on_disk for file in known) else files(path):
                if file.path in wanted and file.path not in copies:
                    try:
                        yield from self._log(path, file, wanted[file.path].marked, tally)
                    except InputError as error:
                        self._gathered.errors.append(error)
        self._cover(True, tally)

    def _log(
        self, path: Path, file: File, marked: bool, tally: Counter[str]
    ) -> Iterator[list[LogLine]]:
        with opened(path, file) as content:
            envelope = None if marked else envelope_of(content.first_lines[:12])
            from_host = is_from_host(envelope)
            if from_host and pod_log_at(content.path):  # a program in a pod that writes syslog
                envelope, from_host = None, False
            stream = self._writers.of_log(content.path, from_host)
            reader = LogReader(tally, partial(self._stamps, file.alone), self._writers.completed)
            batches = reader.batches(content.lines(), stream, envelope, marked)
            yield from batches if stream.pod else map(self._writers.reassigned, batches)
        for stamps in reader.stamps.values():
            if stamps.offset or (stamps.offset == 0 and not stamps.in_container):
                self._gathered.clock.assumed(stamps.offset)

    def _stamps(self, alone: bool, stream: LogStream) -> Stamps:
        zone = self._gathered.clock.zone
        in_container = bool(stream.pod and (not alone or self.captured or not zone))
        started = self._writers.started(stream)
        return Stamps(self._latest, self.captured, zone, in_container, started)

    def _cover(self, has_logs: bool, tally: Counter[str] | None = None) -> None:
        """Fill in the coverage: once before the logs are read, and again after."""
        raw, gathered, tally = self.raw, self._gathered, tally or Counter()
        coverage = raw.coverage
        parts = {"Kubernetes objects": raw.objects, "metrics": raw.series, "logs": has_logs}
        held = [part for part, present in (parts | {"traces": raw.spans}).items() if present]
        gaps = list(dict.fromkeys(chain(map(self._shortened, gathered.errors), gathered.gaps)))
        detail = "; ".join([", ".join(held) or "no data", *gaps[:_MAX_NAMED]]) + _more(len(gaps))
        status = SourceCoverage(name="snapshot", status="partial" if gaps else "ok", detail=detail)
        coverage.sources = [status]
        count = sum(len(items) for listed in raw.objects.values() for items in listed.values())
        coverage.read |= {"objects": count, "series": len(raw.series), "log lines": tally["lines"]}
        seen = Coverage(
            not_checked=[f"The snapshot has no {part}" for part in parts if part not in held],
            notes=gathered.clock.notes.copy(),
        )
        if gathered.unread:
            names = ", ".join(sorted(path.name for path in gathered.unread)[:_MAX_NAMED])
            more = _more(len(gathered.unread))
            seen.notes.append(
                f"These files are in no known format and were not read: {names}{more}."
            )
        if tally["long"]:
            seen.cut.append(f"Log lines cut at {MAX_LINE:,} characters: {tally['long']}")
        if tally["refused"]:
            seen.not_checked.append(f"Logs that kubectl could not get: {tally['refused']}")
        if tally["undated"]:
            seen.notes.append(f"Log lines that state no time: {tally['undated']:,}.")
        if tally["copies"]:
            seen.notes.append(
                f"Log files that repeat others and were read once: {tally['copies']}."
            )
        merged = coverage.merged(seen)
        coverage.cut, coverage.not_checked = merged.cut, merged.not_checked
        coverage.notes = merged.notes

    def _shortened(self, error: InputError) -> str:
        """A report may be shared, so it names a file by its place in the capture only."""
        text = str(error)
        for path in self._paths:
            text = text.replace(f"{path}/", "").replace(f"{path}:", f"{path.name}:")
        return text


def _more(count: int) -> str:
    return f" and {count - _MAX_NAMED} more" if count > _MAX_NAMED else ""


def _is_named_for_data(path: PurePosixPath) -> bool:
    return bool(kind_by_path(path)) or path.stem == "metrics"


def _may_hold_evidence(path: PurePosixPath) -> bool:
    """Deep in a capture, collectors keep copies of /sys and the output of hundreds of commands."""
    plain = path.with_name(plain_name(path.name) or path.name)
    return (
        len(path.parts) <= 2 or plain.suffix in incidents.DATA_SUFFIXES or logs.may_be_a_log(plain)
    )


def _must_hold_data(path: PurePosixPath) -> bool:
    """An empty file from a collector may be a tool with nothing to say: no flows, no errors."""
    from_collector = path.stem[-1:].isdigit() or path.stem.endswith("errors") or len(path.parts) > 3
    return _is_named_for_data(path) or not from_collector


def _copies(found: dict[PurePosixPath, LogFile]) -> set[PurePosixPath]:
    """The files whose lines another file holds as well."""
    streams = {path: stream for path in found if (stream := pod_log_at(path))}
    in_full = {stream[:3] for path, stream in streams.items() if path.parent.name != "containers"}
    return {
        path
        for path in found
        if (path.parent.name == "containers" and path in streams and streams[path][:3] in in_full)
        or (path.name in _UNITS_OF_THE_JOURNAL and path.with_name("journal.log") in found)
        or (
            ".insecure." in path.name
            and path.with_name(path.name.replace(".insecure", "")) in found
        )
    }
