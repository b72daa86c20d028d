"""Containers of one pod that want the same port. They share one network namespace."""

import re
from collections.abc import Iterator
from itertools import combinations

from rca.detect.finding import Finding
from rca.detect.objects.addresses import mounted_configs, settings
from rca.detect.objects.cluster import Inspection
from rca.detect.objects.resources import Container, Pod

# Ways of saying "listen here" in a command line or a configuration file. A bare `localhost:8080`
# is not among them: that is how a proxy names the application behind it.
_LISTENS = re.compile(
    r"(?ix)(?:"
    r"  \blisten[\w.-]{0,20} [\s=:\"']{1,4} (?:(?:[\d.]{7,15}|\[::\])?:)?"
    r"| (?<![\w-]) --?(?:(?:http|server|grpc|bind)[.-])?port [\s=]"
    r"| \b(?:nc|ncat|netcat)\s (?:-\w+\s){0,3} -\w{0,3}l\w{0,3}\s (?:-\w+\s){0,3}"
    r"| \bhttpd\s (?:-\w+\s){0,3} -p\s"
    r"| \bhttp\.server\s"
    r"| \b0\.0\.0\.0:"
    r"| \b0\.0\.0\.0 [\"',\s]{1,40} port_value:\s"
    r"| \(\( [\"'](?:0\.0\.0\.0)?[\"'],\s?"
    r")(\d{2,5})\b(?!\.)"
)
_PORT_VARIABLE = re.compile(
    r"(?i)((server|http|grpc|listen|app|nginx)_)?port|aspnetcore_http_ports"
)

# Mesh proxies bind these without declaring them.
_MESH_PORTS = {
    "istio-proxy": {"15000", "15001", "15004", "15006", "15020", "15021", "15090"},
    "linkerd-proxy": {"4140", "4143", "4190", "4191"},
}


def check(cluster: Inspection) -> Iterator[Finding]:
    for workload in cluster.workloads.values():
        troubled = [pod for pod in workload.pods if _fails(cluster, pod)]
        for pod in (troubled or workload.pods)[:1]:
            together = [container for container in pod.containers if not container.init]
            if len(together) > 1:
                yield from _conflicts(cluster, pod, together, bool(troubled))


def listening_ports(cluster: Inspection, pod: Pod, container: Container) -> set[str]:
    """The TCP ports that a container declares, or is told to listen on."""
    declared = (p for p in container.spec.each("ports") if p.text("protocol") in ("", "TCP"))
    ports = {port.text("containerPort") for port in declared}
    variables = settings(cluster, pod.namespace, container)
    ports |= {value for name, value in variables.items() if _PORT_VARIABLE.fullmatch(name)}
    texts = [" ".join((*container.spec.texts("command"), *container.spec.texts("args")))]
    for config in mounted_configs(cluster, pod.workload, container):
        texts += config.table("data").values()
    for text in texts:
        ports.update(_LISTENS.findall(text))
    return {port for port in ports if port.isdecimal()} | _MESH_PORTS.get(container.name, set())


def _fails(cluster: Inspection, pod: Pod) -> bool:
    """Only a container that has run can have lost a port."""
    return pod.phase == "Running" and any(
        cluster.failing(container) or (not container.ready and cluster.troubled(pod))
        for container in pod.containers
        if not container.init
    )


def _conflicts(
    cluster: Inspection, pod: Pod, together: list[Container], troubled: bool
) -> Iterator[Finding]:
    ports = {container.name: listening_ports(cluster, pod, container) for container in together}
    for one, other in combinations(ports, 2):
        if shared := ports[one] & ports[other]:
            yield pod.shows(
                "port_contested" if troubled else "port_declared_twice",
                f"Containers {one} and {other} of pod {pod.name} both claim port {min(shared)}",
                time=pod.created,
                port=min(shared),
            )
    if troubled:
        summary = f"Failing pod {pod.name} runs {' and '.join(ports)} in one network namespace"
        yield pod.shows("fails_with_sidecar", summary)
