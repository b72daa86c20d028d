"""Print the speed table: `python -m benchmarks.speed worker`, `commands` or `memory`.

The floor is a workflow of 19 empty activities, on a server tuned as the embedded one is, with no
sandbox. The snapshots are those of Cloud-OpsBench and the MinIO recordings.
"""

import argparse
import asyncio
import gc
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Awaitable, Callable, Iterable
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil
from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from rca.runs.client import connect
from rca.runs.runner import Runner
from rca.runs.workers import Input
from rca.settings import Settings
from rca.sources.files.reading import read_input
from rca.state import Options, State
from testbed.datasets import WITH_LABELS, questions
from testbed.temporal import DevServer
from worker import Workers

RCA = (sys.executable, str(Path(__file__).parents[1] / "starter.py"))
BATCH = 100
FLOOR_AT_ONCE = 40


@activity.defn
async def nothing() -> None:
    pass


@workflow.defn
class Floor:
    @workflow.run
    async def run(self) -> None:
        for _ in range(19):
            await workflow.execute_activity(nothing, start_to_close_timeout=timedelta(seconds=20))


async def timed(jobs: Iterable[Callable[[], Awaitable[Any]]], at_once: int = 1) -> list[float]:
    waiting, seconds = iter(jobs), []

    async def lane() -> None:
        for job in waiting:
            began = time.perf_counter()
            await job()
            seconds.append(time.perf_counter() - began)

    await asyncio.gather(*(lane() for _ in range(at_once)))
    return seconds


async def floors(client: Client) -> tuple[float, float]:
    """The median of one run alone, and the time for each run of a batch."""

    def run() -> Awaitable[None]:
        return client.execute_workflow(Floor.run, id=uuid.uuid4().hex, task_queue="floor")

    async with Worker(
        client,
        task_queue="floor",
        workflows=[Floor],
        activities=[nothing],
        workflow_runner=UnsandboxedWorkflowRunner(),
    ):
        alone = statistics.median(await timed([run] * 30))
        began = time.perf_counter()
        await timed([run] * BATCH, FLOOR_AT_ONCE)
        return alone, (time.perf_counter() - began) / BATCH


def investigation(runner: Runner, path: Path, seed: int = 0) -> Callable[[], Awaitable[State]]:
    async def run() -> State:
        state = await runner.investigate(Input(read_input(path)[0], path), Options(seed=seed))
        assert state.workflow.status == "completed", state.workflow.failure
        return state

    return run


def command(folder: Path, *arguments: object, status: int = 0) -> tuple[float, float]:
    """The seconds and the peak megabytes of one command, not counting the server's memory."""
    began, peak = time.perf_counter(), 0
    with (folder / "output").open("w+") as output:
        process = psutil.Popen(
            [*RCA, *map(str, arguments)],
            cwd=folder,
            env=os.environ | {"RCA_DATA_DIR": str(folder / "data")},
            stdout=output,
            stderr=output,
        )
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        if process.returncode != status:
            sys.exit(f"rca {arguments[0]} failed:\n{(folder / 'output').read_text()}")
    return time.perf_counter() - began, peak / 1e6


def enlarge(snapshot: Path, to: Path, times: int) -> Path:
    """A copy with that many times the namespaces, and so the objects and logs, and the series."""
    shutil.copytree(snapshot, to)
    for namespace in (path for path in snapshot.iterdir() if path.is_dir()):
        for number in range(1, times):
            copy = shutil.copytree(namespace, to / f"{namespace.name}-{number}")
            for file in copy.glob("*.json"):
                listed = json.loads(file.read_bytes())
                for item in listed["items"]:
                    item["metadata"]["namespace"] = copy.name
                file.write_text(json.dumps(listed))
    if (metrics := to / "metrics.json").exists():
        reply = json.loads(metrics.read_bytes())
        places = ("namespace", "pod", "node", "instance", "server", "service")
        reply["data"]["result"] += [
            series | {"metric": {k: f"{v}-{n}" if k in places else v for k, v in labels.items()}}
            for n in range(1, times)
            for series in reply["data"]["result"]
            if (labels := series["metric"])
        ]
        metrics.write_text(json.dumps(reply))
    return to


