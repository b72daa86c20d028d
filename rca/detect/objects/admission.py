"""Why the API server will not create a workload's pods, claims or Services."""

import re
from collections.abc import Iterator

from rca.detect.objects.inspection import Inspection
from rca.kube.fields import amount, quantity
from rca.kube.finding import Finding
from rca.kube.resources import Pod, Resource, Workload, demand
from rca.state import Entity

# The signal for each resource that a quota can limit, by the end of its name.
_QUOTA_SIGNALS = {
    "cpu": "cpu_quota_hit",
    "memory": "memory_quota_hit",
    "pods": "pod_quota_hit",
    "storage": "storage_quota_hit",
    "persistentvolumeclaims": "storage_quota_hit",
}
_SERVICE_COUNTS = ("services", "count/services", "services.nodeports", "services.loadbalancers")


def check(cluster: Inspection) -> Iterator[Finding]:
    for workload in cluster.workloads.values():
        if _short_of_pods(cluster, workload):
            yield from _refusals(cluster, workload)
            yield from _service_account(cluster, workload)
            yield from _headroom(cluster, workload)
    for pod in cluster.live_pods:
        if pod.phase == "Pending" and not pod.node:
            yield from _ephemeral_claims(cluster, pod)
    for quota in cluster.all("resourcequotas").values():
        yield from _object_limits(cluster, quota)


def _short_of_pods(cluster: Inspection, workload: Workload) -> bool:
    resource = workload.resource
    if resource.condition("ReplicaFailure").text("status") == "True":
        return True
    if resource.kind in ("job", "cronjob"):
        waiting = (job for job in workload.children if not job.each("status.conditions"))
        return not workload.pods and any(cluster.events(job, "FailedCreate") for job in waiting)
    return _pods_made(workload) < workload.desired and cluster.age(resource.created) > cluster.grace


def _pods_made(workload: Workload) -> int:
    """How many pods exist. The list of pods may be partial, so use the controller's count too."""
    counts = ("status.replicas", "status.currentNumberScheduled")
    return max(len(workload.pods), *map(workload.resource.number, counts))


def _namespace(resource: Resource) -> Entity:
    return Entity(kind="namespace", name=resource.namespace)


def _refusals(cluster: Inspection, workload: Workload) -> Iterator[Finding]:
    """The latest refusal. An earlier one may have been put right since."""
    resource = workload.resource
    wanting = [child for child in workload.children if child.number("spec.replicas", 1)]
    events = [e for maker in (resource, *wanting) for e in cluster.events(maker, "FailedCreate")]
    latest = min(events, key=lambda event: cluster.age(event.last), default=None)
    message = latest.message if latest else resource.condition("ReplicaFailure").text("message")
    if not message:
        return
    time, origin = latest.first if latest else None, resource.origin
    summary = f"The API server refuses to create pods for {workload.name}"
    yield workload.shows("pod_creation_refused", summary, raw=message, time=time)
    for signal, facts in cluster.signals("FailedCreate", message).items():
        if signal in _QUOTA_SIGNALS.values():
            if not cluster.lacks("resourcequotas", resource.namespace, facts["quota"]):
                summary = f"Quota {facts['quota']} refuses what {workload.name} asks for"
                here, facts = _namespace(resource), facts | {"refused": f"of {workload.name}"}
                yield Finding(signal, here, summary, message, origin, time, facts=facts)
        elif signal == "service_account_missing":
            if (resource.namespace, facts["account"]) not in cluster.all("serviceaccounts"):
                summary = f"Pods of {workload.name} are refused for want of a ServiceAccount"
                yield Finding(signal, workload.entity, summary, message, origin, time, facts=facts)
        elif signal != "pod_creation_refused":
            summary = f"Admission control stops the pods of {workload.name}"
            yield Finding(signal, workload.entity, summary, message, origin, time, facts=facts)


