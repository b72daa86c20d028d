"""One observation, reduced from bulk data, with where it came from."""

from typing import Literal

from pydantic import AwareDatetime

from rca.state.base import Level, Model
from rca.state.changes import Change
from rca.state.traces import TracePair

# abnormal: wrong now. normal: checked and healthy. stale: was wrong, but ended before the incident
# or has always been so. context: not judged. Only abnormal evidence can support a cause.
Standing = Literal["abnormal", "normal", "stale", "context"]

# Why abnormal evidence may have nothing to do with the incident. place: the target does not depend
# on it. unlinked: the target does, but no trouble leads there. time: it began long afterwards.
Apart = Literal["", "place", "unlinked", "time"]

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
    severity: Level | None = None  # of an error; other evidence has that of its signal
    apart: Apart = ""
    lag: float = 0  # it began up to this many seconds before `timestamp`
    last_seen: AwareDatetime | None = None
    ended: bool = False  # the data goes on after `last_seen`, and it is over
    count: int = 1
    accuses: str = ""  # key of the entity that an error names, or that answered with it
    from_start: bool = False  # an error that is as old as its log, so it may always have been there
    last_words: bool = False  # the error with which a container's log ends
    facts: dict[str, str] = {}  # values for the `{placeholders}` in a failure mode's text
    series: SeriesSummary | None = None
    traces: TracePair | None = None  # set on what spans show
    change: Change | None = None  # set on an event that records a change

    @property
    def abnormal(self) -> bool:
        return self.standing == "abnormal"

    @property
    def writer(self) -> str:
        """The key of the entity that reported it."""
        return self.observer or self.subject

    @property
    def error(self) -> str:
        """The error that it holds, in its writer's own words."""
        return self.facts.get("error", "")


class EvidenceLists(Model):
    events: list[Evidence] = []
    logs: list[Evidence] = []
    metrics: list[Evidence] = []

    @property
    def evidence(self) -> list[Evidence]:
        return [*self.events, *self.logs, *self.metrics]
