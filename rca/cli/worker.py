"""`rca worker`: run whatever arrives on the task queue, until told to stop."""

import argparse
import logging
from typing import TYPE_CHECKING

from rca.cli import until_stopped
from rca.cli.flags import add_catalog_flag
from rca.cli.live_flags import add_source_flags
from rca.cli.model_flags import add_model_flags
from rca.errors import InputError

if TYPE_CHECKING:
    from rca.settings import Settings

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add_catalog_flag(parser)
    add_source_flags(parser)
    add_model_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> None:
    from rca.runs.client import dial
    from rca.server.logs import configure_logs

    temporal = settings.temporal
    if not temporal.address:
        raise InputError(
            "a worker needs --temporal-address or TEMPORAL_ADDRESS; "
            "with none, each command runs a worker of its own"
        )
    settings.llm.require_url()
    configure_logs()
    workers = args.workers(settings)
    async with workers.shared(await dial(temporal)):
        log.info("serving %s on %s", temporal.task_queue, temporal.address)
        await until_stopped()
        log.info("finishing the nodes that are running, for up to %g s", temporal.drain_seconds)
    log.info("stopped")
