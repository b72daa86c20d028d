"""How often noise alone would give a change as large as the one seen."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import exp, fsum, lgamma, log, sqrt
from statistics import fmean, median
from typing import NamedTuple

LEAST_SPREAD = 0.05  # a series that has not moved yet may still move by 5%
PEERS_WEIGHT = 2  # the spread of like series counts for this many samples of a series' own
INDEPENDENT_AFTER = 60  # seconds; closer samples share a rate window or a burst of load


class Stretch(NamedTuple):
    """Consecutive samples, as logarithms, so that their unit and scale do not matter."""

    logs: list[float]
    seconds: float

    @property
    def independent(self) -> float:
        return min(len(self.logs), self.seconds / INDEPENDENT_AFTER + 1)

    @property
    def squares(self) -> float:
        mean = fmean(self.logs)
        return fsum((value - mean) ** 2 for value in self.logs)


def typical_spread(series: Iterable[Sequence[float]]) -> float:
    """The standard deviation of a typical one of these series.

    It is taken from the steps between samples, which a lasting change hardly disturbs.
    """
    steps = [median(abs(b - a) for a, b in pairwise(logs)) for logs in series if len(logs) > 2]
    return max(median(steps) if steps else 0, LEAST_SPREAD)


def of_shift(before: Stretch, during: Stretch, typical: float) -> float:
    """Of a shift in level. A series with little past borrows the `typical` spread."""
    own = len(before.logs) + len(during.logs) - 2
    variance = (before.squares + during.squares + PEERS_WEIGHT * typical**2) / (own + PEERS_WEIGHT)
    error = sqrt(variance * (1 / before.independent + 1 / during.independent))
    t = abs(fmean(during.logs) - fmean(before.logs)) / error
    # Student's t with four degrees of freedom, whatever the count: latencies have heavy tails.
    return max(0.5 - t / (2 * sqrt(4 + t * t)) * (1 + 2 / (4 + t * t)), 1e-15)


def of_share(hits: int, tries: int, hits_before: int, tries_before: int) -> float:
    """Of so many of the hits falling among the later tries: Fisher's exact test."""
    total, all_hits = tries + tries_before, hits + hits_before
    ways = _log_choose(total, all_hits)
    return fsum(
        exp(_log_choose(tries, later) + _log_choose(tries_before, all_hits - later) - ways)
        for later in range(hits, min(tries, all_hits) + 1)
    )


def of_both(one: float, other: float) -> float:
    """Of two independent results being, together, as unlikely as these: Fisher's method."""
    return one * other * (1 - log(one * other))


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
