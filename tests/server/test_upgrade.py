"""A data folder that the previous release really wrote, with work still open in it."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest

from testbed.alerts import alert
from testbed.command import ROOT, Command, read_until
from testbed.images import RELEASED, export
from testbed.servers import free_port
from testbed.serving import Api, inbox, until

pytestmark = pytest.mark.slow

WAIT = ("investigate", "open.yaml", "--wait-for-evidence", "1h")


@asynccontextmanager
async def served(rca, source):
    port = free_port()
    server = rca.start("serve", "--port", port, script=source / "starter.py")
    logs = asyncio.create_task(asyncio.to_thread(server.stderr.read))
    try:
        async with Api(f"http://127.0.0.1:{port}") as api:
            await until(lambda: logs.done() or api.is_up())
            assert not logs.done(), logs.result()
            yield api
    finally:
        server.terminate()
        await logs


def lost(old, new, path=""):
    """The fields of an earlier state that a later one lacks, or has another value for."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [field for key in old for field in lost(old[key], new.get(key), f"{path}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [field for pair in zip(old, new, strict=True) for field in lost(*pair, path)]
    return [] if old == new else [path]


async def test_results_stay_whole_and_open_work_is_finished(tmp_path):
    export(RELEASED, released := tmp_path / "released")
    (tmp_path / "open.yaml").write_text("incident: {id: open}\nlogs: [{raw: all is well}]")
    first, late = (alert(name, namespace="shop", pod="db-0") for name in ("First", "Late"))
    scenarios = ("slow_drive", "network_partition")
    with (
        inbox() as hook,
        Command(
            tmp_path,
            RCA_SERVER__GATHER="0.1",
            RCA_SERVER__WEBHOOK_URL=hook.url,
            RCA_SOURCES__KUBERNETES__ENABLED="false",
            RCA_KNOWLEDGE__EMBEDDING__MODEL="none",
        ) as rca,
    ):
        async with served(rca, released) as api:
            await api.post(
                "/incidents", json=[{"incident": {"id": s, "scenario": s}} for s in scenarios]
            )
            (group,) = (await api.fire(first))["investigations"]
            before = {id_: await api.ended(id_) for id_ in (*scenarios, group)}
            await until(lambda: len(hook.received) == len(before))
            waiting = rca.start(*WAIT, script=released / "starter.py")
            await asyncio.to_thread(read_until, waiting.stderr, "add-evidence")
            waiting.kill()

        async with served(rca, ROOT) as api:
            for id_, was in before.items():
                now = await api.read(f"/investigations/{id_}")
                assert lost(was["state"], now["state"]) == []
                assert lost(was["alerts"], now["alerts"]) == []
                assert now["status"] == "done"
                assert [delivery["status"] for delivery in now["deliveries"]] == ["delivered"]
                for page in ("", "report.html"):
                    assert (await api.get(f"/investigations/{id_}/{page}")).is_success
            assert [found["id"] for found in await api.read("/investigations?q=db-0")] == [group]

            receipt = await api.fire(first, late)
            assert (receipt["repeated"], receipt["investigations"]) == (1, [group])
            events = (await api.ended(group))["state"]["events"]
            assert {"First", "Late"} <= {event["name"] for event in events}
            assert [body["id"] for body in hook.bodies("/")].count("slow_drive") == 1

        # Its command was killed, so the run that waited has nobody to serve it.
        assert rca("investigate", "open.yaml").returncode == 0
        runs = map(json.loads, rca("list", "open", "--json").stdout.splitlines())
        assert [run["workflow"]["status"] for run in runs] == ["completed", "running"]
