"""No message is lost, none is sent twice, and a channel holds up nothing but itself."""

import asyncio
import json
import socket
import time

import pytest

from rca.server import channels, outbox
from testbed.alerts import alert
from testbed.serving import inbox, server_settings, serving, until, working
from tests.server.desk import Clock, desk

CHAT = "http://chat.invalid/"  # for tests that post nothing


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def pauses(monkeypatch, clock):
    """What the couriers would have waited. The clock moves on by as much."""
    asked, real = [], asyncio.sleep

    async def sleep(seconds):
        if asyncio.current_task().get_name() != "courier":
            return await real(seconds)
        asked.append(seconds)
        return clock.skip(seconds)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    monkeypatch.setattr(channels, "POLL_SECONDS", 0)
    return asked


async def attempt(courier, times=1):
    for _ in range(times):
        await asyncio.create_task(courier.deliver_next(), name="courier")


def standing(office, ref):
    return [delivery.status for delivery in office.listing.entry(ref.id).deliveries]


def next_ids(office, channel="slack"):
    letters = office.outbox.next(channel, merge=channel == "slack")
    office.outbox.arrived(channel, letters)
    return [(letter.message.id, letter.message.same_cause_as) for letter in letters]


async def test_a_channel_hears_each_conclusion_once(tmp_path, pauses):
    runs = [
        {"run": "1"},
        {"run": "1"},  # the activity was retried
        {"run": "2", "text": "Worded otherwise."},
        {"run": "3", "cause": "drive_slow", "text": "Another name"},
        {"run": "4", "status": "failed"},
    ]
    with inbox() as hook, desk(tmp_path, webhook_url=hook.url) as office:
        ref = office.post("장애-1")
        for run in runs:
            await office.finish(ref, **run)
            await attempt(office.courier("webhook"))
        entry = office.listing.entry(ref.id)
    heard = [(body["revision"], body["failure_mode"], body["alert"]) for body in hook.bodies("/")]
    assert heard == [(1, None, "It broke."), (2, "drive_slow", "It broke.")]
    assert (entry.alert, entry.verdict, entry.status) == ("It broke.", "identified", "done")
    assert entry.problems == ["A later run did not finish."]


async def test_slack_is_paced_and_no_number_of_refusals_loses_a_message(tmp_path, pauses, clock):
    with inbox() as slack, desk(tmp_path, slack_url=slack.url) as office:
        slack.refusals["/"] = [429] * 25
        refs = [office.post(f"INC-{n}") for n in range(3)]
        for ref in refs:
            await office.finish(ref)
        while len(slack.received) < 3:
            await attempt(office.courier("slack"))
            clock.skip(60)
        assert [standing(office, ref) for ref in refs] == [["delivered"]] * 3
    assert pauses == [1] * 28


async def test_a_dead_channel_is_tried_for_a_day(tmp_path, dead_address, pauses, clock):
    with desk(tmp_path, slack_url=f"http://{dead_address}/slackpath") as office:
        await office.finish(ref := office.post("INC"))
        for hours, expected in ((0, "waiting"), (23, "waiting"), (2, "failed")):
            clock.skip(hours * 3600)
            await attempt(office.courier("slack"))
            assert standing(office, ref) == [expected]
        problems = office.listing.entry(ref.id).problems
    assert problems == ["Not delivered: slack could not be reached: ConnectError."]


async def test_a_message_refused_at_a_wrong_address_goes_after_a_restart(tmp_path, pauses):
    with inbox() as slack:
        slack.refusals["/wrong"] = [404]
        with desk(tmp_path, slack_url=f"{slack.url}/wrong") as office:
            await office.finish(ref := office.post("INC"))
            await attempt(office.courier("slack"), 2)
            assert standing(office, ref) == ["failed"]
        with desk(tmp_path, slack_url=f"{slack.url}/right") as office:
            office.outbox.resume()
            await attempt(office.courier("slack"), 2)
    assert [each.path for each in slack.received] == ["/right"]


async def test_a_result_that_comes_while_a_message_is_on_its_way_follows_it(tmp_path):
    with desk(tmp_path, webhook_url=CHAT) as office:
        await office.finish(ref := office.post("INC"))
        on_its_way = office.outbox.next("webhook", merge=False)
        await office.finish(ref, run="2", cause="drive_slow")
        office.outbox.arrived("webhook", on_its_way)
        ((message, _),) = office.outbox.next("webhook", merge=False)
    assert (message.revision, message.failure_mode) == (2, "drive_slow")


async def test_the_gravest_message_goes_first(tmp_path):
    with desk(tmp_path, slack_url=CHAT) as office:
        for severity in ("warning", "Critical", "P2"):
            await office.finish(office.post(severity, severity=severity))
        assert [next_ids(office)[0][0] for _ in range(3)] == ["Critical", "P2", "warning"]


