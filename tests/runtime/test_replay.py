"""Runs that were begun on earlier code must go on under this code."""

import lzma

import pytest
from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer
from temporalio.workflow import NondeterminismError

from rca.sources import registry
from rca.sources.source import LiveSource
from tests.runtime.record import HISTORIES
from worker import SANDBOX
from workflows.investigation import Investigation


async def replay(name, change=lambda text: text):
    text = lzma.decompress((HISTORIES / f"{name}.json.xz").read_bytes()).decode()
    replayer = Replayer(
        workflows=[Investigation], data_converter=pydantic_data_converter, workflow_runner=SANDBOX
    )
    await replayer.replay_workflow(WorkflowHistory.from_json(name, change(text)))


@pytest.mark.parametrize("name", ["one-round", "two-rounds", "waited", "failed", "live"])
async def test_a_recorded_history_replays(name):
    await replay(name)


async def test_a_history_of_another_course_does_not():
    with pytest.raises(NondeterminismError):
        await replay("one-round", lambda text: text.replace("timeline_analyzer", "another_node"))


async def test_a_live_history_replays_after_a_source_is_added(monkeypatch):
    class Added(LiveSource):
        name = title = "added"
        read = None

    monkeypatch.setattr(registry, "SOURCES", (*registry.SOURCES, Added()))
    await replay("live")
