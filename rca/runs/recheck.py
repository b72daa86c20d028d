"""Start a recheck, or take up the open one that is the same, and wait for its result."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import nullcontext, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, Never

from temporalio.client import WorkflowFailureError, WorkflowHandle, WorkflowQueryFailedError
from temporalio.common import WorkflowIDConflictPolicy
from temporalio.service import RPCError

from rca.catalog import load_catalog
from rca.detect.signs import measure
from rca.errors import InputError, RcaError
from rca.reason.recheck import compare, request_for
from rca.runs.client import connect
from rca.runs.identity import run_digest
from rca.runs.remote import pollers
from rca.runs.runner import patiently, serving
from rca.runs.workers import Input, Workers
from rca.settings import Settings
from rca.sources.files.snapshot import SnapshotSource, capture_time
from rca.state import Options, State
from rca.state.document import Document, safe_name
from rca.state.raw import Scope
from rca.state.recheck import LATEST, WORKFLOW, Recheck, RecheckRequest

POLL_SECONDS = 2
LAST_LOOK = timedelta(minutes=15)  # past the deadline, for the last look and its retries


def time_limit(request: RecheckRequest) -> timedelta:
    return timedelta(seconds=request.watch) + LAST_LOOK


async def recheck_run(
    settings: Settings,
    workers: Workers,
    state: State,
    *,
    snapshot: Path | None = None,
    live: bool = False,
    watch: float = 0,
    hold: float = 0,
    progress: Callable[[Recheck], None] = lambda _: None,
) -> Recheck:
    """`live` allows the live sources for a run that was of files."""
    name = state.incident.id
    if state.workflow.status != "completed":
        raise InputError(f"the run of {name} is {state.workflow.status}, so it has no symptoms")
    if not (state.options.live or snapshot or live):
        raise InputError(f"{name} was read from files; give --snapshot PATH, or --live")
    request = request_for(state, watch, hold)
    if not request.symptoms:
        raise InputError(f"{name} has no symptom that a source can measure; investigate it again")
    if snapshot:
        return await asyncio.to_thread(_in_snapshot, request, snapshot, settings)
    return await _live(settings, workers, request, state.workflow.run_id, progress)


def _in_snapshot(request: RecheckRequest, path: Path, settings: Settings) -> Recheck:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    taken, then = capture_time([path], settings.timezone), request.incident.timestamp
    if not taken:
        raise InputError(f"{path}: nothing in it says when it was taken")
    if then and taken < then:
        raise InputError(f"{path} was taken before the incident, at {taken:%F %T %Z}")
    incident = request.incident.model_copy(update={"timestamp": taken})
    scope = Scope(incident=incident, environment=request.environment, target=request.target)
    raw = SnapshotSource(path, zone=settings.timezone).collect(scope)
    return compare(request, measure([raw], request, taken, load_catalog(*settings.catalog)))


async def _live(
    settings: Settings,
    workers: Workers,
    request: RecheckRequest,
    run_id: str,
    on_change: Callable[[Recheck], None],
) -> Recheck:
    same = run_digest(Input(Document(incident=request.incident)), Options(), settings)
    # A single look is always a fresh one.
    which = f"{request.watch:.0f}-{request.hold:.0f}-{same}" if request.watch else uuid.uuid4().hex
    workflow_id = f"{safe_name(request.incident.id)[:80]}-recheck-{run_id[:8]}-{which}"
    async with connect(settings) as temporal:
        client = temporal.client
        queue = workflow_id if temporal.embedded else settings.temporal.task_queue
        if not temporal.embedded and not await patiently(lambda: pollers(client, queue)):
            raise RcaError(f"no worker serves the queue {queue}; start `rca worker`")
        async with serving(workers.recheck(client, queue)) if temporal.embedded else nullcontext():
            handle = await patiently(
                lambda: client.start_workflow(
                    WORKFLOW,
                    request,
                    id=workflow_id,
                    task_queue=queue,
                    result_type=Recheck,
                    id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                    execution_timeout=time_limit(request),
                )
            )
            following = asyncio.create_task(_follow(handle, on_change)) if request.watch else None
            try:
                result: Recheck = await patiently(handle.result)
            except WorkflowFailureError as error:
                raise RcaError(f"the recheck did not finish: {error.cause}") from None
            finally:
                if following:
                    following.cancel()
            return result


async def _follow(handle: WorkflowHandle[Any, Any], on_change: Callable[[Recheck], None]) -> Never:
    verdict = ""
    while True:
        await asyncio.sleep(POLL_SECONDS)
        with suppress(RPCError, WorkflowQueryFailedError):
            latest = await handle.query(LATEST)  # None until the first look has ended
            if latest and latest["verdict"] != verdict:
                verdict = latest["verdict"]
                on_change(Recheck.model_validate(latest))
