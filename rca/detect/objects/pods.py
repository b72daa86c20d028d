"""Pods that are not ready, or were evicted."""

from collections.abc import Iterator

from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.resources import Pod


def check(cluster: Inspection) -> Iterator[Finding]:
    for pod in cluster.pods.values():
        if pod.live and not pod.ready and cluster.troubled(pod):
            yield _unready(pod)
        elif pod.text("status.reason") == "Evicted":
            yield from _evicted(cluster, pod)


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
    if cluster.age(when) < cluster.current:
        message = pod.text("status.message")
        for signal in sorted({"pod_evicted", *cluster.signals("Evicted", message)}):
            summary = f"Pod {pod.name} was evicted from {pod.node}"
            yield pod.shows(signal, summary, raw=message, time=when)
