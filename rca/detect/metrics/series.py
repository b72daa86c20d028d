"""Series to evidence, for the signals that the catalog declares."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from math import isclose
from statistics import median_high
from typing import NamedTuple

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
            curves = metrics.traces(reading, signal.entity)
            if signal.unit == "ratio" and reading.rate:
                # Two counters are never read at quite the same moment, so a share can pass 100%.
                curves = [c._replace(values=[min(v, 1) for v in c.values]) for c in curves]
            statistic = f"{reading.quantile * 100:g}th percentile" if reading.quantile else ""
            for item in judge_traces(curves, signal, name, now, statistic):
                key = (item.subject, *item.facts.values())
                if key not in found or (item.abnormal and not found[key].abnormal):
                    found[key] = item
        yield from found.values()


def judge_traces(
    curves: list[Curve], signal: Signal, name: str, now: float, statistic: str = ""
) -> Iterator[Evidence]:
    for judged in judge_among_peers(curves, signal, name, now, statistic):
        if judged.judgement.standing != "context":
            yield judged.evidence()


class Peers:
    """The entities that have the same labels on one metric, each with its present level."""

    def __init__(self, curves: list[Curve], now: float) -> None:
        ranked = sorted(((level(curve, now), curve) for curve in curves), key=lambda pair: pair[0])
        self.levels = [value for value, _ in ranked]
        self.curves = [curve for _, curve in ranked]

    def levels_beside(self, place: int) -> list[float]:
        return self.levels[:place] + self.levels[place + 1 :]

    def median_beside(self, place: int) -> list[Point]:
        """At each time, the median of all but the one at `place`."""
        own = dict(zip(self.curves[place].times, self.curves[place].values, strict=True))
        points = []
        for time, values in self._at_chart_times:
            if time in own:
                at = bisect_left(values, own[time])
                values = values[:at] + values[at + 1 :]
            if values:
                points.append((time, middle(values)))
        return points

    @cached_property
    def _at_chart_times(self) -> list[tuple[float, list[float]]]:
        at: defaultdict[float, list[float]] = defaultdict(list)
        for curve in self.curves:
            for time, value in zip(curve.times, curve.values, strict=True):
                at[time].append(value)
        times = sorted(at)
        return [(times[i], sorted(at[times[i]])) for i in _spaced(len(times), CHART_POINTS)]


class Judged(NamedTuple):
    """A curve and its judgement, not yet put into words."""

    curve: Curve
    judgement: Judgement
    signal: Signal
    name: str
    statistic: str = ""  # what each sample is, such as a 90th percentile
    peers: Peers | None = None
    place: int = 0  # among the peers
    large: bool = False  # the change is so large and lasting that it needs no other to bear it out

    @property
    def episode(self) -> range:
        """The places of the samples from its onset to its end; of all, if it has no episode."""
        times, onset, end = self.curve.times, self.judgement.onset, self.judgement.end
        first = min(bisect_left(times, onset or times[0]), len(times) - 1)
        return range(first, max(bisect_right(times, end or times[-1]), first + 1))

    def as_normal(self) -> "Judged":
        """For an episode that proves too small to matter, or too likely to be noise."""
        present = level(self.curve, self.curve.times[-1])
        usual = Judgement("normal", "steady", present, self.judgement.baseline)
        return self._replace(judgement=usual)

    def evidence(self) -> Evidence:
        curve, judgement, signal = self.curve, self.judgement, self.signal
        normal = judgement.standing == "normal"
        series = self._series()
        labels = ", ".join(f"{label}={value}" for label, value in curve.facts.items() if value)
        entity = "" if curve.entity == CLUSTER else curve.entity.label
        where = ", ".join(filter(None, (entity, labels, self.statistic)))
        summary = (signal.absence if normal else signal.title) + (f" ({where})" if where else "")
        if reading := self._described(series):
            summary += f": {reading}"
        return Evidence(
            type="metric",
            timestamp=moment(curve.times[-1] if normal else judgement.onset),
            last_seen=moment(judgement.end),
            entity=curve.entity.label,
            subject=curve.entity.key,
            name=f"{self.name} {{{labels}}}" if labels else self.name,
            value=_rounded(judgement.value),
            unit=signal.unit,
            origin=curve.origin,
            summary=f"{summary}.",
            signal=signal.id,
            standing=judgement.standing,
            lag=signal.lag,
            facts=curve.facts,
            series=series,
        )

    def _series(self) -> SeriesSummary:
        curve, judgement = self.curve, self.judgement
        abnormal = judgement.standing == "abnormal"
        furthest = min if judgement.shape == "low" else max
        peak = furthest(self.episode, key=curve.values.__getitem__)
        peers = self.peers.levels_beside(self.place) if self.peers else []
        series = SeriesSummary(
            baseline=None if judgement.baseline is None else _rounded(judgement.baseline),
            peak=_rounded(curve.values[peak]),
            peer_median=_rounded(middle(peers)) if peers else None,
            peer_count=len(peers),
            ended=judgement.ended,
        )
        if abnormal or self.signal.severity != "LOW":
            # The caption speaks of the onset and the peak, so the line must pass through them.
            spaced = _spaced(len(curve.times), CHART_POINTS if abnormal else FLAT_POINTS)
            places = sorted({*spaced, self.episode[0], peak})
            series.trace = _points([(curve.times[i], curve.values[i]) for i in places])
        if abnormal and self.peers and len(peers) > 1:
            series.peer_trace = _points(self.peers.median_beside(self.place))
            # Peers may have shared the episode and recovered since, so compare like with like.
            first, last = curve.times[self.episode[0]], curve.times[self.episode[-1]]
            if during := [value for time, value in series.peer_trace if first <= time <= last]:
                series.peer_median = median_high(during)
        return series

    def _described(self, series: SeriesSummary) -> str:
        judgement, unit, test = self.judgement, self.signal.unit, self.signal.test
        if judgement.shape == "vanished":
            return "the series ended while its exporter went on answering"
        if not unit and not (test.rises or test.falls):
            return ""  # a flag: its 0 or 1 tells a reader nothing
        value = quantity(_rounded(judgement.value), unit)
        if test.increases:
            return f"{value} lately" if judgement.shape == "grew" else ""
        parts = [value]
        if judgement.shape != "steady":
            if (peak := quantity(series.peak or 0, unit)) != value:
                usual = f"{value} overall" if judgement.overall else f"a median of {value}"
                parts = [usual, f"{peak} at its worst"]
            if series.baseline is not None:
                parts.append(f"from {quantity(series.baseline, unit)} before")
        peers, count = series.peer_median, series.peer_count
        if peers is not None and count > 1 and not isclose(peers, judgement.value, rel_tol=0.5):
            parts.append(f"against a median of {quantity(peers, unit)} on {count} peers")
        return ", ".join(parts)


def judge_among_peers(
    curves: list[Curve], signal: Signal, name: str, now: float, statistic: str = ""
) -> Iterator[Judged]:
    groups: defaultdict[tuple[str, ...], list[Curve]] = defaultdict(list)
    for curve in curves:
        groups[tuple(curve.facts.values())].append(curve)
    for group in groups.values():
        peers = Peers(group, now)
        for place, curve in enumerate(peers.curves):
            judgement = judge(curve, signal.test, peers.levels_beside(place), now)
            yield Judged(curve, judgement, signal, name, statistic, peers, place)


def _spaced(samples: int, most: int) -> range:
    """Evenly spaced places that end with the last sample."""
    stride = -(-samples // most)
    return range((samples - 1) % stride, samples, stride)


def _points(points: list[Point]) -> list[Point]:
    return [(round(time), _rounded(value)) for time, value in points]


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
