"""What the commands need from `worker.py`, which this package may not import."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from temporalio.client import Client
    from temporalio.worker import Worker

    from rca.runs.alert_contract import Results
    from rca.settings import Settings
    from rca.state.document import Document


class Input(NamedTuple):
    """An incident, and the snapshot or file that it came from, if any."""

    document: "Document"
    path: Path | None = None


class Workers(Protocol):
    def shared(self, client: "Client") -> "Worker":
        """Everything, on the configured task queue. It drains when it is shut down."""

    def delivery(self, client: "Client", results: "Results") -> "Worker":
        """Keeping and delivering results, on the queue that `rca serve` polls. It drains too."""

    def private(self, client: "Client", task_queue: str, held: Input) -> "Worker":
        """Everything, for the one run whose input this process holds."""

    def recheck(self, client: "Client", task_queue: str) -> "Worker":
        """Only a recheck, for the command that waits for it."""

    def viewer(self, client: "Client", task_queue: str) -> "Worker":
        """Only the workflow, to answer queries about runs whose own worker has gone."""

    def files(self, client: "Client", task_queue: str, held: Input) -> "Worker":
        """Only the collectors, for that run, while other workers do the rest."""


MakeWorkers = Callable[["Settings"], Workers]
