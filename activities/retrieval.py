"""Nodes 06, 07, 08, 11 and 12."""

import asyncio

from temporalio import activity

from rca.catalog import Catalog
from rca.knowledge.search.classify import classify
from rca.knowledge.search.queries import initial_queries, metadata_filter, targeted_queries
from rca.knowledge.search.retrieve import Retriever
from rca.settings import Settings
from rca.state import Coverage
from workflows.nodes import retrieval as nodes


class Retrieval:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._catalog = catalog
        self._products = settings.knowledge.products
        self._retriever = Retriever(settings, catalog)

    @activity.defn(name=nodes.QUERIES.activity)
    async def queries(self, given: nodes.QueriesIn) -> nodes.QueriesOut:
        queries = initial_queries(
            self._catalog, given.incident, given.symptoms, given.evidence, given.rag_queries
        )
        only = metadata_filter(
            given.environment, given.target, given.symptoms, given.evidence, self._products
        )
        return nodes.QueriesOut(rag_queries=queries, rag_filter=only)

    @activity.defn(name=nodes.RETRIEVE.activity)
    async def retrieve(self, given: nodes.RetrieveIn) -> nodes.RetrieveOut:
        passages, sources = await asyncio.to_thread(
            self._retriever.initial, given.rag_queries, given.rag_filter
        )
        coverage = given.coverage.merged(Coverage(sources=sources))
        return nodes.RetrieveOut(rag_initial_results=passages, coverage=coverage)

    @activity.defn(name=nodes.CLASSIFY.activity)
    async def classify(self, given: nodes.ClassifyIn) -> nodes.ClassifyOut:
        judged = classify(
            self._catalog, given.incident, given.symptoms, given.evidence, given.rag_initial_results
        )
        return nodes.ClassifyOut(rag_evidence=judged)

    @activity.defn(name=nodes.TARGETED_QUERIES.activity)
    async def targeted_queries(self, given: nodes.TargetedQueriesIn) -> nodes.TargetedQueriesOut:
        queries = targeted_queries(
            self._catalog,
            given.hypotheses,
            given.evidence_matrix,
            given.symptoms,
            given.evidence,
            given.rag_evidence,
        )
        return nodes.TargetedQueriesOut(rag_targeted_queries=queries)

    @activity.defn(name=nodes.TARGETED_RETRIEVE.activity)
    async def targeted_retrieve(self, given: nodes.TargetedRetrieveIn) -> nodes.TargetedRetrieveOut:
        passages, sources = await asyncio.to_thread(
            self._retriever.targeted,
            given.rag_targeted_queries,
            given.rag_filter,
            given.rag_initial_results,
            given.rag_targeted_results,
            given.coverage,
        )
        coverage = given.coverage.merged(Coverage(sources=sources))
        return nodes.TargetedRetrieveOut(rag_targeted_results=passages, coverage=coverage)
