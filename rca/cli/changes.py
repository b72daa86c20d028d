"""`rca changes`: what changed in a namespace, on a node or in the cluster."""

import argparse
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from rca.cli.flags import duration
from rca.cli.live_flags import add_source_flags
from rca.errors import InputError

if TYPE_CHECKING:
    from rca.settings import Settings
    from rca.state import Target
    from rca.state.raw import Raw


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", metavar="PATH", help="a snapshot (default: the live cluster)")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("-n", "--namespace", metavar="NAME", help="only this one, and its nodes")
    place.add_argument("--node", metavar="NAME", help="only this node")
    add("--since", type=duration, default=3600, metavar="TIME", help="such as 30m (default: 1h)")
    add("--undo", action="store_true", help="also print the way back from each change")
    add("--json", action="store_true", help="print one JSON object")
    add("--timezone", metavar="ZONE", help="for the times shown (default: this machine's)")
    add_source_flags(parser)


def run(args: argparse.Namespace, settings: "Settings") -> int:
    from rca.catalog.locale import translator
    from rca.detect.changes.listing import list_changes
    from rca.detect.changes.series import METRICS
    from rca.report.changes import lines
    from rca.state import Target, Window

    if any(
        name is not None and not name.strip() for name in (args.path, args.namespace, args.node)
    ):
        raise InputError("an empty name or PATH was given")
    target = Target(namespace=(args.namespace or "").strip(), node=(args.node or "").strip())
    if args.path:
        raw, end = _snapshot(Path(args.path), target, settings.timezone)
        window = Window(start=end - timedelta(seconds=args.since), end=end)
    else:
        from rca.sources.history.gathering import read_live

        if not settings.sources.kubernetes.enabled:
            raise InputError("Kubernetes is turned off in the settings; give a snapshot's PATH")
        end = datetime.now(UTC)
        window = Window(start=end - timedelta(seconds=args.since), end=end)
        raw = read_live(settings.sources, target, window, METRICS)

    listed = list_changes(raw, target, window)
    if args.json:
        print(listed.model_dump_json(indent=2, exclude={"changes": {"__all__": _JUDGED}}))
    else:
        zone = ZoneInfo(settings.timezone) if settings.timezone else None
        print(*lines(listed, zone, translator(settings.language), undo=args.undo), sep="\n")
    return int(bool(raw.coverage.gaps))


_JUDGED = {"role", "evidence_id"}  # only an investigation sets these


def _snapshot(path: Path, target: "Target", zone: str) -> tuple["Raw", datetime]:
    """What it holds, and when it was taken."""
    from rca.kube.cluster import items_of, latest_time
    from rca.sources.files.snapshot import SnapshotSource, capture_time
    from rca.sources.history.recall import EDITS, NO_RECORD
    from rca.state import Incident
    from rca.state.raw import Scope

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
