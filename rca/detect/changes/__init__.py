"""What was changed: when, in which field, from what to what, by whom, and the way back."""

from collections.abc import Iterator
from datetime import datetime

from rca.detect.changes import nodes, undo, wording
from rca.detect.changes.affected import Affected
from rca.detect.changes.edit import UNKNOWN, Edit
from rca.detect.changes.objects import Additions, rebuilt_edits
from rca.detect.changes.remembered import with_ends, with_remembered
from rca.detect.changes.series import with_series
from rca.detect.objects.inspection import Inspection
from rca.sources.history.differences import Difference, field_name
from rca.sources.history.recall import LOOKBACK
from rca.state import Change

__all__ = ["LOOKBACK", "find_changes", "with_ends", "with_series"]


def find_changes(cluster: Inspection, since: datetime | None = None) -> list[Change]:
    """Every change from `since` on, oldest first. Those after `cluster.now` may be the fix."""
    since = since or cluster.now - LOOKBACK
    affected = Affected(cluster)
    additions = Additions(cluster, affected)
    edits = with_remembered(cluster, rebuilt_edits(cluster, additions, since), additions)
    found = [c for e in edits if e.time and e.time >= since for c in _described(e, affected)]
    recorded = [change for change in found if change.action == "restarted"]
    for node in cluster.all("nodes").values():
        found += nodes.restarts(cluster, node, recorded)
    recent = (change for change in found if change.time and change.time >= since)
    # Within one rollout, labels and annotations say least, so they come last.
    return sorted(recent, key=lambda c: (c.time, c.namespace, c.object, "metadata." in c.field))


def _described(edit: Edit, affected: Affected) -> Iterator[Change]:
    """One change for each field."""
    affects, actor = affected.keys(edit.resource), undo.actor(edit)
    fields = {d.path: _redacted(d) for d in edit.differences}
    for difference in fields.values() or [None]:
        if difference and difference.path == nodes.BOOT_ID:
            yield nodes.reboot(edit.resource.name, edit.time)
            continue
        before, after = wording.values(difference) if difference else (None, None)
        way_back = undo.way_back(edit, difference)
        yield Change(
            time=edit.time,
            object=f"{edit.kind}/{edit.resource.name}",
            namespace=edit.resource.namespace,
            action=edit.action,
            field=field_name(difference.path) if difference else "",
            before=before,
            after=after,
            who=undo.who(edit),
            summary=wording.of_field(edit, difference, actor)
            if difference
            else wording.of_whole(edit, actor),
            affects=affects,
            rollback=edit.rollback,
            undo=way_back.command,
            undo_advice=way_back.advice,
        )


def _redacted(difference: Difference) -> Difference:
    if difference.before is UNKNOWN:
        return difference._replace(before=None).redacted()._replace(before=UNKNOWN)
    return difference.redacted()
