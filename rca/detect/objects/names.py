"""What people mean by the names that they give to services, variables and routes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

_FILLER = re.compile(r"service|svc|server|api|v\d+|addr(ess)?s?|host(name)?s?|ur[il]s?|endpoints?")


def words(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name.lower())


def gist(name: str) -> str:
    """`CART_SERVICE_ADDR`, `cart-svc` and `/api/v1/cartservice` all come to `cart`."""
    kept = (word for word in words(name) if not _FILLER.fullmatch(word))
    return "".join(word.removesuffix("service") for word in kept).removesuffix("s")


def alike(one: str, other: str) -> bool:
    """One could be a slip for the other: a few letters differ, or a word was added at the end."""
    short, long = sorted((words(one), words(other)), key=len)
    if short and short == long[: len(short)]:
        return True
    return SequenceMatcher(None, gist(one), gist(other)).ratio() >= 0.85


class Directory:
    """The names of one namespace, by their gist, with and without a prefix that most share."""

    def __init__(self, names: Iterable[str]) -> None:
        split = {name: words(name) for name in names}
        firsts = Counter(parts[0] for parts in split.values() if len(parts) > 1)
        self._names: defaultdict[str, set[str]] = defaultdict(set)
        for name, parts in split.items():
            self._names[gist(name)].add(name)
            if len(parts) > 1 and firsts[parts[0]] > max(2, len(split) / 2):
                self._names[gist("-".join(parts[1:]))].add(name)
        self._names.pop("", None)

    def named_by(self, hint: str) -> str:
        """The one name that a variable, path or route id stands for, if there is one."""
        found = self._names.get(gist(hint), ())
        return next(iter(found)) if len(found) == 1 else ""
