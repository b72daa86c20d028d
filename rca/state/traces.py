"""A traced request, reduced to what a report draws."""

from typing import NamedTuple

from rca.state.base import Model


class Bar(NamedTuple):
    """One service's share of a request. Times are seconds from the start of the request."""

    depth: int
    service: str
    operation: str
    start: float
    duration: float
    waited: float = 0  # how much longer than `duration` its caller waited for it
    marked: bool = False  # the evidence is about this one


class Waterfall(Model):
    trace_id: str
    bars: list[Bar]
    left_out: int = 0  # short calls that are not among the bars


class TracePair(Model):
    """A request that shows the trouble, and one of the same kind from before it."""

    affected: Waterfall
    usual: Waterfall | None = None
