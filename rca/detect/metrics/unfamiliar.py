"""Metrics that no signal lists. What their names say they measure decides how they are judged."""

from collections.abc import Iterator
from statistics import median

from rca.catalog import Catalog, Signal
from rca.catalog.signals import Test
from rca.detect.metrics.agreement import Candidate, sifted, with_chances
from rca.detect.metrics.anomaly import LARGE, SUSTAINED
from rca.detect.metrics.curves import Curve, Metrics
from rca.detect.metrics.failures import counts_of, judge_failures, judge_rejections
from rca.detect.metrics.meanings import Meaning, meanings
from rca.detect.metrics.series import Judged, judge_among_peers
from rca.state import Evidence

MOST = 10  # of the metrics whose names say nothing, those that moved furthest
UNKNOWN = "unfamiliar"

_SIGNALS = {
    "latency": ("latency_high",),
    "errors": ("errors_high",),
    "success": ("success_low",),
    "throttling": ("cpu_throttled",),
    "cpu": ("cpu_high", "cpu_at_limit"),
    "memory": ("memory_high",),
    "traffic": ("traffic_high", "traffic_low"),
    "retransmits": ("retransmits_high",),
}
_OF_CALLS = {
    "latency_high": "calls_slow",
    "errors_high": "calls_failing",
    "success_low": "calls_failing",
}
_SHARES = ("%", "ratio")
_STANDINGS = ("normal", "context", "stale", "abnormal")  # the most telling last


def unfamiliar_metrics(metrics: Metrics, catalog: Catalog, now: float) -> Iterator[Evidence]:
    candidates = [
        candidate
        for meaning in meanings(metrics, catalog)
        for candidate in _candidates(meaning, metrics, catalog, now)
    ]
    allowed = catalog.thresholds["false_alarm_chance"]
    # Of a workload's many percentiles and counters, the one that moved furthest speaks for it.
    telling: dict[tuple[str, str], Judged] = {}
    others = []
    found = sifted(candidates, metrics.names.graph, allowed)
    for judged in sorted(found, key=_size):
        judgement = judged.judgement
        if judged.signal.id == UNKNOWN:
            opened_low = judgement.shape == "low" and judgement.baseline is None
            if judgement.standing == "abnormal" and not opened_low:
                others.append(judged)
        elif judgement.standing != "context" or judgement.onset:
            telling[judged.signal.id, judged.curve.entity.key] = judged
    large = {j.curve.entity.key for j in found if j.large and j.judgement.standing == "abnormal"}
    for judged in (j for j in telling.values() if j.judgement.standing != "context"):
        item = judged.evidence()
        if item.abnormal and item.signal == "latency_high" and item.subject not in large:
            item.reliability = "MEDIUM"  # on its own it is a symptom, and no more
        yield item
    for judged in sorted(others, key=_movement, reverse=True)[:MOST]:
        yield judged.evidence().model_copy(update={"signal": ""})


def _candidates(
    meaning: Meaning, metrics: Metrics, catalog: Catalog, now: float
) -> Iterator[Candidate]:
    ids = _SIGNALS.get(meaning.measures, ())
    if not (ids or meaning.given or meaning.outcomes or metrics.moves(meaning.name)):
        return
    curves = metrics.traces(meaning.reading, meaning.kind)
    if meaning.measures == "latency":
        curves = list(_while_serving(curves))
    if not curves:
        return
    if meaning.outcomes:
        yield from map(Candidate, _failing_shares(curves, meaning, metrics, catalog, now))
    signals = [_fitted(catalog.signals[id_], meaning, curves, catalog) for id_ in ids]
    for signal in filter(None, signals or [_anything(meaning)]):
        found = list(judge_among_peers(curves, signal, meaning.name, now, meaning.statistic))
        if meaning.measures == "latency" and meaning.unit:
            found = [_delay_held_to_limits(judged, meaning.scale, catalog) for judged in found]
        if meaning.measures == "latency" and not meaning.statistic.startswith("9"):  # not a tail
            least = catalog.thresholds["least_delay"] / meaning.scale if meaning.unit else 0
            found = _large_marked(found, least)
        elif meaning.measures in ("success", "errors") and signal.unit in _SHARES:
            found = [_share_held_to_limit(judged, catalog) for judged in found]
        yield from map(Candidate, found) if meaning.given else with_chances(found)


def _while_serving(curves: list[Curve]) -> Iterator[Curve]:
    """A latency of zero means that there were no requests, not that they were quick."""
    for curve in curves:
        if served := [(t, v) for t, v in zip(curve.times, curve.values, strict=True) if v]:
            yield curve._replace(times=[t for t, _ in served], values=[v for _, v in served])


