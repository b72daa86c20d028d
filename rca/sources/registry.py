"""Each live source by name. A client's library is imported only when its source is read."""

from rca.sources.attempt import Attempt
from rca.sources.extent import Extent
from rca.sources.request import ReadRequest
from rca.state import Coverage, Topology
from rca.state.raw import Raw

_UNCONFIGURED = {
    "kubernetes": "Kubernetes objects: no kubeconfig was found, or the source is turned off",
    "prometheus": "Metrics: no Prometheus is configured (--prometheus-url)",
    "opensearch": "Stored logs: no OpenSearch is configured (--opensearch-url)",
}


def walk(request: ReadRequest, visit: Attempt) -> tuple[Extent, Topology]:
    """What the target leads to. With no Kubernetes API, that is nothing more."""
    if "kubernetes" not in request.settings.configured:
        return request.reach, request.scope.topology
    from rca.sources.kubernetes.scope_walk import walk_scope

    return walk_scope(request, visit)


def read(request: ReadRequest, visit: Attempt) -> Raw:
    """What the visit's source has. Raises `SourceError` if it gives nothing."""
    source = visit.source
    if source in _UNCONFIGURED and source not in request.settings.configured:
        return Raw(source, coverage=Coverage(not_checked=[_UNCONFIGURED[source]]))
    if source == "kubernetes":
        from rca.sources.kubernetes.objects import read_objects as reader
    elif source == "prometheus":
        from rca.sources.prometheus.metrics import read_metrics as reader
    elif source == "opensearch":
        from rca.sources.opensearch.logs import read_logs as reader
    else:
        from rca.sources.kubernetes.pod_logs import read_pod_logs as reader
    raw = reader(request, visit)
    raw.coverage = visit.coverage()
    if request.probing:  # a probe's success does not mend a gap in the first round
        raw.coverage = Coverage(sources=raw.coverage.gaps)
    return raw
