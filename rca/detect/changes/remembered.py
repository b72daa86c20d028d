"""The edits that `rca serve` saw happen, joined with those that today's objects show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rca.detect.changes.edit import Edit, together
from rca.detect.changes.objects import Additions
from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.resources import Resource
from rca.sources.history.differences import Difference, Path
from rca.sources.history.failures import RECOVERED_AT
from rca.sources.history.recall import EDITS

Identity = tuple[str, str, str]

# Seconds by which the time of an event, or of a revision, may trail the write that caused it.
_LAG = 20


def with_remembered(
    cluster: Inspection, rebuilt: Iterable[Edit], additions: Additions
) -> list[Edit]:
    """The record has exact values. The revisions add which rollout an edit was."""
    remembered = list(_remembered(cluster))
    own = defaultdict[Identity, list[Edit]](list)
    for edit in remembered:
        own[_identity(edit.resource)].append(edit)
    others = []
    for edit in rebuilt:
        same = (e for e in own.get(_identity(edit.resource), ()) if _is_same(e, edit))
        if twin := min(
            same, key=lambda e: abs(cluster.age(e.time) - cluster.age(edit.time)), default=None
        ):
            twin.revision = twin.revision or edit.revision
            twin.rollback |= edit.rollback
            if edit.manager.startswith(twin.manager):
                twin.manager = edit.manager
        else:
            others.append(edit)
    for edits in own.values():
        _mark_superseded(edits)
        recreated = edits[0].action == "deleted"
        others += (e for e in edits if e.action != "created" or recreated or additions.holds(e))
    return others


def with_ends(cluster: Inspection, findings: Iterable[Finding]) -> Iterator[Finding]:
    """What a pod from the record shows is over, if the record saw its workload recover."""
    for finding in findings:
        entity = finding.entity
        pod = cluster.pods.get((entity.namespace, entity.name)) if entity.kind == "pod" else None
        ended = pod.time(RECOVERED_AT) if pod and finding.standing == "abnormal" else None
        yield finding.until(ended) if ended else finding


def _remembered(cluster: Inspection) -> Iterator[Edit]:
    records = sorted(cluster.all(EDITS).values(), key=lambda record: record.name)
    whole = {
        (record.text("plural"), record.namespace, record.text("object.metadata.name")): record
        for record in records
        if record.text("action") != "edited"
    }
    for record in records:
        plural, name = record.text("plural"), record.text("object.metadata.name")
        action = record.text("action")
        kept = whole.get((plural, record.namespace, name), record) if action == "edited" else record
        resource = Resource(
            record.text("object.kind").lower(), record.namespace, kept["object"].data
        )
        if action == "edited":
            resource = cluster.all(plural).get((record.namespace, name), resource)
        if action in ("created", "edited", "deleted") and resource.name:
            found = [Difference.from_json(d.data) for d in record.each("differences")]
            yield Edit(resource, record.time("time"), action, found, record.text("manager"))  # type: ignore[arg-type]


def _identity(resource: Resource) -> Identity:
    return resource.kind, resource.namespace, resource.name


def _is_same(remembered: Edit, rebuilt: Edit) -> bool:
    if remembered.action != rebuilt.action or not together(remembered.time, rebuilt.time, _LAG):
        return False
    ours, theirs = ({d.path[:2] for d in edit.differences} for edit in (remembered, rebuilt))
    return not theirs or bool(ours & theirs)


def _mark_superseded(edits: list[Edit]) -> None:
    """An edit that a later one has overwritten can no longer be taken back."""
    written: set[Path] = set()
    replaced = False
    for edit in reversed(edits):
        paths = {difference.path for difference in edit.differences}
        edit.superseded = replaced or (bool(paths) and paths <= written)
        written |= paths
        replaced |= edit.action != "edited"
