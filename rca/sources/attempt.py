"""One read of one source: the time that it has, and what it misses."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from rca.connection import SourceError
from rca.settings.sources import Connection
from rca.state import Coverage, SourceCoverage

Item = TypeVar("Item")
Result = TypeVar("Result")

PARALLEL_REQUESTS = 4  # a source is often under strain during an incident
CHECK_SECONDS = 30  # for one of `rca doctor`'s checks


class Attempt:
    def __init__(self, source: str, seconds: float) -> None:
        self.source = source
        self.errors: list[SourceError] = []
        self.cut: list[str] = []
        self.not_checked: list[str] = []
        self._gaps: dict[str, list[str]] = {}
        self._end = time.monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def timeout(self, connection: Connection) -> float:
        """For the next request, which may not outlast the attempt."""
        if (left := self.seconds_left) <= 0:
            raise SourceError("the time for reading it ran out")
        return min(connection.timeout, left)

    def end(self) -> None:
        """Make no more requests."""
        self._end = 0

    def gap(self, cause: str, what: str = "") -> None:
        """The answer is incomplete."""
        self._gaps.setdefault(cause, []).append(what)

    def each(
        self, fetch: Callable[[Item], Result], items: Iterable[Item]
    ) -> list[tuple[Item, Result]]:
        """Fetch the items in parallel. One that fails is left out, and is named as a gap."""
        with ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
            pending = [(item, pool.submit(fetch, item)) for item in items]
        results = []
        for item, future in pending:
            try:
                results.append((item, future.result()))
            except SourceError as error:
                self.errors.append(error)
                self.gap(str(error), str(item))
        return results

    def raise_gaps(self) -> None:
        """For a check, in which an incomplete answer is a failure."""
        for gap in self.coverage().gaps:
            raise SourceError(gap.detail)

    def coverage(self) -> Coverage:
        gaps = [
            f"{some(what)}: {cause}" if any(what) else cause for cause, what in self._gaps.items()
        ]
        source = SourceCoverage(
            name=self.source, status="partial" if gaps else "ok", detail=some(gaps, "; ")
        )
        return Coverage(sources=[source], cut=self.cut, not_checked=self.not_checked)


def some(names: Iterable[str], separator: str = ", ", most: int = 4) -> str:
    """The first few names, and how many more there are."""
    listed = [name for name in dict.fromkeys(names) if name]
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return separator.join(listed[:most]) + rest
