"""Metrics that the catalog has never heard of go through the same test as those it knows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rca.catalog import Catalog, Reading, Signal
from rca.catalog.signals import Test
from rca.detect.metrics.curves import Curve, Metrics
from rca.detect.metrics.series import judge_traces
from rca.detect.naming import GIVEN_LABEL
from rca.state import Evidence
from rca.state.raw import RATE_SUFFIX, Series

MOST = 10  # of the metrics whose names say nothing, those that moved furthest

# What a name says that it measures. The first match counts; the catalog holds the thresholds.
_OF_SERVICES = {
    "latency_high": r"latenc|duration|response_time|delay|rtt",
    "errors_high": r"error|fail|5xx",
    "success_low": r"success|availability",
    "cpu_throttled": r"throttl",
    "cpu_high": r"cpu",
    "memory_high": r"memory",
    "traffic_high": r"request|calls|rps|qps",
    "traffic_low": r"request|calls|rps|qps",
}
_OF_NODES = {"retransmits_high": r"retrans", "cpu_high": r"cpu|load\d", "memory_high": r"memory_us"}
_BOTH_WAYS = {"traffic_high": "traffic_low"}
_NOT_A_LEVEL = re.compile(
    r"^up$|^scrape_|_(info|created|bucket)$|(start|boot|up|_)time_?(stamp)?_s"
)
_STATUS_LABELS = ("response_code", "status_code", "code", "status")


def unfamiliar_metrics(metrics: Metrics, catalog: Catalog, now: float) -> Iterator[Evidence]:
    readings = [reading for signal in catalog.signals.values() for reading in signal.metrics]
    known = {name for reading in readings for name in (reading.metric, reading.per)}
    families = {_family(name) for name in known}
    others: list[Evidence] = []
    for name, series in sorted(metrics.by_name.items()):
        metric = name.removesuffix(RATE_SUFFIX)
        if metric in known or _NOT_A_LEVEL.search(metric) or "le" in series[0].labels:
            continue
        kind = _kind(metric, series[0])
        # In a family that the catalog describes, it has already named what users feel.
        meanings = _OF_SERVICES if _family(metric) not in families and kind == "workload" else {}
        meanings = _OF_NODES if kind == "node" and _family(metric) == "node" else meanings
        signals = [catalog.signals[id_] for id_ in _meant(metric, meanings)]
        if (
            not signals
            and GIVEN_LABEL not in series[0].labels
            and all(min(s.values) == max(s.values) for s in series)
        ):
            continue
        reading = _reading(metric, series, metrics)
        traces = metrics.traces(reading, kind)
        if signals and signals[0].id == "latency_high":
            traces = list(_while_serving(traces))
        for signal in signals:
            yield from judge_traces(traces, _in_unit(signal, reading), metric, now)
        if signals and (failing := _failures(reading, series, metrics)):
            errors = catalog.signals["errors_high"]
            yield from judge_traces(metrics.traces(failing, kind), errors, f"{metric} 5xx", now)
        if not signals:
            found = judge_traces(traces, _anything(metric, series[0]), metric, now)
            others += (item.model_copy(update={"signal": ""}) for item in found if item.abnormal)
    yield from sorted(others, key=_movement, reverse=True)[:MOST]


def _while_serving(traces: list[Curve]) -> Iterator[Curve]:
    """A latency of zero means that there were no requests, not that they were quick."""
    for trace in traces:
        if served := [
            (t, value) for t, value in zip(trace.times, trace.values, strict=True) if value
        ]:
            yield trace._replace(times=[t for t, _ in served], values=[v for _, v in served])


def _family(metric: str) -> str:
    return metric.partition("_")[0]


def _kind(metric: str, series: Series) -> str:
    labels = series.labels
    if GIVEN_LABEL in labels:
        on_drive = ":/" in labels[GIVEN_LABEL]
        return "drive" if on_drive else "node" if _family(metric) == "node" else ""
    if "drive" in labels or metric.startswith(("node_disk_", "node_filesystem_")):
        return "drive"
    of_workload = {"service", "pod", "app", "workload", "deployment", "destination_workload"}
    return "workload" if _family(metric) != "node" and of_workload & labels.keys() else "node"


def _meant(metric: str, meanings: dict[str, str]) -> list[str]:
    if metric.endswith("_count"):  # of a histogram: it counts requests, whatever it times
        metric = "requests" if _meant(metric.removesuffix("_count"), meanings) else ""
    first = next((id_ for id_, words in meanings.items() if re.search(words, metric)), None)
    return [id_ for id_ in (first, _BOTH_WAYS.get(first or "")) if id_]


def _reading(metric: str, series: list[Series], metrics: Metrics) -> Reading:
    count = f"{metric.removesuffix('_sum')}_count"
    if metric.endswith("_sum") and {count, count + RATE_SUFFIX} & metrics.by_name.keys():
        return Reading(metric=metric, per=count, rate=True, combine="sum")
    if series[0].name.endswith(RATE_SUFFIX) or _is_counter(metric, series):
        return Reading(metric=metric, rate=True, combine="sum")
    return Reading(
        metric=metric, combine="min" if _meant(metric, _OF_SERVICES) == ["success_low"] else "max"
    )


def _is_counter(metric: str, series: list[Series]) -> bool:
    """`_total` does not make a counter, nor does its absence rule one out."""
    changes = [b - a for one in series[:8] for a, b in pairwise(one.values) if b != a]
    falls = sum(change < 0 for change in changes)
    if metric.endswith(("_total", "_count", "_sum")):
        return falls <= len(changes) / 10
    return not falls and len(changes) >= 10


def _failures(reading: Reading, series: list[Series], metrics: Metrics) -> Reading | None:
    """A request counter with a status label also counts failures."""
    label = next((name for name in _STATUS_LABELS if name in series[0].labels), None)
    if not label or not reading.rate or reading.per:
        return None
    return reading.model_copy(update={"match": {label: "5..|error"}})


def _in_unit(signal: Signal, reading: Reading) -> Signal:
    if signal.id != "latency_high":
        return signal
    unit = re.search(r"_(milliseconds|ms|seconds)(_|$)", reading.metric)
    return signal.model_copy(
        update={"unit": "" if not unit else "s" if unit[1] == "seconds" else "ms"}
    )


def _anything(metric: str, series: Series) -> Signal:
    """Machines differ in many harmless ways, so only a given series is held to its peers."""
    test = Test(rises=5, falls=0.1, chronic=GIVEN_LABEL in series.labels)
    return Signal(id="unfamiliar", title=f"{metric} is unusual", category="", entity="", test=test)


def _movement(item: Evidence) -> float:
    """A rise from a steady level is more telling than a fall, or a twitch away from zero."""
    baseline = item.series.baseline if item.series else None
    return float(item.value or 0) / baseline if baseline else 1
