"""Liveness, start-up and readiness probes that fail, and whether the probe itself is at fault."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rca.detect.objects.inspection import Inspection
from rca.detect.objects.sidecars import listening_ports
from rca.kube.events import Event
from rca.kube.fields import Fields
from rca.kube.finding import Finding
from rca.kube.names import words
from rca.kube.resources import Container, Pod

_HANDLERS = {"httpGet": "http", "grpc": "grpc", "tcpSocket": "tcp"}
_SPOKEN = {"http": "http", "https": "http", "web": "http", "grpc": "grpc"} | {
    name: name for name in ("redis", "mysql", "postgres", "postgresql", "mongo", "mongodb", "amqp")
}
_GIBBERISH = re.compile(
    r"malformed HTTP|HTTP response to HTTPS client|does not look like a TLS handshake"
    r"|does not implement the grpc health|error reading server preface|frame too large"
)
_ANSWERED = re.compile(r"statuscode: \d+|service unhealthy")
_NOT_YET = {
    "statuscode: 503",
    "service unhealthy",
}  # a program that is still starting may say these


class Signals(NamedTuple):
    failing: str
    port: str
    protocol: str
    path: str


_READINESS = Signals(
    "readiness_failing", "readiness_port_wrong", "readiness_protocol_wrong", "readiness_path_wrong"
)
_LIVENESS = Signals(
    "liveness_failing", "liveness_port_wrong", "liveness_protocol_wrong", "liveness_path_wrong"
)


class Probe(NamedTuple):
    role: str  # liveness, startup or readiness
    spec: Fields
    protocol: str
    port: str
    relayed: bool  # a mesh proxy runs it, and reports any failure as a status code

    @property
    def signals(self) -> Signals:
        """A start-up probe kills the container just as a liveness probe does."""
        return _READINESS if self.role == "readiness" else _LIVENESS

    @property
    def patience(self) -> int:
        """Seconds from the container's start to the failure that counts."""
        retries = self.spec.number("failureThreshold", 3) - 1
        waited = self.spec.number("initialDelaySeconds") + retries * self.period
        return waited + self.spec.number("timeoutSeconds", 1)

    @property
    def period(self) -> int:
        return self.spec.number("periodSeconds", 10)


def check(cluster: Inspection) -> Iterator[Finding]:
    for pod in cluster.live_pods:
        for container in pod.containers:
            if container.status and not container.init:
                yield from _container(cluster, pod, container)


def _container(cluster: Inspection, pod: Pod, container: Container) -> Iterator[Finding]:
    restarting = cluster.failing(container) or cluster.on_trial(container)
    if container.ready and not restarting:
        return
    probes = _probes(pod, container)
    if restarting:
        for probe in (probes[role] for role in ("liveness", "startup") if role in probes):
            failures = _failures(cluster, pod, container, probe)
            fault = _misaimed(cluster, pod, container, probe, failures)
            if not _killed_by(cluster, pod, container, probe, failures, bool(fault)):
                continue
            if fault or cluster.failing(container):
                fault = fault or _mistimed(cluster, pod, container, probe, failures)
                yield from _report(pod, container, probe, failures, fault)
                return
    elif container.started and "readiness" in probes and cluster.troubled(pod):
        failures = _failures(cluster, pod, container, probes["readiness"])
        fault = _misaimed(cluster, pod, container, probes["readiness"], failures)
        yield from _report(pod, container, probes["readiness"], failures, fault)


def _probes(pod: Pod, container: Container) -> dict[str, Probe]:
    """The probes by role. Istio redirects a pod's probes, so those are read from the template."""
    written = next((c for c in pod.workload.containers if c.name == container.name), container)
    found = {}
    for role in ("liveness", "startup", "readiness"):
        spec = container.spec[f"{role}Probe"]
        if relayed := spec.text("httpGet.path").startswith("/app-health/"):
            spec = written.spec[f"{role}Probe"]
        if spec:
            handler = next((name for name in _HANDLERS if spec[name]), "exec")
            port = spec.text(f"{handler}.port")
            port = container.port(port).text("containerPort") or port if port else ""
            found[role] = Probe(role, spec, _HANDLERS.get(handler, "exec"), port, relayed)
    return found


def _failures(cluster: Inspection, pod: Pod, container: Container, probe: Probe) -> list[Event]:
    return [
        event
        for event in cluster.events(pod, "Unhealthy")
        if event.message.lower().startswith(probe.role) and event.names(container.name)
    ]


def _killed_by(
    cluster: Inspection,
    pod: Pod,
    container: Container,
    probe: Probe,
    failures: list[Event],
    misaimed: bool,
) -> bool:
    """Whether the kubelet ended the container's last run, for this probe."""
    if container.ended.text("reason") in ("OOMKilled", "StartError"):
        return False
    verdict = f"container {container.name} failed {probe.role} probe"
    if any(verdict in event.message.lower() for event in cluster.events(pod, "Killing")):
        return True
    if failures:
        return sum(event.repeats for event in failures) >= probe.spec.number("failureThreshold", 3)
    if any(event.warning for event in cluster.events(pod, "Unhealthy")):
        return False
    # With the events expired, infer it: the run lasted just as long as the probe allows, and was
    # ended by a signal.
    signalled = container.ended.number("exitCode") in (137, 143)
    outlived = (container.lifetime or 0) >= probe.patience - probe.period
    return outlived and _never_passed(pod, container, probe) and (signalled or misaimed)


