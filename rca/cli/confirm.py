"""`rca confirm`."""

import argparse

from rca.cli.index import index_showing_progress
from rca.cli.language import say
from rca.errors import InputError, RcaError
from rca.report.text import one_line
from rca.runs.confirmation import record_cause
from rca.runs.lookup import find
from rca.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an incident or run, as `rca list` shows it")
    parser.add_argument(
        "--cause",
        default="",
        metavar="TEXT",
        help="the true cause: a sentence, a failure mode's id or a hypothesis's id "
        "(default: the cause that the investigation named)",
    )
    parser.add_argument("--fix", default="", metavar="TEXT", help="what put it right")


async def run(args: argparse.Namespace, settings: Settings) -> int:
    state = await find(settings, args.id)
    if not state.workflow.ended:
        raise InputError(f"{args.id} is still being investigated; confirm it afterwards")
    cause, path = record_cause(settings, state, args.cause, args.fix)
    try:
        outcome = index_showing_progress(settings, [path])
    except RcaError as error:
        raise RcaError(f"{error}. The cause is recorded; `rca index {path}` indexes it") from error
    print(say(f"Confirmed: {one_line(cause)}"), say(f"Recorded in {path}"), sep="\n")
    return InputError.exit_status if outcome.unreadable else 0
