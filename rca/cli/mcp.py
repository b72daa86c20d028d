"""`rca mcp`: the product's tools for an agent, over standard input and output."""

import argparse
from typing import TYPE_CHECKING

from rca.cli.flags import add_catalog_flag
from rca.cli.live_flags import add_source_flags
from rca.cli.model_flags import add_model_flags

if TYPE_CHECKING:
    from rca.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    add_catalog_flag(parser)
    add_source_flags(parser)
    add_model_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> None:
    from rca.mcp.server import make_server
    from rca.mcp.tools import Tools

    if not settings.temporal.address:
        settings.llm.require_url()
    await make_server(Tools(settings, args.workers), with_paths=True).run_stdio_async()
