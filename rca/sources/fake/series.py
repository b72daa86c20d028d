"""The fake cluster's node_exporter and MinIO v3 series, shaped like recordings of real faults."""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate, compress
from math import exp
from operator import mul
from random import Random

from rca.sources.fake.cluster import DRIVE_BYTES, NAMESPACE, PARITY, Drive, FakeCluster, Host
from rca.state.raw import Series

STEP, SAMPLES = 30, 60
CACHE_LAG = 60  # MinIO refreshes its drive and health values once a minute

_INODES = 750_000_000
_BUCKETS = ("0.05", "0.1", "0.25", "0.5", "1", "2.5", "5", "10", "+Inf")

Labels = dict[str, str]


def build_series(cluster: FakeCluster, random: Random) -> list[Series]:
    scrapes = _Scrapes(cluster, random)
    for host in cluster.hosts:
        scrapes.host(host)
        scrapes.tcp(host)
        scrapes.minio(host)
        for api in ("PutObject", "GetObject"):
            scrapes.requests(host, api)
    for index, drive in enumerate(cluster.drives):
        scrapes.disk(drive)
        scrapes.minio_drive(drive, index)
    return scrapes.series


def _exporter(host: Host, **more: str) -> Labels:
    return {"job": "node-exporter", "instance": f"{host.ip}:9100", "node": host.name, **more}


def _minio(host: Host, **more: str) -> Labels:
    target = {"job": "minio", "instance": f"{host.pod_ip}:9000"}
    return {**target, "namespace": NAMESPACE, "pod": host.pod, **more}


