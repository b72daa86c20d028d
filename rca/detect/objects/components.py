"""What others depend on: the control plane, node agents, DNS, webhooks, ingress, databases."""

from collections.abc import Iterator
from dataclasses import replace

from rca.detect.objects import nodes
from rca.detect.objects.inspection import Inspection
from rca.kube import ingresses
from rca.kube.databases import engine
from rca.kube.finding import Finding
from rca.kube.resources import Workload

# The label that the usual installers put on each, and the signal for its pod being down.
_NODE_COMPONENTS = {
    ("k8s-app", "cilium"): "cilium_agent_down",
    ("k8s-app", "kube-proxy"): "kube_proxy_stopped",
    ("component", "kube-proxy"): "kube_proxy_stopped",
    ("component", "kube-scheduler"): "scheduler_stopped",
}


def check(cluster: Inspection) -> Iterator[Finding]:
    yield from _node_components(cluster)
    yield from _webhooks(cluster)
    yield from _ingress_controllers(cluster)
    for workload in cluster.matching("kube-system", {"k8s-app": "kube-dns"}):
        if _down(cluster, workload):
            yield workload.shows("cluster_dns_down", f"No pod of {workload.name} answers DNS")
    for workload in cluster.workloads.values():
        if known := engine(workload):
            ready = sum(pod.ready for pod in workload.pods)
            yield workload.shows(
                "database_down",
                f"{known.name} server {workload.name} has {ready} of {workload.desired} pods ready",
                standing="abnormal"
                if _down(cluster, workload)
                else "normal"
                if ready
                else "context",
                database=workload.name,
            )


def _down(cluster: Inspection, workload: Workload) -> bool:
    if workload.pods:
        return not workload.serving and any(map(cluster.troubled, workload.pods))
    return cluster.collected("pods", workload.namespace) and (
        workload.desired > 0 or bool(cluster.graph.sources(workload.entity.key, "calls"))
    )


def _node_components(cluster: Inspection) -> Iterator[Finding]:
    for pod in cluster.live_pods:
        signals = {_NODE_COMPONENTS[pair] for pair in _NODE_COMPONENTS.keys() & pod.labels.items()}
        if pod.node and signals and cluster.troubled(pod):
            yield pod.finding(
                min(signals),
                nodes.entity(pod.node),
                f"Pod {pod.name} on {pod.node} is not running properly",
                time=pod.condition("Ready").time("lastTransitionTime"),
                pod=pod.name,
            )


def _ingress_controllers(cluster: Inspection) -> Iterator[Finding]:
    """The pods behind a dead controller stay ready and log nothing."""
    known = cluster.graph.entities
    running = [w for w in cluster.workloads.values() if known[w.entity.key].program == "ingress"]
    pairs = dict.fromkeys((e.ingress, e.workload) for e in ingresses.exposed(cluster))
    for ingress, workload in pairs:
        own = ingresses.controllers_of(ingress, running)
        if own and all(_down(cluster, controller) for controller in own):
            summary = f"Ingress {ingress.name} is served by {own[0].name}, which has no ready pod"
            finding = ingress.finding("ingress_unserved", workload.entity, summary)
            yield replace(finding, felt_by=own[0].entity)


def _webhooks(cluster: Inspection) -> Iterator[Finding]:
    for plural in ("validatingwebhookconfigurations", "mutatingwebhookconfigurations"):
        for configuration in cluster.all(plural).values():
            for webhook in configuration.each("webhooks"):
                target = webhook["clientConfig.service"]
                service = cluster.services.get((target.text("namespace"), target.text("name")))
                if not service or webhook.text("failurePolicy") == "Ignore":
                    continue
                if service.backends and not any(w.serving for w in service.backends):
                    yield configuration.finding(
                        "webhook_backend_down",
                        service.backends[0].entity,
                        f"Webhook {webhook.text('name')} must be called, and its Service "
                        f"{service.name} has no ready pod",
                        webhook=webhook.text("name"),
                    )
