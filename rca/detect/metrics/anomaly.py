"""Whether a curve is abnormal: against a limit, its own past or its peers."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from math import inf
from statistics import median, median_high
from typing import Literal, NamedTuple

from rca.catalog.signals import Test
from rca.detect.metrics.curves import Curve
from rca.state import Standing

SUSTAINED = 3  # samples; fewer are a blip, unless samples are minutes apart
GAP = 2  # normal samples that may lie inside one episode
TINY = 1e-12  # zero is not a multiple of zero
DENSE = 0.55  # the share of an episode's samples that must be abnormal
BURSTS, BURSTY = 4, 0.3  # so many bursts, filling this share of the time, are one episode
LARGE = 5  # times the usual latency of requests; a delay so long is not noise
SPELL = 60  # seconds that make an episode long
LINGERS = 300  # seconds for which a long episode counts after it has ended
LONG_PAST = 300  # seconds of calm after which even a brief episode stands out
OPENING = 60  # seconds at the start of a curve that can stand for its past
COUNTED_SECONDS = 600  # how far back a counter's growth is still news


class Judgement(NamedTuple):
    standing: Standing
    shape: Literal["high", "low", "grew", "vanished", "steady"]
    value: float
    baseline: float | None = None
    onset: float | None = None  # None when it was already so at the start of the data
    end: float | None = None
    ended: bool = False  # it has been measured since `end`, and was back to normal
    overall: bool = False  # `value` is a share of all the episode's requests, not a median


def recent_from(curve: Curve, now: float) -> float:
    """From when the curve speaks of the incident, not of the time before it."""
    last = _last(curve, now)
    span = last - min(curve.times[0], curve.exporter[0])
    return last - min(max(span / 5, curve.step), 300)


def level(curve: Curve, now: float) -> float:
    start = bisect_left(curve.times, recent_from(curve, now))
    return median_high(curve.values[start:] or curve.values[-1:])


def judge(curve: Curve, test: Test, peers: Sequence[float], now: float) -> Judgement:
    """`peers` holds the present levels of the entity's peers, in ascending order."""
    times, values = curve.times, curve.values
    if test.vanishes and curve.exporter[1] - times[-1] > 2.5 * curve.step:
        lately = times[-1] >= min(now, curve.exporter[1]) - 3 * COUNTED_SECONDS
        return Judgement("abnormal" if lately else "stale", "vanished", values[-1], None, times[-1])
    if test.increases is not None and (grown := _growth(curve, test.increases, now)):
        return grown
    if test.differs and _odd_one_out(values[-1], peers):
        return Judgement("abnormal", "steady", values[-1])

    past = _past(curve, test)
    baseline = median_high(past) if past else None
    low, high = _bounds(test, past, peers)
    if test.rises and high == inf and max(values) >= test.floor:
        return Judgement("context", "steady", values[-1])  # nothing to compare it with
    hot = [i for i, value in enumerate(values) if value >= high or value <= low]
    episode = _last_episode(hot, curve) or _recurring(hot, len(values))
    if not episode or _too_brief(curve, episode, test.holds):
        return Judgement("normal", "steady", level(curve, now), baseline)
    value = median_high(values[i] for i in episode)  # a sample: no one has 3.5 drives
    if test.ceiling is not None and value >= test.ceiling:
        return Judgement("context", "steady", value, baseline)

    began, ended = times[episode[0]], times[episode[-1]]
    always = episode[0] == 0 and len(values) > 1 and began - curve.exporter[0] <= 2 * curve.step
    # An alert trails its cause, so a long spell that has only just ended still counts.
    lingers = not always and ended - began >= SPELL and ended >= _last(curve, now) - LINGERS
    over = ended < recent_from(curve, now) and not lingers
    return Judgement(
        "stale" if over or (always and not test.chronic) else "abnormal",
        "high" if values[episode[-1]] >= high else "low",
        value,
        None if episode[0] == 0 else baseline,
        None if always else began,
        ended,
        len(values) - 1 - episode[-1] > GAP,
    )


