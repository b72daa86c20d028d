"""`--wait-for-evidence` and the signal that `rca add-evidence` sends."""

from datetime import timedelta

import pytest

from rca.errors import InputError
from rca.runs.addition import read_addition
from rca.runs.request import ADD_EVIDENCE
from tests.runtime.harness import fake, scheduled, started, vague, waiting

KERNEL_LOG = b"""\
Linux version 6.8.0 password=hunter2hunter2
Media and Data Integrity Errors:    0
blk_update_request: I/O error, dev nvme2n1, sector 2048 op 0x0:(READ)
"""


def duration(state):
    return state.workflow.completed_at - state.workflow.started_at


async def test_it_gives_up_when_the_time_is_over(time_skipping):
    async with started(time_skipping.client, vague(), wait_for_evidence=1800) as run:
        state = await run.result()
    assert timedelta(minutes=30) <= duration(state) < timedelta(minutes=32)
    assert (state.workflow.status, state.rca.verdict) == ("completed", "inconclusive")


async def test_it_does_not_wait_when_it_is_sure(time_skipping):
    async with started(
        time_skipping.client, fake("network_partition"), wait_for_evidence=1800
    ) as run:
        state = await run.result()
    assert "14b" in await scheduled(run)
    assert not any(e.HasField("timer_started_event_attributes") for e in await events(run))
    assert state.rca.verdict == "identified"


async def events(run):
    return (await run.fetch_history()).events


async def test_added_text_starts_a_round_and_the_deadline_stands(time_skipping):
    async with started(time_skipping.client, vague(), wait_for_evidence=1800) as run:
        await waiting(run)
        await time_skipping.sleep(600)
        await run.signal(ADD_EVIDENCE, read_addition(KERNEL_LOG, "dmesg.txt", "node-3", ""))
        state = await run.result()
    assert state.workflow.iteration == 2
    assert duration(state) < timedelta(minutes=32)
    assert {item.raw[:18] for item in state.logs if item.abnormal} == {"blk_update_request"}
    assert any("Linux version" in item.raw for item in state.logs)
    assert state.hypotheses[0].entity.node == "node-3"
    assert not any(b"hunter2" in event.SerializeToString() for event in await events(run))


async def test_added_items_never_replace_what_the_run_has(time_skipping):
    document = vague()
    document.logs = read_addition(b"logs: [{id: EV-001, raw: first}]", "a.yaml", "", "").logs
    more = read_addition(b"logs: [{id: EV-001, raw: second}, {id: MINE, raw: third}]", "b", "", "")
    async with started(time_skipping.client, document, wait_for_evidence=60) as run:
        await waiting(run)
        await run.signal(ADD_EVIDENCE, more)
        state = await run.result()
    assert {i.id: i.raw for i in state.logs} == {
        "EV-001": "first",
        "EV-002": "second",
        "MINE": "third",
    }


def test_output_that_powershell_saved_is_read_and_loses_its_secrets():
    (item,) = read_addition(KERNEL_LOG.decode().encode("utf-16"), "dmesg.txt", "node-3", "").logs
    assert item.raw.startswith("Linux version 6.8.0 password=[redacted]\n")


@pytest.mark.parametrize(
    ("data", "entity", "message"),
    [
        (KERNEL_LOG, "", "--entity"),
        (b" \n", "node-3", "holds no evidence"),
        (b"line\n" * 100_000, "node-3", "over 256 KB"),
    ],
    ids=["text about nothing", "empty", "large"],
)
def test_what_cannot_be_added(data, entity, message):
    with pytest.raises(InputError, match=message):
        read_addition(data, "smart.txt", entity, "")
