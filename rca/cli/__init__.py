"""The `rca` command.

Each subcommand is a module here with `configure(parser)` and `run(args, settings)`, which may be
async and may return an exit status. Only the chosen one is imported, so that `--help` is quick.
A flag whose `dest` names a setting, as `llm.model` does, overrides that setting.
"""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Awaitable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from rca import __version__
from rca.cli import language

if TYPE_CHECKING:
    from rca.runs.workers import MakeWorkers

COMMANDS = {
    "demo": "investigate a made-up incident; needs no cluster, key or server",
    "investigate": "find the root cause from incident files, snapshots or a live cluster",
    "scan": "list every fault in a cluster or a capture, and what is about to break",
    "list": "list investigations, newest first",
    "show": "print the result of an investigation",
    "recheck": "measure a run's symptoms again, to see whether the fix worked",
    "changes": "list what changed in a namespace, on a node or in the cluster",
    "ask": "ask a question about a result, such as why a cause was not chosen",
    "add-evidence": "give an investigation something that only a person can fetch",
    "ui": "open Temporal's UI on the runs",
    "doctor": "check Temporal, the sources, the index and the model",
    "snapshot": "save what a live investigation would read",
    "index": "index runbooks and other documents",
    "search": "search the runbooks and past incidents",
    "confirm": "record an incident's real cause, for later investigations to find",
    "catalog": "list the failure modes and signals, or test a site's own rules",
    "mcp": "give an agent these commands as tools, over standard input and output",
    "worker": "run investigations from a Temporal cluster",
    "serve": "take alerts over HTTP and deliver the results",
}


def main(workers: "MakeWorkers", argv: Sequence[str] | None = None) -> int:
    """Run a command line. Commands that need a Temporal worker call `args.workers(settings)`."""
    # Imports and bulk data make millions of lasting objects, and by default the garbage collector
    # would run after every 700 of them.
    gc.set_threshold(50_000)
    os.umask(0o077)  # results, snapshots and the index quote the cluster's logs
    args = _parse(sys.argv[1:] if argv is None else argv)
    args.workers = workers
    if isinstance(sys.stdout, io.TextIOWrapper):  # files and pipes get UTF-8 in any locale
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        status = _run(args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Discard unwritten output, or Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # as in `rca list | head`
            complain(error)
        return 1


def complain(message: object) -> None:
    """One line on standard error, with no control character for the terminal to obey."""
    line = "".join(c if c.isprintable() else " " for c in language.say(str(message)))
    print(f"rca: {line}", file=sys.stderr, flush=True)


async def until_stopped() -> None:
    """Return on the first SIGTERM or Ctrl-C. A second one ends the process at once."""
    import asyncio

    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop.set)
    await stop.wait()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, as for any bad input, where argparse would bury it under the usage."""
        complain(f"{message}; see `{self.prog} --help`")
        self.exit(2)


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="rca",
        description="Root-cause analysis for Kubernetes, Cilium and MinIO AIStor.",
        epilog="Start with `rca demo`. `rca COMMAND --help` explains a command.",
    )
    parser.add_argument("--version", action="version", version=f"rca-agent {__version__}")
    add_common_flags(parser, default=None)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    options = {
        name: commands.add_parser(name, help=summary, description=summary, add_help=False)
        for name, summary in COMMANDS.items()
    }
    name = parser.parse_known_args(argv)[0].command
    if name is None:
        parser.parse_args(argv)
        parser.print_help()
        parser.exit(2)

    module = import_module(f"rca.cli.{name.replace('-', '_')}")
    options[name].add_argument("-h", "--help", action="help", help="show this help and exit")
    module.configure(options[name])
    add_common_flags(options[name])
    options[name].set_defaults(run=module.run)
    args, unknown = parser.parse_known_args(argv)
    if unknown:
        options[name].error(f"unrecognized arguments: {' '.join(unknown)}")
    return args


def add_common_flags(parser: argparse.ArgumentParser, default: object = argparse.SUPPRESS) -> None:
    """These flags work before the subcommand or after it."""
    group = parser.add_argument_group("every command", argument_default=default)
    group.add_argument("--config", type=Path, metavar="FILE", help="the TOML file of settings")
    group.add_argument(
        "--temporal-address",
        dest="temporal.address",
        metavar="HOST:PORT",
        help="use this Temporal cluster, not the embedded server",
    )
    group.add_argument("-v", "--verbose", action="store_true", help="log what is going on")


def _run(args: argparse.Namespace) -> int:
    import asyncio
    import logging

    from rca.errors import RcaError
    from rca.settings.load import load_settings

    # Without a handler, Python prints every library's warnings in the middle of the report.
    handler = logging.StreamHandler() if args.verbose else logging.NullHandler()
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    if not args.verbose:  # such as that a damaged database was set aside
        notices = logging.StreamHandler()
        notices.setFormatter(logging.Formatter("rca: %(message)s"))
        logging.getLogger("rca.notices").handlers = [notices]
    try:
        settings = load_settings(args.config, vars(args))
        language.chosen.set(settings.language)
        status = args.run(args, settings)
        return (asyncio.run(_interruptible(status)) if asyncio.iscoroutine(status) else status) or 0
    except RcaError as error:
        complain(error)
        return error.exit_status


async def _interruptible(command: Awaitable[int | None]) -> int | None:
    """The first Ctrl-C cancels the command, which tidies up. The second ends the process."""
    import asyncio

    loop, task = asyncio.get_running_loop(), asyncio.ensure_future(command)

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        loop.call_soon_threadsafe(task.cancel)

    signal.signal(signal.SIGINT, interrupt)
    try:
        return await task
    except asyncio.CancelledError:
        return 130
