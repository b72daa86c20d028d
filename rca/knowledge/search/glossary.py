"""Other words for what a query says, in English and Korean, so that either finds the other."""

import re
from functools import cache
from importlib.resources import files

from rca.text.terms import terms

Group = tuple[str, ...]


def related_terms(query: str) -> list[str]:
    """The search terms of every other word for those in the query."""
    groups = [*_groups_in(query), *(_korean()[stem] for stem in _stems().findall(query))]
    related = dict.fromkeys(term for group in groups for word in group for term in terms(word))
    own = set(terms(query))
    return [term for term in related if term not in own]


def with_usual_words(query: str) -> str:
    """`a dead machine` becomes `a dead machine (node, down)`: small models know little jargon."""
    said = _phrase(query)
    usual = [word for word, *_ in _groups_in(query) if _phrase(word) not in said]
    return f"{query} ({', '.join(usual)})" if usual else query


def _groups_in(query: str) -> list[Group]:
    said = _phrase(query)
    return list(dict.fromkeys(group for phrase, group in _english().items() if phrase in said))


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
