"""Running the server: HTTP, its own task queue, and on the embedded server a worker too."""

import asyncio
import logging
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial

from temporalio.client import Client

from rca.errors import RcaError
from rca.mcp.server import http_routes
from rca.mcp.tools import Tools
from rca.runs import data_folder
from rca.runs.client import connect, dial
from rca.runs.embedded import UI_PATH
from rca.runs.workers import MakeWorkers
from rca.server import channels, listener
from rca.server.api import make_app
from rca.server.database import open_database
from rca.server.guard import check_exposure
from rca.server.intake import Intake
from rca.server.ledger import Ledger
from rca.server.listing import Listing
from rca.server.metrics import Metrics
from rca.server.outbox import Outbox
from rca.server.parts import Parts
from rca.server.rechecks import Rechecks
from rca.server.results import Results
from rca.server.retention import prune
from rca.server.temporal_client import Link, UnavailableError
from rca.server.temporal_ui import ui_routes
from rca.server.turns import Turns
from rca.settings import Settings
from rca.sources.history.watching import remembering

log = logging.getLogger(__name__)

# Seconds between two looks at: Temporal and its workers; each open run; the data folder.
LINK_SECONDS, WATCH_SECONDS, FOLDER_SECONDS = 2, 10, 60
UPKEEP_SECONDS = 3600  # pruning, and reading all of results.db for damage


async def serve(
    settings: Settings, make_workers: MakeWorkers, until: Callable[[], Awaitable[object]]
) -> None:
    server, metrics = settings.server, Metrics()
    check_exposure(server)
    workers = make_workers(settings)
    async with AsyncExitStack() as stack:
        db = stack.enter_context(open_database(settings.data_dir))
        socket = stack.enter_context(listener.listen(server.host, server.port))
        stack.enter_context(remembering(settings.sources.kubernetes))
        temporal = await stack.enter_async_context(connect(settings, lazy=True))

        link, ledger = Link(settings.temporal.task_queue), Ledger(db, server.window, server.gather)
        ui_url = settings.temporal.ui_url or (server.url + UI_PATH if temporal.embedded else "")
        listing = Listing(db, settings, ui_url)
        outbox = Outbox(db, channels.configured(server), server.window)
        results = Results(settings, db, ledger, outbox, metrics)
        intake = Intake(server, ledger, link, results, metrics)
        turns = Turns(db, ledger, link, settings.temporal.concurrency)
        couriers = [channels.Courier(name, settings, outbox, metrics) for name in outbox.news]
        app = make_app(Parts(settings, intake, listing, results, link, metrics))
        tools = Tools(settings, lambda _: workers, results.load)
        app.router.routes += await stack.enter_async_context(http_routes(tools))
        if temporal.embedded:
            app.include_router(ui_routes(temporal.embedded, has_token=bool(server.token)))

        async def work(client: Client | None) -> None:
            link.client = client = client or await _keep_dialling(settings)
            async with AsyncExitStack() as running:
                await running.enter_async_context(workers.delivery(client, results))
                if temporal.embedded:
                    await running.enter_async_context(workers.shared(client))
                await _repeat(turns.give)

        async def measure_folder() -> None:
            metrics.data_bytes = await asyncio.to_thread(data_folder.size_of, settings.data_dir)

        # The first alert must not be put off merely because it came before the first dial.
        link.client = temporal.client if temporal.embedded else await _try_dial(settings)
        turns.resume()
        outbox.resume()
        log.info("serving", extra={"url": server.url, "channels": list(outbox.news)})
        async with asyncio.TaskGroup() as tasks:
            chores = [
                work(link.client),
                _repeat(link.look_for_workers, LINK_SECONDS, wait_first=True),
                _repeat(partial(_watch, link, ledger, results), WATCH_SECONDS, wait_first=True),
                _repeat(measure_folder, FOLDER_SECONDS),
                _repeat(partial(_upkeep, db, results, server.retention_days), UPKEEP_SECONDS),
                *(_repeat(courier.deliver_next) for courier in couriers),
            ]
            if server.recheck_minutes:
                rechecks = Rechecks(db, link, results, 60 * server.recheck_minutes)
                chores.append(_repeat(rechecks.look, LINK_SECONDS))
            started = [tasks.create_task(chore) for chore in chores]
            async with listener.answering(app, socket):
                await until()
                log.info("draining")
            for courier in couriers:
                await courier.sending.acquire()
            for task in started:
                task.cancel()


async def _repeat(
    chore: Callable[[], Awaitable[None]], seconds: float = 0, *, wait_first: bool = False
) -> None:
    """A full disk, or Temporal being away, delays a chore and does not end the server."""
    await asyncio.sleep(seconds if wait_first else 0)
    while True:
        try:
            with suppress(UnavailableError):  # the link logs it
                await chore()
        except (RcaError, sqlite3.DatabaseError) as error:
            log.error("the data folder failed", extra={"cause": str(error)})
            await asyncio.sleep(WATCH_SECONDS)
        await asyncio.sleep(seconds)


async def _try_dial(settings: Settings) -> Client | None:
    try:
        return await dial(settings.temporal)
    except RcaError as error:
        log.error("Temporal is unavailable", extra={"cause": str(error)})
        return None


async def _keep_dialling(settings: Settings) -> Client:
    while not (client := await _try_dial(settings)):
        await asyncio.sleep(2)
    log.info("Temporal is back")
    return client


async def _watch(link: Link, ledger: Ledger, results: Results) -> None:
    """Notice what would leave an investigation `running` for ever, with no word of why."""
    for ref in ledger.running():
        if not await link.is_running(ref):
            await results.workflow_ended(ref)


async def _upkeep(db: sqlite3.Connection, results: Results, retention_days: float) -> None:
    await asyncio.to_thread(results.store.repair)
    if retention_days:
        await prune(db, results, retention_days)
