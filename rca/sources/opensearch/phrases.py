"""The phrases for which to search an index, to find the lines that a pattern would match."""

import re
from itertools import product
from re import _parser  # type: ignore[attr-defined]  # the only regular-expression parser at hand
from typing import Any

_UNKNOWN = "\0"  # stands for any part that is not literal
_MOST_VARIANTS = 32

# An index keeps "a.b", "a:b" and "it's" as one word.
WORD = re.compile(r"\w+(?:[.:']\w+)*")


def phrases(pattern: str) -> set[str]:
    """A run of words for each of its alternatives. Empty if it has no literal word at all."""
    try:
        variants = _variants(_parser.parse(re.sub(r"\(\?<(?=\w)", "(?P<", pattern)))
    except re.error:  # syntax that only RE2 has, such as \pL
        return set()
    # A word that touches an unknown part may be only a piece of the word in the index, so it is
    # the last resort.
    pieces = re.compile(rf"[\w.:']*{_UNKNOWN}[\w.:'{_UNKNOWN}]*")
    return {_longest_run(pieces.sub(_UNKNOWN, v)) or _longest_run(v) for v in variants} - {""}


def _variants(nodes: Any) -> list[str]:
    """The pattern as plain strings, one for each way through its alternatives."""
    variants = [""]
    for kind, argument in nodes:
        options = _options(str(kind), argument)
        if len(variants) > 1 and len(variants) * len(options) > _MOST_VARIANTS:
            options = [_UNKNOWN]
        variants = [start + option for start, option in product(variants, options)]
    return variants


def _options(kind: str, argument: Any) -> list[str]:
    match kind:
        case "LITERAL":
            return [chr(argument)]
        case "AT":
            return [" "]
        case "SUBPATTERN":
            return _variants(argument[-1])
        case "BRANCH":
            return [variant for branch in argument[1] for variant in _variants(branch)]
        case "MAX_REPEAT" | "MIN_REPEAT" if argument[:2] == (0, 1):
            return ["", *_variants(argument[2])]
        case "MAX_REPEAT" | "MIN_REPEAT" if _variants(argument[2]) == [" "]:
            return [" "]
        case "IN" if [str(member) for _, member in argument] == ["CATEGORY_SPACE"]:
            return [" "]
        case "IN" if all(str(member) == "LITERAL" for member, _ in argument):
            return list(dict.fromkeys(chr(code).lower() for _, code in argument))
    return [_UNKNOWN]


def _longest_run(variant: str) -> str:
    runs = (" ".join(WORD.findall(run)) for run in variant.split(_UNKNOWN))
    return max(runs, key=len).lower()
