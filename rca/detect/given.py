"""Evidence items that the user wrote. They keep their ids and words, and gain a judgement."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from math import isfinite

from rca.catalog import Catalog
from rca.catalog.patterns import Hit, Patterns
from rca.detect.errors import ErrorReader
from rca.detect.logs.reducer import subject_of
from rca.detect.metrics import judge_series
from rca.detect.naming import GIVEN_LABEL, Names
from rca.state import Entity, Evidence, Standing, Target
from rca.state.raw import Series
from rca.text.lines import LogLevel, clipped, parse_line

_HOST_PROGRAMS = ("kernel", "kubelet", "systemd", "containerd", "sshd", "chronyd", "smartd")
_JUDGED = ("summary", "subject", "observer", "signal", "standing", "lag", "facts", "series")
_LABEL = re.compile(r'[{,] ?(\w+)="?([^",}]*)')  # of a name such as `drops{reason="denied"}`


class Given:
    def __init__(self, items: list[Evidence], target: Target, names: Names) -> None:
        self._items = [item.model_copy(update={"given": True}) for item in items]
        self._names = names
        self._default = target.pod or target.node or target.service
        observed = not all(map(is_alert, items))
        if observed and target.pod:
            # With no API objects to name its owner, a pod is its own workload.
            known = names.graph.find(target.pod, "pod", namespace=target.namespace)
            where = {"namespace": target.namespace, "node": target.node, "workload": target.pod}
            names.graph.add(known or Entity(kind="pod", name=target.pod, **where))
        if observed and target.node:
            names.node(target.node)
            if target.drive:
                names.drive(target.node, target.drive)
        for item in items:
            if item.name in _HOST_PROGRAMS or item.name.startswith(("node_", "Node")):
                names.named(item.entity, "" if ":/" in item.entity else "node")

    def judged(self, catalog: Catalog, now: float) -> list[Evidence]:
        """The items, each with its judgement; then one more for each further signal of an item."""
        further = [*self._judge_metrics(catalog, now), *self._judge_lines(catalog, now)]
        return self._items + further

    def _judge_metrics(self, catalog: Catalog, now: float) -> Iterator[Evidence]:
        samples: defaultdict[tuple[str, str], list[Evidence]] = defaultdict(list)
        for item in self._items:
            if item.type == "metric":
                samples[item.entity or self._default, item.name].append(item)
        # A judgement keeps the origin of its series, which here is the id of its first item.
        by_origin = {items[0].id: items for items in samples.values()}
        series = filter(None, (_series(*key, items, now) for key, items in samples.items()))
        judged = judge_series(list(series), self._names, catalog, now)
        for found in sorted(judged, key=lambda found: not found.abnormal):
            if items := by_origin.get(found.origin):
                # It goes on the sample at which the series went wrong, or else on the last.
                carrier = next((i for i in items if i.timestamp == found.timestamp), items[-1])
                yield from _put(found, carrier)
            else:
                yield found
        for item in (item for items in samples.values() for item in items if not item.subject):
            item.subject = self._entity(item).key
            item.summary = f"{item.name} on {item.entity}: {item.value} {item.unit}".strip()

    def _judge_lines(self, catalog: Catalog, now: float) -> Iterator[Evidence]:
        patterns, errors = Patterns(catalog), ErrorReader(self._names.graph, catalog)
        lines = [item for item in self._items if item.type != "metric"]
        cleared = [(i, hit) for i in lines for hit in patterns.line(_text(i)).clears]
        for item in lines:
            writer, line = self._entity(item), parse_line(_text(item))
            age = now - item.timestamp.timestamp() if item.timestamp else 0
            recent = age <= catalog.thresholds["recent"]
            said = f"{item.name} {line.message}" if item.type == "event" else line.message
            found = patterns.line(said)
            hits = patterns.event(item.name, _text(item)) if item.type == "event" else []
            hits = (
                []
                if is_alert(item)
                else hits or list(patterns.line(_text(item)).shows or found.shows)
            )
            probe = item.type == "event" and "probe" in line.message  # it names the pod itself
            text = line.message or item.name
            error = errors.read_own(text) if probe else errors.read(text, writer, line.fields)
            harmless = error.kind and error.kind.locus == "nowhere"
            # The user chose to include it, so an error counts with no log to compare it with.
            alarming = (
                found.trouble or line.level >= LogLevel.ERROR
            ) and line.level > LogLevel.INFO
            if (alarming or error.kind) and not harmless and not is_alert(item):
                item.facts = error.facts
                item.accuses = error.accused.key if error.accused else ""
                item.standing = "abnormal" if recent else "stale"
            for hit in hits:
                subject = subject_of(self._names, hit.signal, hit.facts, writer)
                # Too old for the rules, it may still be part of the story that a proposal tells.
                standing: Standing = "abnormal" if age <= hit.signal.lasts else "context"
                over = not recent or any(self._clears(*pair, item, hit) for pair in cleared)
                update = {
                    "summary": f"{hit.signal.title} on {subject.label}.",
                    "subject": subject.key,
                    "observer": "" if subject == writer else writer.key,
                    "signal": hit.signal.id,
                    "standing": "stale" if over else standing,
                    "lag": hit.signal.lag,
                    "facts": item.facts | hit.facts,
                }
                yield from _put(item.model_copy(update=update), item)
            if not item.subject:
                item.subject = writer.key
                text = clipped(line.message, 200) or item.name
                item.summary = f"{item.entity or 'Reported'}: {text}"

    def _clears(self, later: Evidence, clearing: Hit, item: Evidence, hit: Hit) -> bool:
        return (
            clearing.signal is hit.signal
            and later.entity == item.entity
            and clearing.facts.items() <= hit.facts.items()
            and bool(later.timestamp and item.timestamp and later.timestamp >= item.timestamp)
        )

    def _entity(self, item: Evidence) -> Entity:
        return self._names.named(item.entity or self._default)


def _put(found: Evidence, item: Evidence) -> Iterator[Evidence]:
    """An item holds one judgement. A further one becomes an item that cites it as its origin."""
    if item.subject:
        yield found.model_copy(update={"id": "", "origin": item.id, "given": True})
    else:
        for name in _JUDGED:
            setattr(item, name, getattr(found, name))


def _series(entity: str, name: str, items: list[Evidence], now: float) -> Series | None:
    samples = {}
    for item in items:
        with suppress(TypeError, ValueError):
            if isfinite(value := float(item.value)):  # type: ignore[arg-type]
                samples[item.timestamp.timestamp() if item.timestamp else now] = value
    if not (times := sorted(samples)):
        return None
    labels = dict(_LABEL.findall(name)) | {GIVEN_LABEL: entity}
    if ":/" in entity:
        labels["drive"] = entity.partition(":")[2]
    values = [samples[time] for time in times]
    return Series(name.partition("{")[0].strip(), labels, times, values, items[0].id)


def is_alert(item: Evidence) -> bool:
    """An alert asks the question; its wording is not evidence for any answer."""
    return item.type == "event" and ("alert" in item.source or item.value in ("firing", "resolved"))


def unjudged(item: Evidence) -> bool:
    """A line that the user thought worth giving, and that no rule can call harmless."""
    line = item.given and item.type != "metric" and not is_alert(item)
    unknown = line and item.standing == "context" and not item.signal
    return unknown and parse_line(_text(item)).level > LogLevel.INFO


def _text(item: Evidence) -> str:
    return item.raw or (item.value if isinstance(item.value, str) else "")
