"""What `rca doctor` says of Prometheus."""

from contextlib import closing
from typing import NamedTuple

from rca.catalog import Catalog
from rca.connection import SourceError
from rca.settings.sources import SourcesSettings
from rca.sources.attempt import CHECK_SECONDS, Attempt
from rca.sources.extent import window_around
from rca.sources.prometheus.api import Prometheus
from rca.sources.prometheus.clusters import keep_to_own_cluster

# What a site may have, by the start of its metrics' names.
_EXPORTERS = {
    "MinIO v2": ("minio_node_", "minio_s3_", "minio_cluster_drive_"),
    "MinIO v3": ("minio_system_", "minio_api_"),
    "node_exporter": ("node_disk_",),
    "smartctl_exporter": ("smartctl_",),
    "cAdvisor": ("container_",),
    "kube-state-metrics": ("kube_pod_",),
    "Cilium": ("cilium_",),
    "Hubble": ("hubble_",),
    "DirectPV": ("directpv_",),
    "CoreDNS": ("coredns_",),
    "etcd": ("etcd_",),
}


class _Group(NamedTuple):
    """Some of MinIO's metrics, the paths that serve them, and names that only those paths give."""

    what: str
    paths: str
    starts: tuple[str, ...]


_MINIO = (
    _Group(
        "drive latency and errors",
        "/minio/metrics/v3/system/drive or /minio/v2/metrics/node, from each pod",
        ("minio_system_drive_health", "minio_system_drive_total_", "minio_node_drive_latency_"),
    ),
    _Group(
        "S3 requests",
        "/minio/metrics/v3/api/requests or /minio/v2/metrics/cluster",
        ("minio_api_requests_", "minio_s3_requests_"),
    ),
    _Group(
        "offline drives and servers",
        "/minio/metrics/v3/cluster/health or /minio/v2/metrics/cluster",
        ("minio_cluster_health_drives_", "minio_cluster_drive_"),
    ),
    _Group(
        "erasure sets' quorum",
        "/minio/metrics/v3/cluster/erasure-set or /minio/v2/metrics/cluster",
        ("minio_cluster_erasure_set_", "minio_cluster_health_erasure_set_"),
    ),
    _Group(
        "SMART data",
        "/minio/metrics/v3/system/drive/smart on AIStor, or smartctl_exporter",
        ("minio_system_drive_smart_", "smartctl_"),
    ),
)


def metrics(settings: SourcesSettings, catalog: Catalog) -> str:
    attempt, url = Attempt("prometheus", CHECK_SECONDS), settings.prometheus.url
    window = window_around(None, settings)
    with closing(Prometheus(settings.prometheus, attempt, window)) as server:
        names = server.names()
        try:
            keep_to_own_cluster(server, window.end, "", [])
            shared = ""
        except SourceError as error:
            shared = f". An alert's label or the nodes' names must tell its clusters apart: {error}"
    attempt.raise_gaps()
    if not names:
        raise SourceError(
            f"{url} has no recent samples; check its targets, labels or tenant header"
        )

    def has(starts: tuple[str, ...]) -> bool:
        return any(name.startswith(starts) for name in names)

    declared = [signal for signal in catalog.signals.values() if signal.metrics]
    usable = sum(any(reading.metric in names for reading in s.metrics) for s in declared)
    found = [name for name, starts in _EXPORTERS.items() if has(starts)]
    absent = [name for name in _EXPORTERS if name not in found]
    unscraped = [f"{g.what} ({g.paths})" for g in _MINIO if has(("minio_",)) and not has(g.starts)]
    return (
        f"{url} has {len(names):,} metrics, for {usable} of the catalog's {len(declared)} metric "
        f"signals. Found: {', '.join(found) or 'no known exporter'}. "
        f"Not found: {', '.join(absent) or 'none'}"
        + (f". Not scraped from MinIO: {'; '.join(unscraped)}" if unscraped else "")
        + shared
    )
