"""What people mean by the names that they give to services, variables and routes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

_FILLER = re.compile(r"service|svc|server|api|v\d+|addr(ess)?s?|host(name)?s?|ur[il]s?|endpoints?")
_SHORTEST = 6  # in a shorter name, one letter is too much of it to be taken for a slip


def words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower())


def gist(name: str) -> str:
    """`MAIL_SERVICE_ADDR`, `mail-svc` and `/api/v1/mailservice` all come to `mail`."""
    kept = (word for word in words(name) if not _FILLER.fullmatch(word))
    return "".join(word.removesuffix("service") for word in kept).removesuffix("s")


def _slips(name: str) -> set[str]:
    """Two names share one of these if they differ by one letter, or by two that changed places."""
    letters = "".join(words(name))[:64]
    places = range(len(letters) if len(letters) >= _SHORTEST else 0)
    return {letters, *(letters[:place] + letters[place + 1 :] for place in places)}


def _stems(name: str) -> list[str]:
    """The name without its last word, without its last two, and so on."""
    parts = words(name)
    return ["".join(parts[:length]) for length in reversed(range(1, len(parts)))]


class Directory:
    """A set of names, to be found by what they mean or by a misspelling."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)
        split = {name: words(name) for name in self._names}
        firsts = Counter(parts[0] for parts in split.values() if len(parts) > 1)
        self._by_gist: defaultdict[str, set[str]] = defaultdict(set)
        for name, parts in split.items():
            self._by_gist[gist(name)].add(name)
            # A prefix that most names share says nothing, and hints leave it out.
            if len(parts) > 1 and firsts[parts[0]] > max(2, len(split) / 2):
                self._by_gist[gist("-".join(parts[1:]))].add(name)
        self._by_gist.pop("", None)

    def named_by(self, hint: str) -> str:
        """The one name that a variable, path or route id stands for, if there is one."""
        return _only(self._by_gist.get(gist(hint), set()))

    def near(self, name: str) -> str:
        """The one name that this could be a slip for: a letter is off, or a last word."""
        by_slip, by_stem = self._misspellings
        slipped = {found for slip in _slips(name) for found in by_slip.get(slip, ())}
        shorter = (_only(self._by_gist.get(gist(stem), set())) for stem in _stems(name))
        longer = by_stem.get("".join(words(name)), set())
        return self.named_by(name) or _only(slipped) or next(filter(None, shorter), _only(longer))

    @cached_property
    def _misspellings(self) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        by_slip, by_stem = defaultdict(set), defaultdict(set)
        for name in self._names:
            for slip in _slips(name):
                by_slip[slip].add(name)
            for stem in _stems(name):
                by_stem[stem].add(name)
        return by_slip, by_stem


def _only(names: set[str]) -> str:
    return next(iter(names)) if len(names) == 1 else ""
