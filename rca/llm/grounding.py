"""Whether a sentence of the model's keeps to the facts that it was given.

It may say again what they say, and join them up. A word that they lack could name any cause.
"""

import re
from collections.abc import Iterable

from rca.llm.reading import causes_and_effects, claims, clauses, words
from rca.reason.case import Case
from rca.reason.citations import names, numbered_names
from rca.state import Entity

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_ACRONYM = re.compile(r"\b[A-Z]{3,}\b", re.ASCII)
_BLAME = re.compile(
    r"(?:root|real|the) cause|culprit|blame|responsible|at fault"
    r"|^(?:this|that|it) (?:is|was) (?:because|due|caused)",
    re.I,
)


def mentioned(case: Case, text: str) -> list[Entity]:
    return [
        entity
        for entity in case.graph.entities.values()
        if entity.kind != "cluster" and entity.name.strip("/") in text and names(text, entity)
    ]


def strangers(case: Case, text: str, facts: str) -> list[str]:
    """The entities, numbered hosts and addresses that the text names and the facts do not."""
    # A line may name a workload only through one of its pods.
    unknown = [
        e.name for e in mentioned(case, text) if not names(facts, e) and f"{e.name}-" not in facts
    ]
    known = {name.lower() for name in numbered_names(facts)}
    return unknown + [
        name
        for name in numbered_names(text)
        if not any(f"-{name.lower()}-" in f"-{other}-" for other in known)
    ]


class Facts:
    """`verdict` is the sentence that states the cause, if there is one yet."""

    def __init__(self, case: Case, lines: Iterable[str], verdict: str = "") -> None:
        self._case = case
        self._lines = [verdict, *lines]
        self._text = "\n".join(self._lines)
        self._verdict = verdict
        self._cause = words(verdict)
        self._claims = set().union(*map(claims, self._lines))
        self._words = {claim.word for claim in self._claims}
        self._figures = _with_roundings(self._text)

    def bear_out(self, sentence: str) -> bool:
        said = claims(sentence)
        return (
            bool(said)
            and self._hold_names_and_figures(sentence)
            and all(words(c) <= self._vocabulary(c) for c in clauses(_BLAME.sub("", sentence)))
            and {claim for claim in said if claim.word in self._cause} <= self._claims
            and not self._gives_another_cause(sentence)
        )

    def show(self, observation: str) -> bool:
        """A line may be put in other words, so long as they are not offered as a cause."""
        if causes_and_effects(observation) or _BLAME.search(observation):
            return self.bear_out(observation)
        said = words(observation)
        foreign = said - self._vocabulary(observation)
        return self._hold_names_and_figures(observation) and 2 * len(foreign) < len(said)

    def allow_translation(self, translation: str, sentence: str) -> bool:
        """Names, figures and terms such as DNS are the same in any language."""
        terms = words(" ".join(_ACRONYM.findall(translation)))
        return (
            bool(translation)
            and not strangers(self._case, translation, sentence)
            and _figures(translation) <= _figures(sentence)
            and terms <= self._vocabulary(sentence)
        )

    def _hold_names_and_figures(self, sentence: str) -> bool:
        known = _figures(sentence) <= self._figures
        return known and not strangers(self._case, sentence, self._text)

    def _vocabulary(self, text: str) -> set[str]:
        """The words of the facts. Those of the cause are not lent to a victim."""
        named = mentioned(self._case, text)
        if not named or any(names(self._verdict, entity) for entity in named):
            return self._words
        theirs = (line for line in self._lines if any(entity.name in line for entity in named))
        return self._words - self._cause | words("\n".join(theirs))

    def _gives_another_cause(self, sentence: str) -> bool:
        """It lays blame, or says what lies behind the cause, in words that the verdict lacks."""
        nameless = sentence
        for entity in sorted(mentioned(self._case, sentence), key=lambda e: -len(e.name)):
            nameless = nameless.replace(entity.name, "it")
        causes = [
            cause
            for cause, effect in causes_and_effects(nameless)
            if 2 * len(words(effect) & self._cause) > len(words(effect))
        ]
        causes += [sentence] if _BLAME.search(sentence) else []
        return any(words(_BLAME.sub("", cause)) - self._cause for cause in causes)


def _with_roundings(text: str) -> set[str]:
    given = set(_NUMBER.findall(text))
    decimals = [float(n) for n in given if n.count(".") == 1]
    return given | {f"{n:.{places}f}" for n in decimals for places in (0, 1, 2)}


def _figures(text: str) -> set[str]:
    return {number for number in _NUMBER.findall(text) if len(number) > 1}
