"""`rca serve`: take alerts over HTTP and deliver the results."""

import argparse
import gc
from typing import TYPE_CHECKING

from rca.cli import until_stopped
from rca.cli.flags import add_catalog_flag
from rca.cli.live_flags import add_source_flags
from rca.cli.model_flags import add_model_flags

if TYPE_CHECKING:
    from rca.settings import Settings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Secrets have no flags: set RCA_SERVER__TOKEN, RCA_SERVER__SLACK_URL and "
        "RCA_SERVER__WEBHOOK_URL. Sources and the model are for the worker that runs in this "
        "process when no Temporal address is set."
    )
    parser.add_argument(
        "--host",
        dest="server.host",
        metavar="ADDRESS",
        help="listen here (default: 127.0.0.1); any but loopback needs a token",
    )
    parser.add_argument("--port", dest="server.port", type=int, metavar="N", help="(default: 8080)")
    parser.add_argument(
        "--public-url",
        dest="server.public_url",
        metavar="URL",
        help="how people reach this server, for the link in each message",
    )
    add_catalog_flag(parser)
    add_source_flags(parser)
    add_model_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> None:
    from rca.server.logs import configure_logs
    from rca.server.serving import serve

    if not settings.temporal.address:
        settings.llm.require_url()
    configure_logs()
    gc.freeze()  # a full collection walks all that was imported, and the webhook would wait
    await serve(settings, args.workers, until_stopped)
