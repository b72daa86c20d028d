"""When a larger share of requests began to show something, and whether that could be chance."""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

from rca.detect.metrics import chance
from rca.detect.metrics.anomaly import LINGERS, SPELL
from rca.detect.traces.forest import Node

FEWEST_BEFORE = 4  # requests that say what was usual
RISE = 3  # times the share before
LEAST_SHARE = 0.1


class Rise(NamedTuple):
    """The requests are in time order, and at most one of each trace."""

    usual: list[Node]  # before the onset, and not affected
    affected: list[Node]  # from the onset on
    before: int  # all the requests before the onset
    since: int
    chance: float

    @property
    def onset(self) -> float:
        return self.affected[0].span.start

    @property
    def last(self) -> float:
        return self.affected[-1].span.start

    @property
    def lasting(self) -> bool:
        """A pause for garbage collection, or one pod's restart, is over sooner."""
        return self.last - self.onset >= SPELL / 2

    @property
    def affected_before(self) -> int:
        return self.before - len(self.usual)

    @property
    def tally(self) -> str:
        return (
            f"{len(self.affected):,} of {self.since:,} traced requests, "
            f"against {self.affected_before:,} of {self.before:,} before"
        )


def rise_in(nodes: Sequence[Node], affected: set[Node], now: float) -> Rise | None:
    """The onset that best divides these spans, which are in time order; none if it is not news."""
    if len(affected) < 2:
        return None
    # The calls of one trace share its fate, so they are one observation.
    by_trace = {node.span.trace_id: node for node in nodes}
    by_trace.update((node.span.trace_id, node) for node in nodes if node in affected)
    requests = [node for node in by_trace.values() if node.span.start <= now + LINGERS]
    places = [place for place, node in enumerate(requests) if node in affected]
    total, hits = len(requests), len(places)
    splits = [
        (_fit(earlier, place) + _fit(hits - earlier, total - place), place, earlier)
        for earlier, place in enumerate(places[:-1])
        if place >= FEWEST_BEFORE
        and (hits - earlier) / (total - place) >= max(RISE * earlier / place, LEAST_SHARE)
    ]
    if not splits or requests[places[-1]].span.start < now - LINGERS:
        return None
    _, onset, earlier = max(splits)
    # The best of many onsets was taken, and they amount to about log(n) separate tries.
    odds = chance.of_share(hits - earlier, total - onset, earlier, onset) * log(total)
    return Rise(
        [node for node in requests[:onset] if node not in affected],
        [requests[place] for place in places[earlier:]],
        onset,
        total - onset,
        odds,
    )


def _fit(hits: int, tries: int) -> float:
    """The log-likelihood of these tries at their own share."""
    if hits in (0, tries):
        return 0
    return hits * log(hits / tries) + (tries - hits) * log(1 - hits / tries)
