"""The record of changes on a real API server with 5,000 pods and 50 updates a second.

    python -m benchmarks.history

Of every ten updates, nine are status reports of pods and one sets a ConfigMap to a new number.
The watcher runs as a process of its own. It is killed once, and so is the API server.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from statistics import median

import httpx
import psutil

from rca.settings import Settings
from rca.sources.history import store
from rca.sources.history.watching import remembering
from testbed.command import ROOT, eventually
from testbed.kubernetes import kubernetes
from testbed.servers import answers, running

NAMESPACES, WORKLOADS, REPLICAS = 20, 25, 10
RATE, WRITERS = 50, 5


def site():
    def item(name, **fields):
        metadata = {
            "name": name,
            "labels": {"app": app},
            "creationTimestamp": "2020-01-01T00:00:00Z",
        }
        if owner := fields.pop("owner", None):
            reference = {"apiVersion": "apps/v1", "kind": owner[0], "name": owner[1], "uid": "1"}
            metadata["ownerReferences"] = [reference | {"controller": True}]
        return {"metadata": metadata, **fields}

    objects = {plural: {} for plural in ("deployments", "replicasets", "pods", "configmaps")}
    for namespace in (f"team-{n}" for n in range(NAMESPACES)):
        own = {plural: listed.setdefault(namespace, []) for plural, listed in objects.items()}
        for app in (f"app-{n}" for n in range(WORKLOADS)):
            container = {
                "name": "app",
                "image": f"registry.test/{app}:1",
                "env": [{"name": f"SETTING_{n}", "value": f"value-{n}"} for n in range(20)],
                "envFrom": [{"configMapRef": {"name": app}}],
            }
            pod = {"metadata": {"labels": {"app": app}}, "spec": {"containers": [container]}}
            spec = {
                "replicas": REPLICAS,
                "selector": {"matchLabels": {"app": app}},
                "template": pod,
            }
            own["configmaps"].append(item(app, data={"number": "0"}))
            own["deployments"].append(item(app, spec=spec))
            own["replicasets"].append(item(f"{app}-a", spec=spec, owner=("Deployment", app)))
            status = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
            own["pods"] += (
                item(
                    f"{app}-a-{n}",
                    spec=pod["spec"],
                    status=status,
                    owner=("ReplicaSet", f"{app}-a"),
                )
                for n in range(REPLICAS)
            )
    return objects


@contextmanager
def updating(cluster):
    """Yield the time of each number that the API accepted, and of every update."""
    edits, updates, stop, numbers = {}, [], threading.Event(), count(1)
    merge = {"Content-Type": "application/merge-patch+json"}

    def write():
        due = time.monotonic()
        while not stop.wait(max(0, due - time.monotonic())):
            due = max(due + WRITERS / RATE, time.monotonic() - 1)
            n = next(numbers)
            place, app = (
                f"/api/v1/namespaces/team-{n // 10 % NAMESPACES}",
                f"app-{n // 200 % WORKLOADS}",
            )
            if n % 10:
                path, patch = (
                    f"{place}/pods/{app}-a-{n % 10}/status",
                    {"status": {"message": str(n)}},
                )
            else:
                path, patch = f"{place}/configmaps/{app}", {"data": {"number": str(n)}}
            with suppress(httpx.TransportError):
                if cluster.http.patch(path, content=json.dumps(patch), headers=merge).is_success:
                    updates.append(time.time())
                    if not n % 10:
                        edits[str(n)] = updates[-1]

    threads = [threading.Thread(target=write) for _ in range(WRITERS)]
    for thread in threads:
        thread.start()
    try:
        yield edits, updates
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def cpu_seconds(process):
    return sum(process.cpu_times()[:2])


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def time_command(variables, *arguments):
    """The median wall and CPU seconds of three runs."""
    runs = []
    for _ in range(3):
        cpu, began = sum(os.times()[2:4]), time.monotonic()
        subprocess.run([sys.executable, *arguments], env=variables, check=True, capture_output=True)
        runs.append((time.monotonic() - began, sum(os.times()[2:4]) - cpu))
    wall, cpu = map(median, zip(*runs, strict=True))
    return f"{wall:.2f} s, of which {cpu:.2f} s of CPU"


def measure(folder, seconds):
    with ExitStack() as stack:
        cluster = stack.enter_context(kubernetes(folder / "kubernetes"))
        stack.enter_context(cluster.holding(site()))
        variables = os.environ | {"KUBECONFIG": str(cluster.reader()), "RCA_DATA_DIR": str(folder)}

        def recalled():
            paths = list((folder / "history").glob("*.db"))
            return paths and store.recall(paths[0], (), 0, time.time())

        def start_watcher():
            command = [sys.executable, "-m", "benchmarks.history", "--watcher"]
            started = stack.enter_context(running(command, folder / "watcher.log", env=variables))
            return psutil.Process(started.pid)

        def has_settled():
            before = cpu_seconds(watcher)
            time.sleep(2)
            return recalled() and cpu_seconds(watcher) - before < 0.05

        def catch_up():
            """Wait until an edit that is made from now on has been recorded."""
            known = set(edits)
            eventually(lambda: (set(edits) - known) & set(numbers_in(recalled())), 90)

        watcher = start_watcher()
        eventually(has_settled, 120)
        print(f"Start and first listing: {cpu_seconds(watcher):.1f} s of CPU")
        with updating(cluster) as (edits, updates):
            cpu, began = cpu_seconds(watcher), time.time()
            time.sleep(seconds)
            share, rate = (
                (cpu_seconds(watcher) - cpu) / seconds,
                len(updates) / (time.time() - began),
            )
            print(f"At {rate:.0f} updates a second: {share:.1%} of a core")
            peak = peak_megabytes(watcher)

            watcher.kill()
            time.sleep(3)
            watcher = start_watcher()
            catch_up()
            print(f"After the watcher was killed: {account(dict(edits), recalled)}")

            children = psutil.Process().children()
            (server,) = (child for child in children if child.name() == "kube-apiserver")
            command = server.cmdline()
            server.kill()
            time.sleep(1)
            stack.enter_context(
                running(command, folder / "api.log", lambda: answers("/readyz", cluster.http))
            )
            catch_up()
            print(f"After the API server was killed too: {account(dict(edits), recalled)}")
            print(f"Peak memory: {max(peak, peak_megabytes(watcher)):.0f} MB")
        size = sum(file.stat().st_size for file in (folder / "history").iterdir())
        print(f"On disk: {size / 2**20:.1f} MB for {len(recalled().edits):,} edits")
        for scope in (["--namespace", "team-0"], []):
            took = time_command(variables, ROOT / "starter.py", "changes", *scope)
            print(f"rca changes {' '.join(scope)}: {took}")
        floor = time_command(variables, "-c", "import kubernetes, pydantic_settings")
        print(f"Importing the two libraries that it needs: {floor}")


def numbers_in(record):
    return [difference["after"] for edit in record.edits for difference in edit["differences"]]


def account(edits, recalled):
    time.sleep(2)
    record = recalled()
    kept = numbers_in(record)
    gaps = [(start, end) for plural, start, end in record.gaps if plural == "configmaps"]
    missing = [when for number, when in edits.items() if number not in kept]
    marked = sum(any(start <= when <= end for start, end in gaps) for when in missing)
    spans = ", ".join(
        f"{end - start:.0f} s from {datetime.fromtimestamp(start, UTC):%T}" for start, end in gaps
    )
    return (
        f"of {len(edits)} edits, {len(edits) - len(missing)} recorded, {marked} in a marked gap, "
        f"{len(missing) - marked} lost, {len(kept) - len(set(kept))} doubled; "
        f"gaps: {spans or 'none'}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=15, help="of steady load (default: 15)")
    parser.add_argument("--watcher", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.watcher:
        with remembering(Settings().sources.kubernetes):
            threading.Event().wait()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), args.seconds)


if __name__ == "__main__":
    main()
