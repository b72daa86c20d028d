"""Evidence items that the user wrote. They keep their ids and words, and gain a judgement."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite

from rca.catalog import Catalog
from rca.catalog.patterns import Patterns
from rca.detect.logs.reducer import LogReducer, subject_of
from rca.detect.naming import GIVEN_LABEL, Names
from rca.state import Entity, Evidence, Standing, Target
from rca.state.raw import LogLine, LogStream, Series
from rca.text.lines import clipped, is_routine, message_of

_HOST_PROGRAMS = ("kernel", "kubelet", "systemd", "containerd", "sshd", "chronyd", "smartd")
_JUDGED = ("summary", "subject", "observer", "signal", "standing", "lag", "facts", "series")
_LABEL = re.compile(r'[{,] ?(\w+)="?([^",}]*)')  # of a name such as `drops{reason="denied"}`
_RELEVANT = 3600  # seconds for which what a person picked out may bear on the incident
_PLACE = "given item "  # the origin that ties a judgement back to the user's item


class Given:
    def __init__(self, items: list[Evidence], target: Target, names: Names) -> None:
        self._items = items
        self._names = names
        self._groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._default = target.pod or target.node or target.service
        observed = not all(map(is_alert, items))
        if observed and target.pod:
            # With no API objects to name its owner, a pod is its own workload.
            where = {"namespace": target.namespace, "node": target.node, "workload": target.pod}
            names.graph.add(Entity(kind="pod", name=target.pod, **where))
        if observed and target.node:
            names.node(target.node)
            if target.drive:
                names.drive(target.node, target.drive)
        for place, item in enumerate(items):
            if item.type == "metric":
                self._groups[item.entity or self._default, item.name].append(place)
            if item.name in _HOST_PROGRAMS or item.name.startswith(("node_", "Node")):
                names.named(item.entity, "" if ":/" in item.entity else "node")

    def series(self, now: float) -> Iterator[Series]:
        for (entity, name), places in self._groups.items():
            samples = {}
            for item in (self._items[place] for place in places):
                with suppress(TypeError, ValueError):
                    if isfinite(value := float(item.value)):  # type: ignore[arg-type]
                        samples[item.timestamp.timestamp() if item.timestamp else now] = value
            if times := sorted(samples):
                values = [samples[time] for time in times]
                labels = dict(_LABEL.findall(name)) | {GIVEN_LABEL: entity}
                if ":/" in entity:
                    labels["drive"] = entity.partition(":")[2]
                metric = name.partition("{")[0].strip()
                yield Series(metric, labels, times, values, f"{_PLACE}{places[0]}")

    def read_logs(self, reducer: LogReducer) -> None:
        for place, item in enumerate(self._items):
            if item.type == "log":
                time = item.timestamp.timestamp() if item.timestamp else None
                line = LogLine(LogStream(origin=f"{_PLACE}{place}"), time, _text(item))
                reducer.add(line, self._entity(item))

    def events(self, catalog: Catalog, now: float) -> Iterator[Evidence]:
        patterns = Patterns(catalog)
        for place, item in enumerate(self._items):
            if item.type != "event" or is_alert(item):
                continue
            entity = self._entity(item)
            hits = patterns.line(_text(item))
            found = patterns.event(item.name, _text(item)) or [
                (hit.signal, hit.facts) for hit in hits if hit.signal and hit.role == "shows"
            ]
            age = now - item.timestamp.timestamp() if item.timestamp else 0
            for signal, facts in found:
                subject = subject_of(self._names, signal, facts, entity)
                yield item.model_copy(
                    update={
                        "id": "",
                        "origin": f"{_PLACE}{place}",
                        "summary": f"{signal.title} on {subject.label}.",
                        "subject": subject.key,
                        "observer": "" if subject == entity else entity.key,
                        "signal": signal.id,
                        "standing": _standing(age, signal.lasts),
                        "facts": facts,
                    }
                )

    def fold(self, judged: list[Evidence], catalog: Catalog, now: float) -> list[Evidence]:
        """Put each judgement on the user's item that it is about."""
        items = list(self._items)
        taken: set[int] = set()
        others = []
        for found in sorted(judged, key=lambda found: not found.abnormal):
            if not found.origin.startswith(_PLACE):
                others.append(found)
                continue
            place = self._carrier(int(found.origin.removeprefix(_PLACE)), found)
            if place in taken:
                others.append(found.model_copy(update={"origin": items[place].id}))
            elif found.signal or found.type == "metric":
                taken.add(place)
                items[place] = items[place].model_copy(
                    update={name: getattr(found, name) for name in _JUDGED}
                )
        for place, item in enumerate(items):
            if place not in taken:
                items[place] = self._unmatched(item, catalog, now)
        return items + others

    def _carrier(self, place: int, found: Evidence) -> int:
        """Of a series, the item at which it went wrong, or else its last."""
        item = self._items[place]
        if item.type != "metric":
            return place
        places = self._groups[item.entity or self._default, item.name]
        return next((p for p in places if self._items[p].timestamp == found.timestamp), places[-1])

    def _unmatched(self, item: Evidence, catalog: Catalog, now: float) -> Evidence:
        """The user chose to include it, so an error counts even with no log to compare it with."""
        text = message_of(_text(item))
        update: dict[str, object] = {"subject": self._entity(item).key}
        if item.type == "metric":
            update["summary"] = f"{item.name} on {item.entity}: {item.value} {item.unit}".strip()
        else:
            update["summary"] = f"{item.entity or 'Reported'}: {clipped(text, 200) or item.name}"
            hits = Patterns(catalog).line(f"{item.name} {text}" if item.type == "event" else text)
            if (
                any(hit.role == "trouble" for hit in hits)
                and not is_routine(text)
                and not is_alert(item)
            ):
                old = item.timestamp and item.timestamp.timestamp() < now - _RELEVANT
                update["standing"] = "stale" if old else "abnormal"
        return item.model_copy(update=update)

    def _entity(self, item: Evidence) -> Entity:
        return self._names.named(item.entity or self._default)


def _standing(age: float, lasts: float) -> Standing:
    """An event too old for the rules may still be part of the story that a proposal tells."""
    return "abnormal" if age <= lasts else "context" if age <= _RELEVANT else "stale"


def is_alert(item: Evidence) -> bool:
    """An alert asks the question; its wording is not evidence for any answer."""
    return item.type == "event" and ("alert" in item.source or item.value in ("firing", "resolved"))


def unjudged(item: Evidence) -> bool:
    """A line that the user thought worth giving, and that no rule can call harmless."""
    said = message_of(_text(item))
    given = not item.origin and item.type != "metric" and not is_alert(item)
    return given and item.standing == "context" and not item.signal and not is_routine(said)


def _text(item: Evidence) -> str:
    return item.raw or (item.value if isinstance(item.value, str) else "")
