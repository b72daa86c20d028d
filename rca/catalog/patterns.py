"""Match a line or an event against every pattern of the catalog at once."""

from functools import cache
from typing import Literal, NamedTuple

import re2

from rca.catalog import Catalog, Signal
from rca.catalog.signals import compile_pattern

Facts = dict[str, str]

TROUBLE = (
    r"(?i)error|\bfail|fatal|panic|exception|denied|refused|timed? ?out\b|unable to|cannot|"
    r"can't|could not|corrupt|exceeded|\balarm|out of memory|no space|too many|^[EF]\d{4} |"
    r"오류|에러|실패"
)


class Hit(NamedTuple):
    role: Literal["shows", "clears", "trouble"]
    signal: Signal | None
    facts: Facts


@cache
class Patterns:
    def __init__(self, catalog: Catalog) -> None:
        signals = catalog.signals.values()
        self._events = [(signal, match) for signal in signals for match in signal.events]
        self._lines: list[tuple[str, Hit]] = [
            *((p, Hit("shows", signal, {})) for signal in signals for p in signal.logs),
            *((p, Hit("clears", signal, {})) for signal in signals for p in signal.cleared_by),
            (TROUBLE, Hit("trouble", None, {})),
        ]
        options = re2.Options()
        options.max_mem = 64 << 20
        self._set = re2.Set.SearchSet(options)
        for pattern, _ in self._lines:
            self._set.Add(pattern)
        self._set.Compile()

    def line(self, text: str) -> list[Hit]:
        """One hit for each signal that the line shows or clears; else whether it sounds bad."""
        hits: dict[tuple[str, str], Hit] = {}
        for index in sorted(self._set.Match(text) or ()):
            pattern, hit = self._lines[index]
            if hit.signal and (hit.role, hit.signal.id) not in hits:
                facts = _search(pattern, text) if "(?P<" in pattern else {}
                hits[hit.role, hit.signal.id] = hit._replace(facts=facts or {})
            elif not hits:
                return [hit]
        return list(hits.values())

    def event(self, reason: str, message: str) -> list[tuple[Signal, Facts]]:
        found: dict[str, tuple[Signal, Facts]] = {}
        for signal, match in self._events:
            if match.reason and not _compiled(match.reason).fullmatch(reason):
                continue
            if (facts := _search(match.message, message)) is not None:
                found.setdefault(signal.id, (signal, facts))
        return list(found.values())


_compiled = cache(compile_pattern)


def _search(pattern: str, text: str) -> Facts | None:
    found = _compiled(pattern).search(text)
    return {name: value for name, value in found.groupdict().items() if value} if found else None
