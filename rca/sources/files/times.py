"""Times as people and programs write them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

from rca.errors import InputError

# Year first only: 01/02/2026 is another day in another country.
TIME = re.compile(
    r"(?<!\d)(?P<year>\d{4})[-/.년] ?(?P<month>\d\d?)[-/.월] ?(?P<day>\d\d?)[.일]?(?:T|,? (?:at )?)"
    r"(?:(?P<half_ko>오전|오후) )?(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,12}))?)?(?: ?(?P<half>[AP]M)\b)?"
    r"(?: ?(?:UTC|GMT)?(?P<sign>[+-])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?(?![\d:])"
    r"(?-i: [A-Z]{3,4}\b)?| ?(?P<zone>Z|UTC|GMT|KST|JST|(?-i:[A-Z]{1,3}[SDE]T))(?![a-z]))?",
    re.IGNORECASE | re.ASCII,
)
# Other abbreviations, such as CST and IST, each name several zones.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "KST": 9, "JST": 9}
_EPOCH = re.compile(r"\d{1,20}(?:\.\d{1,12})?(?:[eE]\+?\d\d?)?", re.ASCII)
_EARLIEST, _LATEST = 946684800, 4102444800  # the years 2000 and 2100
_EXPECTED = "write it like 2026-09-28T10:20:00+09:00, or as Unix time"


class Clock:
    """Reads times, and remembers whether it had to assume a zone."""

    def __init__(self, zone: str = "") -> None:
        try:
            self.zone = ZoneInfo(zone) if zone else None
        except (KeyError, ValueError, OSError):
            raise InputError(f"timezone: {zone!r} is unknown; use a name like Asia/Seoul") from None
        self.notes: list[str] = []

    def read(self, text: str) -> datetime | None:
        """Raises ValueError. Go's zero time, which stands for "not yet", is None."""
        text = text.strip()
        if text.startswith("0001-01-01"):
            return None
        if _EPOCH.fullmatch(text):
            return _from_epoch(float(text))
        time = _from_match(match) if (match := TIME.fullmatch(text)) else _from_standard(text)
        if not 1970 <= time.year < 2100:
            raise ValueError(f"the year {time.year} is out of range")
        return time if time.tzinfo else self._in_zone(time)

    def _in_zone(self, bare: datetime) -> datetime:
        time = bare.replace(tzinfo=self.zone) if self.zone else bare.astimezone()
        zone = f"the configured zone, {self.zone}" if self.zone else "this machine's zone"
        self._note(f"Times with no offset were read in {zone} (UTC{time.isoformat()[-6:]}).")
        return time.astimezone(timezone(time.utcoffset() or timedelta()))

    def assumed(self, offset: float) -> None:
        """A log's own times were read at this many seconds east of UTC."""
        self._note(f"Log times with no offset were read as {timezone(timedelta(seconds=offset))}.")

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)


def _from_epoch(number: float) -> datetime:
    for per_second in (1, 1e3, 1e6, 1e9):
        if _EARLIEST <= number / per_second < _LATEST:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise ValueError(f"not a Unix time of this century; {_EXPECTED}")


def _from_standard(text: str) -> datetime:
    """The compact form of ISO 8601, and the dates of mail and HTTP."""
    if re.match(r"\d{8}T\d{4}", text):
        return datetime.fromisoformat(text)
    if re.fullmatch(r"(?:\w{3}, )?\d\d? \w{3} \d{4} [\d:]{5,8} (?:GMT|UTC|\+\d{4}|-\d{4})", text):
        return parsedate_to_datetime(text.replace("-0000", "+0000"))
    raise ValueError(f"not a date with a time of day, year first; {_EXPECTED}")


def _from_match(match: re.Match[str]) -> datetime:
    zone: tzinfo | None = None
    if match["sign"]:
        offset = timedelta(hours=int(match["hours"]), minutes=int(match["minutes"] or 0))
        zone = timezone(-offset if match["sign"] == "-" else offset)
    elif name := match["zone"]:
        if name.upper() not in _ZONE_HOURS:
            raise ValueError(f"the zone {name} is ambiguous; {_EXPECTED}")
        zone = timezone(timedelta(hours=_ZONE_HOURS[name.upper()]))
    hour = int(match["hour"])
    if half := match["half"] or match["half_ko"]:
        hour = hour % 12 + (12 if half.upper() in ("PM", "오후") else 0)
    return datetime(
        int(match["year"]),
        int(match["month"]),
        int(match["day"]),
        hour,
        int(match["minute"]),
        int(match["second"] or 0),
        int((match["fraction"] or "").ljust(6, "0")[:6]),
        tzinfo=zone,
    )
