"""BM25 weights, with the constants and the formula that OpenSearch uses."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import log

K1, B = 1.2, 0.75


def postings(texts: Iterable[list[str]]) -> Iterator[tuple[str, "array[int]", "array[float]"]]:
    """For each term, the positions of the texts that hold it and what it adds to their scores."""
    rows: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
    counts: defaultdict[str, array[int]] = defaultdict(lambda: array("i"))
    lengths = []
    for row, text in enumerate(texts):
        lengths.append(len(text))
        for term, count in Counter(text).items():
            rows[term].append(row)
            counts[term].append(count)
    total = sum(lengths) or 1
    norms = [K1 * (1 - B + B * length * len(lengths) / total) for length in lengths]
    for term, held in rows.items():
        rarity = log(1 + (len(lengths) - len(held) + 0.5) / (len(held) + 0.5))
        weights = (rarity * n / (n + norms[r]) for r, n in zip(held, counts[term], strict=True))
        yield term, held, array("f", weights)
