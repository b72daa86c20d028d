"""Start an investigation, or take up the open one that is the same, and wait for its result."""

import asyncio
import logging
import math
import socket
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext
from datetime import UTC, datetime, timedelta
from typing import Never, TypeVar

from pydantic_core import to_json
from temporalio.client import Client, WorkflowFailureError, WorkflowQueryFailedError
from temporalio.exceptions import CancelledError, TerminatedError, WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import Worker

from rca.errors import RcaError
from rca.runs import request as names
from rca.runs.identity import run_digest
from rca.runs.remote import Handle, handle_of, pollers
from rca.runs.request import INLINE_LIMIT, STATED_LIMIT, Request, Revision, start_options
from rca.runs.store import Store
from rca.runs.workers import Input, Workers
from rca.settings import Settings
from rca.state import Incident, NodeFailure, Options, Progress, State
from rca.state.document import Document, safe_name

log = logging.getLogger(__name__)

T = TypeVar("T")
Watcher = Callable[[Progress], None]

OUTAGE_SECONDS = 120  # how long Temporal may be away before the command gives up
NO_WORKER_SECONDS = 20
POLL_SECONDS = 0.25
CARRY_ON = "the same command carries on with the run"

_PASSING = (
    RPCStatusCode.UNAVAILABLE,
    RPCStatusCode.DEADLINE_EXCEEDED,
    RPCStatusCode.CANCELLED,
    RPCStatusCode.RESOURCE_EXHAUSTED,
    RPCStatusCode.UNKNOWN,
)


class Runner:
    def __init__(self, client: Client, settings: Settings, workers: Workers) -> None:
        self._client = client
        self._settings = settings
        self._workers = workers
        self._store = Store(settings.data_dir)

    async def investigate(
        self,
        held: Input,
        options: Options,
        watch: Watcher | None = None,
        revision: Revision | None = None,
    ) -> State:
        """The state at the end of the run, which the caller saves."""
        if reason := _too_large(held.document):
            return _refused(held.document, reason)
        digest = await asyncio.to_thread(run_digest, held, options, self._settings, revision)
        incident = held.document.incident
        workflow_id = f"{safe_name(incident.id)[:80]}-{digest}"
        request, task_queue, worker = self._place(held, options, digest)
        request.revision = revision

        def start() -> Awaitable[Handle]:
            return self._client.start_workflow(
                names.WORKFLOW,
                request,
                id=workflow_id,
                task_queue=task_queue,
                result_type=State,
                **start_options(incident, options),
            )

        async with serving(worker) if worker else nullcontext():
            while True:
                try:
                    run_id, resumed = (await patiently(start)).result_run_id, False
                except WorkflowAlreadyStartedError as open_run:
                    run_id, resumed = open_run.run_id, True
                log.info("%s %s", "resumed" if resumed else "started", workflow_id)
                run = Progress(
                    workflow_id=workflow_id, run_id=run_id or "", started_at=datetime.now(UTC)
                )
                opened = State(incident=incident, workflow=run)
                await asyncio.to_thread(self._store.save, opened)
                try:
                    return await self._result(handle_of(self._client, run), watch)
                except WorkflowFailureError as error:
                    failure = NodeFailure(node="Temporal", error=str(error.cause))
                    run.status, run.failure = "failed", failure
                    if not resumed or isinstance(error.cause, TerminatedError):
                        return opened
                    # It expired while nobody ran it, or another release began it: start afresh.
                    await asyncio.to_thread(self._store.save, opened)

    def _place(
        self, held: Input, options: Options, digest: str
    ) -> tuple[Request, str, Worker | None]:
        """The request, the workflow's task queue, and this process's part in the run."""
        temporal = self._settings.temporal
        own_queue = f"rca-{socket.gethostname()}-{digest}"
        request = Request(files_queue=own_queue, options=options)
        if not temporal.address:  # a queue for each run, so that no other command's settings apply
            return request, own_queue, self._workers.private(self._client, own_queue, held)
        if held.path or len(held.document.model_dump_json().encode()) > INLINE_LIMIT:
            return request, temporal.task_queue, self._workers.files(self._client, own_queue, held)
        inline = Request(document=held.document, options=options)
        return inline, temporal.task_queue, None

    async def _result(self, handle: Handle, watch: Watcher | None) -> State:
        result = asyncio.create_task(patiently(handle.result))
        helpers: list[asyncio.Task[State]] = (
            [asyncio.create_task(_follow(handle, watch))] if watch else []
        )
        if self._settings.temporal.address:
            helpers.append(asyncio.create_task(self._insist_on_a_worker()))
        try:
            done, _ = await asyncio.wait([result, *helpers], return_when=asyncio.FIRST_COMPLETED)
            return (result if result in done else done.pop()).result()
        except WorkflowFailureError as error:
            if not isinstance(error.cause, CancelledError):
                raise
            so_far: State = await patiently(lambda: handle.query(names.STATE, result_type=State))
            return so_far
        finally:
            for task in (result, *helpers):
                task.cancel()

    async def _insist_on_a_worker(self) -> Never:
        queue = self._settings.temporal.task_queue
        misses = 0
        while misses < 4:
            await asyncio.sleep(NO_WORKER_SECONDS / 4)
            misses = 0 if await patiently(lambda: pollers(self._client, queue)) else misses + 1
        raise RcaError(f"no worker serves the queue {queue}; start `rca worker`, and {CARRY_ON}")


def _too_large(document: Document) -> str:
    """Evidence is reduced before it enters history, but what the incident states goes in whole."""
    sizes = {
        f"{part}.{field}": len(to_json(value))
        for part in ("incident", "environment", "target")
        for field, value in getattr(document, part)
    }
    if sum(sizes.values()) <= STATED_LIMIT:
        return ""
    largest = max(sizes, key=sizes.__getitem__)
    return (
        f"{largest}: {sizes[largest] // 1024:,} KB, and the incident, environment and target may "
        f"have {STATED_LIMIT // 1024} KB in all; keep the part that matters"
    )


def _refused(document: Document, reason: str) -> State:
    incident = Incident(id=document.incident.id[:200])
    failure = NodeFailure(
        node="01 Incident Input", error=f"{incident.id}: {reason}", bad_input=True
    )
    run = Progress(status="failed", failure=failure, started_at=datetime.now(UTC))
    run.run_id = str(uuid.uuid4())
    return State(incident=incident, workflow=run)


@asynccontextmanager
async def serving(worker: Worker) -> AsyncIterator[None]:
    """Ctrl-C may land during the shutdown, and one left half done hangs the process at exit."""
    try:
        async with worker:
            yield
    finally:
        await worker.shutdown()


async def _follow(handle: Handle, watch: Watcher) -> Never:
    while True:
        await asyncio.sleep(POLL_SECONDS)
        try:
            patience = timedelta(seconds=5)
            watch(await handle.query(names.PROGRESS, result_type=Progress, rpc_timeout=patience))
        except (RPCError, WorkflowQueryFailedError) as error:
            log.info("no progress to show: %s", error)


async def patiently(call: Callable[[], Awaitable[T]]) -> T:
    """Outlast a restart of the server."""
    first = last = -math.inf
    while True:
        try:
            return await call()
        except RPCError as error:
            now = time.monotonic()
            # A long wait for a result may meet several outages; each gets its own time.
            first, last = (now if now - last > OUTAGE_SECONDS else first), now
            if error.status not in _PASSING or now - first > OUTAGE_SECONDS:
                raise RcaError(f"Temporal: {error.message}; {CARRY_ON}") from error
            await asyncio.sleep(1)
