"""The pages in a real browser, used as an on-call engineer would, on a phone and on a desktop."""

import json
import re
import time
from base64 import b64decode
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from testbed.alerts import alert
from testbed.browser import PHONE, overflow
from testbed.prometheus import prometheus
from testbed.serving import inbox, server_settings, serving, until, working
from testbed.temporal import DevServer
from tests.server.conftest import Site
from tests.server.desk import desk

pytestmark = pytest.mark.slow
expect = pytest.importorskip("playwright.async_api").expect
expect.set_options(timeout=30_000)

DESKTOP = {"width": 1440, "height": 900}
MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"
SEOUL = ZoneInfo("Asia/Seoul")


@pytest.fixture(scope="module")
async def site(temporal, tmp_path_factory):
    """150 investigations from yesterday, and one from last week."""
    folder, yesterday = tmp_path_factory.mktemp("pages"), time.time() - 86400
    with desk(folder) as office:
        for n in range(150):
            place = {"namespace": f"team-{n}", "pod": "db-0", "node": f"worker-{n:03}"}
            joined = alert(f"Joined{n:03}", after=1, **place)
            ref = office.fire(alert("KubePersistentVolumeFillingUp", **place), joined)
            await office.finish(ref, text="KubePersistentVolumeFillingUp", cause="oom" * (n == 7))
        await office.finish(office.post("INC-77", {"namespace": "billing"}), status="failed")
        with office.db as db:
            db.execute(
                "UPDATE investigations SET opened = ? + rowid / 1e6, closes = 0", [yesterday]
            )
            db.execute("UPDATE investigations SET opened = opened - 6 * 86400 WHERE id = 'INC-77'")
    with inbox() as slack:
        settings = server_settings(temporal, folder, token="open-sesame", slack_url=slack.url)
        settings.timezone = SEOUL.key
        settings.temporal.ui_url = f"http://127.0.0.1:{temporal.ui_port}"
        async with working(settings, temporal.client), serving(settings) as api:
            yield Site(api, slack, settings)


@pytest.fixture(params=[PHONE, DESKTOP], ids=["phone", "desktop"])
async def page(request, browser):
    credentials = {"username": "anyone", "password": "open-sesame"}
    context = await browser.new_context(viewport=request.param, http_credentials=credentials)
    async with context:
        opened = await context.new_page()
        await opened.clock.install()
        yield opened


@pytest.fixture
def own(page):
    """A name for what one test makes, as it runs at each width against the same server."""
    return f"at{page.viewport_size['width']}"


async def refreshed(page):
    async with page.expect_response(page.url):
        await page.clock.fast_forward(15_000)


async def rows_found(page, site, **fields):
    await page.goto(str(site.api.base_url))
    for name, value in fields.items():
        field = page.locator(f"[name={name}]")
        await (field.select_option if name in ("status", "verdict") else field.fill)(value)
    async with page.expect_navigation():
        await page.get_by_role("button", name="Search").click()
    return await page.locator("#rows tr").all_inner_texts()


async def test_one_of_150_is_found_by_place_alert_time_status_or_verdict(site, page):
    day = f"{datetime.now(SEOUL) - timedelta(days=1):%Y-%m-%d}"
    for words in ("team-142", "WORKER-142", "joined142"):
        (row,) = await rows_found(page, site, q=words, since=day, until=day)
        assert "workload team-142/db" in row
        assert "Joined142" in row
    (row,) = await rows_found(page, site, q="team-", verdict="identified")
    assert "team-7/" in row
    (row,) = await rows_found(page, site, status="failed", until=day)
    assert "INC-77" in row
    assert "namespace billing" in row
    assert await rows_found(page, site, q="billing", since=day) == []
    await expect(page.get_by_text("No investigation matches.")).to_be_visible()


async def test_the_second_page_keeps_the_search_and_leads_back(site, page):
    assert len(await rows_found(page, site, q="FillingUp")) == 100
    await page.get_by_role("link", name="Older").click()
    await expect(page.get_by_text("101 to 150 of 150")).to_be_visible()
    await page.get_by_role("link", name="Newer").click()
    await expect(page.get_by_text("1 to 100 of 150")).to_be_visible()


async def test_a_long_name_takes_one_line_at_any_width(site, page):
    await rows_found(page, site, q="team-142")
    name = page.get_by_role("link", name="KubePersistentVolumeFillingUp")
    for width in (page.viewport_size["width"], 760, 900, 1920):
        await page.set_viewport_size({"width": width, "height": 800})
        assert await name.evaluate("link => link.getClientRects().length") == 1
    assert await overflow(page) == []


