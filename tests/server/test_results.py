"""From a request to a kept and delivered result."""

import asyncio
import json
import socket

import pytest
from prometheus_client.parser import text_string_to_metric_families

from testbed.alerts import alert, webhook
from testbed.serving import inbox, server_settings, serving, until, working

SLACK, HOOK = "/services/T0/B0/slackpath", "/hookpath"


def told(site, id_, path=HOOK):
    return [body for body in site.inbox.bodies(path) if f"/{id_}/report" in json.dumps(body)]


async def histories(client, id_):
    runs = client.list_workflows(f"WorkflowId STARTS_WITH '{id_}'")
    fetched = [await client.get_workflow_handle(run.id).fetch_history() async for run in runs]
    return b"".join(event.SerializeToString() for each in fetched for event in each.events)


async def test_a_posted_incident_is_diagnosed_and_delivered_despite_refusals(site):
    site.inbox.refusals |= {SLACK: [429], HOOK: [502]}
    content = "incident: {id: INC-1, scenario: slow_drive}"
    reply = await site.api.post(
        "/incidents", content=content, headers={"Content-Type": "application/yaml"}
    )
    assert (reply.status_code, reply.json()) == (202, {"investigations": ["INC-1"]})

    found = await site.api.ended("INC-1")
    assert (found["status"], found["verdict"]) == ("done", "identified")
    assert found["cause"] == found["state"]["rca"]["root_cause"]
    assert found["state"]["hypotheses"][0]["entity"]["name"] in found["report"]

    (message,) = await until(lambda: told(site, "INC-1"))
    assert (message["version"], message["revision"], message["verdict"]) == (1, 1, "identified")
    assert message["entity"] == found["state"]["hypotheses"][0]["entity"]
    assert message["impact"]
    assert message["first_action"]["action"]
    assert (await site.api.get(message["link"])).text.startswith("<!doctype html>")
    headers = next(each.headers for each in site.inbox.received if each.path == HOOK)
    assert headers["Authorization"] == "Bearer for-the-hook"
    assert headers["Idempotency-Key"] == "INC-1/1"
    (slack,) = await until(lambda: told(site, "INC-1", SLACK))
    assert f"Confidence: {found['confidence']}" in json.dumps(slack)

    families = text_string_to_metric_families((await site.api.get("/metrics")).text)
    samples = {(s.name, *s.labels.values()): s.value for f in families for s in f.samples}
    assert samples["rca_runs_total", "completed"] == 1
    assert samples["rca_verdicts_total", found["confidence"], "identified"] == 1
    assert samples["rca_node_seconds_count", "03 Evidence Extractor"] == 1
    assert samples["rca_deliveries_total", "slack", "failed"] == 1


async def test_a_late_alert_becomes_evidence_with_no_second_message(site):
    first, late = (alert(name, namespace="late", pod="db-0") for name in ("First", "Late"))
    (id_,) = (await site.api.fire(first))["investigations"]
    before = await site.api.ended(id_)
    assert before["problems"] == []
    await until(lambda: told(site, id_))

    receipt = await site.api.fire(alert("First", namespace="late", pod="db-0", resolved=True), late)
    assert receipt["investigations"] == [id_]
    after = await site.api.ended(id_)
    assert {e["name"]: e["value"] for e in after["state"]["events"]} == {
        "First": "resolved",
        "Late": "firing",
    }
    assert (after["alert_count"], after["resolved_count"]) == (2, 1)
    assert after["state"]["workflow"]["run_id"] != before["state"]["workflow"]["run_id"]

    # Messages go out in turn, so once a later one has come, none of this one is still to come.
    (marker,) = (await site.api.fire(alert(namespace="late", pod="web-0")))["investigations"]
    # On both channels, or the one still on its way would meet the next test's refusal.
    await until(lambda: told(site, marker) and told(site, marker, SLACK))
    assert len(told(site, id_)) == 1


async def test_a_refused_message_is_shown_and_no_secret_is_kept(site, temporal, caplog):
    site.inbox.refusals[SLACK] = [404]
    leaky = alert("Leaky", namespace="leak", pod="db-0", text="postgres://app:hunter2hunter@db/x")
    reply = await site.api.post("/alerts", json=webhook(leaky) | {"orgId": 1})
    (id_,) = reply.json()["investigations"]

    async def problems():
        return (await site.api.read(f"/investigations/{id_}"))["problems"]

    assert await until(problems) == ["Not delivered: slack answered 404 Not Found."]
    await until(lambda: told(site, id_))
    found = await site.api.get(f"/investigations/{id_}")
    assert found.json()["alerts"][0]["source"] == "grafana"

    history = await histories(temporal.client, id_)
    assert b"postgres://app:" in history
    disk = b"".join(path.read_bytes() for path in site.settings.data_dir.glob("*.db*"))
    for secret in (b"hunter2", b"slackpath", b"hookpath", b"open-sesame", b"for-the-hook"):
        assert secret not in history + disk + found.content + caplog.text.encode()


