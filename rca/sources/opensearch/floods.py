"""Lines that are written so often that they would crowd every other line out of a reply."""

import re
from collections import Counter, defaultdict
from typing import Any, NamedTuple

from rca.sources.opensearch.phrases import WORD

_FEWEST_LINES = 5
_MOST_WORDS = 8
_NUMBER = re.compile(r"\d(?!\d*(\.\d+){3})")  # a time, size or count, but not an IP address


class Flood(NamedTuple):
    """The lines that hold all of these words in this field."""

    field: str
    words: frozenset[str]

    @property
    def query(self) -> dict[str, Any]:
        return {"match": {self.field: {"query": " ".join(sorted(self.words)), "operator": "and"}}}

    def covers(self, other: "Flood") -> bool:
        return self.field == other.field and self.words <= other.words


def words_of(field: str, text: str) -> Flood:
    return Flood(field, frozenset(WORD.findall(text[:2000].lower())))


def find_floods(sample: list[Flood]) -> list[Flood]:
    """The kinds of line that recur in the sample, the most frequent first."""
    frequency = Counter(word for line in sample for word in line.words)
    stable = {w for w, n in frequency.items() if n >= _FEWEST_LINES and not re.search(r"\d", w)}
    kinds: defaultdict[Flood, list[frozenset[str]]] = defaultdict(list)
    for line in sample:
        kinds[Flood(line.field, line.words & stable)].append(line.words)

    floods = []
    for kind, lines in sorted(kinds.items(), key=lambda item: -len(item[1])):
        # A name that all of them hold stays in, so that a line about another host is not hidden.
        shared = [word for word in frozenset.intersection(*lines) if not _NUMBER.match(word)]
        telling = sorted(shared, key=lambda word: (frequency[word], -len(word), word))
        if len(lines) >= _FEWEST_LINES and telling:
            floods.append(Flood(kind.field, frozenset(telling[:_MOST_WORDS])))
    return list(dict.fromkeys(floods))
