"""`rca serve` in this process, and a stand-in for Slack."""

import asyncio
import json
import threading
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx

from rca.server.serving import serve
from rca.settings.server import ServerSettings
from testbed.alerts import webhook
from testbed.servers import free_port
from worker import Workers


class Received(NamedTuple):
    path: str
    headers: dict
    body: dict


class Inbox(ThreadingHTTPServer):
    """Keeps what is posted to it. `refusals[path]` are statuses to answer first."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.received, self.refusals = [], {}

    def bodies(self, path):
        return [each.body for each in self.received if each.path == path]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if refusals := self.server.refusals.get(self.path):
            self.send_response(refusals.pop(0))
            self.send_header("Retry-After", "1")
        else:
            self.server.received.append(Received(self.path, dict(self.headers), body))
            self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def inbox():
    with Inbox() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Api(httpx.AsyncClient):
    def __init__(self, url, token=""):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=url, headers=headers, timeout=60)

    async def is_up(self):
        try:
            return (await self.get("/healthz")).is_success
        except httpx.TransportError:
            return False

    async def fire(self, *alerts):
        reply = await self.post("/alerts", json=webhook(*alerts))
        assert reply.status_code == 202, reply.text
        return reply.json()

    async def read(self, path="/investigations"):
        return (await self.get(path)).raise_for_status().json()

    async def ended(self, id_):
        """The investigation in full, once nothing of it is running."""

        async def entry_ended():
            return any(e["id"] == id_ and e["status"] != "running" for e in await self.read())

        await until(entry_ended)
        return await self.read(f"/investigations/{id_}")


async def until(condition, seconds=120):
    async with asyncio.timeout(seconds):
        while True:
            found = condition()
            if found := await found if asyncio.iscoroutine(found) else found:
                return found
            await asyncio.sleep(0.05)


def server_settings(temporal, data_dir, **server):
    """For a server on this Temporal, which reads no live source and fetches no model."""
    return temporal.settings(
        data_dir=data_dir,
        server=ServerSettings(**{"port": free_port(), "gather": 0.1, **server}),
        sources={"kubernetes": {"enabled": False}},
        knowledge={"embedding": {"model": "none"}},
    )


@asynccontextmanager
async def serving(settings):
    """The server alone, as beside a Temporal cluster."""
    stop = asyncio.Event()
    task = asyncio.create_task(serve(settings, Workers, stop.wait))
    try:
        async with Api(settings.server.url, settings.server.token.get_secret_value()) as api:
            await until(lambda: task.done() or api.is_up())
            if not task.done():
                yield api
    finally:
        stop.set()
        await task


def working(settings, client):
    """A worker that shares neither the server's disk nor its secrets."""
    apart = {"data_dir": settings.data_dir / "worker", "server": ServerSettings()}
    return Workers(settings.model_copy(update=apart)).shared(client)
