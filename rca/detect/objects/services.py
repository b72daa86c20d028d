"""Services that do not lead to the pods that they are for."""

from collections.abc import Iterator
from dataclasses import replace

from rca.detect.finding import Finding
from rca.detect.objects import routes
from rca.detect.objects.addresses import resolve
from rca.detect.objects.changes import is_settled
from rca.detect.objects.cluster import RECENT, Cluster, Inspection
from rca.detect.objects.fields import Fields, pairs
from rca.detect.objects.names import Directory
from rca.detect.objects.resources import Service, Workload

_IF_IDLE = {
    "selector_misses_pods": "selector_misses_idle_pods",
    "target_port_unserved": "target_port_undeclared",
    "service_protocol_wrong": "service_protocol_differs",
}


def check(cluster: Inspection) -> Iterator[Finding]:
    strays = meant_for(cluster)
    routed = {
        resolve(cluster, route.source.namespace, route.backend.host)
        for table in routes.declared(cluster)
        for route in table
    }
    for service in cluster.services.values():
        workload = strays.get(service)
        found = [_selector(service, workload)] if workload else list(_ports(cluster, service))
        behind = [workload] if workload else service.backends
        if found and service not in routed and _is_idle(cluster, service, behind):
            found = [replace(f, signal=_IF_IDLE.get(f.signal, f.signal)) for f in found]
        yield from found


def _ports(cluster: Inspection, service: Service) -> Iterator[Finding]:
    for port, target in service.targets:
        # In a rollout, or behind one Service with several kinds of pod, any may have the port.
        serving = [w for w in service.backends if w.port(target)]
        if serving:
            yield from _protocol(service, port, target, serving[0])
        elif service.backends:
            yield from _target(cluster, service, port, target, service.backends[0])


def _is_idle(cluster: Inspection, service: Service, behind: list[Workload]) -> bool:
    """Nothing shows that it is in use or has changed, so it may have been broken for years."""
    exposed = service.text("spec.type") in ("NodePort", "LoadBalancer")
    called = any(cluster.graph.sources(workload.entity.key, "calls") for workload in behind)
    old = cluster.age(service.changed) > RECENT and all(is_settled(cluster, w) for w in behind)
    return old and not exposed and not called


def meant_for(cluster: Cluster) -> dict[Service, Workload]:
    """Each Service that misses its pods, and whose they are. One left over has no entry."""
    unexposed: dict[str, list[str]] = {namespace: [] for namespace, _ in cluster.services}
    for workload in cluster.workloads.values():
        if workload.pods and not workload.services:
            unexposed.setdefault(workload.namespace, []).append(workload.name)
    directories = {namespace: Directory(names) for namespace, names in unexposed.items()}
    found = {}
    for service in cluster.services.values():
        namesake = cluster.workloads.get((service.namespace, service.name))
        if not service.selector or namesake in service.backends:
            continue
        if service.backends:
            # It has taken the selector of a Service that is named after those pods.
            borrowed = all(w.name in {s.name for s in w.services} for w in service.backends)
            meant = namesake if borrowed and namesake and not namesake.services else None
        else:
            meant = namesake or _resembled(cluster, service, directories[service.namespace])
        if meant and not _by_role(service, meant):
            found[service] = meant
    return found


def _resembled(cluster: Cluster, service: Service, unexposed: Directory) -> Workload | None:
    """The workload with no Service that it nearly names, if that has its port."""
    for hint in (service.name, *sorted(service.selector.values())):
        workload = cluster.workloads.get((service.namespace, unexposed.near(hint)))
        if workload and any(workload.port(target) for _, target in service.targets):
            return workload
    return None


def _by_role(service: Service, workload: Workload) -> bool:
    """It selects by a label that pods take on as they run, such as the leader's."""
    template = workload.template.table("metadata.labels")
    unmatched = {key for key, value in service.selector.items() if template.get(key) != value}
    unmatched -= {"pod-template-hash", "controller-revision-hash"}
    return bool(unmatched) and all(
        any(pod.labels.get(key) != template.get(key) for pod in workload.pods) for key in unmatched
    )


def _selector(service: Service, workload: Workload) -> Finding:
    labels = pairs(workload.template.table("metadata.labels"))
    return service.finding(
        "selector_misses_pods",
        workload.entity,
        f"Service {service.name} selects {pairs(service.selector)}, and the pods of "
        f"{workload.name} are labelled {labels}",
        time=service.changed,
        service=service.name,
        selector=pairs(service.selector),
    )


def _probed(workload: Workload) -> set[str]:
    """The ports on which its pods are known to accept TCP, since they pass their probes there."""
    ports = {
        container.spec.text(f"{role}Probe.{handler}.port")
        for container in workload.containers
        for role in ("readiness", "liveness")
        for handler in ("httpGet", "grpc", "tcpSocket")
    }
    return {workload.port(p).text("containerPort") or p for p in ports - {""} if workload.serving}


def _target(
    cluster: Inspection, service: Service, port: Fields, target: str, workload: Workload
) -> Iterator[Finding]:
    declared = {p.text("containerPort") for c in workload.containers for p in c.spec.each("ports")}
    known = declared | _probed(workload)
    if not workload.containers or target in known or (target.isdecimal() and not known):
        return
    # A program may listen on a port that it does not declare, but a name must be declared.
    # The case is as good as proven when no Service leads to any port that it is known to serve.
    reached = any(workload.port(t) or t in known for s in workload.services for _, t in s.targets)
    called = cluster.graph.sources(workload.entity.key, "calls")
    proven = not reached and (not target.isdecimal() or (called and _probed(workload)))
    yield service.finding(
        "target_port_unserved" if proven else "target_port_undeclared",
        workload.entity,
        f"Service {service.name} forwards port {port.text('port')} to {target}, and the pods of "
        f"{workload.name} serve {', '.join(sorted(known)) or 'no named port'}",
        time=service.changed,
        service=service.name,
        port=target,
    )


def _protocol(service: Service, port: Fields, target: str, workload: Workload) -> Iterator[Finding]:
    number = workload.port(target).text("containerPort")
    served = {
        declared.text("protocol") or "TCP"
        for container in workload.containers
        for declared in container.spec.each("ports")
        if declared.text("containerPort") == number
    }
    offered = {p.text("protocol") or "TCP" for p, t in service.targets if t == target}
    if served and not served & offered:
        # A container port says TCP by default, even where the program listens on UDP.
        proven = number in _probed(workload) or "TCP" in offered
        yield service.finding(
            "service_protocol_wrong" if proven else "service_protocol_differs",
            workload.entity,
            f"Service {service.name} carries port {port.text('port')} as {min(offered)}, and "
            f"{workload.name} serves it over {min(served)}",
            time=service.changed,
            service=service.name,
            protocol=min(offered),
        )
