"""What the routes work with."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from fastapi import Depends, HTTPException, Query, Request

from rca.errors import InputError
from rca.server.intake import Intake
from rca.server.listing import Entry, Listing
from rca.server.metrics import Metrics
from rca.server.results import Results
from rca.server.search import MAX_WORDS, Search, Status
from rca.server.temporal_client import Link
from rca.settings import Settings
from rca.state import Verdict

PAGE_SIZE = 100


@dataclass(frozen=True)
class Parts:
    settings: Settings
    intake: Intake
    listing: Listing
    results: Results
    link: Link
    metrics: Metrics

    @property
    def zone(self) -> ZoneInfo | None:
        """None stands for the machine's, as it does for `datetime.astimezone`."""
        return ZoneInfo(self.settings.timezone) if self.settings.timezone else None


async def _parts(request: Request) -> Parts:
    parts: Parts = request.app.state.parts
    return parts


Using = Annotated[Parts, Depends(_parts)]


async def _entry(id: str, parts: Using) -> Entry:
    if not (entry := parts.listing.entry(id)):
        raise HTTPException(404, "no investigation has this id")
    return entry


async def _search(
    parts: Using,
    q: Annotated[str, Query(max_length=500, description="Parts of ids, labels or causes")] = "",
    since: Annotated[str, Query(description="An ISO date or time")] = "",
    until: Annotated[str, Query(description="An ISO date, which is included, or time")] = "",
    status: Literal[Status, ""] = "",
    verdict: Literal[Verdict, ""] = "",
    same_cause_as: Annotated[str, Query(description="The id of an investigation")] = "",
) -> Search:
    """A form sends the fields that are left blank too."""
    if len(q.split()) > MAX_WORDS:
        raise InputError(f"q: search for at most {MAX_WORDS} words")
    is_date = len(until.strip()) <= len("2026-03-04")
    start = _time("since", since, parts.zone)
    end = _time("until", until, parts.zone, timedelta(days=is_date))
    return Search(q, start, end, status or None, verdict or None, same_cause_as)


def _time(
    name: str, text: str, zone: ZoneInfo | None, later: timedelta = timedelta(0)
) -> datetime | None:
    if not text:
        return None
    try:
        time = datetime.fromisoformat(text.strip()) + later
        return time if time.tzinfo else time.replace(tzinfo=zone).astimezone()
    except (ValueError, OverflowError):
        raise InputError(f"{name}: write a date such as 2026-03-04, or an ISO time") from None


Found = Annotated[Entry, Depends(_entry)]
Searching = Annotated[Search, Depends(_search)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
