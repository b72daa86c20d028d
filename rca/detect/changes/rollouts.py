"""Changes to a workload's pod template, from its ReplicaSets or ControllerRevisions."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

from rca.detect.changes.edit import SETTING_UP, Edit, later, together
from rca.detect.changes.writes import writes_to
from rca.detect.objects.inspection import Inspection
from rca.kube.resources import Resource, Workload
from rca.sources.history.differences import differences

_SCALED = re.compile(r"Scaled (up|down) replica set (\S+)(?: from (\d+))? to (\d+)(?: from (\d+))?")
_SET_BY_CONTROLLER = ("pod-template-hash", "controller-revision-hash")


class Revision(NamedTuple):
    number: int
    holder: Resource  # the ReplicaSet or ControllerRevision; a rollback uses an old one again
    time: datetime | None
    rollback: bool


class Scaled(NamedTuple):
    """A Deployment's controller resized one of its ReplicaSets."""

    time: datetime
    replica_set: str
    before: int | None  # older clusters do not say
    after: int


def scalings(cluster: Inspection, workload: Workload) -> list[Scaled]:
    found = set()
    for event in cluster.events(workload.resource, "ScalingReplicaSet"):
        if said := _SCALED.search(event.message):
            before = said[3] or said[5]
            for time in filter(None, (event.first, event.last)):
                found.add(Scaled(time, said[2], int(before) if before else None, int(said[4])))
    return sorted(found, key=lambda scaled: (scaled.time, scaled.replica_set, scaled.after))


def revisions(cluster: Inspection, workload: Workload, holders: list[Resource]) -> list[Revision]:
    """Every revision that is still on record, oldest first."""
    numbered = sorted(
        ((number, holder) for holder in holders for number in _numbers(holder)),
        key=lambda pair: (pair[0], -cluster.age(pair[1].created)),
    )
    found: list[Revision] = []
    for number, holder in numbered:
        previous = found[-1] if found else None
        reused = number > _numbers(holder)[0]
        if previous and (reused or later(previous.holder.created, holder.created, 0)):
            newest = number == numbered[-1][0]
            time = _rollback_time(cluster, workload, previous, holder, newest)
            found.append(Revision(number, holder, time, rollback=True))
        else:
            time = previous and _emptied(cluster, workload, previous.holder, holder.created)
            found.append(Revision(number, holder, time or holder.created, rollback=False))
    return found


def rollouts(workload: Workload, history: list[Revision]) -> Iterator[Edit]:
    for old, new in pairwise(history):
        # Across a pruned revision, the difference would mix several rollouts.
        if new.number - old.number > 1 and new is not history[-1]:
            continue
        found = differences(_template(old.holder), _template(new.holder), ("spec", "template"))
        if changed := [d for d in found if d.path[-1] not in _SET_BY_CONTROLLER]:
            yield Edit(
                workload.resource,
                new.time,
                differences=changed,
                manager=_manager(workload.resource, new.time),
                revision=0 if old.holder is history[-1].holder else _numbers(old.holder)[-1],
                rollback=new.rollback,
                superseded=new is not history[-1],
            )


def _numbers(holder: Resource) -> list[int]:
    """The revisions that it has been, in order."""
    if holder.kind == "controllerrevision":
        return [holder.number("revision")]
    notes = holder.table("metadata.annotations")
    listed = (notes.get(f"deployment.kubernetes.io/revision{end}", "") for end in ("-history", ""))
    return sorted(int(n) for n in ",".join(listed).split(",") if n.isdecimal()) or [0]


def _template(holder: Resource) -> dict[str, Any]:
    template = holder["spec.template"] or holder["data.spec.template"]
    metadata = {key: template.table(f"metadata.{key}") for key in ("labels", "annotations")}
    return {"metadata": metadata, "spec": template["spec"].data}


def _emptied(
    cluster: Inspection, workload: Workload, old: Resource, created: datetime | None
) -> datetime | None:
    """Under the Recreate strategy, a rollout stops the old pods before it makes a ReplicaSet."""
    if workload.resource.text("spec.strategy.type") != "Recreate":
        return None
    stopping = workload.template.number("spec.terminationGracePeriodSeconds", 30) + SETTING_UP
    for scaled in reversed(scalings(cluster, workload)):
        emptied = scaled.replica_set == old.name and not scaled.after
        if emptied and together(scaled.time, created, stopping):
            return scaled.time
    return None


def _rollback_time(
    cluster: Inspection, workload: Workload, previous: Revision, holder: Resource, newest: bool
) -> datetime | None:
    """A reused revision keeps its creation time, so take the first sign of its return."""
    signs: list[datetime | None] = [
        scaled.time
        for scaled in scalings(cluster, workload)
        if (scaled.replica_set == holder.name and not scaled.before and scaled.after)
        or (scaled.replica_set == previous.holder.name and not scaled.after)
    ]
    if newest:
        signs += (holder.changed, *(write.time("time") for write in writes_to(workload.resource)))
    start = previous.time or previous.holder.created
    return min((time for time in signs if time and later(time, start, 1)), default=None)


def _manager(resource: Resource, time: datetime | None) -> str:
    """A manager's entry holds only its last write, so an earlier one is known if it wrote alone."""
    writes = writes_to(resource)
    for write in reversed(writes):
        if together(write.time("time"), time):
            return write.text("manager")
    alone = len(writes) == 1 and later(writes[0].time("time"), time)
    return writes[0].text("manager") if alone else ""
