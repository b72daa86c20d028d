"""Services that do not lead to the pods that they are for."""

from collections.abc import Iterator
from dataclasses import replace

from rca.detect.objects.changes import is_settled
from rca.detect.objects.inspection import Inspection
from rca.kube import routes
from rca.kube.addresses import resolve
from rca.kube.fields import Fields, pairs
from rca.kube.finding import Finding
from rca.kube.resources import Service, Workload
from rca.kube.selectors import meant_for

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
    old = cluster.age(service.changed) > cluster.recent and all(
        is_settled(cluster, w) for w in behind
    )
    return old and not exposed and not called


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
    # Call it a fault only if no Service leads to any port that the workload is known to serve.
    reached = any(workload.port(t) or t in known for s in workload.services for _, t in s.targets)
    called = cluster.graph.sources(workload.entity.key, "calls")
    # A probe may go to a port for health checks, beside the one that takes the traffic.
    if target.isdecimal() and not declared and not called:
        return
    proven = not reached and (not target.isdecimal() or (called and declared and _probed(workload)))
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
