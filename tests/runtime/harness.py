"""Run the workflow with its real activities, some replaced under their real names."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from datetime import timedelta

from temporalio import activity
from temporalio.worker import Worker

from activities.guard import Guard
from rca.runs.request import PROGRESS, WORKFLOW, Request, start_options
from rca.settings import Settings
from rca.state import Incident, Options, Progress, State
from rca.state.document import Document
from testbed.temporal import unique
from worker import SANDBOX, Workers
from workflows.course import NODES
from workflows.investigation import Investigation


def fake(scenario):
    when = "2026-09-28T10:20:00Z"
    return Document(incident=Incident(id=scenario, scenario=scenario, timestamp=when))


def vague():
    """Nothing can be concluded from it, and no probe can add to it."""
    return Document(incident=Incident(id="vague", description="Uploads feel slow."))


def by_name(activities):
    return {getattr(each, "__temporal_activity_definition").name: each for each in activities}


def real(node):
    workers = Workers(Settings())
    return by_name(workers.collectors() + workers.reasoning)[node.activity]


def instead_of(node, behaviour):
    async def replacement(given):
        return await behaviour(given)

    replacement.__annotations__ = {"given": node.reads, "return": node.writes}
    return activity.defn(name=node.activity)(replacement)


@asynccontextmanager
async def started(client, document, *replacements, files_queue="", **options):
    workers, queue = Workers(Settings()), unique()
    activities = by_name([*workers.collectors(), *workers.reasoning, *replacements])
    request = Request(document=document, files_queue=files_queue, options=Options(**options))
    with ThreadPoolExecutor(4) as threads:
        async with Worker(
            client,
            task_queue=queue,
            workflows=[Investigation],
            activities=list(activities.values()),
            activity_executor=threads,
            max_concurrent_activities=4,
            max_heartbeat_throttle_interval=timedelta(seconds=0.2),
            build_id="test",
            interceptors=[Guard()],
            workflow_runner=SANDBOX,
        ):
            yield await client.start_workflow(
                WORKFLOW,
                request,
                id=queue,
                task_queue=queue,
                result_type=State,
                **start_options(document.incident, request.options),
            )


async def waiting(run):
    while (progress := await run.query(PROGRESS, result_type=Progress)).status != "waiting":
        assert not progress.ended, progress
        await asyncio.sleep(0.02)


async def scheduled(handle):
    """The number of each node that was run, in order."""
    events = (await handle.fetch_history()).events
    names = [e.activity_task_scheduled_event_attributes.activity_type.name for e in events]
    numbers = {node.activity: node.number for node in NODES}
    return [numbers[name] for name in names if name]
