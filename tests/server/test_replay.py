"""The server's workflows that release 0.1.0 began must go on under this code.

Each file is named after its workflow's id, which the ids of its runs are made from.
"""

import lzma
from pathlib import Path

import pytest
from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer

from worker import SANDBOX
from workflows.alerts import AlertGroup, PostedIncident


@pytest.mark.parametrize("start", ["INC-1", "KubePodCrashLooping"])
async def test_a_history_that_delivered_its_own_messages_replays(start):
    (path,) = Path(__file__).with_name("histories").glob(f"{start}-*.json.xz")
    text = lzma.decompress(path.read_bytes()).decode()
    assert "deliver_result" in text
    await Replayer(
        workflows=[AlertGroup, PostedIncident],
        data_converter=pydantic_data_converter,
        workflow_runner=SANDBOX,
    ).replay_workflow(WorkflowHistory.from_json(path.name.removesuffix(".json.xz"), text))
