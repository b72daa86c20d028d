"""Other words for what a query says, in English and Korean, so that either finds the other."""

import re
from functools import cache
from importlib.resources import files

from rca.text.terms import terms

Group = tuple[str, ...]


def related_terms(query: str) -> list[str]:
    """The search terms of every other word for those in the query."""
    said = _phrase(query)
    groups = [group for phrase, group in _english().items() if phrase in said]
    groups += (_korean()[stem] for stem in _stems().findall(query))
    related = dict.fromkeys(term for group in groups for word in group for term in terms(word))
    return [term for term in related if f" {term} " not in said]


def _phrase(text: str) -> str:
    return f" {' '.join(terms(text))} "


@cache
def _groups() -> list[Group]:
    lines = (files(__package__) / "glossary.txt").read_text("utf-8").splitlines()
    return [tuple(line.split(", ")) for line in lines if line and not line.startswith("#")]


@cache
def _english() -> dict[str, Group]:
    entries = ((word, group) for group in _groups() for word in group if word.isascii())
    return {_phrase(word): group for word, group in entries}


@cache
def _korean() -> dict[str, Group]:
    return {word: group for group in _groups() for word in group if not word.isascii()}


@cache
def _stems() -> re.Pattern[str]:
    """The longest first, so that 인증서 (certificate) is not read as 인증 (authentication)."""
    return re.compile("|".join(map(re.escape, sorted(_korean(), key=len, reverse=True))))
