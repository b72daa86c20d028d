"""Match a line or an event against every pattern of the catalog at once."""

from functools import cache, lru_cache
from typing import NamedTuple

import re2

from rca.catalog import Catalog, Signal
from rca.catalog.errors import ErrorKind, Program
from rca.catalog.signals import compile_pattern

Facts = dict[str, str]

# Not judgements: they only pick out the lines that are worth parsing.
_MAY_WARN = (
    r'(?i:\b(warn|wrn|err|ftl|severe|crit|emerg|alert))|\b[WEF]\d{4} |"(level":[456]0|s":"[WEF]")'
)
_MAY_BE_REQUEST = r"\b(GET|POST|PUT|DELETE|PATCH|HEAD)\b|(?i:status\w*|code)\W{1,3}[1-5]\d\d\b"
_IS_DEBUG = r"^.{0,120}\b(DEBUG|TRACE|DBG)\b|(level|lvl|severity)\W{1,3}(?i:debug|trace)"


class Hit(NamedTuple):
    signal: Signal
    facts: Facts


class Matches(NamedTuple):
    shows: tuple[Hit, ...] = ()
    clears: tuple[Hit, ...] = ()
    kinds: tuple[tuple[ErrorKind, str], ...] = ()  # each with the pattern that matched
    trouble: bool = False  # it has a word that means trouble
    may_warn: bool = False
    may_be_request: bool = False
    debug: bool = False

    @property
    def plain(self) -> bool:
        """Nothing in it is of interest, beyond the sign that its writer is at work."""
        return not (self.shows or self.clears or self.kinds or self.trouble or self.may_warn)


_NOTHING = Matches()
_FLAGS = {"may_warn": _MAY_WARN, "may_be_request": _MAY_BE_REQUEST, "debug": _IS_DEBUG}


@cache
class Patterns:
    def __init__(self, catalog: Catalog) -> None:
        signals = catalog.signals.values()
        self._programs = list(catalog.programs.values())
        self._events = [(signal, match) for signal in signals for match in signal.events]
        self._lines: list[tuple[str, str, Signal | ErrorKind | None]] = [
            *((p, "shows", signal) for signal in signals for p in signal.logs),
            *((p, "clears", signal) for signal in signals for p in signal.cleared_by),
            *((p, "kinds", kind) for kind in catalog.error_kinds.values() for p in kind.patterns),
            *((p, "trouble", None) for p in catalog.trouble),
            *((p, flag, None) for flag, p in _FLAGS.items()),
        ]
        # A filter looks for the patterns' plain words, and runs only the few whose words it finds.
        # One automaton of them all has too many states to keep, and is 25 times slower.
        self._filter = re2.Filter()
        for pattern, _, _ in self._lines:
            self._filter.Add(pattern)
        self._filter.Compile()
        self._factless: dict[tuple[int, ...], Matches] = {}  # the same for any such line

    def line(self, text: str) -> Matches:
        if not (indexes := self._filter.Match(text)):
            return _NOTHING
        if known := self._factless.get(key := tuple(indexes)):
            return known
        found = self._matches(indexes, text)
        if not (found.shows or found.clears):
            self._factless[key] = found
        return found

    def _matches(self, indexes: list[int], text: str) -> Matches:
        hits: dict[str, dict[str, Hit]] = {"shows": {}, "clears": {}}
        kinds, flags = [], {}
        for index in sorted(indexes):
            pattern, role, entry = self._lines[index]
            if isinstance(entry, ErrorKind):
                kinds.append((entry, pattern))
            elif entry is None:
                flags[role] = True
            elif entry.id not in hits[role]:
                facts = _search(pattern, text) if "(?P<" in pattern else {}
                hits[role][entry.id] = Hit(entry, facts or {})
        shows, clears = (tuple(found.values()) for found in hits.values())
        return Matches(shows, clears, tuple(kinds), **flags)

    def kind(self, text: str) -> tuple[ErrorKind, int] | None:
        """The kind that says most about an error, and where in the text it shows."""
        found = [(kind, _compiled(p).search(text)) for kind, p in self.line(text).kinds]
        if not found:
            return None
        kind, match = max(found, key=lambda pair: (precedence(pair[0]), len(pair[1][0])))
        return kind, match.start()

    def program(self, text: str) -> Program | None:
        """The server whose protocol or client library the error comes from."""
        marked = (p for p in self._programs if p.errors and _compiled(p.errors).search(text))
        return next(marked, None)

    def event(self, reason: str, message: str) -> list[Hit]:
        found: dict[str, Hit] = {}
        for signal, match in self._events:
            if match.reason and not _compiled(match.reason).fullmatch(reason):
                continue
            if (facts := _search(match.message, message)) is not None:
                found.setdefault(signal.id, Hit(signal, facts))
        return list(found.values())


def precedence(kind: ErrorKind) -> int:
    """A wrapper such as "connection error" gives way to the reason that it wraps."""
    if kind.locus == "nowhere":
        return 2 if kind.generic else 9
    if kind.generic and not kind.says_why:
        return 1
    if kind.locus == "call":
        return 3 if kind.generic else 5
    return 4 if kind.generic else 6


_compiled = cache(compile_pattern)


@lru_cache(4096)  # replicas have the same images and names
def matches(pattern: str, text: str) -> bool:
    return bool(pattern and _compiled(pattern).search(text))


def _search(pattern: str, text: str) -> Facts | None:
    found = _compiled(pattern).search(text)
    return {name: value for name, value in found.groupdict().items() if value} if found else None