def _failing_shares(
    requests: list[Curve], meaning: Meaning, metrics: Metrics, catalog: Catalog, now: float
) -> Iterator[Judged]:
    signal = catalog.signals["calls_failing" if meaning.outgoing else "errors_high"]
    signal = signal.model_copy(update={"unit": "ratio"})
    for outcomes, judge, which in (
        (meaning.outcomes, judge_failures, ""),
        (meaning.rejections, judge_rejections, "client errors"),
    ):
        failing = metrics.failing(meaning.name, outcomes).traces(meaning.reading, meaning.kind)
        failures = {curve.entity.key: curve for curve in failing}
        for curve in requests:
            counts = counts_of(curve, failures.get(curve.entity.key))
            if counts and (judgement := judge(counts, catalog, now)):
                yield Judged(counts.curve, judgement, signal, meaning.name, which)


def _fitted(
    signal: Signal, meaning: Meaning, curves: list[Curve], catalog: Catalog
) -> Signal | None:
    """The signal with its limits in the metric's own unit; none if it does not apply."""
    unit, scale, test = meaning.unit, meaning.scale, signal.test
    highest = max(max(curve.values) for curve in curves)
    limits = catalog.thresholds
    least = limits["least_failing_share"]
    if signal.id == "success_low" and unit in ("", "%", "ratio") and highest <= 100:
        unit, scale = ("%", 0.01) if highest > 1 or unit == "%" else ("ratio", 1)
        test = test.model_copy(update={"below": 1 - least, "falls": None, "chronic": False})
    elif signal.id == "success_low":
        signal = catalog.signals["traffic_low"]  # it counts successes, which fall with the load
        test = signal.test
    elif signal.id == "errors_high" and unit in _SHARES:
        test = test.model_copy(update={"floor": least, "above": limits["failing_share"]})
    elif signal.id == "cpu_at_limit":
        # A share that goes well past 100% is of one core, not of a limit.
        if unit not in _SHARES or highest * scale > 1.2 or meaning.kind != "workload":
            return None
    elif signal.id == "cpu_high" and unit in _SHARES:
        test = test.model_copy(update={"floor": catalog.signals["cpu_at_limit"].test.floor / 2})
    if meaning.outgoing and signal.id in _OF_CALLS:
        signal = catalog.signals[_OF_CALLS[signal.id]]
    bounds = {name: getattr(test, name) for name in ("floor", "above", "below")}
    test = test.model_copy(update={name: bound / scale for name, bound in bounds.items() if bound})
    lag = median(curve.step for curve in curves)
    return signal.model_copy(update={"unit": unit, "test": test, "lag": lag})


def _delay_held_to_limits(judged: Judged, scale: float, catalog: Catalog) -> Judged:
    """From 1 ms to 4 ms is no slowdown, and 20 s is not healthy for having always been so."""
    judgement, limits = judged.judgement, catalog.thresholds
    added = (judgement.value - (judgement.baseline or 0)) * scale
    if judgement.shape == "high" and added < limits["least_delay"]:
        return judged.as_normal()
    if judgement.standing == "normal" and judgement.value * scale >= limits["long_request"]:
        return judged._replace(judgement=judgement._replace(standing="context"))
    return judged


def _large_marked(found: list[Judged], least: float) -> list[Judged]:
    """A lasting delay is large if it dwarfs what even the slower workloads usually take."""
    usual = sorted(judged.judgement.baseline or 0 for judged in found)
    slower = max(usual[len(usual) * 3 // 4], least)
    return [
        judged._replace(
            large=len(judged.episode) >= SUSTAINED
            and judged.judgement.value - (judged.judgement.baseline or 0) >= LARGE * slower
        )
        for judged in found
    ]


def _share_held_to_limit(judged: Judged, catalog: Catalog) -> Judged:
    """An outage may be older than the data."""
    judgement = judged.judgement
    share = judgement.value / (100 if judged.signal.unit == "%" else 1)
    failing = 1 - share if judgement.shape == "low" else share
    throughout = judgement.standing == "stale" and not judgement.onset and not judgement.ended
    if throughout and failing >= catalog.thresholds["failing_share"]:
        return judged._replace(judgement=judgement._replace(standing="abnormal"))
    return judged


def _anything(meaning: Meaning) -> Signal:
    """Machines differ in many harmless ways, so only a given series is held to its peers."""
    return Signal(
        id=UNKNOWN,
        title=f"{meaning.name} is unusual",
        category="",
        entity="",
        severity="LOW",
        unit="" if meaning.given else meaning.unit,
        test=Test(rises=5, falls=0.1, chronic=meaning.given),
    )


def _size(judged: Judged) -> tuple[int, bool, float]:
    judgement = judged.judgement
    change = abs(judgement.value - (judgement.baseline or 0))
    is_share = judged.signal.unit in _SHARES
    return _STANDINGS.index(judgement.standing), is_share, change


def _movement(judged: Judged) -> float:
    """A rise from a steady level is more telling than a fall, or a twitch away from zero."""
    baseline = judged.judgement.baseline
    return judged.judgement.value / baseline if baseline else 1
