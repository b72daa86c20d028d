"""The two steps of a live read: walk from the target, then read each source that far."""

from rca.sources.attempt import Attempt
from rca.sources.extent import Extent
from rca.sources.kubernetes import KubernetesSource
from rca.sources.registry import SOURCES
from rca.sources.request import ReadRequest
from rca.state import Coverage, Topology
from rca.state.raw import Raw


def walk(request: ReadRequest, attempt: Attempt) -> tuple[Extent, Topology]:
    """What the target leads to. With no Kubernetes API, that is nothing more."""
    if not KubernetesSource().configured(request.settings):
        return request.extent, request.scope.topology
    from rca.sources.kubernetes.scope_walk import walk_scope

    return walk_scope(request, attempt)


def read(request: ReadRequest, attempt: Attempt) -> Raw:
    """What the attempt's source has. Raises `SourceError` if it gives nothing."""
    (source,) = (source for source in SOURCES if source.name == attempt.source)
    if not source.configured(request.settings):
        unchecked = [source.without_it] if source.without_it else []
        return Raw(source.name, coverage=Coverage(not_checked=unchecked))
    raw = source.read(request, attempt)
    raw.coverage = attempt.coverage()
    if request.probing:  # a probe's success does not mend a gap in the first round
        raw.coverage = Coverage(sources=raw.coverage.gaps)
    return raw
