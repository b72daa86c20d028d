"""Translate finished English text by working out which phrases it was made from."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from rca.catalog.locale.korean import joined
from rca.catalog.locale.phrasebook import Phrase, Phrasebook

LONGEST = 2000  # characters; the product writes no longer text of its own
MOST_SENTENCES = 4  # in one phrase
DISTINCTIVE = 12  # letters; a phrase with fewer, such as "{0} on {1}", fits other text by chance

# In a translation, `{name!t}` asks for the value to be translated even if it is one word or quoted.
_BLANK = re.compile(r"\{(\w+)(!t)?\}")
_ASIDE = re.compile(r" ?\(\{(\w+)(?:!t)?\}\)")
_QUOTATION = re.compile(r'“[^“”]*”|(?<!\w)"[^"]*"|`[^`]*`|[\[{]".*[\]}]')
_SENTENCE_END = re.compile(r"(?<=[.?!]) |(?<=_) (?=[A-Z])")
_SAID_BY = re.compile(r"[^A-Z ]\S*: ")  # a name, before a line of its log
_BREAK = re.compile(r"[.:;] ")
_BREAK_OR_COMMA = re.compile(r"[.:;,] | \(")
# The last is the space after a node's number, as in "03 Evidence Extractor".
_SEPARATORS = [*map(re.compile, (" · ", ": (?=___)", "; ", ": ", ", ", r"(?<=^\d\d) (?=[A-Z])"))]
_CLOSING_ASIDE = re.compile(r" \(((?:[^()]|\([^()]*\))*)\)\.?$")
# A kind and a name, such as `ConfigMap settings`, are the same in any language.
_OBJECT = re.compile(r"(([A-Z][a-z]+){2,}|Deployment|Service|Secret|Role|Job|Pod|Node|Ingress) \S+")
# So is a node selector's requirement, such as `zone NotIn a,b`.
_REQUIREMENT = re.compile(r"\S+ (Exists|DoesNotExist|(In|NotIn|Gt|Lt) \S+)")
# A value that ends so was cut from its phrase, as when "api, up to 5%" is read as "{0} to {1}".
_LOOSE_ENDS = (":", ", up", ", down")
_COUNT = re.compile(r"\d+ \w+")  # such as "3 nodes", which a log may hold by chance
_ENGLISH_WORD = re.compile(r"(?<![^ (])[A-Za-z][a-z]{2,}(?=[.,;:)]*(?: |$))")


class Attempt(NamedTuple):
    text: str
    left: int  # English words that no phrase accounts for


class Translator:
    """Names, figures, quotations and text that no phrase fits are left as they are."""

    def __init__(self, language: str, phrasebook: Phrasebook, quotations: str = "") -> None:
        self.language = language
        self._phrasebook = phrasebook
        self._quotations = quotations
        self._attempts: dict[str, Attempt] = {}

    def __call__(self, text: str, *values: object) -> str:
        """`say("3 of 4 drives")`, or with the values apart, `say("{0} of {1} drives", 3, 4)`."""
        if values:
            translation = self._phrasebook.translations.get(text, text)
            named = {str(place): str(value) for place, value in enumerate(values)}
            for name, asked in _BLANK.findall(translation):
                named[name] = self(named[name]) if asked else named[name]
            return _filled(translation, named)
        return self.attempt(text).text

    def keeping(self, quotations: Iterable[str]) -> "Translator":
        """A translator that never rewords a part of these, such as the lines of a log."""
        return Translator(self.language, self._phrasebook, _bare("\0".join(quotations)))

    def attempt(self, text: str) -> Attempt:
        if not self._phrasebook.translations or len(text) > LONGEST:
            return Attempt(text, 0)
        if text not in self._attempts:
            # Noted first, so that a phrase whose one blank is the whole text cannot recur.
            best = self._attempts[text] = Attempt(text, _english_words(text) + 1)
            for attempt in self._ways(text):
                if attempt.left < best.left:
                    best = attempt
                if not best.left:
                    break
            untouched = Attempt(text, _english_words(text))
            self._attempts[text] = untouched if best.text == text and best.left else best
        return self._attempts[text]

    def _ways(self, text: str) -> Iterator[Attempt]:
        body = text.removesuffix(".")
        stop = text[len(body) :]
        if (said := _SAID_BY.match(body)) and self._is_quotation(body[said.end() :]):
            yield Attempt(text, 0)
        if translation := self._phrasebook.translations.get(text):
            yield Attempt(translation, 0)
        if translation := self._phrasebook.fixed(body):
            yield Attempt(translation + stop, 0)
        if self._is_quotation(body):
            yield Attempt(text, 0)
        doubtful, has_a_break = [], _BREAK.search(_without_quotations(body))
        for phrase in self._phrasebook.candidates(body):
            distinctive = phrase.letters >= DISTINCTIVE
            # In "Fault in the code: api", the heading is a better reading than "{0} in {1}".
            spans_a_break = has_a_break and not _BREAK.search("_".join(phrase.literals))
            for values in phrase.readings(body):
                edges = (values[name] for name in phrase.moved_from_the_edge)
                # A value that is a phrase of its own is whole, whatever its punctuation.
                loose = (value for value in edges if not self._phrasebook.fixed(value))
                moved = _without_quotations(" ".join(loose))
                if (_BREAK if distinctive else _BREAK_OR_COMMA).search(moved):
                    if distinctive:
                        doubtful.append((phrase, values))
                elif spans_a_break and not distinctive:
                    doubtful.append((phrase, values))
                else:
                    yield from self._if_it_fits(phrase, values, stop)
        yield from self._in_parts(text)
        for phrase, values in doubtful:
            yield from self._if_it_fits(phrase, values, stop)

    def _if_it_fits(self, phrase: Phrase, values: dict[str, str], stop: str) -> Iterator[Attempt]:
        """A short phrase fits only if it leaves no English behind."""
        attempt = self._as(phrase, values, stop)
        if phrase.letters >= DISTINCTIVE or not attempt.left or phrase.is_a_label:
            yield attempt

    def _is_quotation(self, text: str) -> bool:
        could_be = " " in text and not _COUNT.fullmatch(text)
        return could_be and _bare(text.strip("…")) in self._quotations

    def _as(self, phrase: Phrase, values: dict[str, str], stop: str) -> Attempt:
        asked = {name for name, mark in _BLANK.findall(phrase.translation) if mark}
        parts = {}
        for name, value in values.items():
            if name in asked:
                parts[name] = self._part(value, even_a_word=True)
            else:
                parts[name] = Attempt(value, 0) if phrase.is_quoted(name) else self._part(value)
        text = _filled(phrase.translation, {name: part.text for name, part in parts.items()})
        return Attempt(text + stop, sum(part.left for part in parts.values()))

    def _in_parts(self, text: str) -> Iterator[Attempt]:
        """The text as several sentences, as a heading and its detail, or as a list."""
        plain = _without_quotations(text)
        breaks = list(islice(_SENTENCE_END.finditer(plain), MOST_SENTENCES))
        breaks += filter(None, (separator.search(plain) for separator in _SEPARATORS))
        for found in breaks:
            head, rest = text[: found.start()], text[found.end() :]
            is_heading = found[0] == ": " and head.istitle()
            yield _together(self._part(head, is_heading), Attempt(found[0], 0), self._part(rest))
        if aside := _CLOSING_ASIDE.search(plain):
            main, inside = text[: aside.start()], text[aside.start(1) : aside.end(1)]
            closing = Attempt(text[aside.end(1) :], 0)
            yield _together(self._part(main), Attempt(" (", 0), self._part(inside), closing)

    def _part(self, text: str, even_a_word: bool = False) -> Attempt:
        """A single word among others is taken for a name: a workload may be called `storage`."""
        core = text.lstrip(",;:. ").rstrip()
        plain = _without_quotations(core)
        if plain.endswith(_LOOSE_ENDS) and not self._is_quotation(core):
            return Attempt(text, _english_words(text) + 1)
        is_name = " " not in plain or any(p.fullmatch(plain) for p in (_OBJECT, _REQUIREMENT))
        if is_name and not even_a_word:
            return Attempt(text, 0)
        attempt = self.attempt(core)
        return Attempt(text.replace(core, attempt.text, 1), 0 if is_name else attempt.left)


def _together(*parts: Attempt) -> Attempt:
    return Attempt("".join(part.text for part in parts), sum(part.left for part in parts))


def _bare(text: str) -> str:
    """Without spacing and escapes, in which a message differs from the log line that holds it."""
    return " ".join(text.replace("\\", "").split())


def _without_quotations(text: str) -> str:
    """The text with each quotation as one word of the same length, so that none is divided."""
    return _QUOTATION.sub(lambda found: "_" * len(found[0]), text)


def _english_words(text: str) -> int:
    return len(_ENGLISH_WORD.findall(_without_quotations(text)))


def _filled(translation: str, values: dict[str, str]) -> str:
    translation = _ASIDE.sub(lambda aside: aside[0] if aside[1] in values else "", translation)
    parts = _BLANK.split(translation)
    text = parts[0]
    for name, following in zip(parts[1::3], parts[3::3], strict=True):
        text = joined(text + values.get(name, ""), following)
    return text
