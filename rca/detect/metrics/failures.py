"""The share of requests that fail, judged from counts: one failure in two is not one in 2,000."""

from math import fsum
from typing import NamedTuple

from rca.catalog import Catalog
from rca.detect.metrics.anomaly import Judgement, recent_from
from rca.detect.metrics.curves import Curve

RISE = 3  # times the usual share
CALM = 30  # seconds without failures that end a spell of them


class Counts(NamedTuple):
    """Requests in consecutive intervals, of which `curve` holds the failing share."""

    curve: Curve
    failed: list[float]
    requests: list[float]

    def share(self, start: int = 0, stop: int | None = None) -> float:
        return fsum(self.failed[start:stop]) / (fsum(self.requests[start:stop]) or 1)

    @property
    def usual(self) -> float:
        return self.share(0, len(self.requests) // 3)


def counts_of(requests: Curve, failures: Curve | None) -> Counts | None:
    """From rates. With no request there is no share, healthy or not."""
    failing = dict(zip(failures.times, failures.values, strict=True)) if failures else {}
    served = [
        (time, min(failing.get(time, 0), rate), rate)
        for time, rate in zip(requests.times, requests.values, strict=True)
        if rate > 0
    ]
    if not served:
        return None
    step = requests.step
    return Counts(
        requests._replace(
            times=[time for time, _, _ in served],
            values=[failed / rate for _, failed, rate in served],
        ),
        [failed * step for _, failed, _ in served],
        [rate * step for _, _, rate in served],
    )


def judge_failures(counts: Counts, catalog: Catalog, now: float) -> Judgement:
    limits = catalog.thresholds
    limit = min(max(RISE * counts.usual, limits["least_failing_share"]), limits["failing_share"])
    return _judged(counts, limit, limits["least_failures"], now)


def judge_rejections(counts: Counts, catalog: Catalog, now: float) -> Judgement | None:
    """A surge of answers that blame the client. Any steady share of them may be normal."""
    limits = catalog.thresholds
    # A share that is usually over a third cannot triple, so halfway to all is enough.
    surge = min(RISE * counts.usual, (1 + counts.usual) / 2)
    limit = max(surge, limits["least_rejected_share"])
    judgement = _judged(counts, limit, limits["least_failures"], now)
    return judgement if judgement.onset else None


def _judged(counts: Counts, limit: float, least: float, now: float) -> Judgement:
    times, recent = counts.curve.times, recent_from(counts.curve, now)
    spells = _spells(counts, limit, least)
    if not spells:
        lately = sum(time < recent for time in times[:-1])
        share = counts.share(lately)
        # Too few failures to call it a fault, and too few successes to call it healthy.
        unsure = share >= 0.5
        return Judgement("context" if unsure else "normal", "steady", share, counts.usual)
    spell = next((s for s in reversed(spells) if times[s.start] <= now), spells[0])
    share = counts.share(spell.start, spell.stop)
    began, last = times[spell.start], times[spell.stop - 1]

    def would_show(start: int, stop: int | None) -> bool:
        """Whether so many requests would have had some failures, at the spell's share."""
        return share * fsum(counts.requests[start:stop]) >= RISE

    # A new pod's first requests are an onset too, but only if others were served before them.
    had_onset = would_show(0, spell.start)
    ended = times[-1] - last >= CALM and would_show(spell.stop, None)
    return Judgement(
        "stale" if ended and last < now - CALM else "abnormal",
        "high",
        share,
        counts.share(0, spell.start) if had_onset else None,
        began if had_onset else None,
        last,
        ended,
        overall=True,
    )


def _spells(counts: Counts, limit: float, least: float) -> list[range]:
    """The stretches in which failures exceed `limit` of the requests, by at least `least`."""
    spells, start = [], 0
    times, samples = counts.curve.times, len(counts.failed)
    while start < samples:
        excess, most, stop = 0.0, 0.0, start + 1
        for place in range(start, samples):
            excess += counts.failed[place] - limit * counts.requests[place]
            if excess > most:
                most, stop = excess, place + 1
            elif excess <= 0 or times[place] - times[stop - 1] > 10 * CALM:
                break
        if most >= least * (1 - limit):
            spells.append(range(start, stop))
        start = stop
    return spells
