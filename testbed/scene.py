"""A small healthy cluster, written as a snapshot, that a test breaks in one way."""

import json
from collections import defaultdict
from datetime import UTC, datetime
from itertools import accumulate

from rca.sources.files.otlp import written
from testbed.direct import investigate
from testbed.traced import Fault, requests

START, STEP, SAMPLES, ONSET = 1_800_000_000, 15, 40, 25
FAULT = START + ONSET * STEP
END = START + (SAMPLES - 1) * STEP
HOSTS = ("alder", "birch", "cedar", "dogwood")
DRIVES = {"/srv/a": "sdb", "/srv/b": "sdc"}


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat().replace("+00:00", "Z")


class Scene:
    def __init__(self, **target):
        self.target = target or {"service": "minio"}
        self.calls = []
        self.series = {}
        self.lines = defaultdict(list)
        self.files = {}
        self.spans = []

    def gauge(self, name, before, after=None, /, **labels):
        """A list gives every sample; `after="gone"` ends the series at the fault."""
        values = before
        if not isinstance(before, list):
            rest = [] if after == "gone" else [before if after is None else after]
            values = [before] * ONSET + rest * (SAMPLES - ONSET)
        self.series[name, frozenset(labels.items())] = values
        return self

    def counter(self, name, before, after=None, /, **labels):
        """From rates per second."""
        rates = self.gauge(name, before, after, **labels).series[name, frozenset(labels.items())]
        return self.gauge(name, list(accumulate(rate * STEP for rate in rates)), **labels)

    def log(self, pod, text, at=FAULT + 20):
        self.lines[pod].append((at, text))
        return self

    def traced(self, **fault):
        self.spans = requests(START, FAULT, END, Fault(**fault))
        return self

    def objects(self, path, *items):
        self.files[path] = {"kind": "List", "items": items}
        return self

    def silence(self, host, *jobs):
        """Its exporters stop answering at the fault."""
        for (name, labels), values in self.series.items():
            if dict(labels).get("node") == host and dict(labels).get("job") in jobs:
                values[ONSET:] = [0] * (SAMPLES - ONSET) if name == "up" else []
        return self

    def write(self, folder):
        result = [
            {
                "metric": {"__name__": name, **dict(sorted(labels))},
                "values": [[START + i * STEP, str(value)] for i, value in enumerate(values)],
            }
            for (name, labels), values in self.series.items()
        ]
        files = self.files | {
            "metrics.json": {
                "status": "success",
                "data": {"resultType": "matrix", "result": result},
            },
            "incident.json": {
                "incident": {"id": "scene", "timestamp": iso(END)},
                "environment": {
                    "service_dependencies": [{"from": a, "to": b} for a, b in self.calls]
                },
                "target": self.target,
            },
        }
        texts = {path: json.dumps(content) for path, content in files.items()}
        if self.spans:
            texts["traces/spans.jsonl"] = b"".join(written(self.spans)).decode()
        for pod, lines in self.lines.items():
            lines = [(START, "started"), *sorted(lines)]
            texts[f"site/{pod}/logs.txt"] = "".join(f"{iso(at)} {text}\n" for at, text in lines)
        for path, text in texts.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
        return folder

    def investigate(self, folder, **options):
        return investigate(self.write(folder), **options)


def on_host(host, **more):
    return {"job": "hosts", "instance": f"{host}:9100", "node": host, **more}


def on_minio(host, **more):
    return {
        "job": "store",
        "instance": f"{host}:9000",
        "node": host,
        "server": f"{host}:9000",
        **more,
    }


def on_mount(host, path):
    return on_host(host, device=f"/dev/{DRIVES[path]}", mountpoint=path, fstype="xfs")


def disk(scene, host, path, writes=50, seconds=0.05, busy=0.03):
    """`writes` and `seconds` spent on them, per second, from the fault on."""
    labels = on_host(host, device=DRIVES[path])
    scene.counter("node_disk_writes_completed_total", 50, writes, **labels)
    scene.counter("node_disk_write_time_seconds_total", 0.05, seconds, **labels)
    return scene.counter("node_disk_io_time_seconds_total", 0.03, busy, **labels)


def tcp(scene, host, sent=900, resent=0.5, handshake_retries=0):
    scene.counter("node_netstat_Tcp_OutSegs", 900, sent, **on_host(host))
    scene.counter("node_netstat_Tcp_RetransSegs", 0.5, resent, **on_host(host))
    scene.counter("node_netstat_Tcp_ActiveOpens", 1, **on_host(host))
    return scene.counter("node_netstat_TcpExt_TCPSynRetrans", 0, handshake_retries, **on_host(host))


def queueing(scene):
    for host in HOSTS:
        scene.gauge("minio_api_requests_inflight_total", 1, 40, **on_minio(host))
    return scene


def online(scene, after, hosts=HOSTS):
    for host in hosts:
        labels = on_minio(host, pool_id="0", set_id="0")
        scene.gauge("minio_cluster_erasure_set_online_drives_count", 8, after, **labels)
        scene.gauge("minio_cluster_erasure_set_read_quorum", 4, **labels)
        scene.gauge("minio_cluster_erasure_set_write_quorum", 5, **labels)
    return scene


def storage():
    """Four MinIO hosts with two drives each, in one erasure set."""
    scene = online(Scene(), 8)
    for host in HOSTS:
        scene.gauge("up", 1, **on_host(host)).gauge("up", 1, **on_minio(host))
        scene.counter("minio_api_requests_total", 10, **on_minio(host))
        scene.gauge("minio_api_requests_inflight_total", 1, **on_minio(host))
        tcp(scene, host)
        for path in DRIVES:
            disk(scene, host, path)
            scene.gauge("minio_system_drive_health", 1, **on_minio(host, drive=path))
            for name, value in {"size_bytes": 1e12, "avail_bytes": 6e11, "files": 1e8}.items():
                scene.gauge(f"node_filesystem_{name}", value, **on_mount(host, path))
            scene.gauge("node_filesystem_files_free", 9e7, **on_mount(host, path))
    return scene


PLACES = {"web": "alder", "cart": "alder", "mail": "birch", "stock": "birch", "tax": "cedar"}


def on_service(name):
    return {"namespace": "site", "service": name}


def shop(**latencies):
    """`web` calls `cart`, `stock` and `tax`; `cart` calls `mail`. Latencies are after the fault."""
    scene = Scene(namespace="site")
    scene.calls = [("web", "cart"), ("web", "stock"), ("web", "tax"), ("cart", "mail")]
    pods = []
    for name, node in PLACES.items():
        scene.gauge("app_response_time_ms", 20, latencies.get(name), **on_service(name))
        scene.gauge("app_cpu_cores", 0.05, **on_service(name))
        scene.gauge("node_retransmits", 0.1, node=node)
        owner = {"kind": "StatefulSet", "name": name, "controller": True}
        pods.append(
            {
                "metadata": {"name": f"{name}-0", "namespace": "site", "ownerReferences": [owner]},
                "spec": {"nodeName": node, "containers": [{"name": name}]},
                "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
            }
        )
    return scene.objects("site/pods.json", *pods)
