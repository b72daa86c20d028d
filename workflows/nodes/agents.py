"""The nodes that have a rule part and a model part."""

from rca.state import (
    CausalStep,
    Confidence,
    Coverage,
    EvidenceLists,
    Hypothesis,
    Impact,
    Incident,
    MatrixRow,
    Model,
    Passage,
    RagEvidence,
    Rca,
    Symptom,
    Topology,
)
from workflows.nodes.node import Node


class SymptomsIn(EvidenceLists):
    pass


class SymptomsOut(Model):
    symptoms: list[Symptom]


class HypothesesIn(EvidenceLists):
    topology: Topology
    symptoms: list[Symptom]
    hypotheses: list[Hypothesis]
    rag_initial_results: list[Passage]
    rag_evidence: list[RagEvidence]


class HypothesesOut(Model):
    hypotheses: list[Hypothesis]


class ValidationIn(EvidenceLists):
    topology: Topology
    symptoms: list[Symptom]
    hypotheses: list[Hypothesis]
    evidence_matrix: list[MatrixRow]
    rag_targeted_results: list[Passage]


class ChainIn(EvidenceLists):
    topology: Topology
    hypotheses: list[Hypothesis]
    evidence_matrix: list[MatrixRow]


class ChainOut(Model):
    causal_chain: list[CausalStep]


class ReportIn(Model):
    incident: Incident
    coverage: Coverage
    symptoms: list[Symptom]
    hypotheses: list[Hypothesis]
    causal_chain: list[CausalStep]
    impact: Impact
    confidence: Confidence


class ReportOut(Model):
    rca: Rca


SYMPTOMS = Node("04", "Symptom Analyzer", "agent", SymptomsIn, SymptomsOut)
HYPOTHESES = Node("09", "Hypothesis Generator", "agent", HypothesesIn, HypothesesOut)
VALIDATION = Node("13", "Evidence Validator", "agent", ValidationIn, HypothesesOut)
CHAIN = Node("15", "Causal Analyzer", "agent", ChainIn, ChainOut)
REPORT = Node("18", "RCA Report Generator", "agent", ReportIn, ReportOut)
