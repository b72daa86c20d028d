"""A large site: 5,000 pods, 100,000 series and 1,000,000 log lines, with one hung drive.

All the log lines are the target namespace's, and in the window. One of them names the drive.
"""

import random
from collections import defaultdict
from datetime import UTC, datetime

from rca.state.raw import LogLine, LogStream

NODES, NAMESPACES, WORKLOADS, REPLICAS = 100, 10, 25, 20
LINES = 1_000_000
NAMESPACE, VICTIM, DRIVE = "storage", "node-7", "/data/disk2"
RARE = f"node({VICTIM}): taking drive {DRIVE} offline: unable to write+read for 30s"

_NOUNS = ["bucket", "object", "session", "index", "shard", "lease", "cache", "queue"]
_SENTENCES = (
    "GET /{noun}/{n} 200 {ms}ms",
    'level=info msg="{noun} refreshed" id={n} took={ms}ms',
    '{{"level":"debug","msg":"checking {noun}","trace":"{n:x}"}}',
    "uploaded part {ms} of {noun} {n}",
    "WARN slow {noun} lookup, retrying in {ms}ms",
)


def pods():
    """The namespace, workload, name and node of each."""
    namespaces = [NAMESPACE, *(f"team-{n}" for n in range(1, NAMESPACES))]
    for namespace in namespaces:
        for number in range(WORKLOADS * REPLICAS):
            workload = f"app{number // REPLICAS}" if number >= REPLICAS else "minio"
            yield namespace, workload, f"{workload}-{number % REPLICAS}", f"node-{number % NODES}"


