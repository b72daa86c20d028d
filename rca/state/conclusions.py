"""What the investigation concludes."""

from typing import Literal

from pydantic import AwareDatetime

from rca.state.base import Layer, Level, Model
from rca.state.hypotheses import Author

Verdict = Literal["identified", "inconclusive", "no_fault_found"]
ActionType = Literal["verification", "mitigation", "prevention"]
Priority = Literal["P1", "P2", "P3"]


class CausalStep(Model):
    id: str
    step: int
    layer: Layer
    cause: str
    hypothesis_id: str
    evidence_ids: list[str]
    author: Author = "catalog"


class ImpactItem(Model):
    description: str
    evidence_ids: list[str] = []


class ErasureSet(Model):
    name: str
    drives: int
    online: int
    reported_online: int | None = None  # MinIO's own count, where that has yet to fall
    read_quorum: int
    write_quorum: int
    drives_to_spare: int  # how many more it can lose and still write; negative once it cannot
    nodes_to_spare: int | None = None  # None where the placement of its drives is unknown
    evidence_ids: list[str] = []


class Impact(Model):
    cluster: Literal["none", "partial", "full", "unknown"] = "unknown"
    nodes: int = 0
    pods: int = 0
    drives: int = 0
    service: Literal["healthy", "degraded", "down", "unknown"] = "unknown"
    user_impact: str = ""
    affected: list[ImpactItem] = []
    healthy: list[ImpactItem] = []
    not_checked: list[str] = []
    erasure_sets: list[ErasureSet] = []


class Confidence(Model):
    level: Level = "LOW"
    reason: list[str] = []
    missing: list[str] = []


class Action(Model):
    id: str = ""
    priority: Priority
    type: ActionType
    action: str
    command: str = ""
    author: Author = "catalog"  # reports mark a command that the model wrote
    cites: list[str] = []  # hypothesis, evidence and passage ids


class Rca(Model):
    verdict: Verdict = "inconclusive"
    root_cause: str = ""
    summary: str = ""
    summary_author: Author = "catalog"
    # The causes, best first: several for separate faults at once, none unless `identified`.
    hypothesis_ids: list[str] = []
    causal_chain: list[str] = []  # step ids
    evidence: list[str] = []
    documents: list[str] = []
    impact: str = ""
    confidence: Level = "LOW"
    missing_evidence: list[str] = []
    ruled_out: list[str] = []  # hypothesis ids
    recovered_at: AwareDatetime | None = None  # when the symptoms ended, if the data shows that
    also_seen: list[ImpactItem] = []  # trouble that cannot be reached from the target
    proposed_actions: list[Action] = []  # from the model, for node 19 to plan with
