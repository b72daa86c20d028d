"""Nodes 07 and 12: search the shipped runbooks and the site's index, and keep a few passages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rca.catalog import Catalog
from rca.errors import RcaError
from rca.knowledge.index.chunk import Chunk, text_of
from rca.knowledge.index.roles import action_type
from rca.knowledge.index.store import NoIndex
from rca.knowledge.search.hybrid import Searcher
from rca.knowledge.search.matching import calls_harmless, describes, is_about, names_alert
from rca.knowledge.search.queries import QUERY_LENGTH
from rca.knowledge.search.shipped import runbook_passage, shipped_runbooks
from rca.secrets import redact
from rca.settings import Settings
from rca.state import (
    OTHER,
    Coverage,
    MetadataFilter,
    Passage,
    SourceCoverage,
    TargetedQuery,
    fresh_ids,
)
from rca.state.rag import SHIPPED

SOURCE = "site runbooks"
MAX_SHIPPED = 4
MAX_SITE = 12
HITS_A_QUERY = 6
DOCUMENTS_A_HYPOTHESIS = 2

Found = tuple[list[Passage], list[SourceCoverage]]


class Retriever:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._catalog = catalog
        self._searcher = Searcher(settings, patience=15)
        self._expected = bool(settings.knowledge.opensearch.url)

    def initial(self, queries: Sequence[str], only: MetadataFilter) -> Found:
        hits, sources = self._site(queries, only)
        ranked = sorted(
            (
                (_fit(chunk.passage, query), passage)
                for query in hits
                for chunk in hits[query]
                # What fixed a past incident is worth showing, even if it raises no hypothesis.
                for passage in _with_remedies(
                    chunk.passage, chunk if chunk.passage.signals else None
                )
            ),
            key=lambda pair: (-pair[0], -pair[1].score),
        )
        # Of the hits that fit no query, a few go on: node 08 sees more than the queries say.
        fitting = sum(fit > 0 for fit, _ in ranked)
        site = _unique(passage for _, passage in ranked[: fitting + 3])[:MAX_SITE]

        votes: defaultdict[str, float] = defaultdict(float)
        for query in queries:
            for rank, (mode, _) in enumerate(shipped_runbooks(self._catalog).search(query, 3)):
                votes[mode.id] += 1 / (rank + 1)
        best = sorted(votes, key=lambda id_: -votes[id_])[:MAX_SHIPPED]
        shipped = [runbook_passage(self._catalog.modes[id_], votes[id_]) for id_ in best]
        return _numbered([*site, *shipped], []), sources

    def targeted(
        self,
        asked: Sequence[TargetedQuery],
        only: MetadataFilter,
        initial: Sequence[Passage],
        earlier: Sequence[Passage],
        coverage: Coverage,
    ) -> Found:
        """Only passages that bear on their hypothesis, each with its document's steps."""
        # Waiting again for an index that has just failed would only delay the report.
        failed = any(s.name == SOURCE and s.status == "failed" for s in coverage.sources)
        known = {p.id: p for p in (*initial, *earlier) if p.source != SHIPPED}
        cited = _unique(known[id_] for ask in asked for id_ in ask.documents if id_ in known)
        queries = list(dict.fromkeys(query for ask in asked for query in ask.queries))
        # A passage's own words find it again, and its document's steps with it.
        queries += (text_of(passage)[:QUERY_LENGTH] for passage in cited)
        hits, sources = ({}, []) if failed else self._site(queries, only)
        chunks = {_key(chunk.passage): chunk for found in hits.values() for chunk in found}
        passages = list(earlier)
        for ask in asked:
            bearing = [
                *(known[id_] for id_ in ask.documents if id_ in known and _agrees(known[id_], ask)),
                *(c.passage for q in ask.queries for c in hits.get(q, ()) if _bears(c, ask, q)),
            ]
            found = []
            for passage in _first_of_each_document(bearing)[:DOCUMENTS_A_HYPOTHESIS]:
                found += _with_remedies(passage, chunks.get(_key(passage)))
            # The alert may fire for other causes than its runbook's, so its steps are not taken up.
            of_alert = (known[id_] for id_ in ask.of_alert if id_ in known)
            covered = {passage.document_id for passage in found}
            found += _first_of_each_document(
                [p for p in of_alert if p.document_id not in covered and not action_type(p.section)]
            )[:DOCUMENTS_A_HYPOTHESIS]
            if mode := self._catalog.modes.get(ask.cause):
                found.append(runbook_passage(mode))
            passages += (p.model_copy(update={"hypothesis_id": ask.hypothesis_id}) for p in found)
        return _numbered(_unique(passages), [*initial, *earlier]), sources

    def _site(
        self, queries: Sequence[str], only: MetadataFilter
    ) -> tuple[dict[str, list[Chunk]], list[SourceCoverage]]:
        source = SourceCoverage(name=SOURCE, role="knowledge")
        try:
            results = self._searcher.search(queries, only, HITS_A_QUERY)
        except RcaError as error:
            source.status, source.detail = "failed", redact(str(error))
            if isinstance(error, NoIndex) and not self._expected:
                source.status = "ok"
                source.detail = "no index, so only the built-in runbooks were searched"
            return {}, [source]
        source.detail = f"{results.manifest.documents} documents"
        if results.keywords_only:
            source.status = "partial"
            source.detail = f"searched by keywords only: {redact(results.keywords_only)}"
        return dict(zip(queries, results.hits, strict=True)), [source]


