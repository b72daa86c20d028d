"""Process faults against a real server. `benchmarks/faults.py` runs them at full size.

As a program: a worker that sends itself SIGKILL when it reaches the node that it is given.
"""

import asyncio
import signal
import socket
import sys
import time
from collections import Counter
from contextlib import asynccontextmanager

from temporalio import activity, client, worker

from rca.runs.client import dial
from rca.runs.remote import handle_of, pollers
from rca.runs.runner import Runner
from rca.runs.workers import Input
from rca.settings import Settings
from rca.state import Incident, Options
from rca.state.document import Document
from testbed.command import ROOT
from worker import Workers
from workflows.course import NODES
from workflows.nodes.collectors import PROBE, ROUTER


def partition(name="partition"):
    """It goes round the loop, so it passes through every node."""
    when = "2026-09-28T10:20:00Z"
    return Document(incident=Incident(id=name, scenario="network_partition", timestamp=when))


def findings(state):
    return state.model_dump(exclude={"workflow": True, "incident": {"id"}})


def investigate(server, settings, name="partition", watch=None):
    runner = Runner(server.client, settings, Workers(settings))
    return asyncio.create_task(runner.investigate(Input(partition(name)), Options(), watch))


@asynccontextmanager
async def worker_process(server, settings, dies_in=""):
    temporal = settings.temporal
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", __name__, temporal.address, temporal.task_queue, dies_in), cwd=ROOT
    )
    try:
        name = f"{process.pid}@{socket.gethostname()}"
        while name not in await pollers(server.client, temporal.task_queue):
            assert process.returncode is None
            await asyncio.sleep(0.1)
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def attempts(server, state):
    """Who finished each activity of a run, and on which attempt, as its history records."""
    events = (await handle_of(server.client, state.workflow).fetch_history()).events
    found = []
    for event in events:
        if event.HasField("activity_task_completed_event_attributes"):
            done = event.activity_task_completed_event_attributes
            planned = events[done.scheduled_event_id - 1].activity_task_scheduled_event_attributes
            began = events[done.started_event_id - 1].activity_task_started_event_attributes
            found.append((planned.activity_type.name, began.identity, began.attempt))
    return found


async def kill_during(server, node, expected, one_at_a_time):
    """Seconds from the kill until another worker has finished the run, as `expected`."""
    settings = server.settings()
    async with one_at_a_time, worker_process(server, settings, node.number) as doomed:
        run = investigate(server, settings)
        assert await doomed.wait() == -signal.SIGKILL
    killed = time.monotonic()
    async with Workers(settings).shared(server.client):
        state = await run
        seconds = time.monotonic() - killed

    assert findings(state) == findings(expected)
    done, planned = await attempts(server, state), await attempts(server, expected)
    assert [name for name, _, _ in done] == [name for name, _, _ in planned]
    repeated = [name for name, _, attempt in done if attempt > 1]
    assert repeated == ([] if node is ROUTER else [node.activity])
    return seconds


async def undisturbed(server):
    settings = server.settings()
    async with Workers(settings).shared(server.client):
        return await investigate(server, settings)


async def restart_server_during(server, count):
    settings = server.settings()
    async with worker_process(server, settings):
        runs = await _under_way(server, settings, count)
        server.kill()
        await server.start()
        return await asyncio.gather(*runs)


async def lose_one_of_two_workers(server, count):
    """The results, and how many activities each worker finished."""
    settings = server.settings()
    async with worker_process(server, settings) as first, worker_process(server, settings):
        runs = await _under_way(server, settings, count)
        first.kill()
        states = await asyncio.gather(*runs)
    return states, Counter([who for s in states for _, who, _ in await attempts(server, s)])


async def _under_way(server, settings, count):
    """Start the runs, and return when one is past its evidence and some have not ended."""
    reached = asyncio.Event()

    def watch(progress):
        if progress.iteration:
            reached.set()

    runs = [investigate(server, settings, f"run-{n}", None if n else watch) for n in range(count)]
    await asyncio.wait_for(reached.wait(), 120)
    assert not all(run.done() for run in runs), "the fault would come too late to show anything"
    return runs


class _Doom(client.Interceptor, worker.Interceptor):
    def __init__(self, number):
        self._node = next((node for node in NODES if node.number == number), None)

    def intercept_activity(self, next):
        node = self._node

        class Activity(worker.ActivityInboundInterceptor):
            async def execute_activity(self, input):
                result = await super().execute_activity(input)
                if node and activity.info().activity_type == node.activity:
                    signal.raise_signal(signal.SIGKILL)
                return result

        return Activity(next)

    def workflow_interceptor_class(self, input):
        node = self._node

        class Outbound(worker.WorkflowOutboundInterceptor):
            def start_activity(self, input):
                if node is ROUTER and input.activity == PROBE.activity:  # it has just decided
                    signal.raise_signal(signal.SIGKILL)
                return super().start_activity(input)

        class Inbound(worker.WorkflowInboundInterceptor):
            def init(self, outbound):
                super().init(Outbound(outbound))

        return Inbound


async def _serve(address, task_queue, dies_in):
    settings = Settings(temporal={"address": address, "task_queue": task_queue})
    config = (await dial(settings.temporal)).config() | {"interceptors": [_Doom(dies_in)]}
    await Workers(settings).shared(client.Client(**config)).run()


if __name__ == "__main__":
    asyncio.run(_serve(*sys.argv[1:]))
