"""The one state of an investigation, and the slices of it that nodes read and write."""

from typing import Any, TypeVar

from rca.state.base import Model
from rca.state.changes import Change
from rca.state.conclusions import Action, CausalStep, Confidence, Impact, Rca
from rca.state.confirmation import Confirmation
from rca.state.coverage import Coverage
from rca.state.evidence import EvidenceLists
from rca.state.hypotheses import Hypothesis, MatrixRow, Symptom, TimelineEntry
from rca.state.incident import Environment, Incident, Target
from rca.state.llm import LlmUse
from rca.state.rag import Rag
from rca.state.run import Options, Progress
from rca.state.topology import Topology

SCHEMA_VERSION = 1

Slice = TypeVar("Slice", bound=Model)


class State(EvidenceLists):
    schema_version: int = SCHEMA_VERSION
    incident: Incident = Incident()
    environment: Environment = Environment()
    target: Target = Target()
    topology: Topology = Topology()
    coverage: Coverage = Coverage()
    symptoms: list[Symptom] = []
    timeline: list[TimelineEntry] = []
    changes: list[Change] = []
    rag: Rag = Rag()
    hypotheses: list[Hypothesis] = []
    evidence_matrix: list[MatrixRow] = []
    causal_chain: list[CausalStep] = []
    impact: Impact = Impact()
    confidence: Confidence = Confidence()
    rca: Rca = Rca()
    actions: list[Action] = []
    confirmed: Confirmation | None = None  # from `rca confirm`; added when a result is read
    options: Options = Options()
    llm: LlmUse = LlmUse()
    workflow: Progress = Progress()

    def slice(self, model: type[Slice], **extra: Any) -> Slice:
        """The fields that `model` names, and `extra` for any that are not in the state."""
        fields = {n: getattr(*self._place(n)) for n in model.model_fields if n not in extra}
        return model(**fields, **extra)

    def update(self, written: Model) -> None:
        for name, value in written:
            setattr(*self._place(name), value)

    def outline(self) -> "State":
        """Only what a list of runs shows."""
        return State(
            incident=self.incident.model_copy(update={"description": "", "labels": {}}),
            rca=Rca(
                verdict=self.rca.verdict,
                root_cause=self.rca.root_cause,
                confidence=self.rca.confidence,
            ),
            confidence=Confidence(level=self.confidence.level),
            workflow=self.workflow.model_copy(update={"node_seconds": {}}),
        )

    def _place(self, name: str) -> tuple[Model, str]:
        """In a slice, `rag_queries` stands for `rag.queries`."""
        return (self.rag, name.removeprefix("rag_")) if name.startswith("rag_") else (self, name)
