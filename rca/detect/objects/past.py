"""Trouble that is over, and that only events and last states still show."""

from collections.abc import Iterator
from datetime import datetime

from rca.detect.logs.episodes import Episode
from rca.detect.objects import nodes
from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.resources import Resource, Workload


def check(cluster: Inspection) -> Iterator[Finding]:
    yield from _crash_loops(cluster)
    yield from _preemptions(cluster)
    for node in cluster.all("nodes").values():
        yield from _reboot(cluster, node)


def _crash_loops(cluster: Inspection) -> Iterator[Finding]:
    """Crash loops of pods that a rollback or a fix has since replaced."""
    for namespace, name, event in cluster.events_of_departed_pods("BackOff"):
        workload = _deployment_of(cluster, namespace, name)
        if not (workload and workload.serving and event.first and event.last and event.repeats > 2):
            continue
        episode = Episode(event.first.timestamp(), event.last.timestamp(), 0, from_start=True)
        looped = "container_crashing" in cluster.signals(event.reason, event.message)
        if looped and episode.is_current(True, cluster.now.timestamp(), cluster.catalog):
            summary = f"Pod {name}, which has since been replaced, kept exiting"
            finding = workload.shows("container_crashing", summary, time=event.first)
            yield finding.until(event.last)


def _preemptions(cluster: Inspection) -> Iterator[Finding]:
    """The scheduler's event names the pod that took the place by its uid."""
    for namespace, name, event in cluster.events_of_departed_pods("Preempted"):
        workload = _deployment_of(cluster, namespace, name)
        words = event.message.split()
        taker = next((p for p in cluster.live_pods if p.text("metadata.uid") in words), None)
        if workload and taker and not workload.serving:
            preemptor = taker.workload.entity.label
            summary = f"Pod {name} was preempted by {preemptor}"
            yield workload.shows("pod_preempted", summary, time=event.last, preemptor=preemptor)


def _deployment_of(cluster: Inspection, namespace: str, pod: str) -> Workload | None:
    owner = cluster.all("replicasets").get((namespace, pod.rpartition("-")[0]))
    return cluster.workloads.get((namespace, owner.owner[1])) if owner else None


def _reboot(cluster: Inspection, node: Resource) -> Iterator[Finding]:
    rebooted = next(iter(cluster.events(node, "Rebooted")), None)
    if not rebooted or abs(cluster.age(rebooted.last)) > cluster.catalog.thresholds["reboot_felt"]:
        return
    summary = f"Node {node.name} rebooted"
    here = nodes.entity(node.name)
    whole = node.finding("node_rebooted", here, summary, raw=rebooted.message, time=rebooted.last)
    back: list[datetime | None] = [rebooted.last]
    for pod in cluster.pods_on[node.name]:
        # The runtime cannot say how a container ended when the machine went down under it.
        lost = [c for c in pod.containers if c.ended.text("reason") == "Unknown" and c.restarts]
        if lost:
            summary = f"The containers of pod {pod.name} were restarted when its node went down"
            finding = pod.shows("pod_interrupted", summary, time=lost[0].ended.time("finishedAt"))
            back.append(lost[0].started if pod.ready else None)
            yield finding.until(back[-1])
    ready = node.condition("Ready").text("status") == "True"
    yield whole.until(max(filter(None, back), default=None) if ready else None)
