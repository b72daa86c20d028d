"""Hybrid search of the site's index: keywords and vectors, fused by rank."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from rca.errors import RcaError
from rca.knowledge.chunk import Chunk
from rca.knowledge.filters import rules
from rca.knowledge.store import Manifest, Ranking, Vectors, open_store
from rca.knowledge.terms import terms
from rca.settings import Settings
from rca.state import MetadataFilter

Halves = Literal["both", "keywords", "vectors"]

A_DOCUMENT = 2  # passages from one document, so that a long one cannot fill the list
RANK_CONSTANT = 10
MAX_TERMS = 200


class NoIndex(RcaError):
    pass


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
            raise NoIndex(f"there is no index at {self.store.name}; `rca index PATH` makes one")
        vectors, why = (None, "") if halves == "keywords" else self._embed(queries, known)
        words = [[] if halves == "vectors" else terms(query)[:MAX_TERMS] for query in queries]
        found = self.store.rank(words, vectors, rules(only), depth=max(3 * limit, 20))
        self._manifest = found.manifest
        if found.manifest.fingerprint != known.fingerprint:
            return self.search(queries, only, limit, halves)
        hits = [_fused(ranking, found.chunks, limit) for ranking in found.queries]
        return Results(hits, found.manifest, why)

    def _embed(self, queries: Sequence[str], index: Manifest) -> tuple["Vectors | None", str]:
        if not index.fingerprint:
            return None, "the index was made without an embedding model"

        from rca.knowledge.embedding import embedder

        try:
            return embedder(self._settings, self._patience).queries(queries, index), ""
        except RcaError as error:
            return None, str(error)


def _fused(ranking: Ranking, chunks: dict[str, Chunk], limit: int) -> list[Chunk]:
    """Reciprocal rank fusion. A chunk that is first in both halves scores 1."""
    scores: defaultdict[str, float] = defaultdict(float)
    for half in (ranking.keywords, ranking.vectors):
        for rank, key in enumerate(half):
            scores[key] += RANK_CONSTANT / (RANK_CONSTANT + rank) / 2
    # An error string means little to the model, which must not outvote the text that holds it.
    for rank, key in enumerate(ranking.verbatim):
        scores[key] += 1 + 1 / (RANK_CONSTANT + rank)
    taken: Counter[str] = Counter()
    hits = []
    for key in sorted(scores, key=lambda key: -scores[key]):
        document = chunks[key].passage.document_id
        taken[document] += 1
        if taken[document] <= A_DOCUMENT and len(hits) < limit:
            hits.append(chunks[key].scored(scores[key]))
    return hits
