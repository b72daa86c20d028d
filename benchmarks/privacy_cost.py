"""What keeping other users out of the embedded Temporal adds to an investigation.

    python -m benchmarks.privacy_cost

The three kinds of run alternate, so a busy machine slows them alike.
"""

import asyncio
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from rca.runs.client import connect
from rca.runs.runner import Runner
from rca.runs.seal import Seal
from rca.runs.workers import Input
from rca.settings import Settings
from rca.state import Incident, Options
from rca.state.document import Document
from testbed.temporal import DevServer
from worker import Workers

RUNS = 25


async def measure(folder: Path) -> None:
    settings = Settings(data_dir=folder / "data", knowledge={"embedding": {"model": "none"}})
    workers, seconds = Workers(settings), defaultdict(list)
    async with DevServer(folder) as open_to_all, connect(settings) as private:
        await Seal.create(folder / "key", open_to_all.client)
        clients = {
            "unprotected": open_to_all.client,
            "own network": private.client,
            "encrypted": Seal(folder / "key").applied_to(open_to_all.client),
        }
        if private.embedded.seal:  # this system does not allow it
            del clients["own network"]
        for n in range(RUNS):
            for name, client in clients.items():
                held = Input(Document(incident=Incident(id=f"{name} {n}", scenario="slow_drive")))
                began = time.perf_counter()
                await Runner(client, settings, workers).investigate(held, Options())
                seconds[name].append(time.perf_counter() - began)
    for name, times in seconds.items():
        ratios = (each / plain for each, plain in zip(times, seconds["unprotected"], strict=True))
        print(
            f"{name:>12}: {statistics.median(times):.2f} s, {statistics.median(ratios):.2f} times"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(scratch)))
