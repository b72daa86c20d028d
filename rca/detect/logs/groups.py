"""Lines that say the same thing, and how much they matter."""

from dataclasses import dataclass, field
from itertools import pairwise

from rca.catalog import Catalog, Signal
from rca.catalog.patterns import Facts
from rca.detect.errors import Error
from rca.detect.logs.activity import Activity
from rca.detect.logs.episodes import SLOT, Episode
from rca.state import Entity, Level
from rca.text.lines import LogLevel

MOST_MOMENTS = 256


@dataclass
class Group:
    signal: Signal | None
    name: str
    writer: Entity
    subject: Entity
    activity: Activity
    origin: str
    level: LogLevel
    sample: str
    facts: Facts
    text: str  # the message, with its stack trace
    fields: str  # the rest of a structured line
    error: Error | None = None
    count: int = 0
    fails_requests: bool = False  # its lines carry a request's 5xx status
    last_words: bool = False
    writers: dict[str, Entity] = field(default_factory=dict)
    last_line: int = 0
    last: float | None = None
    moments: dict[float, float] = field(default_factory=dict)  # the first time in each slot

    def saw(self, time: float | None, until: float | None, repeats: int, line_number: int) -> None:
        self.count += repeats
        self.last_line = line_number
        if time is not None:
            self.last = max(self.last or 0, until or time)
            if len(self.moments) < MOST_MOMENTS or time < (self.first or 0):
                self.moments.setdefault(time // SLOT, time)

    @property
    def first(self) -> float | None:
        return min(self.moments.values(), default=None)

    def episode(self, catalog: Catalog) -> Episode | None:
        if self.first is None or self.last is None:
            return None
        times = sorted(self.moments.values())
        pauses = [later - earlier - SLOT for earlier, later in pairwise(times[-8:])]
        usual = (self.last - self.first) / max(self.count - 1, 1)
        return Episode(self.first, self.last, max([usual, *pauses]), self.from_start(catalog))

    def from_start(self, catalog: Catalog) -> bool:
        """Its writer was never seen working without it, for longer than it pauses anyway."""
        start = self.activity.first_request or self.activity.began
        if self.first is None or self.last is None or start is None:
            return True
        pause = (self.last - self.first) / max(self.count - 1, 1)
        # Work that it logged before is better proof than a silence, so less of it is needed.
        worked = (
            self.activity.first_request
            and self.activity.work_between(start, self.first - SLOT) > 10
        )
        past = catalog.thresholds["clean_past"] / (2 if worked else 1)
        return self.first - start < max(
            past, (10 if worked and self.first - start < 2 * past else 3) * pause
        )

    def is_final(self) -> bool:
        """Its writer has logged no work since."""
        return bool(self.last) and not self.activity.work_between(
            (self.last or 0) + SLOT, self.activity.ended
        )

    def severity(self, catalog: Catalog) -> Level:
        """MEDIUM if it is by itself a sign of trouble. Any busy program logs a stray error."""
        limits = catalog.thresholds
        if self.count < limits["recurring_error"] or self.activity.entity.kind == "node":
            return "LOW"
        # A server that keeps trying to start may pass its probes, and serve nothing.
        if self.fails_requests or self.name == "still_starting":
            return "MEDIUM"
        share = self.count / (self.count + self.activity.work_between(self.first, self.last))
        if self.level < LogLevel.ERROR:
            known = self.signal or (self.error and self.error.kind)
            return "MEDIUM" if known and share >= limits["dominant_warning"] else "LOW"
        needed = limits["dominant_error" if self.from_start(catalog) else "noticeable_error"]
        return "MEDIUM" if share >= needed else "LOW"