async def worker_memory(temporal: Settings, client: Client, paths: list[Path], runs: int) -> str:
    """Megabytes of an `rca worker` process after each fifth of the runs."""
    address, queue = temporal.temporal.address, temporal.temporal.task_queue
    variables = {"RCA_TEMPORAL__ADDRESS": address, "RCA_TEMPORAL__TASK_QUEUE": queue}
    worker = psutil.Popen([*RCA, "worker"], env=os.environ | variables, stderr=subprocess.DEVNULL)
    try:
        runner, sizes = Runner(client, temporal, Workers(temporal)), []
        jobs = (investigation(runner, path, seed) for seed, path in enumerate(cycle(paths)))
        for _ in range(5):
            await timed(islice(jobs, runs // 5), temporal.temporal.concurrency)
            sizes.append(f"{worker.memory_info().rss / 1e6:.0f}")
        return f"{', '.join(sizes)} MB"
    finally:
        worker.kill()


def row(measure: str, result: str, target: str = "") -> None:
    print(f"| {measure} | {result} | {target} |", flush=True)


def against(seconds: float, floor: float) -> str:
    return f"{seconds:.2f} s, {seconds / floor:.1f} times the floor"


def size(snapshot: Path) -> int:
    return sum(path.stat().st_size for path in snapshot.rglob("*") if path.is_file())


async def on_a_worker(
    settings: Settings, client: Client, snapshots: list[Path], scratch: Path, floor: float
) -> None:
    workers = Workers(settings)
    runner = Runner(client, settings, workers)
    async with workers.shared(client):
        await investigation(runner, snapshots[0])()
        seconds = await timed(investigation(runner, path) for path in snapshots)
        name = f"One investigation on a running worker, {len(snapshots)} snapshots"
        row(f"{name}: median", against(statistics.median(seconds), floor), "2 times")
        high = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
        row("The same: 95th percentile", against(high, floor), "10 times")

        largest = max(snapshots, key=size)
        tenfold = enlarge(largest, scratch / "tenfold", 10)
        small, large = [
            min(await timed([investigation(runner, p)] * 2)) for p in (largest, tenfold)
        ]
        result = f"{large:.2f} s, {large / small:.1f} times its time"
        row(f"10 times the largest snapshot ({size(tenfold) / 1e6:.0f} MB)", result, "12 times")


def as_commands(snapshots: list[Path], scratch: Path, floor: float, floor_in_batch: float) -> None:
    def median_of(*arguments: str) -> float:
        return statistics.median(command(scratch, *arguments)[0] for _ in range(5))

    row("`rca demo` from a cold process", against(median_of("demo"), floor), "10 times")
    total, peak = command(scratch, "investigate", *snapshots)
    result = f"{against(total / len(snapshots), floor_in_batch)}; {peak:.0f} MB"
    row(f"{len(snapshots)} snapshots in one command, each", result, "3 times; 1 GB")
    row("`rca --help`", f"{median_of('--help'):.2f} s", "0.3 s")
    for arguments in (["list"], ["show"], ["search", "drive latency"]):
        row(f"`rca {arguments[0]}`", f"{median_of(*arguments):.2f} s", "2 s")


async def measure(part: str, snapshots: list[Path], scratch: Path, memory_runs: int) -> None:
    if part == "memory":
        async with DevServer(scratch) as server:  # the embedded one has no port for a worker
            result = await worker_memory(server.settings(), server.client, snapshots, memory_runs)
        row(f"Worker memory over {memory_runs:,} runs", result, "flat, under 1 GB")
        return
    embedded = Settings(data_dir=scratch / "server")
    async with connect(embedded) as (client, _):
        floor, floor_in_batch = await floors(client)
        row("Floor", f"{floor:.3f} s alone, {floor_in_batch:.3f} s each in a batch")
        cluster = embedded.model_copy(deep=True)
        cluster.temporal.address = client.service_client.config.target_host
        if part == "worker":
            await on_a_worker(cluster, client, snapshots, scratch, floor)
    if part == "commands":
        as_commands(snapshots, scratch, floor, floor_in_batch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("worker", "commands", "memory"))
    parser.add_argument("--snapshots", type=int, default=BATCH, help="taken evenly from the sets")
    parser.add_argument("--memory-runs", type=int, default=200)
    args = parser.parse_args()
    gc.set_threshold(50_000)  # as `rca worker` does
    found = [question.path for name in WITH_LABELS for question in questions(name)]
    snapshots = [found[n * len(found) // args.snapshots] for n in range(args.snapshots)]
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Measure | Result | Target, at most |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(args.part, snapshots, Path(scratch), args.memory_runs))


if __name__ == "__main__":
    main()
