"""Warning events that are current and that no other check has accounted for."""

from collections.abc import Iterator

from rca.detect.objects import nodes
from rca.detect.objects.inspection import Inspection
from rca.kube.events import Event
from rca.kube.finding import Finding
from rca.kube.resources import Pod, Resource
from rca.state import Entity
from rca.text.lines import clipped

# Other checks read these reasons together with the object's status, which shows if they still hold.
_JUDGED = {
    *("BackOff", "Evicted", "Failed", "FailedBinding", "FailedCreate", "FailedScheduling"),
    *("FailedToRetrieveImagePullSecret", "InspectFailed", "NodeNotReady", "ProvisioningFailed"),
    *("Unhealthy", "VolumeMismatch"),
}
# The kubelet reports the first two at each start, and the third for as long as its host lists more
# than three nameservers.
_HARMLESS = {"InvalidDiskCapacity", "CgroupV1", "DNSConfigForming"}
# Once a pod has its sandbox and volumes, the trouble in getting them is over.
_SETUP = {"FailedMount", "FailedAttachVolume", "FailedCreatePodSandBox", "NetworkNotReady"}


def remaining(cluster: Inspection, found: list[Finding]) -> Iterator[Finding]:
    cited = {(finding.origin, finding.raw) for finding in found}
    subjects = list(_subjects(cluster))
    well = (node for node, _, unwell in subjects if node.kind == "node" and not unwell)
    routine = {event.reason for node in well for event in cluster.events(node)}
    for resource, entity, unwell in subjects:
        seen = set()
        for event in cluster.events(resource) if cluster.has_warnings(resource) else ():
            if not event.warning or event.reason in _JUDGED | _HARMLESS:
                continue
            # What keeps a pod from starting may be reported only once, at its first try.
            old = cluster.age(event.last) > cluster.current and not (
                unwell and event.reason in _SETUP
            )
            if (resource.origin, event.message) in cited or old:
                continue
            if not (unwell or _recurring(cluster, event)) or _overcome(resource, event):
                continue
            for signal, facts in (cluster.signals(event.reason, event.message) or {"": {}}).items():
                # Every kubelet gives some warnings as it starts, so healthy nodes have them too.
                if not signal and unwell and resource.kind == "node" and event.reason in routine:
                    continue
                if (signal or event.reason) not in seen:
                    seen.add(signal or event.reason)
                    yield _finding(cluster, resource, entity, event, signal, facts)


def _subjects(cluster: Inspection) -> Iterator[tuple[Resource, Entity, bool]]:
    """Each object that still exists, what its events attach to, and whether it is unwell."""
    for node in cluster.all("nodes").values():
        unwell = any(
            (condition.text("status") == "True") != (condition.text("type") == "Ready")
            for condition in node.each("status.conditions")
        )
        yield node, nodes.entity(node.name), unwell
    for pod in cluster.live_pods:
        yield pod, pod.entity, cluster.troubled(pod)
    for workload in cluster.workloads.values():
        if workload.resource.kind != "pod":
            yield workload.resource, workload.entity, False
    for service in cluster.services.values():
        yield service, service.entity, False
    for claim in cluster.all("persistentvolumeclaims").values():
        yield claim, Entity(kind="volume", name=claim.name, namespace=claim.namespace), False
    for autoscaler in cluster.all("horizontalpodautoscalers").values():
        target = autoscaler.namespace, autoscaler.text("spec.scaleTargetRef.name")
        if scaled := cluster.workloads.get(target):
            yield autoscaler, scaled.entity, False


def _recurring(cluster: Inspection, event: Event) -> bool:
    """On an object that looks well, only a warning that keeps coming is current."""
    lasted = cluster.age(event.first) - cluster.age(event.last)
    return (
        event.repeats > 2
        and lasted > 2 * cluster.grace
        and cluster.age(event.last) < 5 * cluster.grace
    )


def _overcome(resource: Resource, event: Event) -> bool:
    if resource.kind == "node":
        ready = resource.condition("Ready")
        since = ready.time("lastTransitionTime") if ready.text("status") == "True" else None
        return bool(since and event.last and since >= event.last)
    if not isinstance(resource, Pod) or event.reason not in _SETUP:
        return False
    return any(c.started or c.ended or "Image" in c.waiting for c in resource.containers)


def _finding(
    cluster: Inspection,
    resource: Resource,
    entity: Entity,
    event: Event,
    signal: str,
    facts: dict[str, str],
) -> Finding:
    if isinstance(resource, Pod):
        facts = {"pod": resource.name, "controller": resource.workload.controller, **facts}
        if signal and resource.node and cluster.catalog.signals[signal].entity == "node":
            entity = nodes.entity(resource.node)
    what = cluster.title(signal) if signal else f"{event.reason}: {clipped(event.message, 200)}"
    summary = f"{resource.kind.title()} {resource.name}: {what}"
    felt_by = resource.entity if isinstance(resource, Pod) and entity.kind == "node" else None
    return Finding(
        signal,
        entity,
        summary,
        event.message,
        resource.origin,
        event.first,
        facts=facts,
        felt_by=felt_by,
    )
