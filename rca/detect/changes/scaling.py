"""Changes to the number of a workload's replicas, from its events."""

import re
from collections.abc import Iterator
from datetime import datetime

from rca.detect.changes.edit import UNKNOWN, Edit, later, together
from rca.detect.changes.rollouts import Revision, scalings
from rca.detect.changes.writes import last_applied, writes_to
from rca.detect.objects.inspection import Inspection
from rca.kube.resources import Workload
from rca.sources.history.differences import Difference

REPLICAS = ("spec", "replicas")
AUTOSCALER = "HorizontalPodAutoscaler"
_AUTOSCALER_PERIOD = 15  # seconds

_ORDINAL = re.compile(r"(?:create|delete) Pod \S+-(\d+) in StatefulSet", re.IGNORECASE)


def resizings(cluster: Inspection, workload: Workload, history: list[Revision]) -> Iterator[Edit]:
    find = _of_stateful_set if workload.resource.kind == "statefulset" else _of_deployment
    steps = list(find(cluster, workload, history))
    for step in steps:
        time, before, after = step
        yield Edit(
            workload.resource,
            time,
            differences=[Difference(REPLICAS, UNKNOWN if before is None else before, after)],
            manager=_manager(cluster, workload, time, last=step is steps[-1]),
            superseded=step is not steps[-1],
        )


Step = tuple[datetime, int | None, int]  # when, from how many, to how many


def _of_deployment(
    cluster: Inspection, workload: Workload, history: list[Revision]
) -> Iterator[Step]:
    """A rollout resizes ReplicaSets too; it is over once the older ones have stopped shrinking."""
    events = scalings(cluster, workload)
    starts = [revision.time for revision in history[1:]]
    for revision, end in zip(history, [*starts, None], strict=False):
        during = [e for e in events if not end or later(end, e.time, 0)]
        others = (e.time for e in during if e.replica_set != revision.holder.name)
        settled = max(filter(None, (revision.time, *others)), default=None)
        for event in during:
            own = event.replica_set == revision.holder.name
            if own and later(event.time, settled) and not together(event.time, end, 1):
                yield event.time, event.before, event.after


def _of_stateful_set(
    cluster: Inspection, workload: Workload, history: list[Revision]
) -> Iterator[Step]:
    """Its pods are numbered, so those deleted above its size, or first created late, tell."""
    resource, size = workload.resource, workload.desired
    removed: dict[int, datetime] = {}
    added: dict[int, datetime] = {}
    replaced = set()
    for event in cluster.events(resource, "SuccessfulCreate", "SuccessfulDelete"):
        if (said := _ORDINAL.search(event.message)) and event.last:
            ordinal = int(said[1])
            if event.reason == "SuccessfulCreate":
                added[ordinal] = event.last
            elif ordinal >= size:
                removed[ordinal] = event.last
            else:
                replaced.add(ordinal)
    applied = last_applied(resource).number("spec.replicas", size)
    if removed:
        yield min(removed.values()), max(removed) + 1, size
    elif applied < size and applied not in replaced and applied in added:
        yield added[applied], applied, size


def _manager(cluster: Inspection, workload: Workload, time: datetime, last: bool) -> str:
    for autoscaler in cluster.within("horizontalpodautoscalers", workload.namespace):
        if autoscaler.text("spec.scaleTargetRef.name") == workload.name:
            events = cluster.events(autoscaler, "SuccessfulRescale")
            times = [autoscaler.time("status.lastScaleTime")]
            times += (t for event in events for t in (event.first, event.last))
            if any(together(time, other, _AUTOSCALER_PERIOD) for other in times):
                return f"{AUTOSCALER} {autoscaler.name}"
    for write in writes_to(workload.resource):
        if together(write.time("time"), time):
            return write.text("manager")
    # A write through the scale subresource has no time, and only the last one is kept.
    entries = workload.resource.each("metadata.managedFields") if last else ()
    return next((e.text("manager") for e in entries if e.text("subresource") == "scale"), "")
