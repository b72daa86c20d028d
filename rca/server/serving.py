"""Running the server: HTTP, its own task queue, and on the embedded server a worker too."""

import asyncio
import logging
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress

import uvicorn
from temporalio.client import Client

from rca.errors import RcaError
from rca.runs.client import connect, dial
from rca.runs.workers import MakeWorkers
from rca.server import channels
from rca.server.api import Parts, make_app
from rca.server.database import open_database
from rca.server.guard import check_exposure
from rca.server.intake import Intake
from rca.server.ledger import Ledger
from rca.server.listing import Listing
from rca.server.metrics import Metrics
from rca.server.results import Results
from rca.server.temporal_client import Link, UnavailableError
from rca.settings import Settings
from rca.settings.server import ServerSettings

log = logging.getLogger(__name__)

WATCH_SECONDS = 10
HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
]


class _Http(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn's own raises the signal again when it stops, before the workers have drained."""
        yield


async def serve(
    settings: Settings, make_workers: MakeWorkers, until: Callable[[], Awaitable[object]]
) -> None:
    server, metrics = settings.server, Metrics()
    check_exposure(server)
    workers = make_workers(settings)
    async with AsyncExitStack() as stack:
        db = stack.enter_context(open_database(settings.data_dir))
        listener = stack.enter_context(_listen(server))
        temporal = await stack.enter_async_context(connect(settings, lazy=True))

        link, ledger = Link(settings.temporal.task_queue), Ledger(db, server.window)
        listing = Listing(db, server.url, temporal.ui_url, settings.temporal.namespace)
        results = Results(settings, db, metrics)
        intake = Intake(server, ledger, link, metrics)
        config = uvicorn.Config(
            make_app(Parts(settings, intake, listing, results, link, metrics)),
            headers=HEADERS,
            log_config=None,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=5,
        )
        http = _Http(config)

        async def work(client: Client | None) -> None:
            link.client = client = client or await _keep_dialling(settings)
            async with AsyncExitStack() as running:
                await running.enter_async_context(workers.delivery(client, results))
                if not settings.temporal.address:
                    await running.enter_async_context(workers.shared(client))
                await _watch(link, listing, ledger)

        # The first alert must not be put off merely because it came before the first dial.
        client = await _try_dial(settings) if settings.temporal.address else temporal.client
        link.client = client
        log.info("serving", extra={"url": server.url, "channels": channels.configured(server)})
        async with asyncio.TaskGroup() as tasks:
            working = tasks.create_task(work(client))
            answering = tasks.create_task(http.serve([listener]))
            await until()
            log.info("draining")
            http.should_exit = True
            await answering
            working.cancel()


def _listen(server: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in server.host else socket.AF_INET
    try:
        listener = socket.create_server((server.host, server.port), family=family)
    except OSError as error:
        raise RcaError(f"cannot listen on {server.host}:{server.port}: {error.strerror}") from None
    # Without this, each reply on a kept connection waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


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


async def _watch(link: Link, listing: Listing, ledger: Ledger) -> None:
    """Notice what would leave an investigation `running` for ever, with no word of why."""
    while True:
        await asyncio.sleep(WATCH_SECONDS)
        with suppress(UnavailableError):  # the link logs it
            await link.look_for_workers()
            for ref in listing.running():
                if not await link.is_running(ref):
                    ledger.closed(ref)
