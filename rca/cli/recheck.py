"""`rca recheck`: whether a run's symptoms have gone."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from rca.cli.flags import add_catalog_flag, duration
from rca.cli.live_flags import add_source_flags
from rca.cli.reader_flags import add_reader_flags, check_language
from rca.errors import InputError

if TYPE_CHECKING:
    from rca.settings import Settings
    from rca.state.recheck import Recheck

EXIT_STATUS = {"recovered": 0, "still_failing": 3, "unknown": 4}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 recovered, 3 still failing, 4 could not be confirmed."
    add = parser.add_argument
    add("id", nargs="?", metavar="ID", help="an incident id or a run id (default: the newest run)")
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--watch",
        type=duration,
        default=0,
        metavar="TIME",
        help="go on measuring until recovery has held, for at most this long, such as 30m",
    )
    where.add_argument("--snapshot", type=Path, metavar="PATH", help="measure in a later snapshot")
    add(
        "--hold",
        type=duration,
        metavar="TIME",
        help="with --watch, how long recovery must last (default: 5m, or a third of a short watch)",
    )
    add("--live", action="store_true", help="read the live sources for a run that was of files")
    add("--json", action="store_true", help="print one JSON object")
    add_reader_flags(parser)
    add_catalog_flag(parser)
    add_source_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> int:
    from rca.catalog.locale import translator
    from rca.report.recheck import HEADLINES, lines
    from rca.runs.lookup import find
    from rca.runs.recheck import recheck_run

    check_language(args)
    if args.hold is not None and args.hold >= args.watch:
        raise InputError("--hold needs a longer --watch")
    state = await find(settings, args.id)
    name = state.incident.id
    say = translator(settings.language or state.options.language)
    zone = ZoneInfo(settings.timezone) if settings.timezone else None

    def headline(result: "Recheck") -> str:
        return f"{result.time.astimezone(zone):%F %T %Z}  {name}: {say(HEADLINES[result.verdict])}"

    def show_progress(result: "Recheck") -> None:
        holding = f"; {say('watching whether that holds')}" if result.clear_since else ""
        print(headline(result) + holding, file=sys.stderr, flush=True)

    result = await recheck_run(
        settings,
        args.workers(settings),
        state,
        snapshot=args.snapshot,
        live=args.live or any(v for flag, v in vars(args).items() if flag.startswith("sources.")),
        watch=args.watch,
        hold=min(300, args.watch / 3) if args.hold is None else args.hold,
        progress=show_progress,
    )
    if args.json:
        print(result.model_dump_json(indent=2))
    else:
        print(headline(result), *lines(result, say), sep="\n  ")
    return EXIT_STATUS[result.verdict]
