"""Who calls whom, from what the user stated and from a service mesh's metrics."""

from rca.detect.naming import Names
from rca.state import Edge
from rca.state.raw import Scope, Series

# The caller's name and namespace, then the callee's: Istio and Hubble, then Linkerd.
_MESH_LABELS = (
    (
        ("source_workload", "source_workload_namespace"),
        ("destination_workload", "destination_workload_namespace"),
    ),
    (("deployment", "namespace"), ("dst_deployment", "dst_namespace")),
)


def add_calls(names: Names, scope: Scope, series: list[Series]) -> None:
    namespace = scope.target.namespace
    calls = {
        ((stated.caller, namespace), (stated.callee, namespace))
        for stated in scope.environment.service_dependencies
    }
    for caller, callee in _MESH_LABELS:
        calls.update(
            (
                (one.labels[caller[0]], one.labels.get(caller[1], "")),
                (one.labels[callee[0]], one.labels.get(callee[1], "")),
            )
            for one in series
            if callee[0] in one.labels and one.labels.get(caller[0], "unknown") != "unknown"
        )
    for call in sorted(calls):
        source, target = (names.named(name, "workload", where).key for name, where in call)
        names.graph.link(Edge(source, "calls", target))
