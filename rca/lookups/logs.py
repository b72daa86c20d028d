"""A pod's or a host's log: its end, the lines around a time, or those with a phrase."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from math import inf

from rca.detect.naming import Names
from rca.kube.graph import Graph
from rca.lookups.nothing import Nothing
from rca.state import Evidence
from rca.state.llm import Lookup
from rca.state.raw import LogLine, LogStream
from rca.text.lines import template_of

MOST_LINES = 10
MOST_KINDS = 2000  # held at once, so that the size of a log does not set the memory


@dataclass
class _Alike:
    """The lines with one template, and the one of them that best fits what was asked."""

    line: LogLine
    time: float | None
    place: int
    fit: tuple[float, int]
    count: int = 0


def writers(lookup: Lookup, graph: Graph) -> set[str]:
    """The names of the pods or the host that the lookup means. It may end with a container's."""
    for name in lookup.name.split("/"):
        kinds = ("workload", "pod", "service", "node")
        if entity := graph.find(name, *kinds, namespace=lookup.namespace):
            pods = graph.served(entity.key) if entity.kind in ("workload", "service") else ()
            return {entity.name, *(graph.entities[key].name for key in pods)}
    return set(lookup.name.split("/"))


def lines(lookup: Lookup, log: Iterable[LogLine], names: Names) -> list[Evidence]:
    wanted, phrase = writers(lookup, names.graph), lookup.phrase.lower()
    kinds: dict[tuple[str, str], _Alike] = {}
    read = 0
    for line in (line for line in log if _is_of(line.stream, wanted, lookup.namespace)):
        read += 1
        if phrase not in line.text.lower():
            continue
        time = line.time
        closeness = -inf if time is None else time
        if lookup.around:
            closeness = -abs(closeness - lookup.around.timestamp())
        seen = _Alike(line, time, read, (closeness, read))
        key = line.stream.container, template_of(line.text)
        earlier = kinds.get(key, seen)
        kinds[key] = best = max(earlier, seen, key=lambda alike: alike.fit)
        best.count = earlier.count + line.repeats
        if len(kinds) > MOST_KINDS:
            kinds = dict(sorted(kinds.items(), key=lambda pair: pair[1].fit)[-MOST_LINES:])
    if not kinds:
        raise Nothing(f"none of its {read:,} lines matches" if read else "no log of it was found")
    chosen = sorted(kinds.values(), key=lambda alike: alike.fit)[-MOST_LINES:]
    return [_item(alike, names) for alike in sorted(chosen, key=lambda alike: alike.place)]


def _is_of(stream: LogStream, wanted: set[str], namespace: str) -> bool:
    return (stream.pod or stream.node) in wanted and (
        not namespace or stream.namespace in ("", namespace)
    )


def _item(alike: _Alike, names: Names) -> Evidence:
    writer = names.of_stream(alike.line.stream)
    return Evidence(
        type="log",
        timestamp=None if alike.time is None else datetime.fromtimestamp(alike.time, UTC),
        entity=writer.label,
        subject=writer.key,
        name=alike.line.stream.container,
        raw=alike.line.text,
        summary=f"A line from the log of {writer.label}.",
        count=alike.count,
    )
