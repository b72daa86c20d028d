"""`rca list`: the runs, newest first."""

import argparse
from typing import TYPE_CHECKING, Any

from rca.cli import complain
from rca.cli.flags import positive
from rca.cli.reader_flags import add_reader_flags, check_language

if TYPE_CHECKING:
    from rca.settings import Settings

_SHOWN: dict[str, Any] = {
    "incident": {"id", "timestamp", "severity", "alert_name"},
    "workflow": {"status", "started_at", "completed_at", "workflow_id", "run_id"},
    "rca": {"verdict", "root_cause"},
    "confidence": {"level"},
    "confirmed": True,
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="only the runs of this incident")
    parser.add_argument("-n", "--limit", type=positive, default=20, metavar="N", help="default: 20")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each run")
    add_reader_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> int:
    from rich.console import Console

    from rca.report.terminal import show_list
    from rca.report.view import for_reader
    from rca.runs.lookup import known_runs

    check_language(args)
    runs, problem = await known_runs(settings, args.limit, args.id)
    if args.json:
        for outline in runs:
            print(outline.model_dump_json(include=_SHOWN))
    elif runs:
        show_list((for_reader(outline, settings) for outline in runs), Console())
    else:
        complain(f"no run of {args.id}" if args.id else "no investigations yet; try `rca demo`")
    if problem:
        complain(f"only this machine's results are listed: {problem}")
    return 1 if problem else 0
