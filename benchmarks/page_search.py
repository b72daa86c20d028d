"""How long the server's list takes to answer a search, over HTTP, with many investigations.

python -m benchmarks.page_search [--investigations 10000]
"""

import argparse
import asyncio
import json
import statistics
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from rca.server import search
from rca.server.database import open_database
from rca.server.ledger import Ledger
from rca.sources.files.alerts import parse_alerts
from rca.state import State
from testbed.alerts import alert, webhook
from testbed.serving import server_settings, serving
from testbed.temporal import DevServer

DAY = 86400


def fill(folder: Path, count: int) -> None:
    """Five alerts each, over 100 days."""
    with open_database(folder) as db:
        ledger = Ledger(db, window=600)
        for n in range(count):
            place = {"namespace": f"team-{n % 200}", "node": f"worker-{n % 300}", "job": "kubelet"}
            alerts = [alert(f"Alert{(n + k) % 90}", pod=f"app{n}-{k}", **place) for k in range(5)]
            (ref,) = ledger.route(parse_alerts(json.dumps(webhook(*alerts)).encode())).pending
            ledger.taken(ref, ledger.offered(ref))
            verdict = "inconclusive" if n % 4 else "identified"
            cause = f"Pod app{n}-0 is killed for using more memory than its limit."
            state = State(
                rca={"verdict": verdict, "root_cause": cause}, workflow={"status": "completed"}
            )
            with db:
                search.index_result(db, ref.id, state)
                db.execute(
                    """UPDATE investigations SET opened = ?, result = ?, closes = 0, due = NULL
                    WHERE id = ?""",
                    (
                        time.time() - 100 * DAY * (1 - n / count),
                        state.outline().model_dump_json(exclude_defaults=True),
                        ref.id,
                    ),
                )


async def measure(count: int, folder: Path) -> None:
    fill(folder, count)
    yesterday = f"{datetime.fromtimestamp(time.time() - DAY, UTC):%Y-%m-%d}"
    searches = {
        "no filter": {},
        "a namespace": {"q": "team-17"},
        "a node, yesterday": {"q": "worker-1", "since": yesterday, "until": yesterday},
        "a word that none has": {"q": "nowhere"},
        "three words that all have": {"q": "memory kubelet warning"},
        "status and verdict": {"status": "done", "verdict": "identified"},
    }
    async with DevServer(folder) as temporal, serving(server_settings(temporal, folder)) as api:
        for name, query in searches.items():
            wall, cpu = [], []
            for _ in range(9):
                began, used = time.perf_counter(), time.process_time()
                (await api.get("/", params=query)).raise_for_status()
                wall.append((time.perf_counter() - began) * 1000)
                cpu.append((time.process_time() - used) * 1000)
            print(
                f"{name:>26}: median {statistics.median(wall):4.0f} ms, "
                f"of which CPU {statistics.median(cpu):4.0f} ms"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--investigations", type=int, default=10_000)
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(parser.parse_args().investigations, Path(folder)))


if __name__ == "__main__":
    main()
