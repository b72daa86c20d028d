"""Hybrid search of the site's index: keywords and vectors, fused by rank."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, TypeVar

from rca.errors import RcaError
from rca.knowledge.index.backends import open_store
from rca.knowledge.index.chunk import Chunk
from rca.knowledge.index.filters import rules
from rca.knowledge.index.roles import topic
from rca.knowledge.index.store import Manifest, NoIndex, Query, Ranking, Vectors
from rca.knowledge.search.glossary import related_terms
from rca.settings import Settings
from rca.state import MetadataFilter
from rca.text.terms import terms

Halves = Literal["both", "keywords", "vectors"]
Key = TypeVar("Key")

A_DOCUMENT = 2  # passages from one document, so that a long one cannot fill the list
FURTHER_PASSAGE = 0.3  # what a problem's next passage is worth, beside the one before
RANK_CONSTANT = 2  # low, so that the first by one half beats the middling by both
VECTOR_WEIGHT = 0.6  # people describe a symptom in other words than its runbook does
MAX_TERMS = 200


class Results(NamedTuple):
    hits: list[list[Chunk]]  # for each query, best first
    manifest: Manifest
    keywords_only: str  # why, if the vectors could not be used


class Searcher:
    def __init__(self, settings: Settings, patience: float | None = None) -> None:
        """`patience`: seconds to wait for the model to load before searching without it."""
        self.store = open_store(settings)
        self._settings = settings.knowledge.embedding
        self._patience = patience
        self._manifest: Manifest | None = None

    def search(
        self, queries: Sequence[str], only: MetadataFilter, limit: int, halves: Halves = "both"
    ) -> Results:
        # The last reply says whether there are vectors to search, which saves asking first.
        known, self._manifest = self._manifest or self.store.manifest(), None
        if known is None:
            raise NoIndex(self.store.name)
        vectors: list[Vectors | None] = [None] * len(queries)
        why = ""
        try:
            if halves != "keywords":
                vectors = self._embed(queries, known)
        except RcaError as error:
            why = str(error)
        words = [[] if halves == "vectors" else terms(query)[:MAX_TERMS] for query in queries]
        related = [related_terms(q) if own else [] for q, own in zip(queries, words, strict=True)]
        asked = list(map(Query, words, vectors, related))
        found = self.store.rank(asked, rules(only), depth=max(3 * limit, 20))
        self._manifest = found.manifest
        if found.manifest.fingerprint != known.fingerprint:
            return self.search(queries, only, limit, halves)
        hits = [_fused(ranking, found.chunks, limit) for ranking in found.queries]
        return Results(hits, found.manifest, why)

    def _embed(self, queries: Sequence[str], index: Manifest) -> list["Vectors | None"]:
        if not index.fingerprint:
            raise RcaError("the index was made without an embedding model")

        from rca.knowledge.index.embedding import embedder

        model = embedder(self._settings, self._patience)
        pairs = zip(queries, model.queries(queries, index), strict=True)
        return [vector if model.understands(query) else None for query, vector in pairs]


def _fused(ranking: Ranking, chunks: dict[str, Chunk], limit: int) -> list[Chunk]:
    """Reciprocal rank fusion, of problems first and of each one's passages after that.

    The two halves often find one runbook by different sections, which is still agreement.
    """
    problems = {
        key: (chunks[key].passage.document_id, topic(chunks[key].passage.section))
        for half in ranking
        for key in half
    }
    own = _rank_scores(ranking)
    shared = _rank_scores([dict.fromkeys(problems[key] for key in half) for half in ranking])
    scores = {}
    for key in sorted(own, key=lambda key: -own[key]):
        scores[key] = shared[problems[key]]
        shared[problems[key]] *= FURTHER_PASSAGE
    taken: Counter[str] = Counter()
    hits: list[Chunk] = []
    for key in sorted(scores, key=lambda key: -scores[key]):
        document, _ = problems[key]
        taken[document] += 1
        if taken[document] <= A_DOCUMENT and len(hits) < limit:
            hits.append(chunks[key].scored(scores[key]))
    return hits


def _rank_scores(lists: Iterable[Iterable[Key]]) -> dict[Key, float]:
    """Up to 1 for the ranks in both halves, and 1 more for holding the query's very words.

    An error string means little to the model, which must not outvote the text that holds it.
    """
    keywords, vectors, verbatim = lists
    scores = dict.fromkeys(verbatim, 1.0)
    for half, weight in ((keywords, 1 - VECTOR_WEIGHT), (vectors, VECTOR_WEIGHT)):
        for rank, key in enumerate(half):
            scores[key] = scores.get(key, 0) + weight * RANK_CONSTANT / (RANK_CONSTANT + rank)
    return scores
