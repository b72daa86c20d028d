"""The nodes that have a rule part and a model part."""

from rca.state import (
    CausalStep,
    Change,
    Confidence,
    Coverage,
    Environment,
    EvidenceLists,
    Hypothesis,
    Impact,
    Incident,
    LlmUse,
    MatrixRow,
    Model,
    Options,
    Passage,
    Progress,
    RagEvidence,
    Rca,
    State,
    Symptom,
    Target,
    Topology,
)
from workflows.nodes.node import Node


class AgentIn(Model):
    options: Options
    llm: LlmUse
    # Masking finds the host names in the first two, and is keyed by the workflow's id.
    topology: Topology
    target: Target
    workflow: Progress


class AgentOut(Model):
    llm: LlmUse


class FactsIn(AgentIn):
    incident: Incident


class FactsOut(AgentOut):
    incident: Incident
    target: Target


class SymptomsIn(AgentIn, EvidenceLists):
    incident: Incident
    environment: Environment
    symptoms: list[Symptom]
    rag_queries: list[str]
    coverage: Coverage = Coverage()


class SymptomsOut(AgentOut):
    symptoms: list[Symptom]
    rag_queries: list[str]


class HypothesesIn(AgentIn, EvidenceLists):
    incident: Incident
    environment: Environment
    symptoms: list[Symptom]
    hypotheses: list[Hypothesis]
    rag_initial_results: list[Passage]
    rag_evidence: list[RagEvidence]
    rag_targeted_results: list[Passage] = []
    coverage: Coverage = Coverage()


class HypothesesOut(AgentOut):
    hypotheses: list[Hypothesis]
    rag_evidence: list[RagEvidence]


class ValidationIn(AgentIn, EvidenceLists):
    symptoms: list[Symptom]
    hypotheses: list[Hypothesis]
    evidence_matrix: list[MatrixRow]
    rag_targeted_results: list[Passage]
    coverage: Coverage = Coverage()


class ValidationOut(AgentOut):
    hypotheses: list[Hypothesis]
    evidence_matrix: list[MatrixRow]


class ChainIn(AgentIn, EvidenceLists):
    symptoms: list[Symptom] = []
    hypotheses: list[Hypothesis]
    evidence_matrix: list[MatrixRow]


class ChainOut(AgentOut):
    changes: list[Change] = []
    causal_chain: list[CausalStep]


class ReportIn(AgentIn):
    incident: Incident
    environment: Environment
    coverage: Coverage
    symptoms: list[Symptom]
    hypotheses: list[Hypothesis]
    causal_chain: list[CausalStep]
    impact: Impact
    confidence: Confidence
    changes: list[Change] = []


class ReportOut(AgentOut):
    rca: Rca


# The model part of node 02. It cannot be folded into a later call, as node 03 needs its answer.
FACTS = Node("02", "Incident Reader", "agent", FactsIn, FactsOut)
SYMPTOMS = Node("04", "Symptom Analyzer", "agent", SymptomsIn, SymptomsOut)
HYPOTHESES = Node("09", "Hypothesis Generator", "agent", HypothesesIn, HypothesesOut)
VALIDATION = Node("13", "Evidence Validator", "agent", ValidationIn, ValidationOut)
CHAIN = Node("15", "Causal Analyzer", "agent", ChainIn, ChainOut)
REPORT = Node("18", "RCA Report Generator", "agent", ReportIn, ReportOut)


def has_free_text(state: State) -> bool:
    """The incident is described in words alone, and there is a model to read them."""
    return bool(state.options.model and state.incident.description and state.target == Target())
