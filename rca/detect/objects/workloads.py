"""Controllers that do not have the pods they want, and what scales and protects them."""

from collections.abc import Iterator
from dataclasses import replace

from rca.detect.objects import nodes
from rca.detect.objects.inspection import Inspection
from rca.kube.fields import selects
from rca.kube.finding import Finding
from rca.kube.resources import Resource, Workload

_SCALES_TO_ZERO = ("scaledobject.keda.sh/", "serving.knative.dev/", "downscaler/original-replicas")


def check(cluster: Inspection) -> Iterator[Finding]:
    for workload in cluster.workloads.values():
        if workload.resource.kind in ("job", "cronjob"):
            yield from _job(cluster, workload)
        elif workload.resource.get("spec.replicas") == 0:
            yield _at_zero(cluster, workload)
        elif workload.resource["spec.template"]:
            yield from _replicas(cluster, workload)
        elif workload.pods and all(pod.ready for pod in workload.pods):
            # Its controller was not collected, so we cannot tell how many pods it should have.
            summary = f"Every pod of {workload.name} that was read is ready"
            yield workload.shows("pod_not_ready", summary, standing="normal")
    for budget in cluster.all("poddisruptionbudgets").values():
        yield from _budget(cluster, budget)


def _replicas(cluster: Inspection, workload: Workload) -> Iterator[Finding]:
    resource = workload.resource
    reported = max(map(resource.number, ("status.readyReplicas", "status.numberReady")))
    ready = sum(pod.ready for pod in workload.pods) if workload.pods else reported
    summary = f"{workload.name} has {ready} of {workload.desired} pods ready"
    if workload.pods and len(workload.pods) >= workload.desired:
        short = any(map(cluster.troubled, workload.pods))
    else:
        short = bool(resource["status"]) and reported < workload.desired
    if ready >= workload.desired:
        yield workload.shows("replicas_unavailable", summary, standing="normal")
    elif short and cluster.age(resource.created) > cluster.grace:
        since = resource.condition("Available").time("lastTransitionTime")
        yield workload.shows("replicas_unavailable", summary, time=None if ready else since)


def _at_zero(cluster: Inspection, workload: Workload) -> Finding:
    """Many workloads are parked at zero on purpose. It is a fault if something still needs it."""
    resource = workload.resource
    times = [resource.changed]
    times += (condition.time("lastUpdateTime") for condition in resource.each("status.conditions"))
    times += (e.last for e in cluster.events(resource, "ScalingReplicaSet", "SuccessfulDelete"))
    when = max(filter(None, times), default=None)
    bereft = [s.name for s in workload.services if not any(w.desired for w in s.backends)]
    replaced = bool(workload.services) and not bereft
    called = bool(cluster.graph.sources(workload.entity.key, "calls"))
    needed = not replaced and (called or (bool(bereft) and cluster.age(when) < cluster.recent))
    needed = needed and not _sleeps(cluster, workload)
    summary = f"{workload.controller} is scaled to 0 replicas"
    if bereft:
        summary += f", which leaves Service {bereft[0]} with no pods"
    return workload.shows(
        "scaled_to_zero" if needed else "parked_at_zero",
        summary,
        time=when,
        standing="context" if replaced else "abnormal",
    )


def _sleeps(cluster: Inspection, workload: Workload) -> bool:
    """An autoscaler or a schedule takes it to zero, and brings it back."""
    scalers = [
        scaler
        for scaler in cluster.within("horizontalpodautoscalers", workload.namespace)
        if scaler.text("spec.scaleTargetRef.name") == workload.name
    ]
    return any(scaler.get("spec.minReplicas") == 0 for scaler in scalers) or any(
        key.startswith(_SCALES_TO_ZERO)
        for resource in (workload.resource, *scalers)
        for key in (*resource.labels, *resource.table("metadata.annotations"))
    )


def _job(cluster: Inspection, workload: Workload) -> Iterator[Finding]:
    """Of a CronJob's runs only the last that ended counts."""
    ended = [
        (job, condition)
        for job in workload.children
        for kind in ("Failed", "Complete")
        if (condition := job.condition(kind)).text("status") == "True"
    ]
    if not ended:
        return
    job, outcome = min(ended, key=lambda pair: cluster.age(pair[0].created))
    when = outcome.time("lastTransitionTime")
    if outcome.text("type") == "Failed":
        yield workload.shows(
            "job_failed",
            f"Job {job.name} failed: {outcome.text('reason')}",
            raw=outcome.text("message"),
            time=when,
            standing="abnormal" if cluster.age(when) < cluster.recent else "stale",
            job=job.name,
        )


def _budget(cluster: Inspection, budget: Resource) -> Iterator[Finding]:
    """A budget that allows nothing matters only while one of its pods is being drained."""
    if budget.get("status.disruptionsAllowed") != 0 or budget.get("spec.selector") is None:
        return
    for node in cluster.all("nodes").values():
        if not node.get("spec.unschedulable"):
            continue
        for pod in cluster.pods_on[node.name]:
            if pod.namespace == budget.namespace and selects(budget["spec.selector"], pod.labels):
                finding = budget.finding(
                    "eviction_blocked",
                    pod.workload.entity,
                    f"Budget {budget.name} allows no disruption, and its pod {pod.name} is on "
                    f"cordoned node {node.name}",
                    budget=budget.name,
                    closed_node=node.name,
                )
                yield replace(finding, felt_by=nodes.entity(node.name))
                return
