"""One observation, reduced from bulk data, with where it came from."""

from typing import Literal

from pydantic import AwareDatetime

from rca.state.base import Level, Model
from rca.state.changes import Change
from rca.state.traces import TracePair

# abnormal: wrong now. normal: checked and healthy. stale: was wrong, but ended before the incident
# or has always been so. context: not judged. Only abnormal evidence can support a cause.
Standing = Literal["abnormal", "normal", "stale", "context"]

Point = tuple[float, float]  # Unix seconds, value


class SeriesSummary(Model):
    baseline: float | None = None
    peak: float | None = None
    peer_median: float | None = None
    peer_count: int = 0
    trace: list[Point] = []
    peer_trace: list[Point] = []  # the median of the peers at each time
    ended: bool = False  # it was measured after `last_seen`, and was back to normal


class Evidence(Model):
    id: str = ""
    type: Literal["event", "log", "metric"]
    source: str = ""
    timestamp: AwareDatetime | None = None  # when it was first seen
    entity: str = ""
    name: str = ""
    value: float | str | None = None
    unit: str = ""
    raw: str = ""
    reliability: Level = "HIGH"

    origin: str = ""  # the query or file that it came from
    given: bool = False  # a person chose to include it
    summary: str = ""  # one sentence that says what was seen
    subject: str = ""  # key of the entity that it is about
    observer: str = ""  # key of the entity that reported it, where that is another one
    signal: str = ""  # the catalog signal that it shows, if any
    standing: Standing = "context"
    apart: Literal["", "place", "time"] = (
        ""  # in an unrelated namespace, or long after the incident
    )
    lag: float = 0  # it began up to this many seconds before `timestamp`
    last_seen: AwareDatetime | None = None
    count: int = 1
    facts: dict[str, str] = {}  # values for the `{placeholders}` in a failure mode's text
    series: SeriesSummary | None = None
    traces: TracePair | None = None  # set on what spans show
    change: Change | None = None  # set on an event that records a change

    @property
    def abnormal(self) -> bool:
        return self.standing == "abnormal"


class EvidenceLists(Model):
    events: list[Evidence] = []
    logs: list[Evidence] = []
    metrics: list[Evidence] = []

    @property
    def evidence(self) -> list[Evidence]:
        return [*self.events, *self.logs, *self.metrics]
