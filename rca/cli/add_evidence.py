"""`rca add-evidence`: give an open run more evidence, or revise a finished one with it."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from rca.cli.flags import add_catalog_flag, add_result_flags
from rca.cli.language import say
from rca.cli.model_flags import add_model_flags

if TYPE_CHECKING:
    from rca.runs.request import Addition
    from rca.runs.runner import Runner
    from rca.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="the incident id, or a run id")
    parser.add_argument(
        "file",
        metavar="FILE",
        help="evidence items as in an incident file, or text with --entity; - for stdin",
    )
    parser.add_argument(
        "--entity",
        default="",
        metavar="NAME",
        help="FILE is a command's output about this node, pod or drive (node-3:/dev/nvme2n1)",
    )
    add_result_flags(parser)
    add_catalog_flag(parser)
    add_model_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> None:
    from rca.parsing import read_file, read_limited
    from rca.runs.addition import read_addition
    from rca.runs.client import connect
    from rca.runs.remote import add_evidence
    from rca.runs.runner import Runner
    from rca.units import counted

    if args.file == "-":
        name, data = "standard input", read_limited(sys.stdin.buffer, "standard input")
    else:
        name, data = args.file, read_file(Path(args.file))
    addition = read_addition(data, name, args.entity, settings.timezone)
    async with connect(settings) as temporal:
        if await add_evidence(temporal.client, args.id, addition):
            print(say(f"Added {counted(len(addition.evidence), 'item')} to {args.id}"))
        else:
            runner = Runner(temporal.client, settings, args.workers(settings))
            await _revise(runner, addition, args, settings)


async def _revise(
    runner: "Runner", addition: "Addition", args: argparse.Namespace, settings: "Settings"
) -> None:
    """It starts from the stored evidence, so the files of the first run need not be there."""
    from rich.console import Console

    from rca.errors import RcaError
    from rca.report import terminal
    from rca.runs.lookup import find
    from rca.runs.output import write_result
    from rca.runs.request import Revision, options_from
    from rca.runs.store import Store
    from rca.runs.workers import Input
    from rca.state import Detected
    from rca.state.document import Document

    earlier = await find(settings, args.id)
    if not earlier.coverage.sources:
        raise RcaError(f"{args.id} ended before it had collected anything; investigate it again")
    stated = Document(
        incident=earlier.incident, environment=earlier.environment, target=earlier.target
    )
    state = await runner.investigate(
        Input(stated),
        options_from(settings, seed=earlier.options.seed),
        revision=Revision(found=earlier.slice(Detected), addition=addition),
    )
    Store(settings.data_dir).save(state)
    if failure := state.workflow.failure:
        raise RcaError(f"{args.id}: {failure.node} failed: {failure.error}")
    state.confirmed = earlier.confirmed
    folder = write_result(state, args.out, settings.data_dir)
    if args.json:
        print(state.model_dump_json(indent=2))
    else:
        terminal.show(state, Console(soft_wrap=True), folder)
