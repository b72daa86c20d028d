"""`rca demo`: investigate a fake incident."""

import argparse
from typing import TYPE_CHECKING

from rca.cli.flags import add_result_flags
from rca.cli.model_flags import add_model_flags
from rca.runs.workers import Input

if TYPE_CHECKING:
    from rca.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "scenario",
        nargs="?",
        default="slow_drive",
        metavar="SCENARIO",
        help="slow_drive (the default) or network_partition",
    )
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="picks the victim")
    add_result_flags(parser)
    add_model_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> int:
    from rca.cli.runs import run_all
    from rca.sources.fake.demo import demo_document

    inputs = [Input(demo_document(args.scenario))]
    return await run_all(inputs, args, settings, seed=args.seed)
