"""The nodes that search the runbooks and past incidents."""

from rca.state import (
    Coverage,
    Environment,
    EvidenceLists,
    Hypothesis,
    Incident,
    MatrixRow,
    MetadataFilter,
    Model,
    Passage,
    RagEvidence,
    Symptom,
    Target,
    TargetedQuery,
)
from workflows.nodes.node import Node


class QueriesIn(EvidenceLists):
    incident: Incident
    environment: Environment
    target: Target
    symptoms: list[Symptom]
    rag_queries: list[str]  # the model's search phrases, from node 04


class QueriesOut(Model):
    rag_queries: list[str]
    rag_filter: MetadataFilter


class RetrieveIn(QueriesOut):
    coverage: Coverage


class RetrieveOut(Model):
    rag_initial_results: list[Passage]
    coverage: Coverage


class ClassifyIn(EvidenceLists):
    incident: Incident
    symptoms: list[Symptom]
    rag_initial_results: list[Passage]


class ClassifyOut(Model):
    rag_evidence: list[RagEvidence]


class TargetedQueriesIn(EvidenceLists):
    symptoms: list[Symptom]
    hypotheses: list[Hypothesis]
    evidence_matrix: list[MatrixRow]
    rag_evidence: list[RagEvidence]


class TargetedQueriesOut(Model):
    rag_targeted_queries: list[TargetedQuery]


class TargetedRetrieveIn(TargetedQueriesOut):
    rag_filter: MetadataFilter
    rag_initial_results: list[Passage]
    rag_targeted_results: list[Passage]
    coverage: Coverage


class TargetedRetrieveOut(Model):
    rag_targeted_results: list[Passage]
    coverage: Coverage


QUERIES = Node("06", "RAG Query Generator", "transform", QueriesIn, QueriesOut)
RETRIEVE = Node("07", "RAG Retriever", "retrieval", RetrieveIn, RetrieveOut, timeout=90)
CLASSIFY = Node("08", "RAG Evidence Classifier", "transform", ClassifyIn, ClassifyOut)
TARGETED_QUERIES = Node(
    "11", "Targeted RAG Query Generator", "transform", TargetedQueriesIn, TargetedQueriesOut
)
TARGETED_RETRIEVE = Node(
    "12", "Targeted RAG Retriever", "retrieval", TargetedRetrieveIn, TargetedRetrieveOut, timeout=90
)
