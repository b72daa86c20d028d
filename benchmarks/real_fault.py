"""Break a real distributed MinIO, and see if the product names the victim from the alert alone.

    sudo python -m benchmarks.real_fault slow-drive
    sudo python -m benchmarks.real_fault cut-off-host

It needs root, iproute2, nftables and xfsprogs. Everything runs in mount, network and process
namespaces of its own, so nothing outlives it and the machine's own network is left alone.
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from platformdirs import user_cache_path

from benchmarks import minio_lab as lab
from rca.programs import install
from rca.runs import embedded
from testbed import opensearch
from testbed.prometheus import prometheus

ROOT = Path(__file__).parents[1]
HEALTHY_SECONDS, FAULT_SECONDS = 70, 80
CAUSES = {"slow-drive": "slow_drive", "cut-off-host": "network_partition"}  # as in causes.json


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("fault", choices=CAUSES)
    parser.add_argument("--out", type=Path, default=Path("rca-out"), help="for report and snapshot")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if os.geteuid() != 0:
        parser.error("it needs root")
    if args.inside:
        if os.getpid() != 1:
            parser.error("--inside is for the copy that runs in the new namespaces")
        return run(args.fault, args.inside, args.out)

    # There is no network inside, so everything is fetched first.
    programs()
    opensearch.installed()
    install("prometheus")
    embedded.find_program()
    isolated = "unshare --mount --net --pid --mount-proc --kill-child"
    with tempfile.TemporaryDirectory(prefix="rca-lab-") as folder:
        own = ["-m", "benchmarks.real_fault", args.fault, "--out", args.out.absolute()]
        command = [*isolated.split(), sys.executable, *own, "--inside", folder]
        return subprocess.run(command, cwd=ROOT).returncode


def programs():
    minio = install("minio-server", "minio-client") / "bin"
    return minio / "minio", minio / "mc", node_exporter()


def node_exporter():
    """conda-forge has none, so Debian's is unpacked into the cache, which starts no service."""
    if found := shutil.which("node_exporter") or shutil.which("prometheus-node-exporter"):
        return found
    folder = user_cache_path("rca-agent") / "programs" / "node-exporter"
    if not (program := folder / "usr/bin/prometheus-node-exporter").exists():
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "download", program.name], cwd=scratch, check=True)
            subprocess.run(["dpkg", "-x", *Path(scratch).glob("*.deb"), folder], check=True)
    return program


def run(fault, folder, out):
    host, drive = random.choice(list(lab.HOSTS)), random.choice(lab.DRIVES)
    victim = f"{drive} on {host}" if fault == "slow-drive" else host
    lab.sh("ip link set lo up")
    print("Starting OpenSearch, MinIO and Prometheus", flush=True)
    with (
        opensearch.opensearch_server() as logs,
        lab.minio_cluster(folder, *programs(), logs),
        prometheus(folder / "prometheus", lab.scrape_config()) as metrics,
        lab.traffic(),
    ):
        print(
            f"{HEALTHY_SECONDS} s of health, then {FAULT_SECONDS} s of {fault}: {victim}",
            flush=True,
        )
        time.sleep(HEALTHY_SECONDS)
        with lab.slow_drive(host, drive) if fault == "slow-drive" else lab.cut_off(host):
            time.sleep(FAULT_SECONDS)
            state = investigate(
                folder, out, ["--prometheus-url", metrics, "--opensearch-url", logs]
            )

    best = state["hypotheses"][0] if state["hypotheses"] else {"cause": "", "entity": {}}
    labels = json.loads((ROOT / "benchmarks/causes.json").read_text())["minio-lab"]
    named = best["entity"].get("name"), best["entity"].get("node")
    right = (
        state["rca"]["verdict"] == "identified"
        and labels.get(best["cause"]) == CAUSES[fault]
        and (named == (drive, host) if fault == "slow-drive" else host in named)
    )
    print(f"\nInjected: {fault}, {victim}\nReported: {state['rca']['root_cause']}")
    print("Right" if right else "WRONG")
    return int(not right)


def investigate(folder, out, sources):
    """The alert names the service, and no host or drive."""
    labels = {"alertname": "S3ServiceDegraded", "namespace": "storage", "service": "minio"}
    alert = {"status": "firing", "labels": labels, "startsAt": datetime.now(UTC).isoformat()}
    (folder / "alert.json").write_text(json.dumps({"version": "4", "alerts": [alert]}))
    variables = os.environ | {
        "RCA_DATA_DIR": str(folder / "data"),
        "RCA_SOURCES__KUBERNETES__ENABLED": "false",
    }

    def rca(*arguments):
        command = [sys.executable, ROOT / "starter.py", *arguments, *sources]
        return subprocess.run(command, env=variables, stdout=subprocess.PIPE, check=True).stdout

    state = json.loads(rca("investigate", folder / "alert.json", "--json", "--out", out))
    rca("snapshot", out / state["incident"]["id"] / "snapshot", "--alert", folder / "alert.json")
    return state


if __name__ == "__main__":
    sys.exit(main())
