"""How one run was asked for, and how it went."""

from typing import Literal

from pydantic import AwareDatetime

from rca.state.base import Model


class Options(Model):
    """Choices for one run. They enter workflow history, so none is an address or a secret."""

    model: str = ""
    language: str = ""
    mask_names: bool = False
    live: bool = False
    seed: int = 0  # for a fake incident
    wait_for_evidence: float = 0  # seconds


class NodeFailure(Model):
    node: str
    error: str


class Progress(Model):
    iteration: int = 0
    status: Literal["running", "waiting", "completed", "failed", "cancelled"] = "running"
    started_at: AwareDatetime | None = None
    completed_at: AwareDatetime | None = None
    workflow_id: str = ""
    run_id: str = ""
    node: str = ""  # the node that is running
    node_seconds: dict[str, float] = {}
    failure: NodeFailure | None = None
