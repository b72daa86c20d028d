"""What all the evidence from spans has in common."""

from typing import NamedTuple

from rca.detect.metrics.series import moment
from rca.detect.traces.forest import Traces
from rca.detect.traces.rise import Rise
from rca.state import Evidence


class Origin(NamedTuple):
    """Evidence of where trouble begins. An application has only one: the best shown."""

    chance: float
    workload: str  # the key of one that is in the application
    item: Evidence


def reading(traces: Traces, signal: str, key: str, summary: str, last: float) -> Evidence:
    """A healthy reading of a workload, taken up to the time `last`."""
    return Evidence(
        type="metric",
        timestamp=moment(last),
        entity=traces.entity(key).label,
        subject=key,
        name="spans",
        origin=traces.origin,
        summary=summary,
        signal=signal,
        standing="normal",
    )


def finding(traces: Traces, signal: str, key: str, summary: str, rise: Rise) -> Evidence:
    item = reading(traces, signal, key, summary, rise.onset)
    item.standing, item.last_seen, item.count = "abnormal", moment(rise.last), len(rise.affected)
    # It began at some time after the last request that was seen to be free of it.
    item.lag = round(rise.onset - rise.usual[-1].span.start) if rise.usual else 0
    return item
