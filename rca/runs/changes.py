"""What changed lately, live or in a snapshot. It needs no workflow."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from rca.detect.changes.listing import ChangeList, list_changes
from rca.detect.changes.series import METRICS
from rca.errors import InputError
from rca.kube.cluster import items_of, latest_time
from rca.settings import Settings
from rca.sources.history.recall import EDITS, NO_RECORD
from rca.state import Incident, Target, Window
from rca.state.raw import Raw, Scope


def changes_in(
    settings: Settings, target: Target, seconds: float, path: Path | None = None
) -> ChangeList:
    """Those of the last `seconds`, which in a snapshot count back from when it was taken."""
    if path:
        raw, end = _snapshot(path, target, settings.timezone)
        return list_changes(raw, target, Window(start=end - timedelta(seconds=seconds), end=end))
    if not settings.sources.kubernetes.enabled:
        raise InputError("Kubernetes is turned off in the settings; give a snapshot's PATH")

    from rca.sources.history.gathering import read_live

    end = datetime.now(UTC)
    window = Window(start=end - timedelta(seconds=seconds), end=end)
    return list_changes(read_live(settings.sources, target, window, METRICS), target, window)


def _snapshot(path: Path, target: Target, zone: str) -> tuple[Raw, datetime]:
    """What it holds, and when it was taken."""
    from rca.sources.files.snapshot import SnapshotSource, capture_time

    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    raw = SnapshotSource(path, zone=zone).collect(Scope(incident=Incident(id="changes")))
    if not (raw.objects or raw.series):
        raise InputError(f"{path}: holds no Kubernetes objects or metrics")
    known = {
        "namespace": {name for by_namespace in raw.objects.values() for name in by_namespace},
        "node": {node.text("metadata.name") for node in items_of(raw.objects, "nodes")},
    }
    for kind, name in (("namespace", target.namespace), ("node", target.node)):
        if name and known[kind] and name not in known[kind]:
            raise InputError(f"{path} has no {kind} {name}")
    recorded = EDITS in raw.objects
    raw.coverage.not_checked = [] if recorded else [f"{NO_RECORD}: the snapshot has no record"]
    times = (capture_time([path], zone), latest_time(raw.objects))
    return raw, max(filter(None, times), default=datetime.now(UTC))