async def test_times_are_local_and_say_so(site, page):
    await rows_found(page, site, q="INC-77")
    for address in (page.url, f"{site.api.base_url}/investigations/INC-77/"):
        await page.goto(address)
        shown = page.locator("time").first
        local = datetime.fromisoformat(await shown.get_attribute("datetime")).astimezone(SEOUL)
        await expect(shown).to_have_text(f"{local:%Y-%m-%d %H:%M:%S} KST")


async def test_each_alert_is_shown_firing_or_resolved(site, page, own):
    def pods(count, **more):
        return [alert(namespace=f"many-{own}", pod=f"db-{n}", **more) for n in range(count)]

    (id_,) = (await site.api.fire(*pods(150)))["investigations"]
    await site.api.fire(*pods(40, resolved=True))
    await page.goto((await site.api.ended(id_))["page_url"])
    assert await page.locator("#alerts .firing").count() == 110
    assert await page.locator("#alerts .resolved").count() == 40
    await expect(page.locator("#alerts tr", has_text="pod=db-39,")).to_contain_text("Resolved")
    assert await overflow(page) == []


async def test_a_slack_link_leads_everywhere(site, page, own):
    incident = {"incident": {"id": f"link-{own}", "scenario": "slow_drive"}}
    await site.api.post("/incidents", json=incident | {"environment": {"cluster": own}})
    link = rf"<([^|]*link-{own}/report.html)"
    await page.goto((await until(lambda: re.search(link, json.dumps(site.inbox.bodies("/")))))[1])
    await expect(page.get_by_role("link", name="All investigations")).to_be_visible()
    await page.get_by_role("link", name="alerts, revisions and actions").click()

    await expect(page.get_by_role("button", name="Recheck")).to_have_count(0)  # it is not live
    await page.get_by_role("button", name="Run again").click()
    await site.api.ended(f"link-{own}")
    await refreshed(page)
    await expect(page.get_by_role("link", name="Revision 2")).to_be_visible()
    await page.get_by_role("link", name="Revision 1").click()
    await expect(page.get_by_text("This is an earlier revision.")).to_be_visible()
    await page.go_back()

    await page.get_by_label("The true cause").fill("The cable of the drive bay was loose")
    await page.get_by_role("button", name="Confirm").click()
    await expect(page.get_by_role("heading", name="Confirmed")).to_be_visible()
    assert "bay was loose" in (site.settings.data_dir / f"incidents/link-{own}.md").read_text()
    await page.get_by_role("link", name="Back to").click()
    await expect(page.locator(".statement")).to_contain_text("bay was loose")
    assert await overflow(page) == []
    (row,) = await rows_found(page, site, q=f"link-{own} loose")
    assert "bay was loose" in row


async def test_the_link_to_temporal_opens_the_run_with_its_rounds_and_node_14(site, page, own):
    incident = {"id": f"ui-{own}", "scenario": "network_partition"}
    await site.api.post("/incidents", json={"incident": incident})
    found = await site.api.ended(f"ui-{own}")
    await page.goto(found["page_url"])
    link = await page.get_by_role("link", name="The run in Temporal").get_attribute("href")
    # The UI's own page takes seconds to load, so ask its API what that page would show.
    history = await page.request.get(
        link.replace("/namespaces/", "/api/v1/namespaces/") + "/history"
    )
    events = (await history.json())["history"]["events"]
    summaries = [e.get("userMetadata", {}).get("summary", {}).get("data", "") for e in events]
    labels = [json.loads(b64decode(summary)) for summary in summaries if summary]
    assert "04 Symptom Analyzer, round 1" in labels
    last = found["state"]["workflow"]["iteration"]
    assert any(re.match(rf"14 Decision Router, round {last}: \w+.*, as ", text) for text in labels)


async def test_a_joining_alert_keeps_the_name_the_selection_and_what_was_typed(site, page, own):
    (id_,) = (await site.api.fire(alert("Announced", namespace=own, pod="db-0")))["investigations"]
    await page.goto((await site.api.ended(id_))["page_url"])
    field = page.get_by_label("The true cause")
    await field.fill("half a sen")
    await site.api.fire(alert("Earlier", after=-60, namespace=own, pod="db-0"))
    await site.api.ended(id_)
    await refreshed(page)
    await expect(page.get_by_role("link", name="Revision 2")).to_be_visible()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Announced")
    await expect(field).to_be_focused()
    await expect(field).to_have_value("half a sen")

    await page.goto(str(site.api.base_url))
    await page.locator("#rows .subject p").first.select_text()
    await site.api.fire(alert(f"Newer-{own}", namespace=f"newer-{own}", pod="db-0"))
    await refreshed(page)
    await expect(page.locator("#rows tr").first).to_contain_text(f"Newer-{own}")
    assert await page.evaluate("String(getSelection()).trim()") == f"workload {own}/db"


