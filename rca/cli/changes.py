"""`rca changes`: what changed in a namespace, on a node or in the cluster."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from rca.cli.flags import duration
from rca.cli.live_flags import add_source_flags
from rca.cli.reader_flags import add_reader_flags, check_language
from rca.errors import InputError

if TYPE_CHECKING:
    from rca.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", metavar="PATH", help="a snapshot (default: the live cluster)")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("-n", "--namespace", metavar="NAME", help="only this one, and its nodes")
    place.add_argument("--node", metavar="NAME", help="only this node")
    add("--since", type=duration, default=3600, metavar="TIME", help="such as 30m (default: 1h)")
    add("--undo", action="store_true", help="also print the way back from each change")
    add("--json", action="store_true", help="print one JSON object")
    add_reader_flags(parser)
    add_source_flags(parser)


def run(args: argparse.Namespace, settings: "Settings") -> int:
    from rca.catalog.locale import translator
    from rca.report.changes import lines
    from rca.runs.changes import changes_in
    from rca.state import Target

    check_language(args)
    if any(
        name is not None and not name.strip() for name in (args.path, args.namespace, args.node)
    ):
        raise InputError("an empty name or PATH was given")
    target = Target(namespace=(args.namespace or "").strip(), node=(args.node or "").strip())
    listed = changes_in(settings, target, args.since, Path(args.path) if args.path else None)
    if args.json:
        judged = {"role", "evidence_id"}  # only an investigation sets these
        print(listed.model_dump_json(indent=2, exclude={"changes": {"__all__": judged}}))
    else:
        zone = ZoneInfo(settings.timezone) if settings.timezone else None
        print(*lines(listed, zone, translator(settings.language), undo=args.undo), sep="\n")
    return int(not listed.complete)
