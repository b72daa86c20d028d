"""Whether something that kept happening has stopped, and whether it still bears on the incident."""

from typing import NamedTuple

from rca.catalog import Catalog

SLOT = 10  # seconds; lines are counted in slots of this length


class Episode(NamedTuple):
    first: float
    last: float
    pause: float  # the longest within it
    from_start: bool  # its writer was never seen without it

    def is_over(self, end: float, catalog: Catalog) -> bool:
        """The data goes on until `end`, which is much longer than it ever paused."""
        return end - self.last > max(3 * self.pause, catalog.thresholds["recovery_holds"])

    def is_current(self, ended: bool, now: float, catalog: Catalog) -> bool:
        """People ask about an outage after it ends, but not about a blip or a slow start."""
        limits, lasted = catalog.thresholds, self.last - self.first
        minor = ended and (self.from_start or lasted < limits["outage"])
        return now - self.last <= min(
            lasted / 2 if minor else float("inf"), limits["still_asked_about"]
        )
