"""What code can check exactly in the model's words: quotes, names and figures."""

import re
from collections.abc import Iterable

from rca.llm.briefing import Briefing
from rca.llm.evidence_text import observation
from rca.llm.replies import Quoted
from rca.reason.case import Case
from rca.reason.citations import names
from rca.state import Entity
from rca.state.llm import Quote
from rca.text.commands import holds_command

SHORTEST_QUOTE = 6  # characters; fewer are found in any line

_FIGURE = re.compile(r"(?<![\w.])\d+(?:\.\d+)*")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# What stands for a machine, known to us or not: `rack-07`, `10.0.0.7`, `nas.example.org`, `on nas7`
_HOST = re.compile(
    r"(?<![\w./-])(?:[A-Za-z][A-Za-z0-9]*(?:-[A-Za-z0-9]+)*-\d+|\d+(?:\.\d+){3}(?!/\d)"
    r"|(?:[a-z][\w-]*\.){2,}(?:com|net|org|local|internal|example)"
    r"|(?:(?<=\bon )|(?<=\bhost )|(?<=\bnode )|(?<=\bserver ))[a-z]{3,}\d+)(?![\w-])",
    re.ASCII,
)


def verified(briefing: Briefing, said: Quoted) -> Quote | None:
    """The evidence's own words, if the item exists and holds the quote."""
    item = briefing.item(said.id)
    pieces = ["".join(piece.split()) for piece in re.split(r"\.\.\.|…", said.quote)]
    if not item or sum(map(len, pieces)) < SHORTEST_QUOTE:
        return None
    # Prompts add and remove spaces. What an ellipsis skips is put back, as it may be a "not".
    text, start, end = observation(item), None, 0
    for piece in filter(None, pieces):
        if not (found := re.compile(r"\s*".join(map(re.escape, piece))).search(text, end)):
            return None
        start, end = found.start() if start is None else start, found.end()
    if item.type == "log" and holds_command(text[start:end]):
        return None
    return Quote(evidence_id=item.id, text=text[start:end])


def hosts_in(text: str) -> list[str]:
    return list(dict.fromkeys(_HOST.findall(text)))


def entities_in(case: Case, text: str) -> list[Entity]:
    return [
        entity
        for entity in case.graph.entities.values()
        if entity.kind != "cluster" and entity.name.strip("/") in text and names(text, entity)
    ]


def unfounded(case: Case, text: str, facts: Iterable[str]) -> list[str]:
    """The names and figures that the text has and the facts lack."""
    known = "\n".join(facts)
    # A plain word, such as `worker`, may be a name by chance.
    said = [e.name for e in entities_in(case, text) if not e.name.isalpha()] + hosts_in(text)
    strange = [name for name in said if not holds_name(known, name)]
    figures = _with_roundings(known)
    nameless = _THOUSANDS.sub("", _HOST.sub("", text))
    invented = [n for n in _FIGURE.findall(nameless) if len(n) > 1 and n not in figures]
    return list(dict.fromkeys(strange + invented))


def holds_name(text: str, name: str) -> bool:
    """A line may name a workload only through one of its pods, and a host with its domain."""
    return bool(re.search(rf"(?<![a-z\d]){re.escape(name)}(?![a-z\d])", text, re.I))


def _with_roundings(text: str) -> set[str]:
    given = set(re.findall(r"\d+(?:\.\d+)*", f"{text} {_THOUSANDS.sub('', text)}"))
    decimals = [float(n) for n in given if n.count(".") == 1]
    return given | {f"{n:.{places}f}" for n in decimals for places in (0, 1, 2)}
