"""`starter.py` and `worker.py` as separate processes on a Temporal cluster."""

import asyncio
import json
import signal
import ssl
from contextlib import closing

import hpack
import pytest
import trustme
from temporalio import activity

from activities.transforms import Transforms
from rca.errors import RcaError
from rca.runs import runner
from rca.runs.client import dial
from rca.runs.embedded import free_ports
from rca.settings.temporal import TemporalSettings
from rca.state import State
from testbed import crashes
from testbed.command import Command, read_until
from testbed.temporal import unique
from worker import Workers
from workflows.nodes.transforms import MATRIX, MatrixIn

LOG = "\n".join(f"2026-09-28T10:19:00Z request {n} served to marker-{n}" for n in range(30_000))


@pytest.mark.slow
async def test_a_snapshot_stays_with_the_starter(temporal, tmp_path):
    pod = tmp_path / "starter" / "snapshot" / "storage" / "minio-0"
    pod.mkdir(parents=True)
    (pod / "logs.txt").write_text(LOG)
    (pod.parents[1] / "incident.json").write_text('{"incident": {"id": "split"}}')
    (tmp_path / "worker").mkdir()
    cluster = {"TEMPORAL_ADDRESS": temporal.address, "RCA_TEMPORAL__TASK_QUEUE": unique()}

    with (
        Command(tmp_path / "starter", **cluster) as here,
        Command(tmp_path / "worker", **cluster) as there,
    ):
        worker = there.start(script="worker.py")
        here("investigate", "snapshot")
        state = here.state("split")
        assert state["workflow"]["status"] == "completed"
        assert state["coverage"]["read"]["log lines"] == 30_000
        assert json.loads(there("show", "split", "--json").stdout) == state

        worker.send_signal(signal.SIGTERM)
        assert json.loads(read_until(worker.stderr, "stopped"))["level"] == "info"
        assert worker.wait(30) == 0

        refused = here("investigate", "snapshot", "--catalog", "site.yaml")
        assert (refused.returncode, "use their own catalog" in refused.stderr) == (2, True)

    history = await temporal.client.get_workflow_handle(
        state["workflow"]["workflow_id"]
    ).fetch_history()
    assert sum(event.ByteSize() for event in history.events) < len(LOG) / 5
    ran = await crashes.attempts(temporal, State.model_validate(state))
    by_worker = {name for name, who, _ in ran if who.startswith(f"{worker.pid}@")}
    assert "symptom_analyzer" in by_worker
    assert "evidence_extractor" not in by_worker


@pytest.mark.slow
async def test_a_worker_finishes_its_node_before_it_stops(temporal, monkeypatch):
    reached, build = asyncio.Event(), Transforms.matrix

    @activity.defn(name=MATRIX.activity)
    async def slow_matrix(self, given: MatrixIn):
        reached.set()
        await activity.wait_for_worker_shutdown()
        await asyncio.sleep(0.2)
        return await build(self, given)

    settings = temporal.settings()
    with monkeypatch.context() as patch:
        patch.setattr(Transforms, "matrix", slow_matrix)
        async with Workers(settings).shared(temporal.client):
            run = crashes.investigate(temporal, settings)
            await reached.wait()
    async with Workers(settings).shared(temporal.client):
        state = await run
    assert {attempt for _, _, attempt in await crashes.attempts(temporal, state)} == {1}


async def test_with_no_worker_the_starter_says_so(temporal, monkeypatch):
    monkeypatch.setattr(runner, "NO_WORKER_SECONDS", 0.1)
    with pytest.raises(RcaError, match="start `rca worker`"):
        await crashes.investigate(temporal, temporal.settings())


@pytest.mark.parametrize(
    ("wrong", "message"), [("address", "refused"), ("namespace", "Namespace other is not found")]
)
async def test_a_cluster_that_cannot_be_used(temporal, wrong, message):
    values = {"address": f"127.0.0.1:{free_ports(1)[0]}", "namespace": "other"}
    with pytest.raises(RcaError, match=message):
        await dial(TemporalSettings(**{"address": temporal.address, wrong: values[wrong]}))


@pytest.mark.slow
async def test_tls_with_a_private_ca_a_client_certificate_and_an_api_key(temporal, tmp_path):
    """The dev server has no TLS, so a proxy in front of it does that part."""
    authority, sent = trustme.CA(), bytearray()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.verify_mode = ssl.CERT_REQUIRED
    context.set_alpn_protocols(["h2"])
    authority.issue_cert("temporal.test").configure_cert(context)
    authority.configure_trust(context)
    mine = authority.issue_cert("rca.test")
    files = {
        "ca_file": authority.cert_pem,
        "cert_file": mine.cert_chain_pems[0],
        "key_file": mine.private_key_pem,
    }
    for name, pem in files.items():
        pem.write_to_path(tmp_path / name)

    async def copy(source, sink, record):
        with closing(sink):
            while data := await source.read(65536):
                record += data
                sink.write(data)

    async def proxy(reader, writer):
        back_reader, back_writer = await asyncio.open_connection("127.0.0.1", temporal.port)
        copies = copy(reader, back_writer, sent), copy(back_reader, writer, bytearray())
        await asyncio.gather(*copies, return_exceptions=True)

    server = await asyncio.start_server(proxy, "127.0.0.1", 0, ssl=context)
    with closing(server):
        address = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        keyed = {"address": address, "api_key": "key-1", "server_name": "temporal.test"}
        with pytest.raises(RcaError, match=r"(?i)unknown ?issuer"):
            await dial(TemporalSettings(**keyed))
        await dial(TemporalSettings(**keyed, **{name: tmp_path / name for name in files}))
    assert ("authorization", "Bearer key-1") in first_headers(bytes(sent))


def first_headers(stream):
    """Of an HTTP/2 connection: after a preface, frames of length, type, flags, stream and body."""
    at = 24
    while True:
        size = int.from_bytes(stream[at : at + 3])
        if stream[at + 3] == 1:
            return hpack.Decoder().decode(stream[at + 9 : at + 9 + size])
        at += 9 + size
