"""Keyword search, in process, over the runbooks that come with the failure modes."""

import re
from collections import defaultdict
from functools import cache

from rca.catalog import Catalog, FailureMode
from rca.catalog.terms import terms as clause_terms
from rca.knowledge.index.bm25 import postings
from rca.state import Passage
from rca.state.rag import SHIPPED
from rca.text.terms import terms

_PLACEHOLDER = re.compile(r"(?<![{$%])\{([a-z_]+)\}")


class ShippedRunbooks:
    def __init__(self, catalog: Catalog) -> None:
        self._modes = list(catalog.modes.values())
        texts = (terms(_searchable(catalog, mode)) for mode in self._modes)
        self._postings = {term: (rows, weights) for term, rows, weights in postings(texts)}

    def search(self, query: str, limit: int) -> list[tuple[FailureMode, float]]:
        scores: defaultdict[int, float] = defaultdict(float)
        for term in dict.fromkeys(terms(query)):
            for row, weight in zip(*self._postings.get(term, ((), ())), strict=True):
                scores[row] += weight
        best = sorted(scores, key=lambda row: -scores[row])[:limit]
        return [(self._modes[row], scores[row]) for row in best]

    def knows(self, term: str) -> bool:
        return term in self._postings


@cache
def shipped_runbooks(catalog: Catalog) -> ShippedRunbooks:
    return ShippedRunbooks(catalog)


def runbook_passage(mode: FailureMode, score: float = 0, whole: bool = False) -> Passage:
    """The runbook, or its first section: an investigation gives the steps as its actions."""
    body = _PLACEHOLDER.sub(r"<\1>", mode.runbook).partition("\n## ")[2]
    section, _, content = body.partition("\n## ")[0].partition("\n")
    return Passage(
        document_id=f"runbook:{mode.id}",
        title=mode.title,
        section="" if whole else section,
        content=(f"## {body}" if whole else content).strip(),
        score=round(score, 4),
        source=SHIPPED,
        document_type="troubleshooting",
        cause=mode.id,
    )


def _searchable(catalog: Catalog, mode: FailureMode) -> str:
    shown_by = (catalog.signals[signal].title for signal in required_signals(catalog, mode))
    return _PLACEHOLDER.sub("", "\n".join((mode.title, mode.runbook, *shown_by, mode.id)))


def required_signals(catalog: Catalog, mode: FailureMode) -> list[str]:
    """The signals whose being abnormal raises the mode."""
    named = (term for clause in mode.requires for term in clause_terms(clause) if not term.normal)
    return [term.signal for term in named if term.signal in catalog.signals]
