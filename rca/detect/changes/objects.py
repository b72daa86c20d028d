"""The edits that today's objects and events still show."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from rca.detect.changes import nodes, writes
from rca.detect.changes.affected import Affected
from rca.detect.changes.edit import KIND_NAMES, SETTING_UP, Edit, later, together
from rca.detect.changes.rollouts import revisions, rollouts
from rca.detect.changes.scaling import resizings
from rca.detect.objects.inspection import Inspection
from rca.kube.resources import Resource, Workload
from rca.sources.history.content import is_routine

_WORKLOADS = ("deployment", "statefulset", "daemonset")
_INSTALLING = 900  # seconds that a first installation may take to create all its workloads


def rebuilt_edits(cluster: Inspection, additions: "Additions", since: datetime) -> Iterator[Edit]:
    held = defaultdict(list)
    for revision in cluster.all("controllerrevisions").values():
        held[revision.namespace, revision.owner[1]].append(revision)
    for key, workload in cluster.workloads.items():
        if workload.resource.kind in _WORKLOADS:
            yield from _of_workload(cluster, workload, held[key])
    for node in cluster.all("nodes").values():
        yield from nodes.edits_of(cluster, node)
    for kind in KIND_NAMES.keys() - {"pod", "namespace"}:
        for resource in cluster.all(plural_of(kind)).values():
            if later(since, resource.changed, 0) or is_routine(resource):
                continue
            creation = Edit(resource, resource.created, "created")
            if additions.holds(creation):
                creation.manager = next((w.text("manager") for w in writes.writes_to(resource)), "")
                yield creation
            if kind not in (*_WORKLOADS, "node"):
                yield from writes.edits_of(resource)


def plural_of(kind: str) -> str:
    return f"{kind}es" if kind.endswith("s") else f"{kind}s".replace("cys", "cies")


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


class Additions:
    """Tells an object that was added to something running from one of a first installation."""

    def __init__(self, cluster: Inspection, affected: Affected) -> None:
        self._affected = affected
        # When each namespace got its first workload; under "", when the cluster got its first node.
        self._founded: dict[str, datetime] = {}
        workloads = (w.resource for w in cluster.workloads.values())
        for resource in (*workloads, *cluster.all("nodes").values()):
            if resource.kind in (*_WORKLOADS, "node") and (created := resource.created):
                earlier = self._founded.get(resource.namespace, created)
                self._founded[resource.namespace] = min(created, earlier)

    def holds(self, creation: Edit) -> bool:
        resource, time = creation.resource, creation.time
        if resource.kind in (*_WORKLOADS, "node", "cronjob"):
            return later(time, self._founded.get(resource.namespace), _INSTALLING)
        if resource.kind == "job":
            return later(time, self._founded.get(resource.namespace), SETTING_UP)
        if resource.kind in ("persistentvolumeclaim", "persistentvolume"):
            return False  # they come with the pods that use them
        users = self._affected.workloads(resource)
        return any(later(time, user.resource.created, SETTING_UP) for user in users)
