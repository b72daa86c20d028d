"""Pods whose own settings keep them from the cluster's DNS."""

from collections.abc import Iterator
from ipaddress import ip_address, ip_network

from rca.detect.objects.inspection import Inspection
from rca.kube.addresses import Address, configured, resolve
from rca.kube.finding import Finding
from rca.kube.resources import Workload


def check(cluster: Inspection) -> Iterator[Finding]:
    for workload in cluster.workloads.values():
        if workload.pods:
            yield from _resolver(cluster, workload)
            yield from _host_aliases(cluster, workload)


def _resolver(cluster: Inspection, workload: Workload) -> Iterator[Finding]:
    spec = workload.template["spec"]
    policy, servers = spec.text("dnsPolicy"), spec.texts("dnsConfig.nameservers")
    troubled = any(pod.phase == "Running" and cluster.troubled(pod) for pod in workload.pods)
    if policy == "None":
        setting = f"dnsPolicy None with name server {', '.join(servers)}"
        foreign = not any(_in_cluster(cluster, server) for server in servers)
        searches = any("svc" in domain for domain in spec.texts("dnsConfig.searches"))
        if not foreign and searches:
            return
        broken = foreign and (troubled or _uses_names(cluster, workload))
    elif policy == "Default" or (spec.get("hostNetwork") and policy in ("", "ClusterFirst")):
        # That is usual for node agents and DNS servers, which have no use for Service names.
        setting = "the node's resolver" + (" (dnsPolicy Default)" if policy == "Default" else "")
        broken = _uses_names(cluster, workload) and (troubled or policy == "Default")
        if (
            not broken
            and (workload.namespace == "kube-system" or policy != "Default")
            and not troubled
        ):
            return
    else:
        return
    yield workload.shows(
        "cluster_dns_bypassed" if broken else "resolver_customised",
        f"{workload.name} uses {setting} in place of the cluster's DNS settings",
        time=workload.pods[0].created,
    )


def _uses_names(cluster: Inspection, workload: Workload) -> bool:
    return any(
        not address.numeric and resolve(cluster, workload.namespace, address.host)
        for _, address in configured(cluster, workload)
    )


def _in_cluster(cluster: Inspection, server: str) -> bool:
    """Whether it could be the cluster's DNS Service, or a cache of it on the node or in the pod."""
    if not Address(server).numeric:
        return False
    address = ip_address(server)
    if address.is_link_local or address.is_loopback or server in cluster.service_at:
        return True
    if cluster.collected("services", "kube-system"):
        return False
    usual_range = ip_network(f"{server}/12", strict=False)  # kubeadm's size for Service addresses
    return any(Address(ip).numeric and ip_address(ip) in usual_range for ip in cluster.service_at)


def _host_aliases(cluster: Inspection, workload: Workload) -> Iterator[Finding]:
    for alias in workload.template.each("spec.hostAliases"):
        for host in sorted(alias.texts("hostnames")):
            service = resolve(cluster, workload.namespace, host)
            if service and service is not cluster.service_at.get(alias.text("ip")):
                broken = any(map(cluster.troubled, workload.pods))
                yield workload.shows(
                    "cluster_dns_bypassed" if broken else "resolver_customised",
                    f"{workload.name} pins {host} to {alias.text('ip')} in hostAliases, which is "
                    "not that Service's address",
                )
