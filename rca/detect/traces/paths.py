"""Requests that newly take a worse course: they log an error, or end without their usual steps."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from rca.catalog import Catalog
from rca.detect.traces.evidence import Origin, finding
from rca.detect.traces.forest import Node, Traces, by_start
from rca.detect.traces.rise import Rise, rise_in
from rca.detect.traces.waterfall import pair_of
from rca.state import Evidence
from rca.text.lines import message_of, shortened

MOST_SHAPES = 30  # of one operation; each is compared with every other
MOST_SIZED = 50  # spans whose descendants are counted
MOST_FOLLOWED = 10
# The mix of requests drifts, so a few operations give no fewer false leads than this many would.
FEWEST_TRIED = 20
QUOTED = 160  # characters
NEARLY_ALWAYS = 0.8

# The ids that joined a line to its span would take up half of its quote.
_TRACE_CONTEXT = re.compile(r"(?i)\b(trace|span)[_.]?id[:=] ?[0-9a-f]{16,32}\b,? ?")

Step = tuple[str, str]  # a workload and an operation


class Deviation(NamedTuple):
    rise: Rise
    error: str = ""  # the line that the affected spans log
    step: str = ""  # or what they no longer do

    @property
    def workload(self) -> str:
        return self.rise.affected[0].workload


def deviations(traces: Traces, catalog: Catalog, now: float) -> Iterator[Origin]:
    """The best shown deviations, each followed down to where it begins."""
    allowed = catalog.thresholds["false_alarm_chance"]
    tried = [
        deviation
        for nodes in traces.operations.values()
        for look in (_new_errors, _missing_lines, _missing_steps)
        for deviation in look(traces, nodes, now)
    ]
    found = [one for one in tried if one and one.rise.chance < allowed]
    for best in sorted(found, key=lambda one: one.rise.chance)[:MOST_FOLLOWED]:
        sure = best.rise.chance * max(len(tried), FEWEST_TRIED) < allowed
        item = _evidence(traces, _deepest(best, found), sure)
        yield Origin(best.rise.chance, best.workload, item)


def _new_errors(traces: Traces, nodes: list[Node], now: float) -> Iterator[Deviation | None]:
    if nodes[0].workload in traces.logging and (failed := {n for n in nodes if n.error_line}):
        rise = rise_in(_while_logging(traces, nodes), failed, now)
        yield rise and Deviation(rise, error=rise.affected[-1].error_line)


def _missing_lines(traces: Traces, nodes: list[Node], now: float) -> Iterator[Deviation | None]:
    if nodes[0].workload not in traces.logging or not any(node.line for node in nodes):
        return
    nodes = [node for node in _while_logging(traces, nodes) if not node.error_line]
    if silent := {node for node in nodes if not node.line}:
        rise = rise_in(nodes, silent, now)
        if rise and len(rise.usual) >= NEARLY_ALWAYS * rise.before:
            yield Deviation(rise, step=f"its usual log line (“{_quoted(rise.usual[-1].line)}”)")
        else:
            yield None


def _while_logging(traces: Traces, nodes: list[Node]) -> list[Node]:
    """Outside the part of its log that was read, no line says nothing."""
    first, last = traces.logging[nodes[0].workload]
    return [node for node in nodes if first <= node.span.start <= last]


def _missing_steps(traces: Traces, nodes: list[Node], now: float) -> Iterator[Deviation | None]:
    """Of the spans that got at least so far, more now get no further."""
    if not any(node.children for node in nodes):
        return
    shapes: defaultdict[frozenset[Step], list[Node]] = defaultdict(list)
    for node in nodes:
        shapes[frozenset(map(_step, node.children))].append(node)
    common = sorted(shapes, key=lambda shape: -len(shapes[shape]))[:MOST_SHAPES]
    for shape in common:
        if further := [node for longer in common if longer > shape for node in shapes[longer]]:
            rise = rise_in(sorted(further + shapes[shape], key=by_start), set(shapes[shape]), now)
            # A span that no longer runs its error handler, and does more instead, has recovered.
            if rise and _size(rise.affected) < _size(rise.usual):
                yield Deviation(rise, step=_first_missing(traces, rise.usual, shape))
            else:
                yield None


def _step(child: Node) -> Step:
    """A client span is often named only `GET`, so a call goes by the span that answered it."""
    below = child.children
    named = below[0] if len(below) == 1 and below[0].workload != child.workload else child
    return named.workload, named.span.name


def _size(nodes: list[Node]) -> float:
    return median(len(node.descendants()) for node in nodes[-MOST_SIZED:])


def _first_missing(traces: Traces, usual: list[Node], taken: frozenset[Step]) -> str:
    following = Counter(
        next(step for step in map(_step, sorted(node.children, key=by_start)) if step not in taken)
        for node in usual[-MOST_SIZED:]
    )
    (workload, operation), _ = following.most_common(1)[0]
    if workload == usual[0].workload:
        return f"its step {operation}"
    return f"its call to {traces.entity(workload).name} ({operation})"


def _deepest(deviation: Deviation, found: list[Deviation]) -> Deviation:
    """A caller gives up when its callee does, so the deviation below it in its traces is first."""
    affected = set(deviation.rise.affected)
    for other in sorted(found, key=lambda one: one.rise.chance):
        above = {ancestor for node in other.rise.affected for ancestor in node.ancestors()}
        if other.workload != deviation.workload and len(affected & above) > len(affected) / 2:
            return _deepest(other, [one for one in found if one is not deviation])
    return deviation


def _quoted(line: str) -> str:
    return shortened(_TRACE_CONTEXT.sub("", message_of(line)), QUOTED).partition("\n")[0]


def _evidence(traces: Traces, deviation: Deviation, sure: bool) -> Evidence:
    rise, label = deviation.rise, traces.entity(deviation.workload).label
    operation = rise.affected[0].span.name
    if deviation.error:
        signal, facts = "fails_inside", {"error": _quoted(deviation.error)}
        said = f"{label} logs an error during {operation} in {rise.tally}."
    else:
        signal, facts = "stops_short", {"step": deviation.step}
        said = f"At {label}, {operation} ends without {deviation.step} in {rise.tally}."
    item = finding(traces, signal if sure else f"{signal}_hint", deviation.workload, said, rise)
    item.value, item.unit = round(len(rise.affected) / rise.since, 4), "ratio"
    item.raw, item.facts = deviation.error, facts | {"operation": operation}
    item.traces = pair_of(traces, rise.affected, rise.usual)
    return item