async def test_slack_hears_of_a_shared_cause_once_and_a_program_of_each(tmp_path):
    with desk(tmp_path, slack_url=CHAT, webhook_url=CHAT) as office:
        a, b, elsewhere, c = map(office.post, "abec")
        for ref in (a, b):
            await office.finish(ref, cause="drive_slow")
            assert next_ids(office) == []
        await office.finish(elsewhere, cause="drive_slow", environment={"cluster": "other"})
        await office.finish(c, cause="drive_slow")
        assert next_ids(office) == [("a", None), ("b", None), ("c", None)]
        assert next_ids(office) == [("e", None)]
        for_program = [next_ids(office, "webhook") for _ in range(4)]
    assert for_program == [[("a", None)], [("b", "a")], [("e", None)], [("c", "b")]]


async def test_a_slow_investigation_does_not_hold_back_news_of_a_cause(tmp_path, clock):
    with desk(tmp_path, slack_url=CHAT) as office:
        first, late, later = map(office.post, ("first", "late", "later"))
        await office.finish(first, cause="drive_slow")
        clock.skip(outbox.QUIET_SECONDS)
        assert next_ids(office) == [("first", None)]
        await office.finish(late, cause="drive_slow")
        clock.skip(outbox.HOLD_SECONDS)
        assert next_ids(office) == []
        await office.finish(later, cause="drive_slow")
        assert next_ids(office) == [("late", "first"), ("later", "first")]


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), ("soon", 0), ("Thu, 01 Jan 1970 00:02:00 GMT", 20)]
)
def test_retry_after_is_seconds_or_a_date(header, seconds, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 100)
    assert channels._seconds(header) == seconds


async def test_sources_and_tokens_are_counted(tmp_path):
    with desk(tmp_path) as office:
        await office.finish(
            office.post("INC"),
            coverage={"sources": [{"name": "prometheus", "status": "failed"}]},
            llm={"nodes": [{"node": "04", "model": "m", "prompt_tokens": 70, "reply_tokens": 5}]},
        )
    value = office.metrics.registry.get_sample_value
    assert value("rca_source_failures_total", {"source": "prometheus", "status": "failed"}) == 1
    assert value("rca_llm_tokens_total", {"model": "m", "kind": "prompt"}) == 70


@pytest.mark.slow
async def test_a_webhook_that_hangs_holds_up_neither_slack_nor_results(
    temporal, tmp_path, monkeypatch
):
    monkeypatch.setattr(channels, "ATTEMPT_SECONDS", 3600)
    monkeypatch.setattr(channels, "SLACK_PACE", 0)
    with socket.create_server(("127.0.0.1", 0)) as silent, inbox() as slack:
        hangs = f"http://127.0.0.1:{silent.getsockname()[1]}"
        settings = server_settings(temporal, tmp_path, slack_url=slack.url, webhook_url=hangs)
        async with working(settings, temporal.client), serving(settings) as api:
            await api.fire(*(alert(namespace=f"hangs-{n}", pod="db-0") for n in range(3)))
            await until(lambda: len(slack.received) == 3)
            entries, page = await api.read(), (await api.get("/")).text
            silent.close()
    assert [entry["status"] for entry in entries] == ["done"] * 3
    assert page.count("The message to webhook has not arrived yet.") == 3


@pytest.mark.slow
async def test_a_terminated_investigation_is_announced_and_its_alert_runs_it_again(
    temporal, tmp_path, monkeypatch
):
    monkeypatch.setattr("rca.server.serving.WATCH_SECONDS", 0.05)
    crash = alert(namespace="revived", pod="db-0")
    with inbox() as hook:
        settings = server_settings(temporal, tmp_path, webhook_url=hook.url)
        async with serving(settings) as api:
            (id_,) = (await api.fire(crash))["investigations"]

            async def listed():
                query = f"WorkflowId STARTS_WITH '{id_}'"
                return [run.id async for run in temporal.client.list_workflows(query)]

            await temporal.client.get_workflow_handle(*await until(listed)).terminate()
            (failure,) = await until(lambda: hook.bodies("/"))
            assert (failure["status"], failure["alert"]) == ("failed", "KubePodCrashLooping")
            assert "was ended" in json.dumps(failure["warnings"])

            async with working(settings, temporal.client):
                receipt = await api.fire(crash)
                assert (receipt["accepted"], receipt["investigations"]) == (1, [id_])
                await until(lambda: len(hook.received) == 2)
                assert (await api.fire(crash))["repeated"] == 1
    assert (hook.bodies("/")[1]["status"], hook.bodies("/")[1]["revision"]) == ("completed", 2)


@pytest.mark.slow
async def test_runs_take_turns_the_gravest_first(temporal, tmp_path):
    severities = ["low", "warning", "warning", "critical", "error"]
    with inbox() as hook:
        settings = server_settings(temporal, tmp_path, webhook_url=hook.url, gather=0)
        settings.temporal.concurrency = 1
        async with serving(settings) as api:
            for n, severity in enumerate(severities):
                incident = {"id": f"turn-{n}", "severity": severity}
                await api.post("/incidents", json={"incident": incident})
            (late,) = (await api.fire(alert(severity="page", pod="turns")))["investigations"]
            assert [entry["waiting"] for entry in await api.read()] == [True] * 5 + [False]
            async with working(settings, temporal.client):
                await until(lambda: len(hook.received) == 6)
    order = [body["id"] for body in hook.bodies("/")]
    assert order == ["turn-0", "turn-3", late, "turn-4", "turn-1", "turn-2"]
