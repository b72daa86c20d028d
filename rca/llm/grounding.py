"""Whether a sentence of the model's keeps to the facts that it was given.

Names and figures are checked in any language; the wording only in English.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from rca.catalog import Catalog
from rca.reason.case import Case
from rca.reason.citations import VAGUE, names, stems
from rca.state import Entity

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_NUMBERED_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:-[A-Za-z0-9]+)*-\d+|\d+(?:\.\d+){3}")
_BLAME = re.compile(r"root cause|real cause|the cause|culprit|blame|responsible|at fault", re.I)


def mentioned(case: Case, text: str) -> list[Entity]:
    return [
        entity
        for entity in case.graph.entities.values()
        if entity.kind != "cluster" and entity.name.strip("/") in text and names(text, entity)
    ]


def strangers(case: Case, text: str, facts: str) -> list[str]:
    """The entities, numbered hosts and addresses that the text names and the facts do not."""
    unknown = [e.name for e in mentioned(case, text) if not names(facts, e)]
    known = {name.lower() for name in _NUMBERED_NAME.findall(facts)}
    return unknown + [
        name
        for name in _NUMBERED_NAME.findall(text)
        if not any(f"-{name.lower()}-" in f"-{other}-" for other in known)
    ]


class Facts:
    def __init__(
        self, case: Case, lines: Iterable[str], verdict: str, english: bool = True
    ) -> None:
        self._case = case
        self._lines = [verdict, *lines]
        self._text = "\n".join(self._lines)
        self._verdict = verdict
        self._english = english

    def bear_out(self, sentence: str) -> bool:
        figures = {n for n in _NUMBER.findall(sentence) if len(n) > 1}
        if strangers(self._case, sentence, self._text) or figures - self._figures():
            return False
        if _BLAME.search(sentence) and strangers(self._case, sentence, self._verdict):
            return False
        if not self._english:
            return bool(sentence)
        words = stems(sentence)
        foreign = words - stems(self._about(sentence))
        causes = _cause_words(self._case.catalog)
        return bool(words) and len(foreign) <= len(words) / 2 and not foreign & causes

    def _about(self, sentence: str) -> str:
        """The facts that may lend their words, so that a victim is not given the fault."""
        named = mentioned(self._case, sentence)
        if not named or any(names(self._verdict, entity) for entity in named):
            return self._text
        return "\n".join(line for line in self._lines if any(names(line, e) for e in named))

    def _figures(self) -> set[str]:
        given = set(_NUMBER.findall(self._text))
        decimals = [float(n) for n in given if n.count(".") == 1]
        return given | {f"{n:.{places}f}" for n in decimals for places in (0, 1, 2)}


@cache
def _cause_words(catalog: Catalog) -> set[str]:
    """The words that tell one failure mode from the rest, such as `dns`, `quota` and `clock`."""
    used = Counter(word for mode in catalog.modes for word in stems(mode.replace("_", " ")))
    kinds = " ".join(mode.entity for mode in catalog.modes.values())
    return {word for word, modes in used.items() if modes < 4} - stems(f"{VAGUE} {kinds}")
