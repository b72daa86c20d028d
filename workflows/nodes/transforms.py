"""The nodes that are pure functions of the state."""

from rca.state import (
    Action,
    Confidence,
    Coverage,
    EvidenceLists,
    Hypothesis,
    Impact,
    Incident,
    MatrixRow,
    Model,
    Passage,
    Rca,
    Symptom,
    Target,
    TimelineEntry,
    Topology,
)
from workflows.nodes.node import Node


class TimelineIn(EvidenceLists):
    incident: Incident
    symptoms: list[Symptom]


class TimelineOut(Model):
    timeline: list[TimelineEntry]


class MatrixIn(EvidenceLists):
    topology: Topology
    hypotheses: list[Hypothesis]


class MatrixOut(Model):
    evidence_matrix: list[MatrixRow]


class ImpactIn(EvidenceLists):
    topology: Topology
    coverage: Coverage
    hypotheses: list[Hypothesis]
    symptoms: list[Symptom] = []


class ImpactOut(Model):
    impact: Impact


class ConfidenceIn(Model):
    coverage: Coverage
    symptoms: list[Symptom]
    hypotheses: list[Hypothesis]
    evidence_matrix: list[MatrixRow]


class ConfidenceOut(Model):
    confidence: Confidence


class ActionsIn(EvidenceLists):
    rca: Rca
    evidence_matrix: list[MatrixRow]
    impact: Impact
    coverage: Coverage
    hypotheses: list[Hypothesis]
    rag_initial_results: list[Passage]
    rag_targeted_results: list[Passage]
    target: Target = Target()
    topology: Topology = Topology()


class ActionsOut(Model):
    actions: list[Action]


TIMELINE = Node("05", "Timeline Analyzer", "transform", TimelineIn, TimelineOut)
MATRIX = Node("10", "Evidence Matrix Builder", "transform", MatrixIn, MatrixOut)
IMPACT = Node("16", "Blast Radius Analyzer", "transform", ImpactIn, ImpactOut)
CONFIDENCE = Node("17", "Confidence Analyzer", "transform", ConfidenceIn, ConfidenceOut)
ACTIONS = Node("19", "Action Planner", "transform", ActionsIn, ActionsOut)
