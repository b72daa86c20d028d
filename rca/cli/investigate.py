"""`rca investigate`: one run for each incident in the files, snapshots or flags."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from rca.cli import complain
from rca.cli.flags import add_catalog_flag, add_result_flags, duration, positive
from rca.cli.live_flags import add_live_flags, typed_incident, wants_live
from rca.cli.model_flags import add_model_flags
from rca.errors import InputError
from rca.runs.workers import Input

if TYPE_CHECKING:
    from rca.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="an incident file, an alert body, a snapshot folder or archive, or - for stdin",
    )
    add("--text", metavar="WORDS", help="describe the incident in your own words")
    add_result_flags(parser)
    add(
        "--wait-for-evidence",
        type=duration,
        default=0,
        metavar="TIME",
        help="if unsure, wait this long (such as 30m) for `rca add-evidence`",
    )
    add("--timezone", metavar="ZONE", help="for times with no offset (default: this machine's)")
    add("--seed", type=int, default=0, metavar="N", help="for an incident that names a scenario")
    add(
        "-j",
        "--jobs",
        dest="temporal.concurrency",
        type=positive,
        metavar="N",
        help="how many inputs to investigate at once (default: 4)",
    )
    add_catalog_flag(parser)
    add_live_flags(parser)
    add_model_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> int:
    inputs, status = _typed(args, settings), 0
    if inputs and args.paths:
        raise InputError("give either PATH or an incident by flags (--text, --pod...), not both")
    if not inputs and not args.paths:
        raise InputError("nothing to investigate: give a PATH, --text, or a place such as --pod")
    for name in dict.fromkeys(args.paths):
        try:
            inputs += _read(name, settings.timezone)
        except InputError as error:
            complain(error)
            status = error.exit_status
    if not inputs:
        return status
    # The same incident twice is one run, and two workers of one process cannot share its queue.
    inputs = list(
        {(i.path and i.path.absolute(), i.document.model_dump_json()): i for i in inputs}.values()
    )

    from rca.cli.runs import run_all
    from rca.runs.request import options_from

    options = options_from(
        settings, live=wants_live(args), seed=args.seed, wait_for_evidence=args.wait_for_evidence
    )
    return max(status, await run_all(inputs, options, args, settings))


def _read(name: str, zone: str) -> list[Input]:
    from rca.parsing import read_limited
    from rca.sources.files.reading import parse_documents, read_input

    if name == "-":
        data = read_limited(sys.stdin.buffer, "standard input")
        return [Input(document) for document in parse_documents(data, "standard input", zone)]
    if not name:  # an unset shell variable; as a path it would mean this whole folder
        raise InputError("an empty PATH was given")
    return [Input(document, Path(name)) for document in read_input(Path(name), zone)]


def _typed(args: argparse.Namespace, settings: "Settings") -> list[Input]:
    from rca.sources.files.reading import parse_documents

    zone = ZoneInfo(settings.timezone) if settings.timezone else None
    placed = typed_incident(args, settings, zone)
    if args.text is None:
        return [Input(placed)] if placed else []
    if not args.text.strip():
        raise InputError("--text is empty")
    body = json.dumps({"incident": {"description": args.text}})
    (described,) = parse_documents(body.encode(), "--text", settings.timezone)
    if placed:
        placed.incident.description = described.incident.description
    return [Input(placed or described)]
