"""The objects that several checks read, with the questions that they ask of them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from rca.kube.fields import Fields, quantity
from rca.kube.finding import Finding
from rca.state import Entity, Standing
from rca.state.raw import Object


class Resource(Fields):
    def __init__(self, kind: str, namespace: str, data: Object) -> None:
        super().__init__(data)
        self.kind = kind  # lower case and singular, as kubectl takes it
        self.namespace = namespace
        self.name = self.text("metadata.name")

    @property
    def origin(self) -> str:
        return f"{self.kind}/{self.namespace}/{self.name}"

    @cached_property
    def labels(self) -> dict[str, str]:
        return self.table("metadata.labels")

    @cached_property
    def created(self) -> datetime | None:
        return self.time("metadata.creationTimestamp")

    @property
    def changed(self) -> datetime | None:
        """When it was last written, as far as it records that. A status report is no change."""
        writes = (m for m in self.each("metadata.managedFields") if not m.text("subresource"))
        return max(filter(None, (self.created, *(m.time("time") for m in writes))), default=None)

    @property
    def owner(self) -> tuple[str, str]:
        """The kind and name of its controller."""
        owners = self.each("metadata.ownerReferences")
        first = max(owners, key=lambda o: bool(o.get("controller")), default=Fields(None))
        return first.text("kind").lower(), first.text("name")

    def condition(self, kind: str) -> Fields:
        found = (c for c in self.each("status.conditions") if c.text("type") == kind)
        return next(found, Fields(None))

    def finding(
        self,
        signal: str,
        entity: Entity,
        summary: str,
        /,
        *,
        raw: str = "",
        time: datetime | None = None,
        standing: Standing = "abnormal",
        **facts: str,
    ) -> Finding:
        """A finding that this object shows."""
        return Finding(signal, entity, summary, raw, self.origin, time, standing, facts)


@dataclass(frozen=True)
class Container:
    spec: Fields
    status: Fields
    init: bool  # it runs to its end before the others start; a sidecar does not

    @property
    def name(self) -> str:
        return self.spec.text("name") or self.status.text("name")

    @property
    def ready(self) -> bool:
        return bool(self.status.get("ready"))

    @property
    def restarts(self) -> int:
        return self.status.number("restartCount")

    @property
    def waiting(self) -> str:
        return self.status.text("state.waiting.reason")

    @property
    def started(self) -> datetime | None:
        return self.status.time("state.running.startedAt")

    @property
    def ended(self) -> Fields:
        """How its latest run ended."""
        return self.status["state.terminated"] or self.status["lastState.terminated"]

    @property
    def lifetime(self) -> float | None:
        """For how many seconds that run lasted."""
        start, end = self.ended.time("startedAt"), self.ended.time("finishedAt")
        return (end - start).total_seconds() if start and end else None

    def port(self, name_or_number: str) -> Fields:
        """The port that it declares under this name or number."""
        for port in self.spec.each("ports"):
            if name_or_number in (port.text("name"), port.text("containerPort")):
                return port
        return Fields(None)


def containers_of(spec: Fields, status: Fields | None = None) -> Iterator[Container]:
    for specs, statuses in (
        ("initContainers", "initContainerStatuses"),
        ("containers", "containerStatuses"),
    ):
        declared = {c.text("name"): c for c in spec.each(specs)}
        reported = {c.text("name"): c for c in status.each(statuses)} if status else {}
        for name in sorted(declared | reported):
            own = declared.get(name, Fields(None))
            init = specs == "initContainers" and own.text("restartPolicy") != "Always"
            yield Container(own, reported.get(name, Fields(None)), init)


def demand(spec: Fields, side: str, resource: str) -> float:
    """A pod's `requests` or `limits` of one resource, as the scheduler and quotas count them."""
    running, starting = 0.0, 0.0
    for container in containers_of(spec):
        limit = container.spec.table("resources.limits").get(resource, "")
        value = quantity(container.spec.table(f"resources.{side}").get(resource, limit))
        if container.init:
            starting = max(starting, value)
        else:
            running += value
    return max(running, starting)


