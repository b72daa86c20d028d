"""The Temporal worker. `python worker.py` is `rca worker`."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

from temporalio.client import Client
from temporalio.worker import (
    PollerBehaviorSimpleMaximum,
    UnsandboxedWorkflowRunner,
    Worker,
    WorkflowRunner,
)
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions

from activities.agents import Agents
from activities.alerts import Alerts
from activities.collectors import Collectors
from activities.delivery import Delivery
from activities.guard import BEAT_SECONDS, Guard
from activities.live import Live
from activities.recheck import Rechecks
from activities.retrieval import Retrieval
from activities.routing import Routing
from activities.transforms import Transforms
from rca import __version__, cli
from rca.catalog import Catalog, load_catalog
from rca.runs.alert_contract import server_queue
from rca.runs.workers import Input
from rca.settings import Settings
from workflows.alerts import AlertGroup, PostedIncident
from workflows.investigation import Investigation
from workflows.recheck import Rechecking

if TYPE_CHECKING:
    from rca.runs.alert_contract import Results

Activities = list[Callable[..., Any]]

ACTIVITY_SLOTS = 32
# Each cached run holds its whole state; a run that is dropped is replayed from its history.
CACHED_RUNS = 64
# One run keeps no more polls busy, and each that is opened and cancelled is work for the server.
ONE_RUN: dict[str, Any] = {
    "workflow_task_poller_behavior": PollerBehaviorSimpleMaximum(2),
    "activity_task_poller_behavior": PollerBehaviorSimpleMaximum(1),
}
# The models are the same classes on both sides of the sandbox, and are not imported for each run.
SANDBOX = SandboxedWorkflowRunner(
    restrictions=SandboxRestrictions.default.with_passthrough_modules("rca", "workflows.nodes")
)


def activities_of(*owners: object) -> Activities:
    return [
        getattr(owner, name)
        for owner in owners
        for name, member in vars(type(owner)).items()
        if hasattr(member, "__temporal_activity_definition")
    ]


class Workers:
    """Makes workers that share one catalog, one index, one model client and one set of threads."""

    def __init__(self, settings: Settings, catalog: Catalog | None = None) -> None:
        self._settings = settings
        self._catalog = catalog or load_catalog(*settings.catalog)
        self._guard = Guard()
        self._threads = ThreadPoolExecutor(ACTIVITY_SLOTS, "activity")

    def shared(self, client: Client) -> Worker:
        temporal = self._settings.temporal
        alerts = activities_of(Alerts(self._settings, self._catalog))
        return self._worker(
            client,
            temporal.task_queue,
            workflows=[Investigation, AlertGroup, PostedIncident, Rechecking],
            activities=self.collectors() + self.reasoning + alerts + self._rechecks,
            graceful_shutdown_timeout=timedelta(seconds=temporal.drain_seconds),
        )

    def delivery(self, client: Client, results: "Results") -> Worker:
        temporal = self._settings.temporal
        return self._worker(
            client,
            server_queue(temporal.task_queue),
            activities=activities_of(Delivery(results)),
            graceful_shutdown_timeout=timedelta(seconds=temporal.drain_seconds),
        )

    def private(self, client: Client, task_queue: str, held: Input) -> Worker:
        activities = self.collectors(held) + self.reasoning
        # The sandbox would import the workflow twice for this one run. Tests replay it in one.
        return self._worker(
            client,
            task_queue,
            workflow_runner=UnsandboxedWorkflowRunner(),
            workflows=[Investigation],
            activities=activities,
            **ONE_RUN,
        )

    def files(self, client: Client, task_queue: str, held: Input) -> Worker:
        return self._worker(client, task_queue, activities=self.collectors(held), **ONE_RUN)

    def recheck(self, client: Client, task_queue: str) -> Worker:
        return self._worker(
            client, task_queue, workflows=[Rechecking], activities=self._rechecks, **ONE_RUN
        )

    def viewer(self, client: Client, task_queue: str) -> Worker:
        return self._worker(client, task_queue, workflows=[Investigation])

    def collectors(self, held: Input | None = None) -> Activities:
        return activities_of(Collectors(self._settings, self._catalog, held))

    @cached_property
    def reasoning(self) -> Activities:
        kinds = (Live, Agents, Retrieval, Transforms)
        return activities_of(Routing(), *(kind(self._settings, self._catalog) for kind in kinds))

    @property
    def _rechecks(self) -> Activities:
        return activities_of(Rechecks(self._settings, self._catalog))

    def _worker(
        self,
        client: Client,
        task_queue: str,
        workflow_runner: WorkflowRunner = SANDBOX,
        **chosen: Any,
    ) -> Worker:
        return Worker(
            client,
            task_queue=task_queue,
            build_id=__version__,  # the default hashes every loaded module, which takes a second
            interceptors=[self._guard],
            workflow_runner=workflow_runner,
            activity_executor=self._threads,
            max_concurrent_activities=ACTIVITY_SLOTS,
            max_cached_workflows=CACHED_RUNS,
            max_heartbeat_throttle_interval=timedelta(seconds=BEAT_SECONDS),
            # How long a run waits for a dead worker that had it cached.
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=2),
            **chosen,
        )


if __name__ == "__main__":
    sys.exit(cli.main(Workers, ["worker", *sys.argv[1:]]))
