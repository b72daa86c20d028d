"""`rca ui`: Temporal's UI, which shows every node's input and output."""

import argparse
import os
import sys
import webbrowser
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from rca.cli import complain, until_stopped
from rca.errors import InputError

if TYPE_CHECKING:
    from rca.settings import Settings

QUERYABLE = 20  # of the newest runs; each costs a few threads


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=_port, default=0, metavar="N", help="default: a free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port")
    return int(text)


async def run(args: argparse.Namespace, settings: "Settings") -> None:
    from rca.runs.client import connect
    from rca.runs.request import WORKFLOW

    if settings.temporal.address:
        if not settings.temporal.ui_url:
            raise InputError(f"set temporal.ui_url to the UI of {settings.temporal.address}")
        _open(settings.temporal.ui_url, args)
        return
    async with connect(settings, ui_port=args.port) as temporal:
        if args.port and not temporal.ui_url.endswith(f":{args.port}"):
            complain("another command started the server, so --port has no effect")
        # The UI asks a worker for a run's details, and each run's own has gone with its command.
        workers = args.workers(settings)
        ended = f"WorkflowType = '{WORKFLOW}' AND ExecutionStatus != 'Running'"
        runs = temporal.client.list_workflows(ended, limit=QUERYABLE)
        queues = {run.task_queue async for run in runs} - {settings.temporal.task_queue}
        async with AsyncExitStack() as viewers:
            for queue in queues:
                await viewers.enter_async_context(workers.viewer(temporal.client, queue))
            _open(temporal.ui_url, args)
            complain("press Ctrl-C to stop")
            await until_stopped()


def _open(url: str, args: argparse.Namespace) -> None:
    print(url, flush=True)
    # With no display, Python would open a text browser in this terminal.
    on_desktop = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if on_desktop and not args.no_browser:
        webbrowser.open(url)
