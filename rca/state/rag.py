"""Searches of the runbooks and past incidents, and what they found."""

from typing import Literal

from rca.state.base import Level, Model

SHIPPED = "built-in"  # the source of a runbook that comes with a failure mode

Classification = Literal[
    "KNOWN_SYMPTOM", "KNOWN_CAUSE", "TROUBLESHOOTING", "CONFIGURATION", "BACKGROUND", "IRRELEVANT"
]


class MetadataFilter(Model):
    """An empty field allows everything, and a document that leaves a field out always passes."""

    product: list[str] = []
    component: list[str] = []
    version: dict[str, str] = {}  # by product; the key "" stands for every product
    document_type: list[str] = []


class Passage(Model):
    id: str = ""  # RAG-001
    document_id: str
    title: str
    section: str = ""
    content: str
    score: float = 0  # orders the results of one search; it does not measure relevance
    source: str = ""
    document_type: str = "documentation"
    hypothesis_id: str = ""  # set on targeted results; several may hold the same passage

    cause: str = ""  # the failure mode that the document is about, if it names one
    explanation: str = ""  # the cause in the document's own words
    signals: list[str] = []  # what a confirmed incident showed
    entities: list[str] = []  # and where


class RagEvidence(Model):
    id: str  # of the passage
    document_id: str
    classification: Classification
    relevance: Level
    supports: list[str] = []  # symptom ids


class TargetedQuery(Model):
    hypothesis_id: str
    queries: list[str]
    cause: str = ""
    documents: list[str] = []  # passages already known to bear on the hypothesis
    of_alert: list[str] = []  # passages of the runbooks that name the alert


class Rag(Model):
    queries: list[str] = []
    filter: MetadataFilter = MetadataFilter()
    initial_results: list[Passage] = []
    evidence: list[RagEvidence] = []
    targeted_queries: list[TargetedQuery] = []
    targeted_results: list[Passage] = []
