"""The model's faults on a real Temporal server: it retries, and then the rule part stands."""

import pytest

from rca.report import markdown
from rca.runs.remote import handle_of
from rca.runs.request import options_from
from rca.runs.runner import Runner
from rca.runs.workers import Input
from testbed.chat import Http
from testbed.servers import free_port
from tests.llm.incidents import CAUSE, capable, full_drive, llm, log, unfamiliar
from worker import Workers


async def on_temporal(temporal, incident, model):
    settings = temporal.settings(llm=model)
    workers = Workers(settings)
    async with workers.shared(temporal.client):
        runner = Runner(temporal.client, settings, workers)
        return await runner.investigate(Input(incident), options_from(settings))


async def test_passing_faults_are_retried_by_temporal_after_the_wait_asked_for(temporal, chat):
    faults = [Http(503, "loading"), Http(429, "slow down", {"Retry-After": "0.25"})]
    chat.answer = lambda asked: faults.pop(0) if faults else capable()(asked)
    state = await on_temporal(temporal, unfamiliar(), llm(chat))

    assert state.rca.root_cause == CAUSE
    assert [(use.calls, use.error) for use in state.llm.nodes[:2]] == [(3, ""), (1, "")]
    history = await handle_of(temporal.client, state.workflow).fetch_history()
    starts = [event.activity_task_started_event_attributes for event in history.events]
    (retried,) = (start for start in starts if start.attempt > 1)
    assert retried.attempt == 3
    assert retried.last_failure.application_failure_info.next_retry_delay.ToMilliseconds() == 250


async def test_a_node_that_keeps_failing_goes_without_and_the_next_tries_again(temporal, chat):
    busy = Http(500, "out of memory", {"Retry-After": "0.01"})
    chat.answer = lambda asked: busy if asked.topic == "symptoms" else capable()(asked)
    state = await on_temporal(temporal, unfamiliar(), llm(chat))

    assert state.rca.root_cause == CAUSE
    assert [(use.node, use.calls) for use in state.llm.nodes if use.error] == [
        ("04 Symptom Analyzer", 3)
    ]
    assert "without the model" in markdown.render(state)


@pytest.mark.parametrize(
    ("fault", "message", "calls"),
    [
        ("key", "key was refused", 1),
        ("hang", "did not answer within", 2),
        ("dead", "cannot reach", 2),
    ],
)
async def test_a_lasting_fault_is_reported_once_and_not_met_again(
    temporal, chat, fault, message, calls
):
    chat.answer = chat.hang if fault == "hang" else lambda asked: Http(401)
    if fault == "dead":
        chat.url = f"http://127.0.0.1:{free_port()}/v1"
    model = llm(chat, timeout=0.3 if fault == "hang" else 60)
    state = await on_temporal(temporal, full_drive(log("EV-2", 20, "dn-02", "scan began")), model)

    assert (state.workflow.status, state.hypotheses[0].cause) == ("completed", "drive_full")
    assert sum(use.calls for use in state.llm.nodes) == calls
    assert len(state.llm.nodes) > 1
    assert {use.error for use in state.llm.nodes} == {state.llm.unavailable}
    assert markdown.render(state).count(message) == 1
