"""What an unlisted metric measures, in which unit, and how to read it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from rca.catalog import Catalog, Reading
from rca.catalog.metric_names import rules_for, snake_case
from rca.detect.metrics.curves import Metrics
from rca.detect.naming import GIVEN_LABEL
from rca.state.raw import RATE_SUFFIX, Series

_OF_WORKLOADS = {"service", "pod", "app", "workload", "deployment", "destination_workload"}
_OWN_REQUESTS = {"direction": "outbound"}  # Linkerd keeps both directions in one metric
_PERCENTILE = re.compile(r"(?:^|_)p(\d\d)(?:_|$)")


class Meaning(NamedTuple):
    name: str
    kind: str  # of the entity that it describes
    measures: str
    unit: str
    scale: float  # what turns a value into seconds, cores or a share of one
    statistic: str  # of the requests' times, such as `mean`
    outgoing: bool
    given: bool  # a person chose it
    reading: Reading
    outcomes: dict[str, str]  # the labels that give a request's outcome, and their failing values
    rejections: dict[str, str]  # the same for values that blame the client, such as HTTP's 4xx


def meanings(metrics: Metrics, catalog: Catalog) -> Iterator[Meaning]:
    listed = {
        name
        for signal in catalog.signals.values()
        for reading in signal.metrics
        for name in (reading.metric, reading.per)
    }
    spelling = {snake_case(name): name for name in map(_metric, metrics.by_name)}
    for name, series in sorted(metrics.by_name.items()):
        if _metric(name) not in listed and (meaning := _meaning(series, spelling, catalog)):
            yield meaning


def _metric(name: str) -> str:
    return name.removesuffix(RATE_SUFFIX)


def _meaning(series: list[Series], spelling: dict[str, str], catalog: Catalog) -> Meaning | None:
    metric, labels = _metric(series[0].name), series[0].labels
    words = snake_case(metric)
    stem, _, suffix = words.rpartition("_")
    kind = _kind(words, series[0])
    rules = [rule for rule in rules_for(metric, catalog.metric_names) if rule.entity in ("", kind)]
    measures = next((rule.measures for rule in rules if rule.measures), "")
    unit, scale = next(((rule.unit, rule.scale) for rule in rules if rule.unit), ("", 1.0))
    percentile = _PERCENTILE.search(words)
    statistic = f"{percentile[1]}th percentile" if percentile else ""
    reading = Reading(metric=metric, exclude=_OWN_REQUESTS)
    if measures == "nothing":
        return None
    if "le" in labels:
        # The mean needs two series and not dozens, so it is what a live source fetches.
        if measures != "latency" or f"{stem}_sum" in spelling:
            return None
        reading.rate, reading.quantile, statistic = True, 0.9, "90th percentile"
    elif suffix == "sum" and (count := spelling.get(f"{stem}_count")):
        reading.rate, reading.per, reading.combine, statistic = True, count, "sum", "mean"
    elif series[0].name != metric or (measures != "setting" and _is_counter(suffix, series)):
        reading.rate, reading.combine = True, "sum"
        if measures == "latency":  # a histogram's count, or seconds spent by an unknown number
            measures = "traffic" if suffix == "count" else "other"
        if unit != "cores":
            unit, scale = "bytes/s" if unit == "bytes" else "/s", 1
    elif measures == "success":
        reading.combine = "min"
    counts = measures == "traffic" or (reading.rate and not measures)
    requests = series if kind == "workload" and counts and not reading.per else []
    outcomes, rejections = (_outcomes(requests, catalog, of) for of in ("", "rejections"))
    if outcomes:
        reading.combine = "sum"
    # A mesh's series are given to the callee, whichever end measured them.
    outgoing = any(rule.outgoing for rule in rules) and "destination_workload" not in labels
    given = GIVEN_LABEL in labels
    return Meaning(
        metric,
        kind,
        measures,
        unit,
        scale,
        statistic,
        outgoing,
        given,
        reading,
        outcomes,
        rejections,
    )


def _kind(words: str, series: Series) -> str:
    labels, of_host = series.labels, words.startswith("node_")
    if GIVEN_LABEL in labels:
        return "drive" if ":/" in labels[GIVEN_LABEL] else "node" if of_host else ""
    if "drive" in labels or words.startswith(("node_disk_", "node_filesystem_")):
        return "drive"
    return "workload" if not of_host and _OF_WORKLOADS & labels.keys() else "node"


def _is_counter(suffix: str, series: list[Series]) -> bool:
    """`_total` does not make a counter, nor does its absence rule one out."""
    changes = [b - a for one in series[:8] for a, b in pairwise(one.values) if b != a]
    falls = sum(change < 0 for change in changes)
    if suffix in ("total", "count", "sum"):
        return falls <= len(changes) / 10
    return not falls and len(changes) >= 10


def _outcomes(series: list[Series], catalog: Catalog, measures: str) -> dict[str, str]:
    return {
        label: rule.failing
        for label in sorted({label for one in series for label in one.labels})
        for rule in rules_for(label, catalog.metric_names)
        if rule.failing and rule.measures == measures
    }
