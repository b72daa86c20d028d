"""However a node goes wrong, the run ends and keeps what it had learned."""

import asyncio
import time
from datetime import timedelta

import pytest
from temporalio import activity
from temporalio.client import WorkflowFailureError
from temporalio.exceptions import CancelledError

from rca.errors import InputError
from rca.runs.request import STATE
from rca.state import Detected, State, TimelineEntry
from tests.runtime.harness import fake, instead_of, real, scheduled, started, vague
from workflows.nodes import agents, collectors, transforms

PASSWORD = "hunter2hunter2"


async def test_retry_then_success(time_skipping):
    attempts, matrix = [], real(transforms.MATRIX)

    async def flaky(given):
        attempts.append(activity.info().attempt)
        if len(attempts) < 3:
            raise ConnectionError("reset")
        return await matrix(given)

    flaky_matrix = instead_of(transforms.MATRIX, flaky)
    async with started(time_skipping.client, fake("slow_drive"), flaky_matrix) as run:
        state = await run.result()
    assert attempts == [1, 2, 3]
    assert (state.workflow.status, state.rca.verdict) == ("completed", "identified")


async def test_retries_used_up(time_skipping):
    attempts = []

    async def broken(given):
        attempts.append(activity.info().attempt)
        raise KeyError(f"https://admin:{PASSWORD}@db") from OSError(f"password={PASSWORD}")

    broken_chain = instead_of(agents.CHAIN, broken)
    async with started(time_skipping.client, fake("slow_drive"), broken_chain) as run:
        state = await run.result()
    assert attempts == [1, 2, 3]
    assert (state.workflow.status, state.workflow.failure.node) == ("failed", "15 Causal Analyzer")
    assert "KeyError" in state.workflow.failure.error
    assert state.hypotheses[0].status == "SUPPORTED"
    assert state.rca.verdict == "inconclusive"
    events = (await run.fetch_history()).events
    assert not any(PASSWORD.encode() in event.SerializeToString() for event in events)


async def test_bad_input_is_not_tried_again(time_skipping):
    attempts = []

    async def refuse(given):
        attempts.append(activity.info().attempt)
        raise InputError("metrics.json: line 3: not JSON")

    async with started(
        time_skipping.client, vague(), instead_of(collectors.EXTRACT, refuse)
    ) as run:
        failure = (await run.result()).workflow.failure
    assert attempts == [1]
    assert (failure.error, failure.bad_input) == ("metrics.json: line 3: not JSON", True)


# The server skips no time while an activity is open, so these two shorten the limit instead.


async def test_a_node_that_never_answers_times_out(time_skipping, monkeypatch):
    async def hang(given):
        await asyncio.Future()

    monkeypatch.setitem(vars(transforms.TIMELINE), "timeout", 0.2)
    async with started(time_skipping.client, vague(), instead_of(transforms.TIMELINE, hang)) as run:
        failure = (await run.result()).workflow.failure
    assert failure.node == "05 Timeline Analyzer"
    assert failure.error == "it ran out of time on the last attempt"


async def test_nobody_serves_the_files(time_skipping, monkeypatch):
    monkeypatch.setattr("workflows.policy.FILES_WAIT", timedelta(seconds=0.2))
    async with started(time_skipping.client, vague(), files_queue="gone") as run:
        failure = (await run.result()).workflow.failure
    assert failure.node == "01 Incident Input"
    assert "run it again" in failure.error


async def test_a_result_of_the_wrong_shape(time_skipping):
    async def wrong(given):
        return {"timeline": "yesterday"}

    async with started(
        time_skipping.client, vague(), instead_of(transforms.TIMELINE, wrong)
    ) as run:
        failure = (await run.result()).workflow.failure
    assert failure.node == "05 Timeline Analyzer"
    assert "ValidationError" in failure.error


async def test_an_error_in_the_router(time_skipping, monkeypatch):
    monkeypatch.setattr("rca.reason.routing.sufficient", lambda *_: 1 / 0)
    async with started(time_skipping.client, vague()) as run:
        failure = (await run.result()).workflow.failure
    assert failure.node == "14 Decision Router"
    assert "ZeroDivisionError" in failure.error


async def test_a_state_too_large_for_temporal(time_skipping):
    async def huge(given):
        entry = TimelineEntry(timestamp="2026-01-01T00:00:00Z", event="x" * 1_999_000)
        return transforms.TimelineOut(timeline=[entry])

    huge_timeline = instead_of(transforms.TIMELINE, huge)
    async with started(time_skipping.client, fake("slow_drive"), huge_timeline) as run:
        state = await run.result()
    assert "2 MB" in state.workflow.failure.error
    assert state.symptoms


async def test_cancellation(time_skipping):
    reached = asyncio.Event()

    async def slow(given):
        reached.set()
        await asyncio.Future()

    slow_hypotheses = instead_of(agents.HYPOTHESES, slow)
    async with started(time_skipping.client, fake("slow_drive"), slow_hypotheses) as run:
        await reached.wait()
        await run.cancel()
        with pytest.raises(WorkflowFailureError) as ended:
            await run.result()
        state = await run.query(STATE, result_type=State)
    assert isinstance(ended.value.cause, CancelledError)
    assert state.workflow.status == "cancelled"
    assert state.symptoms
    assert (await scheduled(run))[-1] == "09"


@pytest.mark.slow
async def test_a_slow_node_in_a_thread_is_not_taken_for_dead(temporal, monkeypatch):
    monkeypatch.setattr("activities.guard.BEAT_SECONDS", 0.1)
    monkeypatch.setattr("workflows.policy.HEARTBEAT", timedelta(seconds=3))
    attempts = []

    @activity.defn(name=collectors.EXTRACT.activity)
    def slow(given):
        attempts.append(activity.info().attempt)
        time.sleep(4.5)
        return Detected()

    async with started(temporal.client, vague(), slow) as run:
        assert (await run.result()).workflow.status == "completed"
    assert attempts == [1]
