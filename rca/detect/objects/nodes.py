"""Node conditions."""

from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address, ip_network
from itertools import product

from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.resources import Resource
from rca.state import Entity

_PRESSURES = {
    "MemoryPressure": "node_memory_pressure",
    "DiskPressure": "node_disk_pressure",
    "PIDPressure": "node_pid_pressure",
}


def check(cluster: Inspection) -> Iterator[Finding]:
    yield from _overlaps(cluster)
    for node in cluster.all("nodes").values():
        yield from _readiness(cluster, node)
        for kind, signal in _PRESSURES.items():
            condition = node.condition(kind)
            if condition.text("status") == "True":
                yield node.finding(
                    signal,
                    entity(node.name),
                    f"Node {node.name} reports {kind}",
                    raw=condition.text("message"),
                    time=condition.time("lastTransitionTime"),
                )


def entity(name: str) -> Entity:
    return Entity(kind="node", name=name)


def is_control_plane(node: Resource) -> bool:
    roles = {f"node-role.kubernetes.io/{role}" for role in ("control-plane", "master")}
    legacy = node.labels.get("kubernetes.io/role", "node")
    return bool(roles & node.labels.keys()) or legacy not in ("node", "worker", "agent")


def _readiness(cluster: Inspection, node: Resource) -> Iterator[Finding]:
    ready, here = node.condition("Ready"), entity(node.name)
    status, message = ready.text("status"), ready.text("message")
    if status == "True":
        yield node.finding("node_not_ready", here, f"Node {node.name} is Ready", standing="normal")
    elif status:
        since = ready.time("lastTransitionTime")
        summary = f"Node {node.name} is not Ready: {message or ready.text('reason') or status}"
        yield node.finding("node_not_ready", here, summary, raw=message, time=since)
        if status == "Unknown":
            heard = ready.time("lastHeartbeatTime")
            summary = f"The kubelet on {node.name} has stopped reporting to the API server"
            yield node.finding("node_silent", here, summary, raw=message, time=heard or since)
        elif "runtime_unreachable" in cluster.signals(ready.text("reason"), message):
            summary = f"The kubelet on {node.name} cannot reach the container runtime"
            yield node.finding("runtime_unreachable", here, summary, raw=message, time=since)


def _overlaps(cluster: Inspection) -> Iterator[Finding]:
    """Only of nodes that are not Ready: some clouds give pods addresses from the hosts' network."""
    nodes = cluster.all("nodes").values()
    for node in (n for n in nodes if n.condition("Ready").text("status") != "True"):
        addresses = (a.text("address") for a in node.each("status.addresses"))
        for address, holder in product(addresses, nodes):
            block = holder.text("spec.podCIDR")
            with suppress(ValueError):  # a host name, or no range
                if ip_address(address) in ip_network(block):
                    summary = f"{node.name} has {address}, in the pod range of {holder.name}"
                    facts = {"ip": address, "range": block, "holder": holder.name}
                    yield Finding(
                        "pod_range_overlaps",
                        entity(node.name),
                        summary,
                        origin=node.origin,
                        facts=facts,
                    )
