"""Containers of one pod that want the same port. They share one network namespace."""

import re
from collections.abc import Iterator
from itertools import combinations, permutations

from rca.detect.objects.inspection import Inspection
from rca.kube.addresses import mounted_configs
from rca.kube.finding import Finding
from rca.kube.resources import Container, Pod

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
_BARE_NUMBER = re.compile(r"(?<![\w.]:)\b\d{2,5}\b")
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
        pod = max(workload.pods, key=lambda pod: bool(_failing(cluster, pod)), default=None)
        if pod and sum(not container.init for container in pod.containers) > 1:
            yield from _conflicts(cluster, pod)


def listening_ports(cluster: Inspection, pod: Pod, container: Container) -> set[str]:
    """The TCP ports that a container declares, or is told to listen on.

    Settings that it shares with another container do not say which of them listens.
    """
    declared = (p for p in container.spec.each("ports") if p.text("protocol") in ("", "TCP"))
    ports = {port.text("containerPort") for port in declared}
    variables = container.spec.each("env")
    ports |= {v.text("value") for v in variables if _PORT_VARIABLE.fullmatch(v.text("name"))}
    others = (other for other in pod.containers if other is not container and not other.init)
    shared = {c.name for other in others for c in mounted_configs(cluster, pod.workload, other)}
    texts = [_command(container)]
    for config in mounted_configs(cluster, pod.workload, container):
        texts += () if config.name in shared else config.table("data").values()
    for text in texts:
        ports.update(_LISTENS.findall(text))
    return {port for port in ports if port.isdecimal()} | _MESH_PORTS.get(container.name, set())


def _command(container: Container) -> str:
    """Its command line, with variables filled in as the kubelet or a shell would."""
    values = {v.text("name"): v.text("value") for v in container.spec.each("env")}
    line = " ".join((*container.spec.texts("command"), *container.spec.texts("args")))
    return re.sub(r"\$[({]?(\w+)[)}]?", lambda match: values.get(match[1]) or match[0], line)


def _failing(cluster: Inspection, pod: Pod) -> set[str]:
    """The failing containers that have run: one that never started cannot have failed to bind."""
    return {
        container.name
        for container in pod.containers
        if not container.init
        and (
            cluster.failing(container)
            or (container.started and not container.ready and cluster.troubled(pod))
        )
    }


def _conflicts(cluster: Inspection, pod: Pod) -> Iterator[Finding]:
    together = [container for container in pod.containers if not container.init]
    ports = {container.name: listening_ports(cluster, pod, container) for container in together}
    failing = _failing(cluster, pod)
    for one, other in combinations(ports, 2):
        if shared := ports[one] & ports[other]:
            yield pod.shows(
                "port_contested" if failing & {one, other} else "port_declared_twice",
                f"Containers {one} and {other} of pod {pod.name} both claim port {min(shared)}",
                port=min(shared),
                time=pod.created,
            )
    for loser, holder in permutations(together, 2):
        if cluster.failing(loser) and holder.name not in failing:
            yield from _suspect(pod, loser, holder, ports[holder.name])
    if failing:
        summary = f"Failing pod {pod.name} runs {' and '.join(ports)} in one network namespace"
        yield pod.shows("fails_with_sidecar", summary)


def _suspect(pod: Pod, loser: Container, holder: Container, held: set[str]) -> Iterator[Finding]:
    """A container that exits while another holds a port that it may want."""
    same = all(loser.spec.get(key) == holder.spec.get(key) for key in ("image", "command", "args"))
    if wanted := held if same else held.intersection(_BARE_NUMBER.findall(_command(loser))):
        clue = "runs the same program" if same else "has that number in its command"
        yield pod.shows(
            "port_maybe_contested",
            f"Container {holder.name} of pod {pod.name} holds port {min(wanted)}, and "
            f"{loser.name}, which keeps exiting, {clue}",
            time=pod.created,
        )
