"""Times as the reader's own clock shows them."""

import re
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from rca.state import State

# A quotation is matched so that it is passed over: a log's own times stay as they were written.
_IN_UTC = re.compile(
    r"“[^”]*”|(?<![\d:])(\d{4}-\d\d-\d\d )?((?:[01]\d|2[0-3])(?::[0-5]\d){1,2}) UTC\b"
)


class Clock:
    """In the `timezone` setting's zone. With none, at the offset of the alert that woke you."""

    def __init__(self, state: State) -> None:
        window, name = state.coverage.window, state.options.timezone
        date = state.incident.timestamp or (window.end if window else None)
        offset = f"{date:%z}" if date else "+0000"
        self._zone = ZoneInfo(name) if name else date.tzinfo if date else UTC
        self.zone = name or ("UTC" if offset == "+0000" else f"UTC{offset[:3]}:{offset[3:5]}")
        self.date = date.astimezone(self._zone) if date else None

    def __call__(self, moment: datetime) -> str:
        """The time of day, with the date unless it is that of the incident."""
        local = moment.astimezone(self._zone)
        same_day = self.date and local.date() == self.date.date()
        return f"{local:%H:%M:%S}" if same_day else f"{local:%Y-%m-%d %H:%M:%S}"

    def in_full(self, moment: datetime) -> str:
        return f"{moment.astimezone(self._zone):%Y-%m-%d %H:%M} {self.zone}"

    def within(self, text: str) -> str:
        """A stored sentence, with each `14:03 UTC` in it moved to this zone."""
        return _IN_UTC.sub(self._moved, text) if self.zone != "UTC" and " UTC" in text else text

    def _moved(self, found: re.Match[str]) -> str:
        day, stated = found[1], found[2]
        if not stated or not self.date:
            return found[0]
        date = self.date.astimezone(UTC)
        try:
            date = datetime.fromisoformat(day.strip()) if day else date
        except ValueError:
            return found[0]
        moment = datetime.combine(date, time.fromisoformat(stated), UTC)
        if not day:  # of the days around the incident, the nearest is meant
            moment += timedelta(days=round((date - moment) / timedelta(days=1)))
        form = "%Y-%m-%d " * bool(day) + ("%H:%M:%S" if stated.count(":") == 2 else "%H:%M")
        return f"{moment.astimezone(self._zone).strftime(form)} {self.zone}"
