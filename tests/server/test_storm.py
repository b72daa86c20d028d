"""1,000 alerts about five incidents, each sent twice, with Temporal killed part of the way in."""

import asyncio

import pytest

from testbed.alerts import storm, webhook
from testbed.serving import inbox, server_settings, serving, until, working
from testbed.temporal import DevServer


@pytest.mark.slow
async def test_five_investigations_five_messages_and_no_alert_lost(tmp_path):
    alerts = storm(1000)
    batches = [webhook(*alerts[n : n + 20]) for n in range(0, len(alerts), 20)]

    async def post(batch):
        return (await api.post("/alerts", json=batch)).status_code

    async def as_a_pair_of_alertmanagers(batch):
        async def taken():
            return await post(batch) == 202

        await asyncio.gather(until(taken), until(taken))

    with inbox() as slack:
        async with DevServer(tmp_path) as temporal:
            settings = server_settings(temporal, tmp_path, slack_url=slack.url)
            async with serving(settings) as api:
                for batch in batches[:20]:
                    await as_a_pair_of_alertmanagers(batch)
                in_flight = asyncio.gather(*map(post, batches[20:25]))
                await asyncio.sleep(0.02)
                temporal.kill()
                answers = await in_flight
                assert set(answers) <= {202, 503}
                assert await post(batches[25]) == 503
                assert (await api.read("/healthz"))["temporal"] == "down"

                await temporal.start()
                # What was answered 2xx is never sent again.
                refused = [b for b, a in zip(batches[20:25], answers, strict=True) if a == 503]
                for batch in refused + batches[25:]:
                    await as_a_pair_of_alertmanagers(batch)
                async with working(settings, temporal.client):
                    found = [await api.ended(entry["id"]) for entry in await api.read()]
                    await until(lambda: len(slack.received) >= 5)

    assert [each["status"] for each in found] == ["done"] * 5
    assert sorted(each["about"] for each in found) == [
        "node 10.0.0.7",
        "node worker-3",
        "storage cluster tenant-a",
        "workload shop/checkout",
        "workload shop/orders-db",
    ]
    members = [[a["labels"]["incident"] for a in each["alerts"]] for each in found]
    assert sorted(members) == [[str(n)] * 200 for n in range(5)]
    for each in found:
        assert sum(e["count"] for e in each["state"]["events"]) == 200
    links = [body["blocks"][-1]["text"]["text"].split(" · ")[0] for body in slack.bodies("/")]
    assert sorted(links) == sorted(f"<{each['report_url']}|Open the report>" for each in found)