async def test_a_page_says_when_its_result_is_stale_or_nothing_can_run(page, tmp_path, monkeypatch):
    monkeypatch.setattr("rca.server.serving.LINK_SECONDS", 0.1)
    monkeypatch.setattr("rca.server.temporal_client.IDLE_SECONDS", 0)
    async with DevServer(tmp_path) as temporal:
        settings = server_settings(temporal, tmp_path)
        async with serving(settings) as api:

            async def says(text, part, state):
                async def known():
                    return (await api.read("/healthz"))[part] == state

                await until(known)
                await refreshed(page)
                await expect(page.get_by_text(text)).to_be_visible()

            async with working(settings, temporal.client):
                (id_,) = (await api.fire(alert(pod="db-0")))["investigations"]
                await page.goto((await api.ended(id_))["page_url"])
            await api.fire(alert(pod="db-1"))
            await says("No worker is running.", "workers", "down")
            await expect(page.get_by_text("This result is not final")).to_contain_text("is paused")
            temporal.kill()
            await says("Temporal cannot be reached.", "temporal", "down")
        await page.clock.fast_forward(15_000)
        await expect(page.get_by_text("The server does not answer")).to_be_visible()


async def test_the_recheck_button_measures_the_symptoms_again(page, temporal, tmp_path):
    now, place = time.time(), {"node": "worker-1"}
    flaps = [(now - ago, max(600 - ago, 0) // 15) for ago in range(3000, 0, -15)]
    name = {"__name__": "node_network_carrier_changes_total", "device": "eth0"}
    with prometheus(
        tmp_path / "metrics", series=[{"metric": name | place, "values": flaps}]
    ) as url:
        settings = server_settings(temporal, tmp_path)
        settings.sources.prometheus.url = url
        async with working(settings, temporal.client), serving(settings) as api:
            incident = {"id": "down", "timestamp": datetime.now(SEOUL).isoformat()}
            await api.post("/incidents", json={"incident": incident, "target": place})
            await page.goto((await api.ended("down"))["page_url"])
            await page.get_by_role("button", name="Recheck").click()

            async def measured():
                await refreshed(page)
                return await page.get_by_role("button", name="Recheck").count()

            await page.wait_for_url("**/recheck?look=*")
            await until(measured)
            await expect(page.locator(".statement")).to_have_text("Still failing")
            await expect(page.get_by_role("listitem")).to_contain_text("worker-1")
            assert await overflow(page) == []


async def test_an_error_is_a_page_with_a_way_back(site, page):
    for path, said in {"/investigations/none/": "no investigation", "/?since=x": "a date"}.items():
        await page.goto(str(site.api.base_url.join(path)))
        await expect(page.locator("main")).to_contain_text(said)
        await page.get_by_role("link", name="All investigations").click()
        await expect(page.get_by_role("heading", name="Investigations")).to_be_visible()


async def test_markup_stays_text(site, page, own):
    receipt = await site.api.fire(alert(MARKUP, namespace=f"x-{own}", pod=MARKUP, text=MARKUP))
    found = await site.api.ended(receipt["investigations"][0])
    await rows_found(page, site, q='"><b>bold')
    assert not await page.locator("b").count()
    for address in (str(site.api.base_url), found["page_url"], found["report_url"]):
        await page.goto(address)
        assert MARKUP in await page.locator("body").text_content()
        assert not await page.locator("img, b:text-is('bold')").count()


@pytest.mark.parametrize("button", ["run", "recheck", "confirm"])
async def test_a_form_without_the_pages_token_does_nothing(site, button):
    for fields in ({"cause": "forged"}, {"token": "guess", "cause": "forged"}):
        reply = await site.api.post(f"/investigations/INC-77/{button}", data=fields)
        assert reply.status_code == 403
    assert (await site.api.read("/investigations/INC-77"))["status"] == "failed"
    assert not (site.settings.data_dir / "incidents" / "INC-77.md").exists()
