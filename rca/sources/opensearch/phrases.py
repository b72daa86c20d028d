"""The phrases for which to search an index, to find the lines that a pattern would match."""

import re

from rca.catalog.literals import UNKNOWN, variants

# An index keeps "a.b", "a:b" and "it's" as one word.
WORD = re.compile(r"\w+(?:[.:']\w+)*")


def phrases(pattern: str) -> set[str]:
    """A run of words for each of its alternatives. Empty if it has no literal word at all."""
    # A word that touches an unknown part may be only a piece of the word in the index, so it is
    # the last resort.
    pieces = re.compile(rf"[\w.:']*{UNKNOWN}[\w.:'{UNKNOWN}]*")
    runs = (_longest_run(pieces.sub(UNKNOWN, v)) or _longest_run(v) for v in variants(pattern))
    return set(filter(None, runs))


def _longest_run(variant: str) -> str:
    runs = (" ".join(WORD.findall(run)) for run in variant.split(UNKNOWN))
    return max(runs, key=len).lower()
