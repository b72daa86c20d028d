"""The time that a log line states, in the forms that programs write.

Many forms leave out the year (klog, syslog) or the zone. `Stamps` fills those in from what is
known of the capture, one log at a time, because all the lines of a log share one clock.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from functools import lru_cache
from typing import NamedTuple

HOUR, DAY = 3600, 86400
COLLECTING = 900  # seconds by which a line may follow the objects that were saved with it
STARTING = 60  # seconds that a program may take to write its first line

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = "(?P<month>" + "|".join(map(str.title, MONTHS)) + ")"
_CLOCK = r"(?P<clock>\d\d:\d\d:\d\d)(?:[.,](?P<fraction>\d{1,9}))?"
# Other abbreviations, such as CST and IST, each name several zones.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "KST": 9, "JST": 9}
_ZONE = rf"(?: ?(?P<zone>[+-]\d\d:?\d\d(?!\d)|(?<! )[+-]\d\d\b|(?:{'|'.join(_ZONE_HOURS)})\b))?"
_YEAR = r"(?P<year>20\d\d)"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        rf"^[IWEF](?P<month>\d\d)(?P<day>\d\d) {_CLOCK}",  # klog
        rf"{_YEAR}[-/.](?P<month>\d\d)[-/.](?P<day>\d\d)(?:[T _]| - ){_CLOCK}{_ZONE}",  # ISO 8601
        # Access logs, Redis and Tomcat
        rf"(?P<day>\d\d)[-/ ]{_MONTH}[-/ ]{_YEAR}[: ]{_CLOCK}{_ZONE}",
        # syslog, journalctl, and with a year `dmesg -T` and `date`
        rf"{_MONTH} +(?P<day>\d\d?) {_CLOCK}{_ZONE}(?: {_YEAR}\b)?",
        rf"^Time: {_CLOCK}{_ZONE} (?P<month>\d\d)/(?P<day>\d\d)/{_YEAR}",  # MinIO
    )
]
_HAS_CLOCK = re.compile(r":\d\d:\d\d").search
_TIME_FIELD = re.compile(
    r'(?:"(?:@?timestamp|time|ts|t|asctime|date|start_time|\$date|T)": ?|(?:^| )(?:time|ts|t)=)'
    r'"?(?=\d)(?P<epoch>1\d{9}(?:\d{3}){0,3}(?:\.\d+)?(?![\d.])|1\.\d+e\+?0?9)?'
).search
# In "certificate expired at 2020-01-01T00:00:00Z" the time is not that of the line.
_IN_A_SENTENCE = re.compile(
    r"""[A-Za-z]{2}:? [a-z]{2,}:? ["']?$|[a-z]{2} .*[=:] ?["']?$|^\s+\S|\b(?:at|on|since|until) $"""
).search
_FAR_AHEAD = 4e9  # for a caller that asks only whether there is a stamp
_MOST_BEFORE = 96  # characters of a line in which its stamp is looked for


class Stamp(NamedTuple):
    seconds: float  # Unix time; if it has no zone, as if the clock showed UTC
    zoned: bool
    dated: bool = True  # False if the year was not stated


def stamp_in(line: str, latest: float = _FAR_AHEAD) -> Stamp | None:
    """The line's own time. With no year stated, it is the last such date up to `latest`."""
    start = 0
    if (line[:1] == "{" or "=" in line[:24]) and (field := _TIME_FIELD(line)):
        if field["epoch"]:
            seconds = float(field["epoch"])
            while seconds > 1e10:  # milliseconds, microseconds or nanoseconds
                seconds /= 1000
            return Stamp(seconds, True)
        start = field.end()
    elif line[:1] == "{":
        return None
    head = line[start : start + _MOST_BEFORE]
    if _HAS_CLOCK(head):
        for form in _FORMS:
            found = form.search(head)
            if found and not (found.start() and _IN_A_SENTENCE(head[: found.start()])):
                return _stamp(found.groupdict(), latest)
    return None


def _stamp(parts: dict[str, str], latest: float) -> Stamp | None:
    year, zone = parts.get("year"), parts.get("zone")
    seconds = _seconds(year, parts["month"], parts["day"], parts["clock"], zone, latest)
    if seconds is None:
        return None
    return Stamp(seconds + float(f"0.{parts['fraction'] or 0}"), bool(zone), bool(year))


@lru_cache(4096)
def _seconds(
    year: str | None, month: str, day: str, clock: str, zone: str | None, latest: float
) -> float | None:
    number = int(month) if month.isdigit() else MONTHS.index(month.lower()) + 1
    offset = f"+{_ZONE_HOURS[zone]:02}" if zone in _ZONE_HOURS else zone or "Z"
    last_year = datetime.fromtimestamp(latest, UTC).year
    for candidate in [year] if year else [last_year, last_year - 1]:
        try:
            moment = datetime.fromisoformat(f"{candidate}-{number:02}-{day:0>2}T{clock}{offset}")
        except ValueError:
            continue
        if year or moment.timestamp() <= latest:
            return moment.timestamp()
    return None


@dataclass
class Stamps:
    """Gives the lines of one log their times."""

    latest: float  # no line is later than this, in any zone
    captured: float | None = None  # when the capture was made, if that is known
    local: tzinfo | None = None  # the user's zone; None for this machine's
    in_container: bool = False  # a container's clock shows UTC unless it was told otherwise
    started: float | None = None  # when the writer started, if that is known
    offset: float | None = None  # seconds east of UTC that a stamp with no zone was read in

    def times(self, lines: Sequence[str]) -> list[float | None]:
        """The time of each line, or None. Call it again with the lines that follow."""
        stamps = [stamp_in(line, self.latest) for line in lines]
        if bare := [stamp.seconds for stamp in stamps if stamp and not stamp.zoned]:
            self.offset = self._offset(bare[0], max(bare))
        offset = self.offset or 0
        return [s and (s.seconds if s.zoned else s.seconds - offset) for s in stamps]

    def _offset(self, first: float, last: float) -> float:
        """The likeliest zone in which no line was written after the capture."""
        clock = datetime.fromtimestamp(last, UTC).replace(tzinfo=self.local)
        local = last - clock.timestamp()
        if self.offset is not None:
            likely = [self.offset]
        elif self.in_container:
            likely = [*self._by_start(first), 0, local]
        else:  # a host's log runs up to the capture
            likely = sorted([0, local]) if self.captured else [local]
        if self.captured is None:
            return likely[0]
        least = last - self.captured - COLLECTING
        eastward = (hours * HOUR for hours in range(1, 15))
        return next((offset for offset in (*likely, *eastward) if offset >= least), likely[0])

    def _by_start(self, first: float) -> list[float]:
        """A first line that follows the start by a whole number of half hours shows the zone."""
        if self.started is None:
            return []
        halves, delay = divmod(first - self.started + 1, HOUR / 2)
        return [halves * HOUR / 2] if delay <= STARTING and -24 <= halves <= 28 else []
