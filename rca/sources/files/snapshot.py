"""A snapshot: a folder as `kubectl cluster-info dump` writes it, or an archive of one."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from rca.errors import InputError
from rca.parsing import MAX_DUMPED_BYTES, MAX_WRITTEN_BYTES, MB, parse_dumped
from rca.sources.files.archive import File, as_text, files, readable
from rca.sources.files.snapshot_logs import MAX_LINE, placed, read_log
from rca.sources.files.snapshot_metrics import is_reply, parse_reply, read_series
from rca.state import Coverage, SourceCoverage
from rca.state.raw import LogLine, LogStream, Object, Objects, Raw, Scope

_DATA_SUFFIXES = (".json", ".yaml", ".yml")
_LOG_NAMES = ("logs.txt", "logs.previous.txt")
_ONE_EACH = ("incident", "metrics", "nodes")  # a second of these belongs to another snapshot
_TELLING = (*_ONE_EACH, "logs", "pods", "events", "deployments", "statefulsets")
_MAX_NAMED = 5  # files named in one note


class Survey(NamedTuple):
    incident: tuple[bytes, str] | None  # the content and name of its incident file
    listing: str  # the same for a folder and for any archive of it


def survey(bundle: Path) -> Survey:
    """Check that this is one snapshot, and read only its incident file."""
    incident, listing, seen = None, [], dict[str, PurePosixPath]()
    for file in files(bundle):
        role = _role(file.path)
        first = seen.setdefault(role, file.path)
        if role in _ONE_EACH and first != file.path:
            raise InputError(
                f"{bundle}: holds more than one snapshot ({first} and {file.path});"
                " give each as an input of its own"
            )
        if role == "incident":
            incident = _content(bundle, file, MAX_WRITTEN_BYTES), f"{bundle}/{file.path}"
        elif role and role != "logs":
            _check_size(bundle, file, MAX_DUMPED_BYTES)
        if role in _TELLING:
            listing.append(f"{role} {file.size}")
    if not listing:
        raise InputError(
            f"{bundle}: not a snapshot: it has no incident.json, metrics.json, nodes.json,"
            " pods.json or logs.txt; give incident files one by one"
        )
    return Survey(incident, "\n".join(sorted(listing)))


@dataclass(frozen=True)
class SnapshotSource:
    bundle: Path

    answers_probes = False

    def collect(self, scope: Scope) -> Raw:
        raw = Raw("snapshot", origin=as_text(self.bundle.name))
        lists: dict[PurePosixPath, dict[str, Any]] = {}
        gaps: list[str] = []
        unread: list[PurePosixPath] = []
        logs: list[PurePosixPath] = []
        for file in files(self.bundle):
            role, name = _role(file.path), f"{self.bundle}/{file.path}"
            if role == "logs":
                logs.append(file.path)
            elif not role:
                unread.append(file.path)
            elif not file.size:  # what `kubectl get ... > file` leaves when it fails
                gaps.append(f"{file.path.name} is empty")
            elif role != "incident":
                parse = parse_reply if role == "metrics" else parse_dumped
                data = parse(_content(self.bundle, file, MAX_DUMPED_BYTES), name)
                if role == "metrics" or is_reply(data):
                    series, missing = read_series(data, name, file.path.name)
                    raw.series += series
                    gaps += missing
                elif isinstance(data, dict) and "items" in data:
                    lists[file.path] = _checked(data, name)
                elif role in _TELLING:
                    raise InputError(f"{name}: items: missing; not a list of Kubernetes objects")
                else:
                    unread.append(file.path)
        raw.objects = _arranged(lists, logs)
        raw.coverage = _coverage(raw, bool(logs), gaps, unread)
        if logs:
            raw.logs = self._lines(raw.objects, raw.coverage)
        return raw

    def _lines(self, objects: Objects, coverage: Coverage) -> Iterator[LogLine]:
        nodes = {
            (namespace, pod["metadata"]["name"]): str(spec.get("nodeName") or "")
            for namespace, pods in objects.get("pods", {}).items()
            for pod in pods
            if isinstance(spec := pod.get("spec"), dict)
        }
        tally: Counter[str] = Counter()
        for file in files(self.bundle):
            if _role(file.path) == "logs":
                namespace, pod = file.path.parent.parent.name, file.path.parent.name
                stream = LogStream(
                    node=nodes.get((namespace, pod), ""),
                    previous="previous" in file.path.name,
                    origin="/".join(file.path.parts[-3:]),
                )
                with readable(f"{self.bundle}/{file.path}"), file.open() as content:
                    yield from read_log(content, placed(stream, namespace, pod), tally)
        coverage.read["log lines"] = tally["lines"]
        if tally["long"]:
            coverage.cut.append(f"Log lines cut at {MAX_LINE:,} characters: {tally['long']}")
        if tally["refused"]:
            coverage.not_checked.append(f"Logs that kubectl could not get: {tally['refused']}")


def _role(path: PurePosixPath) -> str:
    """`logs`, `incident`, `metrics`, the plural kind that the name suggests, or nothing."""
    name = path.name.lower()
    if name in _LOG_NAMES:
        return "logs"
    # kubectl writes replication-controllers.json; people write directpvdrives.directpv.min.io.json.
    return re.sub("[-_]", "", name.partition(".")[0]) if name.endswith(_DATA_SUFFIXES) else ""


def _check_size(bundle: Path, file: File, limit: int) -> None:
    if file.size > limit:
        raise InputError(f"{bundle}/{file.path}: larger than the limit of {limit // MB} MB")


def _content(bundle: Path, file: File, limit: int) -> bytes:
    _check_size(bundle, file, limit)
    with readable(f"{bundle}/{file.path}"), file.open() as content:
        return content.read(file.size)


def _checked(listed: dict[str, Any], name: str) -> dict[str, Any]:
    listed["items"] = items = [] if listed["items"] is None else listed["items"]
    if not isinstance(items, list):
        raise InputError(f"{name}: items: expected a list")
    for number, item in enumerate(items):
        try:
            item["metadata"]["name"] + item["metadata"].get("namespace", "") + item.get("kind", "")
        except (AttributeError, LookupError, TypeError):
            raise InputError(f"{name}: items[{number}]: not an object with metadata.name") from None
    return listed


def _arranged(lists: dict[PurePosixPath, dict[str, Any]], logs: list[PurePosixPath]) -> Objects:
    """Objects go by the kind and namespace that they state; else by their file's name and place."""
    places = [path.parts[:-3] for path in logs]
    for path, listed in lists.items():
        in_namespace = any(_namespace(item) == path.parent.name for item in listed["items"][:1])
        places.append(path.parts[: -2 if in_namespace else -1])
    # An archive may or may not have a top folder.
    top = len(list(takewhile(lambda names: len(set(names)) == 1, zip(*places, strict=False))))
    objects: Objects = {}
    first_in: dict[tuple[str, str, str], PurePosixPath] = {}
    for path, listed in sorted(lists.items()):
        folder = path.parent.name if len(path.parts) - 1 > top else ""
        kind = _plural(str(listed.get("kind", "")).removesuffix("List")) or _role(path)
        if not listed["items"]:
            objects.setdefault(kind, {}).setdefault(folder, [])
        for item in listed["items"]:
            plural, namespace = _plural(item.get("kind", "")) or kind, _namespace(item) or folder
            # `kubectl get all` beside pods.json lists each pod twice.
            if first_in.setdefault((plural, namespace, item["metadata"]["name"]), path) is path:
                objects.setdefault(plural, {}).setdefault(namespace, []).append(item)
    return objects


