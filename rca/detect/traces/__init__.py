"""Spans to evidence."""

from rca.catalog import Catalog
from rca.detect.metrics.origins import connected
from rca.detect.traces.delays import delays
from rca.detect.traces.errors import failing_spans
from rca.detect.traces.evidence import Origin
from rca.detect.traces.forest import Traces
from rca.detect.traces.paths import deviations
from rca.state import Evidence

__all__ = ["Traces", "judge_spans"]


def judge_spans(traces: Traces, catalog: Catalog, now: float) -> list[Evidence]:
    """What the spans of one source, and the log lines joined to them, show at the time `now`."""
    looks = (failing_spans, delays, deviations)
    found = [one for look in looks for one in look(traces, catalog, now)]
    items = [one for one in found if isinstance(one, Evidence)]
    explained: set[str] = set()
    origins = [one for one in found if isinstance(one, Origin)]
    for origin in sorted(origins, key=lambda origin: origin.chance):
        if origin.workload not in explained:
            explained |= connected(traces.names.graph, {origin.workload})
            items.append(origin.item)
    return items
