"""Pods that are not ready, were evicted, or cannot be removed."""

from collections.abc import Iterator
from datetime import datetime

from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.resources import Pod


def check(cluster: Inspection) -> Iterator[Finding]:
    for pod in cluster.pods.values():
        if pod.live and not pod.ready and cluster.troubled(pod):
            yield _unready(pod)
        elif pod.text("status.reason") == "Evicted":
            yield from _evicted(cluster, pod)
        elif pod.get("metadata.deletionTimestamp"):
            yield from _terminating(cluster, pod)


def _unready(pod: Pod) -> Finding:
    waits = sorted({container.waiting for container in pod.containers} - {""})
    state = ", ".join(waits) or pod.phase or "no status"
    since = pod.condition("Ready").time("lastTransitionTime")
    since = since or (pod.created if pod.phase == "Pending" else None)
    return pod.shows("pod_not_ready", f"Pod {pod.name} is not ready ({state})", time=since)


def _evicted(cluster: Inspection, pod: Pod) -> Iterator[Finding]:
    """An evicted pod stays listed for days, so only a dated eviction counts."""
    times = [event.last for event in cluster.events(pod, "Evicted")]
    times += (condition.time("lastTransitionTime") for condition in pod.each("status.conditions"))
    when = max(filter(None, times), default=pod.created)
    if cluster.age(when) < cluster.current or _under_pressure_since(cluster, pod.node, when):
        message = pod.text("status.message")
        for signal in sorted({"pod_evicted", *cluster.signals("Evicted", message)}):
            summary = f"Pod {pod.name} was evicted from {pod.node}"
            yield pod.shows(signal, summary, raw=message, time=when)


def _under_pressure_since(cluster: Inspection, name: str, when: datetime | None) -> bool:
    """The shortage for which it was evicted is not over."""
    node = cluster.all("nodes").get(("", name))
    conditions = node.each("status.conditions") if node else ()
    return any(
        c.text("type").endswith("Pressure")
        and c.text("status") == "True"
        and cluster.age(c.time("lastTransitionTime")) > cluster.age(when) - cluster.grace
        for c in conditions
    )


def _terminating(cluster: Inspection, pod: Pod) -> Iterator[Finding]:
    """Its deletion time is the end of its grace period. A Deployment replaces it regardless."""
    due = pod.time("metadata.deletionTimestamp")
    refusals = cluster.events(pod, "FailedKillPod")
    finalizers = ", ".join(map(str, pod.get("metadata.finalizers") or ()))
    holds_its_place = pod.workload.resource.kind in ("statefulset", "daemonset")
    if cluster.age(due) > 2 * cluster.grace and (holds_its_place or refusals):
        said = refusals[0].message if refusals else finalizers and f"finalizers: {finalizers}"
        summary = f"Pod {pod.name} is still there after its grace period"
        yield pod.shows("pod_stuck_terminating", summary, time=due)
        if said:
            yield pod.shows("pod_removal_blocked", summary, raw=said, time=due, node=pod.node)