class Pod(Resource):
    workload: "Workload"

    @property
    def node(self) -> str:
        return self.text("spec.nodeName")

    @property
    def phase(self) -> str:
        return self.text("status.phase")

    @cached_property
    def live(self) -> bool:
        """It is meant to be running."""
        return self.phase not in ("Succeeded", "Failed") and not self.get(
            "metadata.deletionTimestamp"
        )

    @cached_property
    def ready(self) -> bool:
        if condition := self.condition("Ready") or self.condition("ContainersReady"):
            return condition.text("status") == "True"
        return self.phase in ("Running", "") and all(c.ready for c in self.containers if c.status)

    @cached_property
    def containers(self) -> list[Container]:
        return list(containers_of(self["spec"], self["status"]))

    @cached_property
    def requests(self) -> dict[str, float]:
        return {name: demand(self["spec"], "requests", name) for name in ("cpu", "memory")}

    @cached_property
    def claims(self) -> dict[str, str]:
        """The claim behind each volume that has one."""
        return {
            volume.text("name"): claim
            for volume in self.each("spec.volumes")
            if (claim := volume.text("persistentVolumeClaim.claimName"))
        }

    @cached_property
    def entity(self) -> Entity:
        return Entity(
            kind="pod",
            name=self.name,
            namespace=self.namespace,
            node=self.node,
            workload=self.workload.name,
        )

    def shows(
        self,
        signal: str,
        summary: str,
        /,
        *,
        raw: str = "",
        time: datetime | None = None,
        **facts: str,
    ) -> Finding:
        facts = {"pod": self.name, "controller": self.workload.controller, **facts}
        return Finding(signal, self.entity, summary, raw, self.origin, time, "abnormal", facts)


@dataclass(eq=False)
class Workload:
    """A controller and its pods. A pod with no controller is a workload of its own."""

    resource: Resource  # it has only a name if its kind was not collected
    pods: list[Pod] = field(default_factory=list)  # the live ones
    children: list[Resource] = field(default_factory=list)  # its ReplicaSets or Jobs
    services: list["Service"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.resource.name

    @property
    def namespace(self) -> str:
        return self.resource.namespace

    @property
    def controller(self) -> str:
        return f"{self.resource.kind}/{self.name}"

    @cached_property
    def entity(self) -> Entity:
        return Entity(kind="workload", name=self.name, namespace=self.namespace)

    @cached_property
    def template(self) -> Fields:
        """What its pods are made from, before any sidecar is injected."""
        return self.resource["spec.template"] or (self.pods[0] if self.pods else Fields(None))

    @cached_property
    def containers(self) -> list[Container]:
        return list(containers_of(self.template["spec"]))

    @property
    def desired(self) -> int:
        if self.resource.kind == "daemonset":
            return self.resource.number("status.desiredNumberScheduled", len(self.pods))
        scalable = self.resource.kind != "job" and bool(self.resource["spec.template"])
        return self.resource.number("spec.replicas", 1 if scalable else len(self.pods))

    @property
    def serving(self) -> bool:
        return any(pod.ready for pod in self.pods)

    def port(self, name_or_number: str) -> Fields:
        """The port that one of its containers, injected ones included, declares."""
        containers = (*self.containers, *(self.pods[0].containers if self.pods else ()))
        return next(filter(None, (c.port(name_or_number) for c in containers)), Fields(None))

    def shows(
        self,
        signal: str,
        summary: str,
        /,
        *,
        raw: str = "",
        time: datetime | None = None,
        standing: Standing = "abnormal",
        **facts: str,
    ) -> Finding:
        facts = {"controller": self.controller, **facts}
        origin = self.resource.origin
        return Finding(signal, self.entity, summary, raw, origin, time, standing, facts)


class Service(Resource):
    backends: list[Workload]  # the workloads whose pods it selects, or would if they had any

    @cached_property
    def selector(self) -> dict[str, str]:
        external = self.text("spec.type") == "ExternalName"
        return {} if external else self.table("spec.selector")

    @cached_property
    def ports(self) -> list[str]:
        return sorted({port.text("port") for port in self.each("spec.ports")})

    @property
    def targets(self) -> list[tuple[Fields, str]]:
        """Each port, with the name or number to which it forwards."""
        ports = sorted(self.each("spec.ports"), key=lambda port: port.number("port"))
        return [(port, port.text("targetPort") or port.text("port")) for port in ports]

    @property
    def entity(self) -> Entity:
        return Entity(kind="service", name=self.name, namespace=self.namespace)

    def refuses(self, port: str) -> bool:
        """A headless or external name leads straight to its hosts, on any port."""
        direct = self.text("spec.clusterIP") == "None" or self.text("spec.type") == "ExternalName"
        return bool(port and self.ports) and not direct and port not in self.ports
