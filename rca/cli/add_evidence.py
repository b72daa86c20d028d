"""`rca add-evidence`: signal an open run."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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


async def run(args: argparse.Namespace, settings: "Settings") -> None:
    from rca.parsing import read_file, read_limited
    from rca.runs.addition import read_addition
    from rca.runs.client import connect
    from rca.runs.remote import add_evidence
    from rca.units import counted

    if args.file == "-":
        name, data = "standard input", read_limited(sys.stdin.buffer, "standard input")
    else:
        name, data = args.file, read_file(Path(args.file))
    addition = read_addition(data, name, args.entity, settings.timezone)
    async with connect(settings) as temporal:
        await add_evidence(temporal.client, args.id, addition)
    print(f"Added {counted(len(addition.evidence), 'item')} to {args.id}")