def objects(now):
    then = f"{datetime.fromtimestamp(now - 7 * 86400, UTC):%FT%TZ}"
    ready = [{"type": "Ready", "status": "True", "lastTransitionTime": then}]
    found = defaultdict(lambda: defaultdict(list))

    def add(plural, namespace, name, spec, status, **metadata):
        metadata |= {"name": name, "creationTimestamp": then}
        found[plural][namespace].append({"metadata": metadata, "spec": spec, "status": status})

    for n in range(NODES):
        addresses = [{"type": "InternalIP", "address": f"192.0.2.{n + 1}"}]
        add("nodes", "", f"node-{n}", {}, {"conditions": ready, "addresses": addresses})
    for number, (namespace, workload, name, node) in enumerate(pods()):
        labels = {"app": workload}
        container = {
            "name": "main",
            "image": f"registry.example/{workload}:1.4.2",
            "ports": [{"containerPort": 9000}],
            "env": [{"name": f"OPTION_{n}", "value": f"value-{n}"} for n in range(10)],
            "resources": {"limits": {"cpu": "2", "memory": "2Gi"}},
            "readinessProbe": {"httpGet": {"path": "/ready", "port": 9000}},
        }
        running = {"name": "main", "ready": True, "state": {"running": {"startedAt": then}}}
        status = {"phase": "Running", "conditions": ready, "containerStatuses": [running]}
        status["podIP"] = f"10.1.{number // 250}.{number % 250 + 1}"
        owner = {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": workload, "uid": workload}
        spec = {"nodeName": node, "containers": [container]}
        add("pods", namespace, name, spec, status, labels=labels, ownerReferences=[owner])
        if name.endswith("-0"):
            template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
            spec = {"replicas": REPLICAS, "selector": {"matchLabels": labels}, "template": template}
            counts = dict.fromkeys(("replicas", "readyReplicas", "availableReplicas"), REPLICAS)
            add("statefulsets", namespace, workload, spec, counts)
            spec = {"selector": labels, "ports": [{"port": 9000}], "clusterIP": "None"}
            add("services", namespace, workload, spec, {})
    return found


def series(now):
    """Scraped every 30 s: 18 series for each pod and 100 for each node."""
    chance, times = random.Random(0), range(int(now) - 2400, int(now), 30)

    def made(name, labels, level, counts=False, hung=None):
        total, values = 0, []
        for time in times:
            value = level * (1 if level == 1 or level > 1e9 else chance.uniform(0.9, 1.1))
            value = hung if hung is not None and time > now - 240 else value
            total += value * 30
            values.append((time, round(total if counts else value, 3)))
        return {"metric": {"__name__": name, **labels}, "values": values}

    for namespace, _, name, node in pods():
        pod = {"namespace": namespace, "pod": name, "container": "main"}
        kubelet = pod | {"job": "kubelet", "node": node, "instance": f"{node}:10250"}
        app = pod | {"job": "pods", "instance": f"{name}.{namespace}:9000"}
        yield made("up", app, 1)
        yield made("container_memory_working_set_bytes", kubelet, 5e8)
        yield made("container_spec_memory_limit_bytes", kubelet, 2e9)
        for metric, level in (
            ("container_cpu_usage_seconds_total", 0.3),
            ("container_cpu_cfs_periods_total", 10),
            ("container_cpu_cfs_throttled_periods_total", 0.1),
            ("container_oom_events_total", 0),
        ):
            yield made(metric, kubelet, level, counts=True)
        yield made("http_requests_total", app | {"code": "200"}, 20, counts=True)
        yield made("http_request_duration_seconds_sum", app, 0.4, counts=True)
        yield made("http_request_duration_seconds_count", app, 20, counts=True)
        for bound in ("0.01", "0.05", "0.1", "0.5", "1", "+Inf"):
            yield made("http_request_duration_seconds_bucket", app | {"le": bound}, 20, counts=True)
        yield made("go_goroutines", app, 80)
        yield made("process_open_fds", app, 30)
    for n in range(NODES):
        host = {"job": "node-exporter", "instance": f"192.0.2.{n + 1}:9100"}
        yield made("up", host, 1)
        yield made("up", {"job": "kubelet", "node": f"node-{n}", "instance": f"node-{n}:10250"}, 1)
        yield made("node_netstat_Tcp_OutSegs", host, 5000, counts=True)
        yield made("node_netstat_Tcp_RetransSegs", host, 2, counts=True)
        for disk in range(1, 5):
            device = host | {"device": f"nvme{disk}n1"}
            mount = host | {"device": f"/dev/nvme{disk}n1", "mountpoint": f"/data/disk{disk}"}
            victim = (f"node-{n}", mount["mountpoint"]) == (VICTIM, DRIVE)
            for metric, level, hung in (
                ("node_disk_writes_completed_total", 200, 0),
                ("node_disk_write_time_seconds_total", 0.2, 0),
                ("node_disk_io_time_seconds_total", 0.05, 1),
            ):
                yield made(metric, device, level, counts=True, hung=hung if victim else None)
            yield made("node_disk_io_now", device, 0, hung=45 if victim else None)
            yield made("node_filesystem_size_bytes", mount | {"fstype": "xfs"}, 4e12)
            yield made("node_filesystem_avail_bytes", mount | {"fstype": "xfs"}, 2e12)
        for cpu in range(9):
            for mode in ["idle", "iowait", "irq", "nice", "softirq", "steal", "system", "user"]:
                labels = host | {"cpu": str(cpu), "mode": mode}
                yield made("node_cpu_seconds_total", labels, 0.1, counts=True)


def lines(now):
    chance = random.Random(0)
    streams = [
        LogStream(NAMESPACE, name, "main", node) for ns, _, name, node in pods() if ns == NAMESPACE
    ]
    yield LogLine(next(s for s in streams if s.node == VICTIM), now - 200, RARE)
    for number in range(1, LINES):
        text = chance.choice(_SENTENCES).format(
            noun=chance.choice(_NOUNS), n=chance.getrandbits(32), ms=chance.randrange(1, 90)
        )
        yield LogLine(chance.choice(streams), now - 1700 * (1 - number / LINES) - 30, text)
