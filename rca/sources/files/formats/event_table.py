"""Events as kubectl prints them: `get events`, `events`, and the end of `describe`."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from rca.kube.cluster import items_of
from rca.kube.events import Event
from rca.sources.files.content import Content
from rca.sources.files.gathered import Format, Gathered, Listed, Setting
from rca.state import Evidence
from rca.state.raw import Object, Objects

_HEADER = re.compile(r"(?:NAMESPACE +)?LAST SEEN +TYPE +REASON +OBJECT .*MESSAGE")
_COLUMN = re.compile(r"\S+(?: \S+)*")
_ROW = re.compile(
    r"(?:(?P<namespace>[a-z0-9-]+) +)??"
    r"(?P<age>(?:\d[\dsmhdy]*[smhdy]|<\w+>)(?: \(x\d+ over \S+\))?) +"
    r"(?P<type>Normal|Warning) +(?P<reason>\S+) +(?P<object>\S+) *(?P<message>.*)"
)
_AGE = re.compile(r"(?P<last>\S+)(?: \(x(?P<count>\d{1,9}) over (?P<first>\S+)\))?")
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "y": 365 * 86400}
_KINDS = """Pod Node Service Deployment ReplicaSet StatefulSet DaemonSet Job CronJob Endpoints
    PersistentVolumeClaim PersistentVolume HorizontalPodAutoscaler PodDisruptionBudget Ingress"""
_SPELLINGS = {kind.lower(): kind for kind in _KINDS.split()}


class Aged(NamedTuple):
    """An event whose times are known only as ages."""

    event: Object
    first: float | None  # seconds before kubectl ran
    last: float | None

    def date(self, now: float) -> None:
        for field, age in (("firstTimestamp", self.first), ("lastTimestamp", self.last)):
            if age is not None and age < now:
                self.event[field] = f"{datetime.fromtimestamp(now - age, UTC):%FT%TZ}"


def aged(about: Object, number: int, age: str, kind: str, reason: str, message: str) -> Aged:
    """`age` is like `42s` or `42s (x3 over 2m15s)`."""
    ages = found.groupdict("") if (found := _AGE.match(age)) else {}
    metadata = {
        "name": f"{about['name']}.{number}",
        "namespace": about.get("namespace") or "default",
    }
    event = {
        "kind": "Event",
        "metadata": metadata,
        "involvedObject": about,
        "type": kind,
        "reason": reason,
        "message": message,
        "count": int(ages.get("count") or 1),
    }
    last = _seconds(ages.get("last", ""))
    return Aged(event, _seconds(ages.get("first", "")) or last, last)


def _seconds(age: str) -> float | None:
    parts = re.findall(r"(\d{1,9})([smhdy])", age)
    return sum(int(count) * _SECONDS[unit] for count, unit in parts) if parts else None


def read(content: Content, gathered: Gathered) -> None:
    events, text = [], content.text()
    # Without -A there is no column for the namespace, but the scheduler's message has it.
    assigned = re.search(r"Successfully assigned ([a-z0-9-]+)/", text)
    for number, row in enumerate(_rows(text)):
        kind, _, name = row["object"].partition("/")
        about = {"kind": _SPELLINGS.get(kind.lower(), kind), "name": name}
        if about["kind"] not in ("Node", "PersistentVolume"):
            about["namespace"] = row["namespace"] or (
                assigned[1] if assigned else gathered.namespace
            )
        event = aged(about, number, row["age"], row["type"], row["reason"], row["message"])
        event.event["count"] = int(row.get("count") or event.event["count"])
        events.append(event._replace(first=_seconds(row.get("first", "")) or event.first))
    gathered.listed.append(Listed(content.path, "events", [e.event for e in events], True))
    gathered.later.append(partial(_date, events))


def _rows(text: str) -> Iterator[dict[str, str]]:
    """With `-o wide` some cells are blank, so a row is cut where the header's columns begin."""
    columns: dict[str, slice] = {}
    for line in text.splitlines():
        if _HEADER.match(line):
            titles = [(title[0], title.start()) for title in _COLUMN.finditer(line)]
            columns = {name: slice(a, b) for (name, a), (_, b) in pairwise([*titles, ("", None)])}
        elif found := _ROW.fullmatch(line.strip()):
            row = found.groupdict("")
            if "FIRST SEEN" in columns and "COUNT" in columns and "MESSAGE" in columns:
                count = line[columns["COUNT"]].strip()
                row["message"] = line[columns["MESSAGE"]].strip()
                row |= {"first": line[columns["FIRST SEEN"]], "count": count * count.isdecimal()}
            yield row


def _date(events: list[Aged], setting: Setting) -> None:
    for event in events:
        event.date(setting.stated or setting.saved)


def warnings_alone(objects: Objects, origin: str) -> Iterator[Evidence]:
    """Checks weigh an event against its object. With no objects, a warning is evidence itself."""
    if objects.keys() != {"events"}:
        return
    for event in map(Event.read, items_of(objects, "events")):
        if event.warning:
            kind, place = event.about.text("kind").lower(), event.about.text("namespace")
            names = (place, kind if kind in ("pod", "node") else "", event.about.text("name"))
            yield Evidence(
                type="event",
                timestamp=event.last,
                entity="/".join(filter(None, names)),
                name=event.reason,
                raw=event.message,
                source=origin,
                count=event.repeats,
            )


def recognises(content: Content) -> bool:
    return any(_HEADER.match(line) or _ROW.fullmatch(line) for line in content.first_lines[:1])


FORMAT = Format("kubectl get events", recognises, read)
