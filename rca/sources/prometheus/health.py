"""What `rca doctor` says of Prometheus."""

from contextlib import closing

from rca.catalog import Catalog
from rca.connection import SourceError
from rca.settings.sources import SourcesSettings
from rca.sources.attempt import CHECK_SECONDS, Attempt
from rca.sources.extent import window_around
from rca.sources.prometheus.api import Prometheus

# What a site may have, by the start of its metrics' names.
_EXPORTERS = {
    "MinIO v2": "minio_node_",
    "MinIO v3": "minio_system_",
    "node_exporter": "node_disk_",
    "smartctl_exporter": "smartctl_",
    "cAdvisor": "container_",
    "kube-state-metrics": "kube_pod_",
    "Cilium": "cilium_",
    "Hubble": "hubble_",
    "DirectPV": "directpv_",
    "CoreDNS": "coredns_",
    "etcd": "etcd_",
}


def metrics(settings: SourcesSettings, catalog: Catalog) -> str:
    attempt, url = Attempt("prometheus", CHECK_SECONDS), settings.prometheus.url
    with closing(Prometheus(settings.prometheus, attempt, window_around(None, settings))) as server:
        names = server.names()
    attempt.raise_gaps()
    if not names:
        raise SourceError(f"{url} has no recent samples; check its targets, or the tenant header")
    declared = [signal for signal in catalog.signals.values() if signal.metrics]
    usable = sum(any(reading.metric in names for reading in s.metrics) for s in declared)
    found = [name for name, start in _EXPORTERS.items() if any(n.startswith(start) for n in names)]
    absent = [name for name in _EXPORTERS if name not in found]
    return (
        f"{url} has {len(names):,} metrics, for {usable} of the catalog's {len(declared)} metric "
        f"signals. Found: {', '.join(found) or 'no known exporter'}. "
        f"Not found: {', '.join(absent) or 'none'}"
    )
