"""The geometry of a series against its peers. The template draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from math import isfinite

from rca.state import Evidence, Point

SIZE = 1000  # of the square that the browser stretches over the chart's box


@dataclass(frozen=True)
class Chart:
    item: Evidence
    line: str  # SVG points
    peers: str
    shaded: tuple[int, int] | None  # from the onset until it was last seen
    flat: bool  # one value to the end, so the picture adds nothing to the sentence
    low: float
    high: float
    start: datetime
    end: datetime

    @property
    def unit(self) -> str:
        """The scale has no room for one of several words, which the caption gives anyway."""
        first, _, rest = self.item.unit.partition(" ")
        return first if first == "ratio" or not rest else ""


def charts(items: Sequence[Evidence]) -> dict[str, Chart]:
    """A chart for each item with a trace. All share one time axis, so that onsets compare."""
    traced = [
        (item, trace, _finite(item.series.peer_trace))
        for item in items
        if item.series and len(trace := _finite(item.series.trace)) > 1
    ]
    times = [time for _, trace, peers in traced for time, _ in (*trace, *peers)]
    span = (min(times, default=0), max(times, default=0))
    return {item.id: _chart(item, trace, peers, *span) for item, trace, peers in traced}


def _finite(trace: list[Point]) -> list[Point]:
    return [point for point in trace if isfinite(point[1])]


def _chart(
    item: Evidence, trace: list[Point], peers: list[Point], start: float, end: float
) -> Chart:
    # From zero, or noise on a healthy series would fill the box and look like a fault.
    values = [0, *(value for _, value in (*trace, *peers))]
    low, high = min(values), max(values)

    def x(time: float) -> int:
        return round((time - start) / (end - start or 1) * SIZE)

    def points(series: list[Point]) -> str:
        return " ".join(
            f"{x(t)},{SIZE - (v - low) / (high - low or 1) * SIZE:.0f}" for t, v in series
        )

    began = item.timestamp.timestamp() if item.abnormal and item.timestamp else start
    last = item.last_seen.timestamp() if item.last_seen else end
    return Chart(
        item,
        points(trace),
        points(peers),
        (x(began), x(last if began < last < end else end)) if start < began <= end else None,
        len({value for _, value in (*trace, *peers)}) == 1 and x(trace[-1][0]) > 0.9 * SIZE,
        low,
        high,
        datetime.fromtimestamp(start, UTC),
        datetime.fromtimestamp(end, UTC),
    )
