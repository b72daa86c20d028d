"""Series to evidence, for the signals that the catalog declares."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from math import isclose
from statistics import median

from rca.catalog import Catalog, Signal
from rca.catalog.signals import Test
from rca.detect.metrics.anomaly import Judgement, judge, level, middle
from rca.detect.metrics.curves import Curve, Metrics
from rca.state import CLUSTER, Evidence, Point, SeriesSummary
from rca.units import quantity

CHART_POINTS = 24
FLAT_POINTS = 8  # enough to show that a healthy series did nothing


def moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def declared_signals(metrics: Metrics, catalog: Catalog, now: float) -> Iterator[Evidence]:
    for signal in catalog.signals.values():
        if signal.test == Test():
            continue
        # Readings are alternatives, such as two versions of an exporter: one speaks for an entity.
        found: dict[tuple[str, ...], Evidence] = {}
        for reading in signal.metrics:
            name = f"{reading.metric} / {reading.per}" if reading.per else reading.metric
            for item in judge_traces(metrics.traces(reading, signal.entity), signal, name, now):
                key = (item.subject, *item.facts.values())
                if key not in found or (item.abnormal and not found[key].abnormal):
                    found[key] = item
        yield from found.values()


def judge_traces(traces: list[Curve], signal: Signal, name: str, now: float) -> Iterator[Evidence]:
    """Judge each trace among its peers: the other entities with the same labels."""
    groups: defaultdict[tuple[str, ...], list[Curve]] = defaultdict(list)
    for trace in traces:
        groups[tuple(trace.facts.values())].append(trace)
    for group in groups.values():
        ranked = sorted(((level(trace, now), trace) for trace in group), key=lambda pair: pair[0])
        levels = [value for value, _ in ranked]
        peer_trace: list[Point] = []
        for place, (_, trace) in enumerate(ranked):
            peers = levels[:place] + levels[place + 1 :]
            judgement = judge(trace, signal.test, peers, now)
            if judgement.standing == "context":
                continue
            item = _evidence(trace, judgement, signal, name, peers)
            if item.series and (item.abnormal or signal.severity != "LOW"):
                points = list(zip(trace.times, trace.values, strict=True))
                item.series.trace = _thinned(points, CHART_POINTS if item.abnormal else FLAT_POINTS)
                if item.abnormal and len(peers) > 1:
                    item.series.peer_trace = peer_trace = peer_trace or _median_trace(group)
            yield item


def _evidence(
    trace: Curve, judgement: Judgement, signal: Signal, name: str, peers: list[float]
) -> Evidence:
    normal = judgement.standing == "normal"
    peer_median = middle(peers) if peers else None
    labels = ", ".join(f"{label}={value}" for label, value in trace.facts.items() if value)
    name = f"{name} {{{labels}}}" if labels else name
    where = ", ".join(filter(None, ("" if trace.entity == CLUSTER else trace.entity.label, labels)))
    summary = (signal.absence if normal else signal.title) + (f" ({where})" if where else "")
    if reading := _describe(judgement, signal, peer_median, len(peers)):
        summary += f": {reading}"
    return Evidence(
        type="metric",
        timestamp=moment(trace.times[-1] if normal else judgement.onset),
        last_seen=moment(judgement.end),
        entity=trace.entity.label,
        subject=trace.entity.key,
        name=name,
        value=_rounded(judgement.value),
        unit=signal.unit,
        origin=trace.origin,
        summary=f"{summary}.",
        signal=signal.id,
        standing=judgement.standing,
        lag=signal.lag,
        facts=trace.facts,
        series=SeriesSummary(
            baseline=None if judgement.baseline is None else _rounded(judgement.baseline),
            peak=_rounded(min(trace.values) if judgement.shape == "low" else max(trace.values)),
            peer_median=None if peer_median is None else _rounded(peer_median),
            peer_count=len(peers),
        ),
    )


def _describe(judgement: Judgement, signal: Signal, peer_median: float | None, peers: int) -> str:
    if judgement.shape == "vanished":
        return "the series ended while its exporter went on answering"
    if not signal.unit and not (signal.test.rises or signal.test.falls):
        return ""  # a flag: its 0 or 1 tells a reader nothing
    value = quantity(judgement.value, signal.unit)
    if signal.test.increases:
        return f"{value} lately" if judgement.shape == "grew" else ""
    parts = [value]
    if judgement.baseline is not None and judgement.shape != "steady":
        parts.append(f"from {quantity(judgement.baseline, signal.unit)} before")
    if (
        peer_median is not None
        and peers > 1
        and not isclose(peer_median, judgement.value, rel_tol=0.5)
    ):
        parts.append(f"against {quantity(peer_median, signal.unit)} on {peers} peers")
    return ", ".join(parts)


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")


def _median_trace(traces: list[Curve]) -> list[Point]:
    at: defaultdict[float, list[float]] = defaultdict(list)
    for trace in traces:
        for time, value in zip(trace.times, trace.values, strict=True):
            at[time].append(value)
    return _thinned([(time, median(values)) for time, values in sorted(at.items())])


def _thinned(points: list[Point], most: int = CHART_POINTS) -> list[Point]:
    stride = -(-len(points) // most)
    return [(round(time), _rounded(value)) for time, value in points[::-stride][::-1]]
