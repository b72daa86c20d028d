"""Phrases with their translations, and the search for those that a text could have been made from.

In a phrase, `{name}` stands for any text, `{n}` or `{n2}` for a number, and `drive(s)` for the
singular or the plural. An aside such as ` ({device})` may be absent.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

PLACEHOLDER = re.compile(r"\{(\w+)\}")
MOST_READINGS = 12  # of one phrase: a long list can be divided among its blanks in very many ways

_OPTIONAL = re.compile(r"(\(s\)| \(\{[a-z_]{2,}\}\))")
_COUNT_NAME = re.compile(r"n\d?")
_NUMBER = re.compile(r"[\d,.]+")
_WORD = re.compile(r"[a-z]+")


class Phrase(NamedTuple):
    literals: tuple[str, ...]  # the fixed text before, between and after the blanks
    names: tuple[str, ...]
    translation: str

    @property
    def letters(self) -> int:
        return sum(character.isalpha() for literal in self.literals for character in literal)

    @property
    def numbers(self) -> int:
        return sum(bool(_COUNT_NAME.fullmatch(name)) for name in self.names)

    @property
    def is_a_label(self) -> bool:
        """Such as "Alert: {0}", which other text does not fit by chance."""
        return self.literals[0].endswith(": ")

    @property
    def moved_from_the_edge(self) -> list[str]:
        """The blanks that open or close the phrase but not its translation.

        Such a blank also fits the sentence next door, which would then land in this one's middle.
        """
        first, last, text = self.names[0], self.names[-1], self.translation.replace("!t}", "}")
        opens = not self.literals[0] and not text.startswith(f"{{{first}}}")
        closes = not self.literals[-1] and not text.endswith(f"{{{last}}}")
        return [first] * opens + [last] * closes

    def is_quoted(self, name: str) -> bool:
        """Whether a blank is inside quotation marks or a code span."""
        before = "".join(self.literals[: self.names.index(name) + 1])
        opened = before.count("“") > before.count("”")
        return opened or before.count("`") % 2 == 1 or before.count('"') % 2 == 1

    def readings(self, text: str) -> Iterator[dict[str, str]]:
        """Each set of values with which the phrase becomes the text."""
        opening = self.literals[0]
        if _uncapitalised(text[: len(opening)]) == opening and text.endswith(self.literals[-1]):
            yield from islice(self._fill(text, len(opening), 0, {}), MOST_READINGS)

    def _fill(
        self, text: str, start: int, blank: int, values: dict[str, str]
    ) -> Iterator[dict[str, str]]:
        name, literal = self.names[blank], self.literals[blank + 1]
        last = blank == len(self.names) - 1
        ends = [len(text) - len(literal)] if last else _places(text, literal, start)
        for end in islice(ends, MOST_READINGS):
            value = text[start:end]
            wrong_kind = _COUNT_NAME.fullmatch(name) and not _NUMBER.fullmatch(value)
            cuts_a_quotation = value.count("“") != value.count("”") and not self.is_quoted(name)
            if end < start or wrong_kind or cuts_a_quotation or values.get(name, value) != value:
                continue
            if last:
                yield values | {name: value}
            else:
                yield from self._fill(text, end + len(literal), blank + 1, values | {name: value})


class Phrasebook:
    """Texts are looked up without their full stop, and whether or not they begin with a capital."""

    def __init__(self, translations: dict[str, str]) -> None:
        self.translations = translations
        self._fixed: dict[str, str] = {}
        self._by_word: defaultdict[str, list[Phrase]] = defaultdict(list)
        for english, translation in translations.items():
            for form in _forms(_uncapitalised(english.removesuffix("."))):
                parts = PLACEHOLDER.split(form)
                phrase = Phrase(
                    tuple(parts[::2]), tuple(parts[1::2]), translation.removesuffix(".")
                )
                if not phrase.names:
                    self._fixed[form] = phrase.translation
                elif words := _WORD.findall(" ".join(phrase.literals).lower()):
                    self._by_word[max(words, key=len)].append(phrase)

    def fixed(self, text: str) -> str | None:
        """The translation of a phrase that has no blanks."""
        return self._fixed.get(_uncapitalised(text))

    def candidates(self, text: str) -> list[Phrase]:
        """The phrases with blanks that may fit, those with the most fixed text first."""
        words = dict.fromkeys(_WORD.findall(text.lower()))
        found = (phrase for word in words for phrase in self._by_word.get(word, ()))
        fitting = [p for p in found if all(literal[1:] in text for literal in p.literals)]
        return sorted(fitting, key=lambda phrase: (-phrase.letters, -phrase.numbers))


def _forms(english: str) -> Iterator[str]:
    """The phrase with and without each of its optional parts."""
    parts = _OPTIONAL.split(english)
    choices = [
        ("s" if part == "(s)" else part, "") if place % 2 else (part,)
        for place, part in enumerate(parts)
    ]
    return map("".join, product(*choices))


def _places(text: str, literal: str, start: int) -> Iterator[int]:
    """Where a blank may end. Two blanks with nothing between them meet where a word ends."""
    pattern = re.compile(f"(?={re.escape(literal)})" if literal else r"$|(?=[ ,;:]|\.(?: |$))")
    return (found.start() for found in pattern.finditer(text, start))


def _uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]
