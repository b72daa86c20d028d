"""The nodes that bring an incident and its evidence in, and the router that asks for more."""

from rca.state import (
    Detected,
    Environment,
    Evidence,
    Hypothesis,
    Incident,
    MatrixRow,
    Model,
    Options,
    Probe,
    Progress,
    Target,
)
from rca.state.document import Document
from workflows.nodes.node import Node


class Stated(Model):
    incident: Incident
    environment: Environment
    target: Target


class InputIn(Model):
    document: Document | None  # None where the process that serves the collectors holds it


class ExtractIn(InputIn, Stated, Detected):
    options: Options
    live_parts: list[Detected]


class ProbeIn(ExtractIn):
    probes: list[Probe]
    added: list[Evidence]  # from `rca add-evidence`


class RouterIn(Model):
    hypotheses: list[Hypothesis]
    evidence_matrix: list[MatrixRow]
    workflow: Progress


class RouterOut(Model):
    """The router chooses the next node and writes nothing."""


INPUT = Node("01", "Incident Input", "collector", InputIn, Stated)
NORMALIZE = Node("02", "Incident Normalizer", "transform", Stated, Stated)
# A large snapshot takes minutes. Heartbeats, not this timeout, tell when a worker has died.
EXTRACT = Node("03", "Evidence Extractor", "collector", ExtractIn, Detected, timeout=1800)
ROUTER = Node("14", "Decision Router", "router", RouterIn, RouterOut, timeout=0, retries=0)
PROBE = Node("14b", "Additional Evidence Collection", "collector", ProbeIn, Detected, timeout=1800)
