"""Spans that say they failed: each workload's failing share, and the deepest of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rca.catalog import Catalog
from rca.detect.metrics.anomaly import LINGERS
from rca.detect.metrics.curves import Curve
from rca.detect.metrics.failures import Counts, judge_failures
from rca.detect.metrics.series import Judged
from rca.detect.traces.evidence import Origin
from rca.detect.traces.forest import Node, Traces
from rca.detect.traces.waterfall import pair_of
from rca.state import Evidence

INTERVAL = 15  # seconds in which requests are counted together


def failing_spans(traces: Traces, catalog: Catalog, now: float) -> Iterator[Evidence | Origin]:
    served: defaultdict[str, list[Node]] = defaultdict(list)
    for entry in traces.entries:
        served[entry.workload].append(entry)
    signal = catalog.signals["errors_high"].model_copy(update={"unit": "ratio", "lag": INTERVAL})
    deepest: defaultdict[str, dict[Node, Evidence]] = defaultdict(dict)
    for key, entries in served.items():
        # A span with no kind comes from a tracer that may well record no status either.
        if entries[-1].span.start < now - LINGERS or not any(
            entry.span.kind or entry.span.error for entry in entries
        ):
            continue
        counts = _counts(traces, key, entries)
        judgement = judge_failures(counts, catalog, now)
        item = Judged(counts.curve, judgement, signal, "spans").evidence()
        if item.standing != "context":
            yield item
        for entry in entries if item.abnormal else ():
            if entry.span.error and entry.span.start >= (judgement.onset or 0):
                node = _deepest(entry)
                deepest[node.workload][node] = item
    for key in sorted(deepest, key=lambda key: -len(deepest[key])):
        yield Origin(0, key, _origin(traces, key, deepest[key]))


def _counts(traces: Traces, key: str, entries: list[Node]) -> Counts:
    requests = Counter(entry.span.start // INTERVAL * INTERVAL for entry in entries)
    failed = Counter(e.span.start // INTERVAL * INTERVAL for e in entries if e.span.error)
    times = list(requests)
    shares = [failed[time] / requests[time] for time in times]
    curve = Curve(traces.entity(key), {}, times, shares, traces.origin, (times[0], times[-1]))
    return Counts(curve, [failed[time] for time in times], [requests[time] for time in times])


def _deepest(node: Node) -> Node:
    """Down the failing spans, by the last to end: an earlier failure may have been retried."""
    while failed := [child for child in _below(node) if child.span.error]:
        node = max(failed, key=lambda child: child.span.end)
    return node


def _below(node: Node) -> list[Node]:
    """Its children, and theirs within its workload, since a wrapper may not pass a status on."""
    found = list(node.children)
    for child in found:
        if child.workload == node.workload and not child.span.error:
            found += child.children
    return found


def _origin(traces: Traces, key: str, failures: dict[Node, Evidence]) -> Evidence:
    kinds = Counter((node.span.name, node.span.error) for node in failures)
    (name, error), _ = kinds.most_common(1)[0]
    alike = [node for node in failures if (node.span.name, node.span.error) == (name, error)]
    last, entity = alike[-1], traces.entity(key)
    operation = f"its call {name} to {last.span.peer}" if last.span.peer else name
    usual = [node for node in traces.operations[key, name] if not node.span.error]
    update = {
        "signal": "fails_inside",
        "subject": key,
        "entity": entity.label,
        "summary": f"In {len(failures):,} failed requests the deepest failing span is in "
        f"{entity.label}, most often {operation}.",
        "raw": last.error_line or error,
        "value": None,
        "count": len(failures),
        "facts": {"operation": operation, "error": error},
        "series": None,
        "traces": pair_of(traces, alike, usual),
    }
    return failures[last].model_copy(update=update)
