"""Secrets in text. Each finder gives the spans that it would hide, and all of them are hidden."""

import re
from collections.abc import Callable, Iterator
from functools import cache

import re2

from rca.secrets.commands import COMMAND, command_spans
from rca.secrets.named import named_spans
from rca.secrets.names import TELLING
from rca.secrets.nearby import nearby_spans
from rca.secrets.randomness import GENERATED, random_spans
from rca.secrets.shapes import SHAPE_FINDERS
from rca.secrets.values import MASK, Span

# Each with an RE2 pattern that a text must match for it to find anything. Most text matches none.
_FINDERS: list[tuple[str, Callable[[str], Iterator[Span]]]] = [
    *SHAPE_FINDERS,
    (COMMAND, command_spans),
    (TELLING, named_spans),
    (f"{TELLING}|(?i:secure)", nearby_spans),
]
_RANDOM = len(_FINDERS)

_COLOUR = re.compile(r"(?:\x1b|\\u001b|\\x1b)\[[\d;]{0,20}m")
_SHORTEST = 5  # characters, as in `pw=ab`


def redact(text: str, name: str = "") -> str:
    """`name` is that of the field which holds the text, where there is one."""
    if len(text) < _SHORTEST:
        return text
    plain = _COLOUR.sub("", text) if "[" in text else text  # a colour parts a name from its value
    if not (worth_running := _worth_running(plain)):
        return text
    spans = list(_stated(plain, worth_running))
    spans += random_spans(plain, name) if _RANDOM in worth_running else ()
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        # Text is often redacted twice, and must come out the same.
        if end > max(start, done) and plain[start:end].strip("[]") != MASK.strip("[]"):
            pieces += [plain[done:start], MASK] if start > done or not pieces else []
            done = end
    return "".join((*pieces, plain[done:])) if pieces else text


def stated_spans(text: str) -> Iterator[Span]:
    """The secrets that the text marks as such, by a name, a command or a format."""
    return _stated(text, _worth_running(text))


def _stated(text: str, finders: list[int]) -> Iterator[Span]:
    return (span for number in finders if number != _RANDOM for span in _FINDERS[number][1](text))


def _worth_running(text: str) -> list[int]:
    """The numbers of the finders, from one pass over the text."""
    return _gates().Match(text.encode(errors="replace")) or []


@cache
def _gates() -> "re2.Set":
    gates = re2.Set.SearchSet()
    for pattern in (*(gate for gate, _ in _FINDERS), GENERATED):
        gates.Add(pattern)
    gates.Compile()
    return gates