async def test_results_and_repeats_outlive_the_run_the_server_and_temporal(
    temporal, tmp_path, dead_address
):
    settings = server_settings(temporal, tmp_path, window=0.3)
    crash = alert(namespace="kept", pod="db-0")
    async with serving(settings) as api:
        (id_,) = (await api.fire(crash))["investigations"]
    # Nothing but Temporal holds the run while there is neither a server nor a worker.
    async with working(settings, temporal.client), serving(settings) as api:
        before = await api.ended(id_)
    assert before["status"] == "done"

    settings.temporal.address = dead_address
    async with serving(settings) as api:
        assert await api.read("/healthz") == {
            "status": "ok",
            "temporal": "down",
            "workers": "down",
            "storage": "ok",
        }
        assert await api.read(f"/investigations/{id_}") == before
        assert (await api.fire(crash))["repeated"] == 1
        reply = await api.post("/alerts", json=webhook(alert(namespace="kept", pod="web-0")))
        assert (reply.status_code, len(await api.read())) == (503, 1)


async def terminate(client, query):
    async def listed():
        return [run async for run in client.list_workflows(query)]

    (run,) = await until(listed)
    await client.get_workflow_handle(run.id).terminate()


async def test_an_alert_for_a_workflow_that_has_ended_gets_a_new_one(temporal, tmp_path):
    async with serving(server_settings(temporal, tmp_path)) as api:
        (id_,) = (await api.fire(alert(namespace="ended", pod="db-0")))["investigations"]
        await terminate(temporal.client, f"WorkflowId STARTS_WITH '{id_}'")
        (other,) = (await api.fire(alert(namespace="ended", pod="db-1")))["investigations"]
        statuses = {entry["id"]: entry["status"] for entry in await api.read()}
        assert statuses == {id_: "failed", other: "running"}


async def test_no_worker_and_a_terminated_workflow_are_noticed(temporal, tmp_path, monkeypatch):
    monkeypatch.setattr("rca.server.serving.WATCH_SECONDS", 0.05)
    monkeypatch.setattr("rca.server.serving.LINK_SECONDS", 0.01)
    async with serving(server_settings(temporal, tmp_path)) as api:
        (id_,) = (await api.fire(alert(namespace="noticed", pod="db-0")))["investigations"]
        await terminate(temporal.client, f"WorkflowId STARTS_WITH '{id_}'")
        assert "was ended" in (await api.ended(id_))["problems"][0]
        assert "No worker is running" in (await api.get("/")).text


async def test_the_team_hears_of_a_run_that_was_terminated(temporal, tmp_path):
    # A source that accepts and never answers keeps the run open.
    with socket.create_server(("127.0.0.1", 0)) as silent, inbox() as hook:
        settings = server_settings(temporal, tmp_path, webhook_url=hook.url)
        settings.sources.prometheus.url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        settings.temporal.drain_seconds = 0
        async with working(settings, temporal.client), serving(settings) as api:
            (id_,) = (await api.fire(alert(namespace="stopped", pod="db-0")))["investigations"]
            child = f"WorkflowId STARTS_WITH '{id_}' AND WorkflowType = 'investigation'"
            await terminate(temporal.client, child)
            silent.close()
            (message,) = await until(lambda: hook.bodies("/"))
            assert (await api.ended(id_))["status"] == message["status"] == "failed"
    assert "erminated" in message["warnings"][0]


async def test_the_same_incident_posted_twice_at_once_runs_once(temporal, tmp_path):
    async with serving(server_settings(temporal, tmp_path)) as api:
        posts = [
            api.post("/incidents", json={"incident": {"id": "../INC", "description": text}})
            for text in ("slow", "slow", "down")
        ]
        first, again, other = [r.json()["investigations"][0] for r in await asyncio.gather(*posts)]
        assert first == again != other
        assert (
            "The investigation is" in (await api.get(f"/investigations/{first}/report.html")).text
        )


@pytest.mark.parametrize(
    ("incident", "query", "live"),
    [
        ({"target": {"namespace": "shop"}}, "", True),
        ({"target": {"namespace": "shop"}}, "?live=false", False),
        ({"incident": {"scenario": "slow_drive"}}, "", False),
        ({"logs": [{"raw": "disk full"}]}, "", False),
        ({"logs": [{"raw": "disk full"}]}, "?live=true", True),
    ],
)
async def test_which_posted_incidents_read_the_sources(temporal, tmp_path, incident, query, live):
    settings = server_settings(temporal, tmp_path)
    settings.temporal.ui_url = "http://temporal.example"
    async with serving(settings) as api:
        await api.post(f"/incidents{query}", json=incident)
        (entry,) = await api.read()
    handle = temporal.client.get_workflow_handle(
        entry["temporal_url"].rpartition("/")[2].removesuffix("-run1")
    )
    started = (await handle.fetch_history()).events[0].workflow_execution_started_event_attributes
    assert json.loads(started.input.payloads[0].data)["live"] == live
