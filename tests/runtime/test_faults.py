"""Workers and servers that die. `benchmarks/faults.py` does the same for every node, at size."""

import asyncio

import pytest

from testbed import crashes
from testbed.temporal import DevServer
from workflows.nodes import agents


@pytest.mark.slow
async def test_no_run_is_lost_with_a_worker_or_the_server(temporal, tmp_path):
    """At once, because each spends most of its time waiting for a timeout."""
    expected = await crashes.undisturbed(temporal)
    async with DevServer(tmp_path) as restarted:
        _, after_restart = await asyncio.gather(
            crashes.kill_during(temporal, agents.VALIDATION, expected, asyncio.Lock()),
            crashes.restart_server_during(restarted, 4),
        )
    assert [crashes.findings(state) for state in after_restart] == [crashes.findings(expected)] * 4