def _never_passed(pod: Pod, container: Container, probe: Probe) -> bool:
    grace = pod.number("spec.terminationGracePeriodSeconds", 30)
    return (container.lifetime or 0) <= probe.patience + 2 * probe.period + grace + 10


def _misaimed(
    cluster: Inspection, pod: Pod, container: Container, probe: Probe, failures: list[Event]
) -> tuple[str, str] | None:
    """The signal for a mistake in a probe's address, and a clause that describes it."""
    if not probe.port:
        return None
    messages = " ".join(event.message for event in failures)
    answered = _ANSWERED.search(messages) and not probe.relayed
    if _GIBBERISH.search(messages):
        return probe.signals.protocol, f"port {probe.port} answers it in another protocol"
    others = [p for p in _probes(pod, container).values() if p.role != probe.role]
    served = {port for c in pod.containers for port in listening_ports(cluster, pod, c)}
    served |= {target for service in pod.workload.services for _, target in service.targets}
    if container.ready:
        served |= {other.port for other in others if other.role == "readiness"}
    numbers = sorted(port for port in served if port.isdecimal())
    if not answered and (not probe.port.isdecimal() or (numbers and probe.port not in numbers)):
        return (
            probe.signals.port,
            f"it checks port {probe.port}, and the pod serves {', '.join(numbers)}",
        )
    spoken = _spoken(pod, container, probe.port)
    spoken |= {p.protocol for p in others if p.port == probe.port and p.protocol != "tcp"}
    silent = "connection refused" in messages and not answered
    if spoken and probe.protocol not in {"tcp", *spoken} and not silent:
        return (
            probe.signals.protocol,
            f"it speaks {probe.protocol} to a {min(spoken)} port, {probe.port}",
        )
    if "statuscode: 404" in messages:
        return probe.signals.path, f"it asks for {probe.spec.text('httpGet.path')} and gets 404"
    return None


def _spoken(pod: Pod, container: Container, number: str) -> set[str]:
    """The protocols that the names of a port, in the pod and in its Services, say it speaks."""
    declared = container.port(number)
    names = [declared.text("name")]
    for service in pod.workload.services:
        for port, target in service.targets:
            if target in (number, declared.text("name")):
                names += [port.text("name"), port.text("appProtocol")]
    return {_SPOKEN[word] for name in names for word in words(name) if word in _SPOKEN}


def _mistimed(
    cluster: Inspection, pod: Pod, container: Container, probe: Probe, failures: list[Event]
) -> tuple[str, str] | None:
    """The signal and a clause for a probe that gives up before the program has started."""
    answers = {
        a for event in failures if not probe.relayed for a in _ANSWERED.findall(event.message)
    }
    if answers - _NOT_YET:
        return None  # the program was up in time, and answered that something is wrong
    if probe.patience > cluster.catalog.thresholds["patient_probe"] or not _never_passed(
        pod, container, probe
    ):
        return None
    began, killed = (
        max((cluster.age(event.first) for event in cluster.events(pod, reason)), default=None)
        for reason in ("Started", "Killing")
    )
    if (
        killed is not None
        and (began or cluster.age(pod.created)) - killed > probe.patience + cluster.grace
    ):
        return None  # it passed with these very settings for a while
    clause = (
        f"it gives up {probe.patience} s after the start (initialDelaySeconds "
        f"{probe.spec.number('initialDelaySeconds')}, periodSeconds {probe.period}, "
        f"failureThreshold {probe.spec.number('failureThreshold', 3)})"
    )
    # The author's own readiness delay says how long the program takes to start.
    expected = container.spec.number("readinessProbe.initialDelaySeconds")
    hasty = (
        probe.patience <= max(cluster.catalog.thresholds["hasty_probe"], expected) and not answers
    )
    return "liveness_too_early" if hasty else "liveness_before_start", clause


def _report(
    pod: Pod,
    container: Container,
    probe: Probe,
    failures: list[Event],
    fault: tuple[str, str] | None,
) -> Iterator[Finding]:
    subject = f"The {probe.role} probe of container {container.name} in pod {pod.name}"
    summaries = {probe.signals.failing: f"{subject} fails"}
    if fault:
        summaries[fault[0]] = f"{subject} cannot succeed: {fault[1]}"
    for signal, summary in summaries.items():
        yield pod.shows(
            signal,
            summary,
            raw=failures[0].message if failures else "",
            time=min(filter(None, (event.first for event in failures)), default=None),
            container=container.name,
            probe=probe.role,
            port=probe.port,
        )
