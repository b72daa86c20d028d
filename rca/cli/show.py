"""`rca show`: one result, as the summary, the state, a report or a postmortem."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from rca.cli.reader_flags import add_reader_flags, check_language

if TYPE_CHECKING:
    from rca.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "id",
        nargs="?",
        metavar="ID",
        help="an incident id, for its newest run, or a run id (default: the newest run of all)",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the whole state")
    form.add_argument("--markdown", action="store_true", help="print the report in Markdown")
    form.add_argument("--html", action="store_true", help="print the report as an HTML page")
    form.add_argument(
        "--postmortem", action="store_true", help="print a draft of the postmortem, in Markdown"
    )
    form.add_argument("-o", "--out", type=Path, metavar="DIR", help="write the files again")
    add_reader_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> None:
    from rich.console import Console

    from rca.report import html, markdown, postmortem, terminal
    from rca.report.view import for_reader
    from rca.runs.lookup import find
    from rca.runs.output import write_result

    check_language(args)
    stored = await find(settings, args.id)
    state = for_reader(stored, settings)
    if args.json:
        print(stored.model_dump_json(indent=2))
    elif args.postmortem:
        print(postmortem.render(state), end="")
    elif args.markdown or args.html:
        print((html if args.html else markdown).render(state), end="")
    else:
        folder = write_result(state, args.out, settings.data_dir) if args.out else None
        terminal.show(state, Console(), folder)
