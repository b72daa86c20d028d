"""A live scan against kubectl, and real logs against a bare loop: `python -m benchmarks.scan`.

The cluster is a real API server that holds 5,000 pods in 200 namespaces, 50 of which have a fault.
It has no kubelets, so each request for a log fails at once.
"""

import argparse
import gc
import json
import tempfile
import time
from collections import defaultdict, deque
from pathlib import Path

from benchmarks.speed import command
from rca.catalog import load_catalog
from rca.detect.logs.reducer import LogReducer
from rca.detect.naming import Names
from rca.kube.graph import Graph
from rca.kube.topology import add_topology
from rca.sources.files.snapshot import SnapshotSource
from rca.sources.kubernetes.objects import READABLE
from rca.state import Incident
from rca.state.raw import Scope
from testbed.datasets import unpacked
from testbed.kubernetes import kubernetes
from testbed.outage import cluster_with_faults


def live(scratch: Path, namespaces: int, runs: int) -> None:
    objects = cluster_with_faults(namespaces, faulty := namespaces // 4, time.time())
    with kubernetes(scratch / "kubernetes") as cluster, cluster.holding(objects):
        served = cluster.kubectl("api-resources", "-o", "name").split()
        served = {name.partition(".")[0] for name in served}
        kinds = ",".join(kind.plural for kind in READABLE if kind.plural in served)
        floors, scans = [], []
        for _ in range(runs):
            began = time.perf_counter()
            cluster.kubectl("get", kinds, "-A", "-o", "json")
            floors.append(time.perf_counter() - began)
            scans.append(command(scratch, "scan", "--kubeconfig", cluster.admin, status=3))
    (result, *_) = scratch.glob("rca-out/*/scan.json")
    found = len(json.loads(result.read_bytes())["faults"])
    (seconds, peak), floor = min(scans), min(floors)
    print(f"kubectl get: {floor:.1f} s. Scan: {seconds:.1f} s, {seconds / floor:.1f} times that;")
    print(f"{peak:.0f} MB; {found} of {faulty} faults.")


def logs(capture: Path, runs: int) -> None:
    def bare() -> None:
        for path in paths:
            with path.open(errors="replace") as file:
                for _ in file:
                    pass

    def cpu(job) -> float:
        began = time.process_time()
        job()
        return time.process_time() - began

    def reduce(lines) -> None:
        reducer = LogReducer(Names(graph), catalog)
        for line in lines:
            reducer.add(line)
        deque(reducer.evidence(reducer.latest), 0)

    gc.set_threshold(50_000)  # as the command does
    paths, catalog, seconds = list(capture.rglob("*.log")), load_catalog(), defaultdict(list)
    for _ in range(runs):
        raw, lines = SnapshotSource(capture).collect(Scope(incident=Incident())), []
        add_topology(raw.objects, graph := Graph())
        seconds["Bare loop"].append(cpu(bare))
        seconds["Reading"].append(cpu(lambda: lines.extend(raw.logs)))  # noqa: B023
        seconds["Reducing"].append(cpu(lambda: reduce(lines)))  # noqa: B023
    print(f"{len(lines):,} lines")
    for name, taken in seconds.items():
        print(f"{name}: {min(taken):.3f} s, {min(taken) / min(seconds['Bare loop']):.1f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("live", "logs"), help="default: both")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--namespaces", type=int, default=200, help="each has 25 pods")
    args = parser.parse_args()
    if args.part != "logs":
        with tempfile.TemporaryDirectory() as scratch:
            live(Path(scratch), args.namespaces, args.runs)
    if args.part != "live":
        logs(next(unpacked("real-captures").glob("*/mustgather-*")), args.runs)


if __name__ == "__main__":
    main()
