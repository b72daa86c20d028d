"""Who calls whom, from what the user stated and from a service mesh's metrics."""

from rca.detect.naming import Names, mesh_peer
from rca.state import Edge
from rca.state.raw import Scope, Series


def add_calls(names: Names, scope: Scope, series: list[Series]) -> None:
    namespace = scope.target.namespace
    calls = {
        ((stated.caller, namespace), (stated.callee, namespace))
        for stated in scope.environment.service_dependencies
    }
    for labels in (one.labels for one in series):
        if callee := mesh_peer(labels, "destination"):
            if caller := mesh_peer(labels, "source"):
                calls.add((caller, callee))
        elif "dst_deployment" in labels and "deployment" in labels:  # Linkerd
            caller = labels["deployment"], labels.get("namespace", "")
            calls.add((caller, (labels["dst_deployment"], labels.get("dst_namespace", ""))))
    for call in sorted(calls):
        source, target = (names.named(name, "workload", where).key for name, where in call)
        names.graph.link(Edge(source, "calls", target))