class _Scrapes:
    def __init__(self, cluster: FakeCluster, random: Random) -> None:
        self.series: list[Series] = []
        self._cluster = cluster
        self._random = random
        self._times = [cluster.now - STEP * n for n in reversed(range(SAMPLES))]
        self._lost = _minio(cluster.cut_off)["instance"] if cluster.cut_off else ""

    def _level(
        self, healthy: float, faulty: float | None = None, noise: float = 0, lag: float = 0
    ) -> list[float]:
        """A value for each scrape: `healthy`, and `faulty` from `lag` seconds after the onset."""
        before, random = bisect(self._times, self._cluster.onset + lag), self._random.random
        values = [healthy] * before + [healthy if faulty is None else faulty] * (SAMPLES - before)
        return [value * (1 + noise * (2 * random() - 1)) for value in values] if noise else values

    def _gauge(self, name: str, labels: Labels, values: Iterable[float]) -> None:
        times, kept = list(self._times), list(map(float, values))
        if name.startswith("minio_"):
            # v3 leaves out every zero, and Prometheus cannot reach the pod that is cut off.
            end = self._cluster.onset if labels["instance"] == self._lost else self._cluster.now
            seen = kept[: bisect(times, end)]
            times, kept = list(compress(times, seen)), list(filter(None, seen))
        if times:
            self.series.append(Series(name, labels, times, kept, "fake Prometheus"))

    def _counter(self, name: str, labels: Labels, rates: Iterable[float]) -> None:
        totals = accumulate([rate * STEP for rate in rates])
        self._gauge(name, labels, totals if "_seconds_total" in name else map(round, totals))

    def host(self, host: Host) -> None:
        nic = _exporter(host, device="bond0")
        self._gauge("up", _exporter(host), self._level(1))
        self._gauge(
            "node_load1", _exporter(host), self._level(self._random.uniform(5, 9), noise=0.3)
        )
        self._gauge("node_timex_offset_seconds", _exporter(host), self._level(2e-4, noise=0.9))
        self._gauge("node_network_up", nic, self._level(1))
        # The packets of a partition are lost beyond the interface, so these never move.
        for name in ("carrier_changes", "receive_errs", "receive_drop", "transmit_errs"):
            self._counter(f"node_network_{name}_total", nic, self._level(0))

    def tcp(self, host: Host) -> None:
        cut_off, labels = self._cluster.cut_off, _exporter(host)
        # Segments a second, the share of them that is sent again, and SYNs sent again a second.
        sent, share, syns = (900, 0.75, 12) if host == cut_off else (36_000, 0.006, 4)
        if not cut_off:
            sent, share, syns = 42_000, 0.0008, 0
        segments = self._level(48_000, sent, noise=0.1)
        resent = map(mul, segments, self._level(0.0008, share, noise=0.12))
        self._counter("node_netstat_Tcp_OutSegs", labels, segments)
        self._counter("node_netstat_Tcp_RetransSegs", labels, resent)
        self._counter("node_netstat_TcpExt_TCPSynRetrans", labels, self._level(0, syns, noise=0.2))
        self._counter("node_netstat_Tcp_OutRsts", labels, self._level(0.1, noise=0.5))
        established = self._level(210, 40 if host == cut_off else 190, noise=0.05)
        self._gauge("node_netstat_Tcp_CurrEstab", labels, map(round, established))

    def disk(self, drive: Drive) -> None:
        slow, idle = drive == self._cluster.slow, drive.host == self._cluster.cut_off
        labels = _exporter(drive.host, device=drive.device)
        # A slow drive stalls writes; its reads are barely affected.
        for verb, seconds, slowed in (("write", 0.001, 0.095), ("read", 0.0003, 0.0004)):
            done = self._level(180, 4 if idle else 140, noise=0.15)
            each = self._level(seconds, slowed if slow else None, noise=0.3)
            self._counter(f"node_disk_{verb}s_completed_total", labels, done)
            self._counter(f"node_disk_{verb}_time_seconds_total", labels, map(mul, done, each))
        busy = self._level(0.025, 0.62 if slow else 0.002 if idle else None, noise=0.18)
        self._counter("node_disk_io_time_seconds_total", labels, busy)
        queued = self._level(0.3, 3 if slow else None, noise=0.9)
        self._gauge("node_disk_io_now", labels, map(round, queued))

        mount = f"/var/lib/directpv/mnt/{drive.uuid}"
        labels = _exporter(
            drive.host, device=f"/dev/{drive.device}", fstype="xfs", mountpoint=mount
        )
        self._gauge("node_filesystem_size_bytes", labels, self._level(DRIVE_BYTES))
        self._gauge("node_filesystem_avail_bytes", labels, self._free(drive))
        self._gauge("node_filesystem_files", labels, self._level(_INODES))
        self._gauge("node_filesystem_files_free", labels, self._level(_INODES * 0.96))
        self._gauge("node_filesystem_readonly", labels, self._level(0))

    def _free(self, drive: Drive) -> list[float]:
        return [round(DRIVE_BYTES * (1 - drive.used)) - 40e6 * n for n in range(SAMPLES)]

    def minio_drive(self, drive: Drive, index: int) -> None:
        slow = drive == self._cluster.slow
        place = {"pool_index": "0", "set_index": "0", "drive_index": str(index)}
        labels = _minio(drive.host, server=drive.host.server, drive=drive.path, **place)
        calls = (("CreateFile", 6000, 310_000), ("RenameData", 3500, 190_000), ("ReadXL", 120, 160))
        for api, healthy, slowed in calls:
            micros = self._level(healthy, slowed if slow else None, 0.3, CACHE_LAG)
            name = "minio_system_drive_api_latency_micros"
            self._gauge(name, labels | {"api": f"storage.{api}"}, map(round, micros))
        waiting = self._level(0.3, 2.2 if slow else None, 0.9, CACHE_LAG)
        self._gauge("minio_system_drive_waiting_io", labels, map(round, waiting))
        self._gauge("minio_system_drive_health", labels, self._level(1))
        self._gauge("minio_system_drive_total_bytes", labels, self._level(DRIVE_BYTES))
        self._gauge("minio_system_drive_free_bytes", labels, self._free(drive))

    def minio(self, host: Host) -> None:
        cluster = self._cluster
        hosts, drives = len(cluster.hosts), len(cluster.drives)
        lost_hosts = 1 if cluster.cut_off else 0
        lost_drives = sum(drive.host == cluster.cut_off for drive in cluster.drives)
        self._gauge("up", _minio(host), self._level(1, 0 if host == cluster.cut_off else 1))
        counts = {
            "nodes_online": (hosts, hosts - lost_hosts),
            "nodes_offline": (0, lost_hosts),
            "drives_online": (drives, drives - lost_drives),
            "drives_offline": (0, lost_drives),
        }
        for name, (before, after) in counts.items():
            values = self._level(before, after, lag=CACHE_LAG)
            self._gauge(f"minio_cluster_health_{name}_count", _minio(host), values)
        erasure_set = {
            "health": (1, 1),
            "online_drives_count": counts["drives_online"],
            "read_quorum": (drives - PARITY, drives - PARITY),
            "write_quorum": (drives - PARITY, drives - PARITY),
            "write_tolerance": (PARITY, PARITY - lost_drives),
        }
        labels = _minio(host, pool_id="0", set_id="0")
        for name, (before, after) in erasure_set.items():
            values = self._level(before, after, lag=CACHE_LAG)
            self._gauge(f"minio_cluster_erasure_set_{name}", labels, values)
        for name, rate in (("dial_errors", 0.5), ("errors", 0.2)):
            self._counter(
                f"minio_system_network_internode_{name}_total",
                _minio(host, server=host.server),
                self._level(0, rate * lost_hosts, noise=0.3),
            )

    def requests(self, host: Host, api: str) -> None:
        """A slow drive slows every host's PUTs and no GETs. A partition slows both."""
        hit = api == "PutObject" or self._cluster.cut_off is not None
        labels = _minio(host, server=host.server, name=api, type="s3")
        served = self._level(45, 36 if hit else None, noise=0.1)
        self._counter("minio_api_requests_total", labels, served)
        mean = self._level(0.02, 0.7 if hit else None, noise=0.2)
        for bound in _BUCKETS:
            within = map(mul, served, (1 - exp(-float(bound) / seconds) for seconds in mean))
            name = "minio_api_requests_ttfb_seconds_distribution"
            self._counter(name, labels | {"le": bound}, within)
        inflight = map(round, map(mul, served, mean))
        self._gauge("minio_api_requests_inflight_total", labels, inflight)
        # A stalled request counts as canceled when its client gives up, not as an error.
        canceled = self._level(0, 0.4 if hit else 0, noise=0.5, lag=STEP)
        self._counter("minio_api_requests_canceled_total", labels, canceled)