def _fit(passage: Passage, query: str) -> int:
    """A confirmed incident cannot be judged by one query, and must not crowd out a runbook."""
    if passage.signals:
        return 1
    if describes(passage, query) or names_alert(passage, query):
        return 2
    return int(is_about(passage, query))


def _agrees(passage: Passage, ask: TargetedQuery) -> bool:
    """An incident whose cause a person put in other words is no support for the rules' finding."""
    if passage.signals or not ask.cause:
        return not ask.cause or passage.cause == ask.cause
    return passage.cause in ("", ask.cause) or ask.cause == OTHER


def _bears(chunk: Chunk, ask: TargetedQuery, query: str) -> bool:
    passage = chunk.passage
    if passage.signals:  # node 08 has judged which incidents recur
        return False
    if passage.cause == ask.cause != "":
        return True
    fits = describes(passage, query) or is_about(passage, query) or is_about(passage, ask.cause)
    return bool(fits) and _agrees(passage, ask) and not calls_harmless(passage)


def _with_remedies(passage: Passage, chunk: Chunk | None) -> list[Passage]:
    remedies = chunk.remedies if chunk else []
    return [
        passage,
        *(passage.model_copy(update={"section": s, "content": c}) for s, c in remedies),
    ]


def _first_of_each_document(passages: Sequence[Passage]) -> list[Passage]:
    first: dict[str, Passage] = {}
    for passage in passages:
        first.setdefault(passage.document_id, passage)
    return list(first.values())


def _key(passage: Passage) -> tuple[str, str, str]:
    return passage.document_id, passage.section, passage.content


def _unique(passages: Iterable[Passage]) -> list[Passage]:
    first: dict[tuple[str, ...], Passage] = {}
    for passage in passages:
        first.setdefault((passage.hypothesis_id, *_key(passage)), passage)
    return list(first.values())


def _numbered(passages: Sequence[Passage], known: Sequence[Passage]) -> list[Passage]:
    """A passage keeps the id that it was first given, in every round."""
    ids = {_key(passage): passage.id for passage in known}
    fresh = fresh_ids("RAG", ids.values())
    for key in map(_key, passages):
        if key not in ids:
            ids[key] = next(fresh)
    return [passage.model_copy(update={"id": ids[_key(passage)]}) for passage in passages]
