"""The literal text in an RE2 pattern, for a search engine that cannot run the pattern itself."""

import re
from collections import deque
from itertools import product

UNKNOWN = "\0"  # stands for any part that is not literal
_MOST_VARIANTS = 32

_TOKEN = re.compile(
    r"""(?sx)
      \\Q.*?(?:\\E|\Z)                               # quoted text
    | \\[pPx]\{[^}]*\} | \\[pP]. | \\x.. | \\[0-7]{1,3} | \\.
    | \[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]          # a class
    | \(\?[\w-]*\)                                   # flags
    | \((?:\?P?<\w+>|\?[\w-]*:)?                     # the start of a group
    | (?:[*+?]|\{\d+(?:,\d*)?\})\??                  # a repeat
    | .
    """
)
_REPEAT = re.compile(r"([*+?]|\{.+\})\??")
_FLAGS = re.compile(r"\(\?[\w-]*\)")
_SPACES = {"^", "$", r"\A", r"\z", r"\b", r"\s", r"\t", r"\n", r"\r", r"[\s]"}
_PLAIN_CLASS = re.compile(r"\[(?!\^)-?(?:\\\W|[^\\\[-])+-?\]")  # it lists its characters one by one


def variants(pattern: str) -> list[str]:
    """A valid pattern as plain strings, one for each way through its alternatives.

    White space and anchors become a space, and whatever else is not literal becomes `UNKNOWN`.
    """
    return _alternatives(deque(t for t in _TOKEN.findall(pattern) if not _FLAGS.fullmatch(t)))


def _alternatives(tokens: deque[str]) -> list[str]:
    """Consumes the tokens up to the end of the present group."""
    finished, current = [], [""]
    while tokens and (token := tokens.popleft()) != ")":
        if token == "|":
            finished += current
            current = [""]
            continue
        options = _alternatives(tokens) if token[0] == "(" else _options(token)
        if tokens and (repeat := _REPEAT.fullmatch(tokens[0])):
            tokens.popleft()
            options = _repeated(options, repeat[1])
        if len(current) > 1 and len(current) * len(options) > _MOST_VARIANTS:
            options = [UNKNOWN]
        current = [start + option for start, option in product(current, options)]
    return finished + current


def _options(token: str) -> list[str]:
    if token in _SPACES:
        return [" "]
    if _PLAIN_CLASS.fullmatch(token):
        return list(dict.fromkeys(re.findall(r"\\?(.)", token[1:-1].lower())))
    if token[0] == "\\":
        return [UNKNOWN if token[1].isalnum() else token[1]]
    return [UNKNOWN if token[0] in ".[" else token]


def _repeated(options: list[str], repeat: str) -> list[str]:
    if repeat in ("?", "{0,1}"):
        return ["", *options]
    return options if options == [" "] else [UNKNOWN]
