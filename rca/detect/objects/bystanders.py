"""Faults of applications that have nothing to do with the namespace that was asked about."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rca.detect.finding import Finding
from rca.detect.objects.cluster import Inspection
from rca.detect.objects.databases import engine
from rca.detect.objects.gateways import is_gateway
from rca.detect.objects.resources import Workload

_SHARED_SIGNALS = ("webhook_backend_down", "cluster_dns_down")


def set_aside(cluster: Inspection, found: list[Finding], namespace: str) -> Iterator[Finding]:
    """The findings, with those of unrelated namespaces kept only as context."""
    own = [w for w in cluster.workloads.values() if w.namespace == namespace]
    related = {"", *_linked(cluster, own)}
    related |= {w.namespace for w in cluster.workloads.values() if _is_shared(w)}
    related |= {f.entity.namespace for f in found if f.signal in _SHARED_SIGNALS}
    for finding in found:
        entity = finding.entity
        place = entity.name if entity.kind == "namespace" else entity.namespace
        apart = own and place not in related and finding.standing == "abnormal"
        yield replace(finding, standing="context") if apart else finding


def _linked(cluster: Inspection, own: Iterable[Workload]) -> set[str]:
    """The namespaces of these workloads, of their callers, and of all that they depend on."""
    graph = cluster.graph
    pending = [workload.entity.key for workload in own]
    callers = {caller for key in pending for caller in graph.sources(key, "calls")}
    reached = set(pending)
    while pending:
        new = set(graph.targets(pending.pop(), "calls")) - reached
        reached |= new
        pending += new
    return {graph.entities[key].namespace for key in reached | callers if key in graph.entities}


def _is_shared(workload: Workload) -> bool:
    """Others may depend on it with no address to show for it."""
    return (
        workload.namespace.endswith("-system")
        or workload.resource.kind in ("daemonset", "statefulset")
        or is_gateway(workload)
        or engine(workload) is not None
    )
