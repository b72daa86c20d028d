"""How one run was asked for, and how it went."""

from typing import Literal

from pydantic import AwareDatetime

from rca.state.base import Model


class Options(Model):
    """Choices for one run. They enter workflow history, so none is an address or a secret."""

    model: str = ""
    language: str = ""
    timezone: str = ""  # in which the reports show times
    mask_names: bool = False
    live: bool = False
    seed: int = 0  # for a fake incident
    wait_for_evidence: float = 0  # seconds


class NodeFailure(Model):
    node: str
    error: str
    bad_input: bool = False  # the fault is in what the user gave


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

    @property
    def ended(self) -> bool:
        return self.status not in ("running", "waiting")

    @property
    def started(self) -> float:
        """Unix seconds, for putting runs in order."""
        return self.started_at.timestamp() if self.started_at else 0
