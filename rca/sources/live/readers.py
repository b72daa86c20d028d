"""Each live source by name. A client's library is imported only when its source is read."""

from rca.sources.live.reach import Reach
from rca.sources.live.request import Request
from rca.sources.live.visit import Visit
from rca.sources.raw import Raw
from rca.state import Coverage, Topology

_UNCONFIGURED = {
    "kubernetes": "Kubernetes objects: no kubeconfig was found, or the source is turned off",
    "prometheus": "Metrics: no Prometheus is configured (--prometheus-url)",
    "opensearch": "Stored logs: no OpenSearch is configured (--opensearch-url)",
}


def walk(request: Request, visit: Visit) -> tuple[Reach, Topology]:
    """What the target leads to. With no Kubernetes API, that is nothing more."""
    if "kubernetes" not in request.settings.configured:
        return request.reach, request.scope.topology
    from rca.sources.live.walk import walk_scope

    return walk_scope(request, visit)


def read(request: Request, visit: Visit) -> Raw:
    """What the visit's source has. Raises `SourceError` if it gives nothing."""
    source = visit.source
    if source in _UNCONFIGURED and source not in request.settings.configured:
        return Raw(source, coverage=Coverage(not_checked=[_UNCONFIGURED[source]]))
    if source == "kubernetes":
        from rca.sources.live.objects import read_objects as reader
    elif source == "prometheus":
        from rca.sources.live.metrics import read_metrics as reader
    elif source == "opensearch":
        from rca.sources.live.logs import read_logs as reader
    else:
        from rca.sources.live.pod_logs import read_pod_logs as reader
    raw = reader(request, visit)
    raw.coverage = visit.coverage()
    if request.probing:  # a probe's success does not mend a gap in the first round
        raw.coverage = Coverage(sources=raw.coverage.gaps)
    return raw
