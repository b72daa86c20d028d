"""Workers and servers that die. `benchmarks/faults.py` does the same for every node, at size."""

import asyncio

from tests.support import faults
from tests.support.temporal import DevServer
from workflows.nodes import agents


async def test_no_run_is_lost_with_a_worker_or_the_server(temporal, tmp_path):
    """At once, because each spends most of its time waiting for a timeout."""
    expected = await faults.undisturbed(temporal)
    async with DevServer(tmp_path) as restarted:
        _, after_restart = await asyncio.gather(
            faults.kill_during(temporal, agents.VALIDATION, expected, asyncio.Lock()),
            faults.restart_server_during(restarted, 4),
        )
    assert [faults.findings(state) for state in after_restart] == [faults.findings(expected)] * 4
