"""From raw samples to one curve for each entity: rates, ratios, quantiles and sums."""

import operator
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from functools import cache
from itertools import compress, pairwise
from statistics import median
from typing import NamedTuple

from rca.catalog import Reading
from rca.catalog.signals import compile_pattern
from rca.detect.naming import Labels, Names, scrape_target
from rca.state import Entity
from rca.state.raw import RATE_SUFFIX, Series

Samples = dict[float, float]
Group = tuple[str, tuple[str, ...]]  # entity key, values of the `by` labels

MOST_FILLED = 1000  # samples of zero put before a series that appears late
MISSED_SCRAPES = 2.5  # intervals after which a silent series no longer counts
_COMBINE: dict[str, Callable[[float, float], float]] = {"sum": operator.add, "max": max, "min": min}


class Curve(NamedTuple):
    entity: Entity
    facts: dict[str, str]
    times: list[float]
    values: list[float]
    origin: str
    exporter: tuple[float, float]  # when its exporter first and last answered

    @property
    def step(self) -> float:
        """The usual time between samples, which a gap in the data does not lengthen."""
        times = self.times
        places = range(1, len(times), len(times) // 8 or 1)
        return median(times[i] - times[i - 1] for i in places) if len(times) > 1 else 60


class Metrics:
    """All the series of one source."""

    def __init__(self, series: list[Series], names: Names) -> None:
        self.names = names
        self.by_name: dict[str, list[Series]] = {}
        self.spans: dict[tuple[str, str], tuple[float, float]] = {}
        for one in series:
            self.by_name.setdefault(one.name, []).append(one)
            if one.name != "up" and not one.name.startswith("scrape_"):
                target = scrape_target(one.labels)
                first, last = self.spans.get(target, (one.times[0], one.times[-1]))
                self.spans[target] = min(first, one.times[0]), max(last, one.times[-1])
        self._first_scraped: dict[tuple[str, str], float] = {}
        for up in self.by_name.get("up", ()):
            target = scrape_target(up.labels)
            if target in self.spans and (good := list(compress(up.times, up.values))):
                self._first_scraped[target] = good[0]
                # A series that the server reduced in long steps may outlast its last scrape.
                first, last = self.spans[target]
                self.spans[target] = first, max(first, min(last, good[-1]))
        steps = [s.times[-1] - s.times[-2] for s in series[:500] if len(s.times) > 1]
        self.step = max(median(steps), 1e-3) if steps else 1.0
        # A few samples, such as a person gives, keep the times that were stated.
        self._on_grid = any(len(one.times) >= 10 for one in series)

    def moves(self, metric: str) -> bool:
        found = (*self.by_name.get(metric, ()), *self.by_name.get(metric + RATE_SUFFIX, ()))
        return any(min(one.values) != max(one.values) for one in found)

    def failing(self, metric: str, outcomes: dict[str, str]) -> "Metrics":
        """The series of a metric that have any one of these labels with a matching value."""
        part = copy(self)
        part.by_name = {
            name: [
                one
                for one in self.by_name.get(name, ())
                if any(_matches(p, one.labels.get(label, "")) for label, p in outcomes.items())
            ]
            for name in (metric, metric + RATE_SUFFIX)
        }
        return part

    def traces(self, reading: Reading, kind: str) -> list[Curve]:
        by = [*reading.by, "le"] if reading.quantile else reading.by
        groups, members = self._grouped(reading.metric, reading, kind, by)
        if reading.quantile:
            groups = _quantiles(groups, reading.quantile)
            members = {(key, values[:-1]): found for (key, values), found in members.items()}
        if reading.per and groups:
            totals, _ = self._grouped(reading.per, reading, kind, by)
            groups = {g: _ratio(part, totals.get(g, {}), reading) for g, part in groups.items()}
        traces = []
        for (key, values), samples in sorted(groups.items()):
            if times := sorted(samples):
                series = members[key, values]
                spans = [self.spans.get(scrape_target(s.labels), (times[0], 0)) for s in series]
                traces.append(
                    Curve(
                        self.names.graph.entities[key],
                        dict(zip(reading.by, values, strict=True)),
                        times,
                        [samples[time] * reading.scale for time in times],
                        series[0].origin,
                        (min(first for first, _ in spans), max(last for _, last in spans)),
                    )
                )
        return traces

    def _grouped(
        self, metric: str, reading: Reading, kind: str, by: list[str]
    ) -> tuple[dict[Group, Samples], dict[Group, list[Series]]]:
        rated = self.by_name.get(metric + RATE_SUFFIX, []) if reading.rate else []
        members: defaultdict[Group, list[Series]] = defaultdict(list)
        for series in rated or self.by_name.get(metric, []):
            # The divisor may lack the label that picks out the part, as in errors of all requests.
            if _selected(series.labels, reading, loosely=metric != reading.metric):
                entity = self.names.of_series(series.labels, kind)
                members[entity.key, tuple(series.labels.get(n, "") for n in by)].append(series)
        combine = _COMBINE["sum" if reading.quantile else reading.combine]
        groups = {}
        for group, found in members.items():
            whole = map(self._from_zero, found) if reading.omits_zero else found
            parts = [self._samples(series, reading.rate and not rated) for series in whole]
            groups[group] = _combined(parts, combine)
        return groups, members

    def _from_zero(self, series: Series) -> Series:
        target = scrape_target(series.labels)
        # Hubble's target may have no other series, so a good scrape also shows that it was there.
        first = min(self.spans[target][0], self._first_scraped.get(target, series.times[0]))
        absent = min(round((series.times[0] - first) / self.step), MOST_FILLED)
        times = [series.times[0] - back * self.step for back in range(absent, 0, -1)]
        return series._replace(times=times + series.times, values=[0.0] * absent + series.values)

    def _samples(self, series: Series, rate: bool) -> Samples:
        """On a common grid, because each exporter is scraped at its own moment."""
        step, times, values = self.step, series.times, series.values
        if rate:
            values = [
                # A counter that fell was reset, and has counted up from zero since.
                (after - before if after >= before else after) / ((end - start) or step)
                for (start, end), (before, after) in zip(
                    pairwise(times), pairwise(values), strict=True
                )
            ]
            times = times[1:]
        if not self._on_grid:
            return dict(zip(times, values, strict=True))
        return dict(zip([time // step * step for time in times], values, strict=True))


def _combined(parts: list[Samples], combine: Callable[[float, float], float]) -> Samples:
    if len(parts) == 1:
        return parts[0]
    times = sorted(set().union(*parts))
    merged: Samples = {}
    for part in parts:
        samples = part if len(part) == len(times) else _held(part, times)
        for time in samples.keys() & merged.keys():
            samples[time] = combine(samples[time], merged[time])
        merged |= samples
    return merged


def _held(samples: Samples, times: list[float]) -> Samples:
    """Each value stands until the next scrape. Otherwise hosts that take turns draw a sawtooth."""
    held = dict(samples)
    own = list(samples)
    longest = MISSED_SCRAPES * median(b - a for a, b in pairwise(own)) if len(own) > 1 else 0
    for time, following in pairwise(own):
        start = bisect_right(times, time)
        end = min(bisect_left(times, following), bisect_right(times, time + longest))
        held.update(dict.fromkeys(times[start:end], samples[time]))
    return held


@cache
def _matches(pattern: str, value: str) -> bool:
    return bool(compile_pattern(pattern).fullmatch(value))


def _selected(labels: Labels, reading: Reading, loosely: bool) -> bool:
    return all(
        _matches(pattern, labels.get(name, "")) or (loosely and name not in labels)
        for name, pattern in reading.match.items()
    ) and not any(_matches(p, labels.get(name, "")) for name, p in reading.exclude.items())


def _ratio(part: Samples, total: Samples, reading: Reading) -> Samples:
    return {
        time: value / divisor
        for time, value in part.items()
        if time in total
        and total[time] >= reading.min_per
        and (divisor := max(total[time], reading.per_floor)) > 0
    }


def _quantiles(buckets: dict[Group, Samples], quantile: float) -> dict[Group, Samples]:
    """The bound of the first bucket that holds the quantile."""
    histograms: defaultdict[Group, list[tuple[float, Samples]]] = defaultdict(list)
    for (key, (*values, bound)), samples in buckets.items():
        with suppress(ValueError):  # no bound, or not a number: not a bucket
            bucket = float(bound), samples
            histograms[key, tuple(values)].append(bucket)
    found = {}
    for group, histogram in histograms.items():
        *finite, (_, totals) = sorted(histogram, key=lambda bucket: bucket[0])
        found[group] = {
            time: next(
                (bound for bound, below in finite if below.get(time, 0) >= quantile * total),
                finite[-1][0],
            )
            for time, total in totals.items()
            if total > 0 and finite
        }
    return found
