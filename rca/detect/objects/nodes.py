"""Why a node is not Ready. Its plain conditions are rules in the catalog's nodes.yaml."""

from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address, ip_network
from itertools import product

from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.resources import Resource
from rca.state import Entity


def check(cluster: Inspection) -> Iterator[Finding]:
    yield from _overlaps(cluster)
    for node in cluster.all("nodes").values():
        yield from _runtime(cluster, node)


def entity(name: str) -> Entity:
    return Entity(kind="node", name=name)


def is_control_plane(node: Resource) -> bool:
    roles = {f"node-role.kubernetes.io/{role}" for role in ("control-plane", "master")}
    legacy = node.labels.get("kubernetes.io/role", "node")
    return bool(roles & node.labels.keys()) or legacy not in ("node", "worker", "agent")


def _runtime(cluster: Inspection, node: Resource) -> Iterator[Finding]:
    """The Ready condition's message is read with the patterns for the kubelet's events."""
    ready = node.condition("Ready")
    said = cluster.signals(ready.text("reason"), ready.text("message"))
    if ready.text("status") == "False" and "runtime_unreachable" in said:
        yield node.finding(
            "runtime_unreachable",
            entity(node.name),
            f"The kubelet on {node.name} cannot reach the container runtime",
            raw=ready.text("message"),
            time=ready.time("lastTransitionTime"),
        )


def _overlaps(cluster: Inspection) -> Iterator[Finding]:
    """Nodes whose address is in a pod range. That is normal in some clouds, so skip Ready ones."""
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
