"""Whether each source can be used, for `rca doctor`. A fault is raised, and says what to fix."""

from contextlib import closing
from datetime import UTC, datetime

from rca.catalog import Catalog
from rca.connection import SourceError
from rca.settings.sources import SourcesSettings
from rca.sources.attempt import Attempt, some
from rca.sources.extent import window_around
from rca.sources.kubernetes.api import KubernetesApi, path_of
from rca.sources.kubernetes.objects import served
from rca.sources.opensearch.api import LogStore
from rca.sources.prometheus.api import Prometheus

SECONDS = 30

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


def prometheus(settings: SourcesSettings, catalog: Catalog) -> str:
    visit, url = Attempt("prometheus", SECONDS), settings.prometheus.url
    with closing(Prometheus(settings.prometheus, visit, window_around(None, settings))) as server:
        names = server.names()
    _raise_gaps(visit)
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


def kubernetes(settings: SourcesSettings) -> str:
    with closing(KubernetesApi(settings.kubernetes, Attempt("kubernetes", SECONDS))) as cluster:
        served(cluster)  # unlike the version, this needs valid credentials
        return f"{cluster.url} runs {cluster.json('/version').get('gitVersion')}"


def rbac(settings: SourcesSettings) -> str:
    """Try each read, for asking the API what is allowed would take the verb `create`."""
    visit = Attempt("kubernetes", SECONDS)
    with closing(KubernetesApi(settings.kubernetes, visit)) as cluster:
        paths = {kind.plural: path_of(kind.api, kind.plural) for kind in served(cluster)}
        # Permission is checked before existence, so a 404 for this pod means "allowed".
        paths["pods/log"] = f"{path_of('/api/v1', 'pods', 'default')}/rca-doctor/log"

        def denied(name: str) -> bool:
            try:
                cluster.get(paths[name], limit=1)
            except SourceError as error:
                if error.status not in (403, 404):
                    raise
                return error.status == 403
            return False

        lacking = [name for name, is_denied in visit.each(denied, paths) if is_denied]
    _raise_gaps(visit)
    if lacking:
        raise SourceError(f"cannot read {some(lacking, most=8)}; kubectl apply -f deploy/rbac.yaml")
    return f"may read all {len(paths)} kinds that it needs"


def opensearch(settings: SourcesSettings) -> str:
    visit = Attempt("opensearch", SECONDS)
    with closing(LogStore(settings.opensearch, visit)) as store:
        shards = store.search({"size": 0}).get("_shards", {}).get("total", 0)
    _raise_gaps(visit)
    return f"{settings.opensearch.url} has {shards} shard(s) in {settings.opensearch.index}"


def log_fields(settings: SourcesSettings) -> str:
    visit, start = Attempt("opensearch", SECONDS), window_around(None, settings).start
    lines, newest = [], datetime.fromtimestamp(0, UTC)
    with closing(LogStore(settings.opensearch, visit)) as store:
        for layout, indices in store.layouts().items():
            if not layout.searchable:
                raise SourceError(f"{layout}: map {layout.texts[0]} as text, to search it by word")
            last = {"last": {"max": {"field": layout.time}}}
            reply = store.search({"size": 0, "query": {"terms": {"_index": indices}}, "aggs": last})
            seconds = (reply["aggregations"]["last"]["value"] or 0) / 1000
            newest = max(newest, datetime.fromtimestamp(seconds, UTC))
            writer = layout.pod or layout.node
            fields = (layout.time, *layout.texts, *([writer.path] if writer else []))
            lines.append(f"{layout} in {some(indices, most=1)} ({', '.join(fields)})")
    if newest < start:
        raise SourceError(
            f"the newest line is from {newest:%F %T} UTC; check the shipper and the index"
        )
    return "; ".join(lines)


def _raise_gaps(visit: Attempt) -> None:
    for gap in visit.coverage().gaps:
        raise SourceError(gap.detail)