def _ephemeral_claims(cluster: Inspection, pod: Pod) -> Iterator[Finding]:
    """An ephemeral volume's claim is made after its pod, so a refusal is an event of the pod."""
    for event in cluster.events(pod, "FailedBinding")[:1]:
        facts = cluster.signals(event.reason, event.message).get("storage_quota_hit")
        if facts and not cluster.lacks("resourcequotas", pod.namespace, facts["quota"]):
            yield pod.finding(
                "storage_quota_hit",
                _namespace(pod),
                f"Quota {facts['quota']} refuses the claim of an ephemeral volume of {pod.name}",
                raw=event.message,
                time=event.first,
                quota=facts["quota"],
                refused=f"of {pod.workload.name}",
            )


def _service_account(cluster: Inspection, workload: Workload) -> Iterator[Finding]:
    account = workload.template.text("spec.serviceAccountName")
    if account and cluster.lacks("serviceaccounts", workload.namespace, account):
        summary = f"{workload.name} runs as ServiceAccount {account}, which does not exist"
        yield workload.shows("service_account_missing", summary, account=account)


def _limits(quota: Resource) -> Iterator[tuple[str, float, float]]:
    """Each resource that it limits, with what is used and what is allowed."""
    used = quota.table("status.used")
    for name, hard in sorted((quota.table("status.hard") or quota.table("spec.hard")).items()):
        yield name, quantity(used.get(name, "")), quantity(hard)


def _signal(name: str) -> str:
    return _QUOTA_SIGNALS.get(re.split("[./-]", name)[-1], "")


def _usage(quota: Resource, name: str, used: float, hard: float) -> str:
    return f"Quota {quota.name} has {amount(name, used)} of {amount(name, hard)} {name} in use"


def _headroom(cluster: Inspection, workload: Workload) -> Iterator[Finding]:
    """Work out whether a quota has room for the next pod, in case the events have expired."""
    for quota in cluster.within("resourcequotas", workload.namespace):
        if quota.get("spec.scopes") or quota.get("spec.scopeSelector"):
            continue
        for name, used, hard in _limits(quota):
            needed = _needs(cluster, workload, name)
            if needed and used + needed > hard * (1 + 1e-9):
                yield quota.finding(
                    _signal(name),
                    _namespace(quota),
                    f"{_usage(quota, name, used, hard)}, and a pod of {workload.name} needs "
                    + amount(name, needed),
                    quota=quota.name,
                    refused=f"of {workload.name}",
                )


def _needs(cluster: Inspection, workload: Workload, name: str) -> float:
    """How much of a quota's resource the workload's next pod takes."""
    claims = [
        claim
        for claim in workload.resource.each("spec.volumeClaimTemplates")
        if cluster.lacks(
            "persistentvolumeclaims",
            workload.namespace,
            f"{claim.text('metadata.name')}-{workload.name}-{_pods_made(workload)}",
        )
    ]
    side, _, resource = name.rpartition(".")
    if name in ("pods", "count/pods"):
        return 1
    if name in ("persistentvolumeclaims", "count/persistentvolumeclaims"):
        return len(claims)
    if name == "requests.storage":
        return sum(quantity(claim.text("spec.resources.requests.storage")) for claim in claims)
    if resource in ("cpu", "memory", "ephemeral-storage"):
        return demand(workload.template["spec"], side or "requests", resource)
    return 0


def _object_limits(cluster: Inspection, quota: Resource) -> Iterator[Finding]:
    """A refused Service or claim leaves no event, so report the quotas that have no room."""
    free = (
        quantity(volume.text("spec.capacity.storage"))
        for volume in cluster.all("persistentvolumes").values()
        if volume.text("status.phase") == "Available"
    )
    smallest = min(free, default=1)
    for name, used, hard in _limits(quota):
        if name in _SERVICE_COUNTS and used >= hard:
            signal = "service_quota_full"
        elif _signal(name) == "storage_quota_hit" and "ephemeral" not in name:
            needed = smallest if name.endswith("storage") else 1
            signal = "storage_quota_full" if used + needed > hard else "storage_quota_set"
        else:
            continue
        summary = _usage(quota, name, used, hard)
        yield quota.finding(signal, _namespace(quota), summary, quota=quota.name)
