"""Record the histories that `test_replay.py` replays: `python -m tests.runtime.record`.

Record again only when breaking the runs that are open on users' clusters is intended.
"""

import asyncio
import lzma
import re
import tempfile
from pathlib import Path

from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter

from rca.runs.addition import read_addition
from rca.runs.request import ADD_EVIDENCE
from testbed.temporal import DevServer
from tests.runtime.harness import fake, instead_of, started, vague, waiting
from workflows.nodes import transforms

HISTORIES = Path(__file__).parent / "histories"


async def broken(given):
    raise ValueError("broken on purpose")


async def add_a_log(run):
    await waiting(run)
    await run.signal(ADD_EVIDENCE, read_addition(b"nothing unusual", "dmesg.txt", "node-3", ""))


async def record(client, name, document, *replacements, meanwhile=None, **options):
    async with started(client, document, *replacements, **options) as run:
        if meanwhile:
            await meanwhile(run)
        await run.result()
    # Stack traces name this machine's folders, and replay does not read them.
    history = re.sub(
        r'"stackTrace": ".*"', '"stackTrace": ""', (await run.fetch_history()).to_json()
    )
    (HISTORIES / f"{name}.json.xz").write_bytes(lzma.compress(history.encode()))


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with DevServer(Path(folder)) as server:
            # Under a fixed name, so that the histories say nothing of this machine.
            client = await Client.connect(
                server.address, identity="recorder", data_converter=pydantic_data_converter
            )
            await record(client, "one-round", fake("slow_drive"))
            await record(client, "two-rounds", fake("network_partition"))
            await record(client, "waited", vague(), meanwhile=add_a_log, wait_for_evidence=3)
            await record(client, "failed", vague(), instead_of(transforms.MATRIX, broken))


if __name__ == "__main__":
    asyncio.run(main())
