"""The server's calls to Temporal, which fail quickly while it is down."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowExecutionStatus, WorkflowFailureError
from temporalio.common import WorkflowIDConflictPolicy, WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from rca.errors import RcaError
from rca.runs.request import as_code
from rca.server.ledger import Ref

log = logging.getLogger(__name__)

T = TypeVar("T")

# Alertmanager gives up on a notification after as little as 10 s, and must have time to retry.
PATIENCE = 3
# A worker asks for work at least once a minute. Temporal goes on listing it for five.
POLL_SECONDS = 75
IDLE_SECONDS = 5


class UnavailableError(RcaError):
    """Temporal did not confirm. The call may or may not have taken effect."""


class Link:
    def __init__(self, task_queue: str) -> None:
        self.client: Client | None = None  # until Temporal first answers
        self.workers = 1  # until Temporal has been asked
        self._task_queue = task_queue
        self._failing = False

    @property
    def up(self) -> bool:
        return bool(self.client) and not self._failing

    async def start(self, workflow: str, given: object, ref: Ref, **options: Any) -> bool:
        """Start the workflow, or join it. False if it has already ended."""
        async with self._call() as client:
            try:
                await client.start_workflow(
                    workflow,
                    given,
                    id=ref.workflow_id,
                    task_queue=self._task_queue,
                    id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                    id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                    static_summary=as_code(ref.id, 60),
                    **options,
                )
            except WorkflowAlreadyStartedError:
                return False
        return True

    async def signal(self, ref: Ref, name: str, *given: object) -> None:
        """Signal the workflow, unless it has ended."""
        async with self._call() as client:
            try:
                handle = client.get_workflow_handle(ref.workflow_id)
                await handle.signal(name, args=given)
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise

    async def is_running(self, ref: Ref) -> bool:
        async with self._call() as client:
            try:
                described = await client.get_workflow_handle(ref.workflow_id).describe()
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
                return False
        return described.status == WorkflowExecutionStatus.RUNNING

    async def result(self, ref: Ref, kind: type[T]) -> T | None:
        """Of a workflow that has ended; None if it failed, or Temporal has forgotten it."""
        async with self._call() as client:
            try:
                found: T = await client.get_workflow_handle(
                    ref.workflow_id, result_type=kind
                ).result()
            except WorkflowFailureError:
                return None
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
                return None
        return found

    async def look_for_workers(self) -> None:
        async with self._call() as client:
            asked = DescribeTaskQueueRequest(
                namespace=client.namespace,
                task_queue=TaskQueue(name=self._task_queue),
                report_stats=True,
            )
            queue = await client.workflow_service.describe_task_queue(asked)
        last_polls = [time.time() - poller.last_access_time.seconds for poller in queue.pollers]
        found = sum(ago < POLL_SECONDS for ago in last_polls)
        # A worker that was killed is noticed sooner by the work that it leaves lying.
        if (
            min(queue.stats.approximate_backlog_age.seconds, *last_polls, POLL_SECONDS)
            > IDLE_SECONDS
        ):
            found = 0
        if self.workers and not found:
            log.error("no worker is running", extra={"task_queue": self._task_queue})
        self.workers = found

    @asynccontextmanager
    async def _call(self) -> AsyncIterator[Client]:
        if not self.client:
            raise UnavailableError("Temporal has not answered since this server started")
        try:
            async with asyncio.timeout(PATIENCE):
                if self._failing:
                    # Unlike the call itself, this is not retried, so it fails at once.
                    await self.client.service_client.check_health()
                yield self.client
        except (RPCError, TimeoutError) as error:
            cause = str(error) or f"no answer in {PATIENCE} s"
            if not self._failing:
                log.error("Temporal is unavailable", extra={"cause": cause})
            self._failing = True
            raise UnavailableError(f"Temporal is unavailable: {cause}") from error
        if self._failing:
            log.info("Temporal is back")
        self._failing = False
