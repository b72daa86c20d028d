"""Faults of applications that have nothing to do with the namespace that was asked about."""

from collections.abc import Iterator
from dataclasses import replace

from rca.detect.objects.gateways import is_gateway
from rca.detect.objects.inspection import Inspection
from rca.detect.relevance import Reach
from rca.kube.databases import engine
from rca.kube.finding import Finding
from rca.kube.resources import Workload


def set_aside(cluster: Inspection, found: list[Finding], namespace: str) -> Iterator[Finding]:
    """The findings, with those of unrelated namespaces kept only as context."""
    reach = Reach(cluster.graph, namespace, ((f.signal, f.entity) for f in found))
    reach.namespaces |= {w.namespace for w in cluster.workloads.values() if _is_shared(w)}
    for finding in found:
        apart = finding.standing == "abnormal" and reach.excludes(finding.entity)
        yield replace(finding, standing="context") if apart else finding


def _is_shared(workload: Workload) -> bool:
    """Others may depend on it with no address to show for it."""
    return (
        workload.namespace.endswith("-system")
        or workload.resource.kind in ("daemonset", "statefulset")
        or is_gateway(workload)
        or engine(workload) is not None
    )
