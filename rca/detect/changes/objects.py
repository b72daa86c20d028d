"""The edits that today's objects and events still show."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from rca.detect.changes import nodes, writes
from rca.detect.changes.edit import KIND_NAMES, Edit, later, together
from rca.detect.changes.reach import Reach
from rca.detect.changes.rollouts import revisions, rollouts
from rca.detect.changes.scaling import resizings
from rca.detect.objects.inspection import CURRENT, GRACE, Inspection
from rca.kube.resources import Resource, Workload

_WORKLOADS = ("deployment", "statefulset", "daemonset")


def rebuilt_edits(cluster: Inspection, reach: Reach, since: datetime) -> Iterator[Edit]:
    held = defaultdict(list)
    for revision in cluster.all("controllerrevisions").values():
        held[revision.namespace, revision.owner[1]].append(revision)
    for key, workload in cluster.workloads.items():
        if workload.resource.kind in _WORKLOADS:
            yield from _of_workload(cluster, workload, held[key])
    for node in cluster.all("nodes").values():
        yield from nodes.edits_of(cluster, node)
    founded = _founded(cluster)
    for kind in KIND_NAMES.keys() - {"pod", "namespace"}:
        for resource in cluster.all(plural_of(kind)).values():
            if later(since, resource.changed, 0) or is_routine(resource):
                continue
            if _is_addition(resource, reach, founded):
                first = next(iter(writes.writes_to(resource)), None)
                manager = first.text("manager") if first else ""
                yield Edit(resource, resource.created, "created", manager=manager)
            if kind not in (*_WORKLOADS, "node"):
                yield from writes.edits_of(resource)


def plural_of(kind: str) -> str:
    return f"{kind}es" if kind.endswith("s") else f"{kind}s".replace("cys", "cies")


def is_routine(resource: Resource) -> bool:
    """A controller makes it as a matter of course."""
    notes = resource.table("metadata.annotations")
    if resource.kind == "job":
        return resource.owner[0] == "cronjob" and "cronjob.kubernetes.io/instantiate" not in notes
    return "control-plane.alpha.kubernetes.io/leader" in notes or (
        resource.kind,
        resource.name,
    ) in (
        ("configmap", "kube-root-ca.crt"),
        ("configmap", "cluster-autoscaler-status"),
        ("serviceaccount", "default"),
    )


def _of_workload(cluster: Inspection, workload: Workload, held: list[Resource]) -> Iterator[Edit]:
    holders = held or [child for child in workload.children if child.kind == "replicaset"]
    history = revisions(cluster, workload, holders)
    edits = [*rollouts(workload, history), *resizings(cluster, workload, history)]
    yield from edits
    # With its revisions on record, a write that made none changed nothing in its pods.
    for edit in writes.edits_of(workload.resource):
        if history:
            edit.differences = [d for d in edit.differences if d.path[:2] != ("spec", "template")]
        explained = any(together(edit.time, other.time) for other in edits)
        if not explained and (edit.differences or not history):
            yield edit


def _founded(cluster: Inspection) -> dict[str, datetime]:
    """When each namespace got its first workload; under "", when the cluster got its first node."""
    found: dict[str, datetime] = {}
    workloads = (w.resource for w in cluster.workloads.values() if w.resource.kind in _WORKLOADS)
    for resource in (*workloads, *cluster.all("nodes").values()):
        if created := resource.created:
            found[resource.namespace] = min(created, found.get(resource.namespace, created))
    return found


def _is_addition(resource: Resource, reach: Reach, founded: dict[str, datetime]) -> bool:
    """It was added to something already running, and is no part of a first installation."""
    if resource.kind in (*_WORKLOADS, "node", "cronjob"):  # an installation may take minutes
        return later(resource.created, founded.get(resource.namespace), CURRENT)
    if resource.kind == "job":
        return later(resource.created, founded.get(resource.namespace), GRACE)
    if resource.kind in ("persistentvolumeclaim", "persistentvolume"):
        return False  # they come with the pods that use them
    users = reach.workloads(resource)
    return any(later(resource.created, user.resource.created, GRACE) for user in users)