def _namespace(item: Object) -> str | None:
    return item["metadata"].get("namespace") or None


@lru_cache
def _plural(kind: str) -> str:
    kind = kind.lower()
    if kind in ("", "endpoints"):
        return kind
    if kind.endswith("y") and not kind.endswith("ay"):
        return kind[:-1] + "ies"
    return kind + ("es" if kind.endswith("s") else "s")


def _coverage(raw: Raw, has_logs: bool, gaps: list[str], unread: list[PurePosixPath]) -> Coverage:
    parts = {"Kubernetes objects": raw.objects, "metrics": raw.series, "logs": has_logs}
    held = ", ".join(part for part, present in parts.items() if present) or "no data"
    count = sum(len(items) for listed in raw.objects.values() for items in listed.values())
    coverage = Coverage(
        sources=[
            SourceCoverage(
                name="snapshot",
                status="partial" if gaps else "ok",
                detail="; ".join([held, *dict.fromkeys(gaps)][: _MAX_NAMED + 1]),
            )
        ],
        read={"objects": count, "series": len(raw.series), "log lines": 0},
        not_checked=[
            f"The snapshot has no {part}" for part, present in parts.items() if not present
        ],
    )
    if unread:
        names = ", ".join(sorted(path.name for path in unread)[:_MAX_NAMED])
        more = f" and {len(unread) - _MAX_NAMED} more" if len(unread) > _MAX_NAMED else ""
        coverage.notes.append(
            f"These files are no part of a snapshot and were not read: {names}{more}."
        )
    return coverage
