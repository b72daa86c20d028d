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
    from rca.runs.embedded import UI_PATH
    from rca.runs.request import WORKFLOW
    from rca.server.listener import answering, listen
    from rca.server.temporal_ui import ui_app

    if settings.temporal.address:
        if not settings.temporal.ui_url:
            raise InputError(f"set temporal.ui_url to the UI of {settings.temporal.address}")
        _open(settings.temporal.ui_url, args)
        return
    async with connect(settings) as temporal, AsyncExitStack() as running:
        assert temporal.embedded
        socket = running.enter_context(listen("127.0.0.1", args.port))
        await running.enter_async_context(answering(ui_app(temporal.embedded), socket))
        # The UI asks a worker for a run's details, and each run's own has gone with its command.
        workers = args.workers(settings)
        ended = f"WorkflowType = '{WORKFLOW}' AND ExecutionStatus != 'Running'"
        runs = temporal.client.list_workflows(ended, limit=QUERYABLE)
        queues = {run.task_queue async for run in runs} - {settings.temporal.task_queue}
        for queue in queues:
            await running.enter_async_context(workers.viewer(temporal.client, queue))
        _open(f"http://127.0.0.1:{socket.getsockname()[1]}{UI_PATH}", args)
        complain("press Ctrl-C to stop")
        await until_stopped()


def _open(url: str, args: argparse.Namespace) -> None:
    print(url, flush=True)
    # With no display, Python would open a text browser in this terminal.
    on_desktop = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if on_desktop and not args.no_browser:
        webbrowser.open(url)
