"""Runs as Temporal knows them: open ones, and those begun on other machines."""

from datetime import timedelta
from typing import Any

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client, WorkflowExecutionStatus, WorkflowHandle
from temporalio.service import RPCError, RPCStatusCode

from rca.errors import RcaError
from rca.runs.request import ADD_EVIDENCE, OUTLINE, STATE, WORKFLOW, Addition
from rca.state import Progress, State

Handle = WorkflowHandle[Any, State]

SEARCHED = 2000  # how many of the newest runs a name is looked for in


def handle_of(client: Client, run: Progress) -> Handle:
    return client.get_workflow_handle(run.workflow_id, run_id=run.run_id, result_type=State)


async def pollers(client: Client, task_queue: str) -> set[str]:
    """The workers that have asked this queue for work in the last few minutes."""
    asked = DescribeTaskQueueRequest(
        namespace=client.namespace,
        task_queue=TaskQueue(name=task_queue),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
    )
    return {p.identity for p in (await client.workflow_service.describe_task_queue(asked)).pollers}


async def outlines(
    client: Client, limit: int, name: str | None = None, only_open: bool = False
) -> list[State]:
    """As `Store.outlines`, from the memo that each run keeps, but in no certain order."""
    query = f"WorkflowType = '{WORKFLOW}'" + " AND ExecutionStatus = 'Running'" * only_open
    found = []
    try:
        async for run in client.list_workflows(query, limit=SEARCHED if name else limit):
            outline: State | None = await run.memo_value(OUTLINE, None, type_hint=State)
            if outline and name in (None, outline.incident.id, run.id, run.run_id):
                if run.status != WorkflowExecutionStatus.RUNNING and not outline.workflow.ended:
                    outline.workflow.status = "failed"  # terminated, or out of time
                found.append(outline)
    except RPCError as error:
        raise RcaError(f"Temporal: {error.message}") from error
    return found


async def whole(client: Client, outline: State) -> State:
    """A run's result; for an open run its state so far, or its outline if no worker has it."""
    handle = handle_of(client, outline.workflow)
    try:
        if (await handle.describe()).status == WorkflowExecutionStatus.COMPLETED:
            return await handle.result()
        state: State = await handle.query(
            STATE, result_type=State, rpc_timeout=timedelta(seconds=2)
        )
    except RPCError as error:
        if error.status == RPCStatusCode.NOT_FOUND:
            raise RcaError(f"{outline.incident.id} never finished; run it again") from error
        return outline
    return state


async def add_evidence(client: Client, name: str, addition: Addition) -> bool:
    """Signal the newest open run that the name could mean. False if there is none."""
    runs = await outlines(client, SEARCHED, name, only_open=True)
    if not runs:
        return False
    newest = max(runs, key=lambda run: run.workflow.started)
    try:
        await handle_of(client, newest.workflow).signal(ADD_EVIDENCE, addition)
    except RPCError as error:
        if error.status == RPCStatusCode.NOT_FOUND:
            return False
        raise RcaError(f"Temporal: {error.message}") from error
    return True
