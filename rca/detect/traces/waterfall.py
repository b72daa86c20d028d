"""One affected request and one usual one, as the report draws them."""

from rca.detect.traces.forest import Node, Traces, by_start
from rca.state.traces import Bar, TracePair, Waterfall

MOST_BARS = 14
LONGEST_NAME = 80


def pair_of(traces: Traces, affected: list[Node], usual: list[Node]) -> TracePair:
    """Each is the median of its kind by duration, and both began with the same operation."""
    shown = _median(affected)
    alike = [node for node in usual if _route(node) == _route(shown)] or usual
    return TracePair(
        affected=_waterfall(traces, shown),
        usual=_waterfall(traces, _median(alike)) if alike else None,
    )


def _root(node: Node) -> Node:
    return [node, *node.ancestors()][-1]


def _route(node: Node) -> tuple[list[str], set[str]]:
    """The way down to the span, and all that the request's first span did."""
    return [n.span.name for n in node.ancestors()], {n.span.name for n in _root(node).children}


def _median(nodes: list[Node]) -> Node:
    return sorted(nodes, key=lambda node: _root(node).seconds)[len(nodes) // 2]


def _waterfall(traces: Traces, node: Node) -> Waterfall:
    root, marked = _root(node), node.entry()
    entries = [root, *(n for n in root.descendants() if n.entry() is n)]
    path = {marked, *marked.ancestors()}
    entries.sort(key=lambda entry: (entry not in path, -entry.seconds - _waited(entry)))
    bars = [
        Bar(
            sum(above.entry() is above for above in entry.ancestors()),
            traces.entity(entry.workload).name,
            entry.span.name[:LONGEST_NAME],
            round(max(_called(entry) - root.span.start, 0), 6),
            round(max(entry.seconds, 0), 6),
            round(_waited(entry), 6),
            entry is marked,
        )
        for entry in sorted(sorted(entries[:MOST_BARS], key=by_start), key=_called)
    ]
    return Waterfall(trace_id=root.span.trace_id, bars=bars, left_out=len(entries) - len(bars))


def _called(entry: Node) -> float:
    """By the caller's clock where there is one, since two hosts' clocks differ."""
    return entry.parent.span.start if entry.parent and _waited(entry) else entry.span.start


def _waited(entry: Node) -> float:
    caller = entry.parent
    return max(caller.seconds - entry.seconds, 0) if caller and len(caller.children) == 1 else 0
