"""Observations, and the explanations that compete for them."""

from typing import Literal

from pydantic import AwareDatetime

from rca.state.base import Layer, Level, Model
from rca.state.llm import Quote
from rca.state.probes import Probe
from rca.state.topology import Entity

Status = Literal["SUPPORTED", "PARTIALLY_SUPPORTED", "WEAK", "UNKNOWN", "CONTRADICTED"]
Author = Literal["catalog", "runbook", "model"]

OTHER = "other"  # the cause of a hypothesis that is not in the catalog


class Symptom(Model):
    id: str
    category: str
    description: str
    severity: Level  # LOW: unusual, but not by itself a sign that anything is wrong
    evidence_ids: list[str]
    author: Author = "catalog"
    ended_at: AwareDatetime | None = None  # if the data shows that it is over


class TimelineEntry(Model):
    timestamp: AwareDatetime
    event: str
    earliest: AwareDatetime | None = None  # where the signal lags, how early it may have begun
    evidence_ids: list[str] = []
    symptom_id: str = ""


class Hypothesis(Model):
    id: str = ""
    description: str
    layer: Layer
    cause: str = OTHER
    entity: Entity
    initial_confidence: Level = "LOW"
    author: Author = "catalog"
    path: list[str] = []  # keys of the entities from the target to this one
    led_by: list[str] = []  # ids of the evidence of the changes that led to it

    # What a runbook or the model offered for it. Node 10 checks each id before it counts.
    cited_for: list[str] = []
    quotes: list[Quote] = []  # the lines that the model's proposal rests on
    cited_against: list[str] = []
    documents: list[str] = []  # passage ids
    repeats: bool = False  # a person confirmed this cause for the same errors on the same entity
    search_phrases: list[str] = []
    wanted: list[str] = []  # what would confirm it, and has not been collected

    status: Status = "UNKNOWN"
    support_score: float = 0
    supporting_evidence: list[str] = []
    contradicting_evidence: list[str] = []
    missing_evidence: list[str] = []
    explains: list[str] = []  # symptom ids
    effect_of: str = ""  # the hypothesis that this one is a later step of
    behind: str = ""  # the cause that this one may lie behind, where the rules cannot verify it
    reason: str = ""  # why it has this status; for a rival, why it lost


class MatrixRow(Model):
    hypothesis_id: str
    supporting: list[str] = []
    contradicting: list[str] = []
    missing: list[str] = []
    required: list[str] = []  # the part of `supporting` that shows the required signals
    critical_missing: list[str] = []  # the part of `missing` that is required
    unconfirmed: str = ""  # the part of `missing` without which a look-alike remains possible
    explained: list[str] = []  # abnormal evidence that would follow from it
    precursors: list[str] = []  # unfamiliar trouble in the same place that began before it
    probes: list[Probe] = []