def _past(curve: Curve, test: Test) -> list[float]:
    """The first third, in ascending order; or the opening, if the change came within that third."""
    times, values = curve.times, curve.values
    third = sorted(values[: max(len(values) // 3, 1)]) if len(values) > 1 else []
    opening = sorted(values[: max(bisect_left(times, times[0] + OPENING), SUSTAINED + 1)])
    # A series that opens at zero was idle or starting up, which says nothing of its usual level.
    if len(opening) >= len(third) or opening[0] <= 0:
        return third
    rose = test.rises and opening[-1] * test.rises <= median(third)
    fell = test.falls and opening[0] * test.falls >= median(third)
    return opening if rose or fell else third


def _bounds(test: Test, past: list[float], peers: Sequence[float]) -> tuple[float, float]:
    """The values at which a sample is too low and too high."""
    low = -inf if test.below is None else test.below
    high = inf if test.above is None else test.above
    if test.rises:
        # The start of a curve may be noisy; what it often reached then is not news now.
        usual = [max(median(past) * test.rises, past[len(past) * 2 // 3] * 1.5)] if past else []
        if test.chronic and len(peers) >= 2:
            usual.append(peers[len(peers) * 2 // 3] * test.rises)
        high = min(high, max(min(usual, default=inf), test.floor, TINY))
    if test.falls is not None and past and median(past) >= max(test.floor, TINY):
        low = max(low, median(past) * test.falls)
    if test.over_peers and peers:
        high = max(high, middle(peers) * test.over_peers)
    return low, high


def middle(ordered: Sequence[float]) -> float:
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def _odd_one_out(value: float, peers: Sequence[float]) -> bool:
    if len(peers) < 2 or value == middle(peers):
        return False
    return peers.count(middle(peers)) > len(peers) / 2


def _too_brief(curve: Curve, episode: list[int], holds: float) -> bool:
    began, ended = curve.times[episode[0]], curve.times[episode[-1]]
    little_past = began - curve.times[0] < LONG_PAST
    return bool(holds) and ended - began <= holds and little_past and _needed(curve) > 1


def _last(curve: Curve, now: float) -> float:
    return min(now, max(curve.times[-1], curve.exporter[1]))


def _needed(curve: Curve) -> int:
    if curve.exporter[1] - curve.exporter[0] < 2 * curve.step:
        return 1
    if len(curve.times) > 1 and curve.step >= 120:
        return 1
    return 2 if curve.step >= 60 and len(curve.times) < 2 * SUSTAINED else SUSTAINED


def _last_episode(hot: list[int], curve: Curve) -> list[int]:
    times, needed, longest = curve.times, _needed(curve), max(LINGERS, (GAP + 1) * curve.step)
    episodes: list[list[int]] = []
    for index in hot:
        last = episodes[-1][-1] if episodes else -1
        if episodes and index - last <= GAP + 1 and times[index] - times[last] <= longest:
            episodes[-1].append(index)
        else:
            episodes.append([index])
    solid = (e for e in reversed(episodes) if len(e) >= max(needed, (e[-1] - e[0] + 1) * DENSE))
    return next(solid, [])


def _recurring(hot: list[int], samples: int) -> list[int]:
    """A fault that comes and goes, each time too briefly to count, after a past with none."""
    bursts = 1 + sum(after - before > GAP + 1 for before, after in pairwise(hot))
    if bursts < BURSTS or hot[0] < samples // 3:
        return []
    return hot if len(hot) >= max(2 * BURSTS, (hot[-1] - hot[0] + 1) * BURSTY) else []


def _growth(curve: Curve, enough: float, now: float) -> Judgement | None:
    samples = list(zip(curve.times, curve.values, strict=True))
    if curve.times[0] - curve.exporter[0] > 2 * min(curve.step, 15):
        samples.insert(0, (curve.times[0], 0))  # some exporters leave a counter out until it moves
    since = min(now, curve.times[-1]) - COUNTED_SECONDS
    steps = [(t, b - a) for (_, a), (t, b) in pairwise(samples) if b > a and t >= since]
    total = sum(size for _, size in steps)
    if not steps or total < enough:
        return None
    return Judgement("abnormal", "grew", total, None, steps[0][0], steps[-1][0])
