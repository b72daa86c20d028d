"""`rca investigate`: one run for each incident in the files, snapshots or flags."""

import argparse
from datetime import UTC, datetime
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
        help="an incident, an alert, a capture, a command's output or a log; - for stdin",
    )
    add("--about", metavar="PLACE", help="ask PATH about NAMESPACE, NAMESPACE/NAME or node/NAME")
    add("--together", action="store_true", help="read all the paths as one incident")
    add("--text", metavar="WORDS", help="your own words, or a pasted chat or ticket")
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
    from rca.cli.paths import Paths

    if args.text is not None and not args.text.strip():
        raise InputError("--text is empty")
    if not args.paths:
        return await _run(_typed(args, settings), wants_live(args), args, settings)
    if args.namespace or args.pod or args.node or args.service:
        raise InputError("--pod and the like ask a live cluster; to ask a PATH, use --about")
    names = list(dict.fromkeys(args.paths))
    inputs, status = [], 0
    with Paths(settings.timezone, args.about, args.at, args.text) as paths:
        for group in [names] if args.together else [[name] for name in names]:
            try:
                inputs += paths.inputs(group)
            except InputError as error:
                complain(error)
                status = error.exit_status
        # Put to files, --at is part of the question and contacts no live source.
        live = wants_live(argparse.Namespace(**vars(args) | {"at": None}))
        return max(status, await _run(inputs, live, args, settings)) if inputs else status


async def _run(
    inputs: list[Input], live: bool, args: argparse.Namespace, settings: "Settings"
) -> int:
    # The same incident twice is one run, and two workers of one process cannot share its queue.
    inputs = list(
        {(i.path and i.path.absolute(), i.document.model_dump_json()): i for i in inputs}.values()
    )

    from rca.cli.runs import run_all

    options = {"live": live, "seed": args.seed, "wait_for_evidence": args.wait_for_evidence}
    return await run_all(inputs, args, settings, **options)


def _typed(args: argparse.Namespace, settings: "Settings") -> list[Input]:
    """The incident that flags alone describe."""
    from rca.sources.files.formats import words
    from rca.sources.files.question import joined
    from rca.sources.files.reading import identified

    if args.about is not None:
        raise InputError("--about asks a PATH; to ask a live cluster, use --namespace or --node")
    zone = ZoneInfo(settings.timezone) if settings.timezone else None
    parts = [typed_incident(args, settings, zone)]
    if args.text is not None:
        parts.append(words.to_document(args.text, "--text", datetime.now(UTC), settings.timezone))
    placed, told = parts[0], parts[-1]
    if not told:
        raise InputError("nothing to investigate: give a PATH, --text, or a place such as --pod")
    document = joined([part for part in parts if part])
    if placed and not args.at and told.incident.timestamp:
        document.incident.timestamp = told.incident.timestamp
    return [Input(identified(document, "--text"))]
