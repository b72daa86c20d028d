"""A client on the configured Temporal cluster, or else on the embedded server."""

import asyncio
import logging
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import NamedTuple

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, UpdateNamespaceRequest
from temporalio.client import Client
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.runtime import (
    LogForwardingConfig,
    LoggingConfig,
    Runtime,
    TelemetryConfig,
    TelemetryFilter,
)
from temporalio.service import GrpcCompression, HttpConnectProxyConfig, RPCError, TLSConfig

from rca.errors import InputError, RcaError
from rca.runs import embedded
from rca.settings import Settings
from rca.settings.temporal import TemporalSettings

CONNECT_SECONDS = 10
START_SECONDS = 60


class Temporal(NamedTuple):
    client: Client
    embedded: embedded.Server | None


@asynccontextmanager
async def connect(
    settings: Settings, *, lazy: bool = False, server: embedded.Server | None = None
) -> AsyncIterator[Temporal]:
    """With `lazy`, a configured cluster may be down; such a client cannot serve a worker.

    `server` is the embedded one, if the caller has already started it.
    """
    if settings.temporal.address:
        yield Temporal(await dial(settings.temporal, lazy=lazy), None)
        return
    with nullcontext(server) if server else embedded.running(settings) as server:
        async with _watched(server):
            client = await _when_ready(server)
            if server.started_here:
                await _keep_history(client)
            yield Temporal(await _sealed(client, server), server)


async def dial(
    temporal: TemporalSettings, *, lazy: bool = False, socket: str | None = None
) -> Client:
    """A client on the cluster at `temporal.address`, which may lie behind a Unix socket."""
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            client = await Client.connect(
                temporal.address,
                namespace=temporal.namespace,
                api_key=temporal.api_key.get_secret_value() or None,
                tls=_tls(temporal),
                data_converter=pydantic_data_converter,
                runtime=_runtime(),
                lazy=lazy,
                http_connect_proxy_config=HttpConnectProxyConfig(f"unix:{socket}")
                if socket
                else None,
                grpc_compression=_compression(temporal.address),
            )
            if not lazy:
                asked = DescribeNamespaceRequest(namespace=temporal.namespace)
                await client.workflow_service.describe_namespace(asked)
    except (RuntimeError, ValueError, RPCError, TimeoutError) as error:
        raise RcaError(f"cannot use Temporal at {temporal.address}: {_cause(error)}") from error
    return client


def _compression(address: str) -> GrpcCompression:
    """On one machine, gzip saves nothing and takes CPU time from both ends."""
    local = address.rpartition(":")[0] in ("127.0.0.1", "localhost", "[::1]")
    return GrpcCompression.NONE if local else GrpcCompression.GZIP


def _cause(error: Exception) -> str:
    """The SDK nests its Rust errors in one string; the last quoted message is the root."""
    quoted = re.findall(r'"([^"]+)"', str(error)) if isinstance(error, RuntimeError) else []
    return quoted[-1] if quoted else str(error) or f"no answer in {CONNECT_SECONDS} s"


@cache
def _runtime() -> Runtime:
    """Send the SDK's own logs through `logging`, not straight to the terminal."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio.core"))
    # The bridge warns, at each connection to a Unix socket, that it does not balance by DNS.
    wanted = f"{TelemetryFilter('WARN', 'ERROR').formatted()},temporal_sdk_bridge::client=ERROR"
    logs = LoggingConfig(wanted, forwarding)
    return Runtime(telemetry=TelemetryConfig(logging=logs))


def _tls(temporal: TemporalSettings) -> TLSConfig | bool:
    implied = temporal.api_key or temporal.ca_file or temporal.cert_file or temporal.server_name
    if not (implied if temporal.tls is None else temporal.tls):
        return False
    return TLSConfig(
        server_root_ca_cert=_read(temporal.ca_file),
        client_cert=_read(temporal.cert_file),
        client_private_key=_read(temporal.key_file),
        domain=temporal.server_name or None,
    )


def _read(path: Path | None) -> bytes | None:
    try:
        return path.read_bytes() if path else None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


async def _when_ready(server: embedded.Server) -> Client:
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            return await dial(TemporalSettings(address=server.address), socket=server.api_socket)
        except RcaError:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(0.02)


async def _sealed(client: Client, server: embedded.Server) -> Client:
    """A folder that has once needed a key goes on using it, so that its runs can be read."""
    key = server.folder / "payloads.key"
    if server.sockets and not key.exists():
        return client

    from rca.runs.seal import Seal

    if not key.exists():
        await Seal.create(key, client)
    server.seal = Seal(key)
    return server.seal.applied_to(client)


async def _keep_history(client: Client) -> None:
    """The dev server forgets a run after a day, which is before most post-mortems."""
    asked = UpdateNamespaceRequest(namespace=client.namespace)
    asked.config.workflow_execution_retention_ttl.FromTimedelta(embedded.RETENTION)
    await client.workflow_service.update_namespace(asked)


@asynccontextmanager
async def _watched(server: embedded.Server) -> AsyncIterator[None]:
    """End the block with an error if the server stops, which the SDK would wait out for ever."""

    async def watch() -> None:
        try:
            while True:
                await asyncio.sleep(0.5)
                server.check()
        except RcaError:
            block.reschedule(0)
            raise

    watcher = asyncio.create_task(watch())
    try:
        async with asyncio.timeout(None) as block:
            yield
    except TimeoutError:
        if watcher.done():
            watcher.result()
        raise
    finally:
        watcher.cancel()
