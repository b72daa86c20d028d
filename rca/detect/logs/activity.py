"""What a workload's ordinary lines show: when it was at work, and how its requests fared."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from rca.catalog import Catalog
from rca.detect.logs.episodes import SLOT, Episode
from rca.detect.metrics.series import moment
from rca.state import Entity, Evidence, SeriesSummary, Standing
from rca.text.requests import LoggedRequest
from rca.units import counted, quantity

_NOT_A_USER = re.compile(r"/(-/)?(health|ready|readi|live|metrics|ping|favicon|robots)")
_MOST_TIMED = 16  # durations kept for each path in a slot
_MOST_PATHS = 8
_MOST_SERVER_ERRORS = 200
_FEWEST = 5  # requests from which a share or a median means something


@dataclass
class _Slot:
    requests: int = 0
    failed: Counter[int] = field(default_factory=Counter)  # by status
    last_failure: float = 0


class Activity:
    """Of one workload, or of one host's journal."""

    def __init__(self, entity: Entity, origin: str) -> None:
        self.entity = entity
        self.origin = origin
        self.began: float | None = None
        self.ended: float | None = None
        self.first_request: float | None = None
        self.work = Counter[int | None]()  # lines that report no trouble, by slot
        self.server_errors: list[tuple[float, int, str]] = []  # the newest: time, status, path
        self._slots: defaultdict[int, _Slot] = defaultdict(_Slot)
        self._seconds: dict[str, defaultdict[int, list[float]]] = {}
        self._succeeded = 0
        self._examples: dict[int, str] = {}

    def served(self, request: LoggedRequest, time: float | None, repeats: int) -> None:
        if _NOT_A_USER.search(request.path):
            return
        index = None if time is None else int(time // SLOT)
        self.work[index] += repeats * (request.status < 400)
        if time is None or index is None:
            return
        self.first_request = min(self.first_request or time, time)
        self._succeeded += repeats * (request.status < 400)
        slot = self._slots[index]
        slot.requests += repeats
        if request.status >= 500:
            full = len(self.server_errors) == _MOST_SERVER_ERRORS
            keep = heapq.heappushpop if full else heapq.heappush
            keep(self.server_errors, (time, request.status, request.path))
        if request.status >= 400:
            slot.failed[request.status] += repeats
            slot.last_failure = max(slot.last_failure, time)
            self._examples[request.status] = request.path
        elif request.seconds is not None:
            route = re.sub(r"/[^/]*\d[^/]*", "/*", request.path)
            route = route if route in self._seconds or len(self._seconds) < _MOST_PATHS else "/*"
            timed = self._seconds.setdefault(route, defaultdict(list))[index]
            if len(timed) < _MOST_TIMED:
                timed.append(request.seconds)

    def work_between(self, first: float | None, last: float | None) -> int:
        if first is None or last is None:
            return self.work.total()
        span = range(int(first // SLOT), int(last // SLOT) + 1)
        return sum(count for slot, count in self.work.items() if slot is not None and slot in span)

    def evidence(self, catalog: Catalog, now: float, end: float) -> Iterator[Evidence]:
        """`end` is when the newest line of any writer was logged."""
        if sum(slot.requests for slot in self._slots.values()) >= _FEWEST:
            yield self._failures(catalog, now, end)
        slow = [self._latency(route, catalog, now, end) for route in sorted(self._seconds)]
        if timed := [item for item in slow if item]:
            yield max(timed, key=lambda item: (item.abnormal, item.value))
        yield from self._silence(catalog, now, end)

    def _failures(self, catalog: Catalog, now: float, end: float) -> Evidence:
        limits, slots = catalog.thresholds, dict(sorted(self._slots.items()))
        counts = {status for status in self._examples if self._is_failure(status, catalog)}

        def failed(slot: _Slot) -> int:
            refused = limits["refused_share"] * slot.requests
            return sum(
                n for s, n in slot.failed.items() if s in counts and (s >= 500 or n >= refused)
            )

        bad = [i for i, s in slots.items() if failed(s) >= limits["failing_share"] * s.requests]
        run = _latest_run(bad, list(slots))
        failures = sum(failed(slots[index]) for index in run)
        total = sum(slot.requests for i, slot in slots.items() if run and run[0] <= i <= run[-1])
        if failures < _FEWEST or len(run) < 2:
            served = counted(sum(slot.requests for slot in slots.values()), "request")
            summary = f"The log of {self.entity.label} shows {served}, and no run of failures."
            return self._item("errors_high", "normal", summary, self.ended)
        first, last = run[0] * SLOT, slots[run[-1]].last_failure
        statuses = sum((slots[index].failed for index in run), Counter[int]())
        status = max(counts & statuses.keys(), key=lambda status: (statuses[status], status))
        summary = (
            f"The log of {self.entity.label} shows {failures:,} of {counted(total, 'request')} "
            f"failing, most with HTTP {status}."
        )
        # Failures are over only if requests have succeeded since.
        episode = Episode(first, last, (last - first) / failures, run[0] <= min(slots) + 1)
        ended = episode.is_over(end, catalog) and max(slots) > run[-1]
        current = episode.is_current(ended, now, catalog)
        item = self._item("errors_high", "abnormal" if current else "stale", summary, first)
        item.last_seen, item.ended, item.count = moment(last), ended, failures
        item.value, item.unit = round(failures / total, 3), "ratio"
        item.from_start = episode.from_start
        item.facts = {"status": str(status), "path": self._examples[status]}
        return item

    def _is_failure(self, status: int, catalog: Catalog) -> bool:
        """Some clients always ask for what is not there, so a 4xx counts if it is new, or most."""
        if status == 499:  # nginx's mark for a client that hung up
            return False
        slots = [slot for _, slot in sorted(self._slots.items())]
        if not self._succeeded:  # it logs only its failures, so their share is unknown
            first = min(index for index, slot in self._slots.items() if slot.failed[status])
            new = first * SLOT - (self.began or 0) > catalog.thresholds["clean_past"]
            failures = sum(slot.failed[status] for slot in slots)
            return failures > (max(self._slots) - first) * (1 if new or status >= 500 else 3)

        def share(some: list[_Slot]) -> float:
            return sum(s.failed[status] for s in some) / sum(s.requests for s in some)

        opening = share(slots[:3])
        return (
            status >= 500 or opening >= 0.5 or (share(slots) > 3 * opening and self._surges(status))
        )

    def _surges(self, status: int) -> bool:
        return (
            sum(slot.failed[status] >= max(2, slot.requests / 5) for slot in self._slots.values())
            > 1
        )

    def _latency(self, route: str, catalog: Catalog, now: float, end: float) -> Evidence | None:
        limits, timed = catalog.thresholds, dict(sorted(self._seconds[route].items()))
        if sum(map(len, timed.values())) < _FEWEST:
            return None
        levels = {index: median(seconds) for index, seconds in timed.items()}
        usual = median(list(levels.values())[: max(len(levels) // 4, 1)])
        limit = max(usual * limits["slow_factor"], limits["slow_floor"])
        run = _latest_run(
            [index for index, level in levels.items() if level >= limit], list(levels)
        )
        slow = len(run) >= 3
        value = median(levels[index] for index in (run if slow else levels))
        took = f"The log of {self.entity.label} shows requests for {route} taking "
        took += quantity(value, "s")
        if not slow:
            # It has always been this slow, or its log begins with the pod that is.
            standing: Standing = "context" if value >= limits["slow_always"] else "normal"
            item = self._item("latency_high", standing, f"{took}.", min(levels) * SLOT)
            item.from_start = True
        else:
            first, last = run[0] * SLOT, (run[-1] + 1) * SLOT
            episode = Episode(first, last, 0, run[0] <= min(levels) + 1)
            ended = max(levels) > run[-1] + 1 and episode.is_over(end, catalog)
            standing = "abnormal" if episode.is_current(ended, now, catalog) else "stale"
            summary = f"{took}, from {quantity(usual, 's')} before."
            item = self._item("latency_high", standing, summary, first)
            item.last_seen, item.ended = moment(last), ended
            item.series = SeriesSummary(baseline=usual, peak=max(levels[index] for index in run))
        item.value, item.unit = float(f"{value:.4g}"), "s"
        return item

    def _silence(self, catalog: Catalog, now: float, end: float) -> Iterator[Evidence]:
        """A program that logged its work at a steady pace, and stopped while others went on."""
        busy = sorted(slot for slot, count in self.work.items() if slot is not None and count)
        if self.ended is None or len(busy) < 8 or self.entity.kind == "node":
            return
        pause = max(later - earlier for earlier, later in pairwise(busy[1:])) * SLOT
        quiet = end - self.ended
        if quiet > max(5 * pause, catalog.thresholds["silence"]) and self.ended < now:
            summary = (
                f"{self.entity.label} logged its work at least every {quantity(pause, 's')}, "
                f"and then nothing for {quantity(quiet, 's')}."
            )
            yield self._item("fell_silent", "abnormal", summary, self.ended)

    def _item(self, signal: str, standing: Standing, summary: str, time: float | None) -> Evidence:
        return Evidence(
            type="log",
            timestamp=moment(time),
            entity=self.entity.label,
            subject=self.entity.key,
            name=f"{signal} in the log",
            origin=self.origin,
            summary=summary,
            signal=signal,
            standing=standing,
        )


def _latest_run(bad: list[int], measured: list[int]) -> list[int]:
    """The last stretch of bad slots that at most two good ones in a row interrupt."""
    place = {slot: number for number, slot in enumerate(measured)}
    runs: list[list[int]] = []
    for slot in bad:
        if runs and place[slot] - place[runs[-1][-1]] <= 3:
            runs[-1].append(slot)
        else:
            runs.append([slot])
    return next((run for run in reversed(runs) if len(run) > 1), [])
