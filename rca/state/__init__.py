"""The models of an investigation's state."""

from rca.state.base import Layer, Level, Model, fresh_ids
from rca.state.changes import Change
from rca.state.conclusions import (
    Action,
    ActionType,
    CausalStep,
    Confidence,
    ErasureSet,
    Impact,
    ImpactItem,
    Priority,
    Rca,
    Verdict,
)
from rca.state.coverage import Coverage, SourceCoverage, Window
from rca.state.detected import Detected
from rca.state.evidence import Evidence, EvidenceLists, Point, SeriesSummary, Standing
from rca.state.hypotheses import (
    OTHER,
    Author,
    Hypothesis,
    MatrixRow,
    Status,
    Symptom,
    TimelineEntry,
)
from rca.state.incident import Dependency, Environment, Incident, Target
from rca.state.llm import LlmUse, NodeUse
from rca.state.probes import Probe
from rca.state.rag import MetadataFilter, Passage, Rag, RagEvidence, TargetedQuery
from rca.state.run import NodeFailure, Options, Progress
from rca.state.state import SCHEMA_VERSION, State
from rca.state.topology import CLUSTER, Edge, Entity, Topology

__all__ = [
    "CLUSTER",
    "OTHER",
    "SCHEMA_VERSION",
    "Action",
    "ActionType",
    "Author",
    "CausalStep",
    "Change",
    "Confidence",
    "Coverage",
    "Dependency",
    "Detected",
    "Edge",
    "Entity",
    "Environment",
    "ErasureSet",
    "Evidence",
    "EvidenceLists",
    "Hypothesis",
    "Impact",
    "ImpactItem",
    "Incident",
    "Layer",
    "Level",
    "LlmUse",
    "MatrixRow",
    "MetadataFilter",
    "Model",
    "NodeFailure",
    "NodeUse",
    "Options",
    "Passage",
    "Point",
    "Priority",
    "Probe",
    "Progress",
    "Rag",
    "RagEvidence",
    "Rca",
    "SeriesSummary",
    "SourceCoverage",
    "Standing",
    "State",
    "Status",
    "Symptom",
    "Target",
    "TargetedQuery",
    "TimelineEntry",
    "Topology",
    "Verdict",
    "Window",
    "fresh_ids",
]
