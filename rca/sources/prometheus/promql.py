"""PromQL for the catalog's readings. Every name and value is quoted, so none can alter a query."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from rca.catalog import Reading, Signal
from rca.state.raw import IDENTITY_LABELS

_LABEL = re.compile(r"[a-zA-Z_]\w*", re.ASCII)
_METRIC = re.compile(r"[a-zA-Z_:][\w:]*", re.ASCII)

_HOST_KINDS = ("node", "drive", "cluster")


@dataclass(frozen=True)
class Need:
    """What the readings of one metric need from it, taken together."""

    metric: str
    of_hosts: bool = True  # it describes machines or the cluster, not a namespace's workloads
    matchers: tuple[str, ...] = ()
    rate: bool = False
    combine: str = ""  # how series that share `labels` may be joined; "" if they may not be
    labels: tuple[str, ...] = ()
    per: tuple[str, ...] = ()  # metrics that it is divided by, or divides

    def __str__(self) -> str:
        return self.metric

    def selector(self, scope: str = "") -> str:
        return selector(self.metric, scope, *self.matchers)

    def reduced(self, scope: str, step: int, interval: int) -> str:
        """One point a step. `interval` is the time between the metric's samples.

        Both forms use a range, for a bare selector repeats a dead series for five minutes.
        """
        if self.rate:
            # Two samples must fall in the range, even when a scrape is late.
            seconds = round(max(step + interval, 2.5 * interval))
            query = f"rate({self.selector(scope)}[{seconds}s])"
        else:
            query = f"last_over_time({self.selector(scope)}[{step}s])"
        return self.grouped(query)

    def grouped(self, query: str) -> str:
        if not self.combine:
            return query
        return f"{self.combine} by ({', '.join(map(_label, self.labels))}) ({query})"


def needs(signals: Iterable[Signal]) -> dict[str, Need]:
    uses: dict[str, list[tuple[Signal, Reading]]] = {}
    for signal in signals:
        for reading in signal.metrics:
            for metric in filter(None, (reading.metric, reading.per)):
                uses.setdefault(metric, []).append((signal, reading))
    return {metric: _need(metric, its_uses) for metric, its_uses in uses.items()}


def _need(metric: str, uses: list[tuple[Signal, Reading]]) -> Need:
    readings = [reading for _, reading in uses]
    rates = {reading.rate for reading in readings}
    ways = {"sum" if r.quantile is not None else r.combine for r in readings}
    labels = [label for r in readings for label in (*r.by, *r.match, *r.exclude)]
    labels += ["le" for r in readings if r.quantile is not None]
    # A sum of counters falls when one of them resets, and a ratio of maxima is no maximum ratio.
    counts = len(rates) > 1 or any(signal.test.increases is not None for signal, _ in uses)
    joinable = (
        len(ways) == 1 and not counts and (ways == {"sum"} or not any(r.per for r in readings))
    )
    return Need(
        metric,
        of_hosts=any(signal.entity in _HOST_KINDS for signal, _ in uses),
        matchers=() if any(r.per == metric for r in readings) else _shared_matchers(readings),
        rate=rates == {True} and not counts,
        combine=ways.pop() if joinable else "",
        labels=tuple(dict.fromkeys((*IDENTITY_LABELS, *labels))),
        per=tuple({other for r in readings if r.per for other in (r.metric, r.per)} - {metric}),
    )


def _shared_matchers(readings: list[Reading]) -> tuple[str, ...]:
    """Filters that drop only series which no reading wants. Prometheus uses RE2 as well."""
    first = readings[0]
    wanted = (
        matcher(label, "=~", "|".join(dict.fromkeys(f"(?:{r.match[label]})" for r in readings)))
        for label in first.match
        if all(label in r.match for r in readings)
    )
    unwanted = (
        matcher(label, "!~", pattern)
        for label, pattern in first.exclude.items()
        if all(r.exclude.get(label) == pattern for r in readings)
    )
    return (*wanted, *unwanted)


def selector(metric: str, *matchers: str) -> str:
    if not _METRIC.fullmatch(metric):
        metric, matchers = "", (matcher("__name__", "=", metric), *matchers)
    inside = ", ".join(filter(None, matchers))
    return f"{metric}{{{inside}}}" if inside else metric


def one_of(label: str, values: Iterable[str], suffix: str = "") -> str:
    """A matcher for these exact values, each of which the pattern `suffix` may follow."""
    choice = "|".join(re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", value) for value in values)
    return matcher(label, "=~", f"({choice}){suffix}" if suffix else choice)


def matcher(label: str, operator: str, value: str) -> str:
    return f"{_label(label)}{operator}{_quoted(value)}"


def _label(name: str) -> str:
    return name if _LABEL.fullmatch(name) else _quoted(name)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # JSON's escapes are a subset of PromQL's
