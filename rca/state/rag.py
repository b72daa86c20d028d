"""Searches of the runbooks and past incidents, and what they found."""

from typing import Literal

from rca.state.base import Level, Model


class Passage(Model):
    id: str = ""  # RAG-001
    document_id: str
    title: str
    section: str = ""
    content: str
    score: float = 0
    source: str = ""
    document_type: str = "documentation"
    hypothesis_id: str = ""  # set on targeted results


class RagEvidence(Model):
    id: str  # of the passage
    document_id: str
    classification: Literal[
        "KNOWN_SYMPTOM",
        "KNOWN_CAUSE",
        "TROUBLESHOOTING",
        "CONFIGURATION",
        "BACKGROUND",
        "IRRELEVANT",
    ]
    relevance: Level
    supports: list[str] = []  # symptom ids


class TargetedQuery(Model):
    hypothesis_id: str
    queries: list[str]


class Rag(Model):
    queries: list[str] = []
    initial_results: list[Passage] = []
    evidence: list[RagEvidence] = []
    targeted_queries: list[TargetedQuery] = []
    targeted_results: list[Passage] = []
