"""The pages, in a real browser that has been given the token."""

from testbed.alerts import alert
from testbed.browser import overflow

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


async def test_the_list_leads_to_the_report_and_the_run_and_markup_stays_text(site, browser):
    incident = {
        "incident": {"id": "<i>7</i>", "alert_name": "Posted"},
        "logs": [{"entity": "db-0", "raw": f"ERROR {MARKUP}"}],
    }
    (posted,) = (await site.api.post("/incidents", json=incident)).json()["investigations"]
    receipt = await site.api.fire(alert(MARKUP, namespace="page", pod=MARKUP, text=MARKUP))
    found = await site.api.ended(receipt["investigations"][0])
    await site.api.ended(posted)

    credentials = {"username": "anyone", "password": "open-sesame"}
    async with await browser.new_context(http_credentials=credentials) as context:
        page = await context.new_page()
        for title in (MARKUP, "Posted"):
            await page.goto(str(site.api.base_url))
            assert not await page.locator("img, b").count()
            await page.get_by_role("link", name=title).click()
            assert MARKUP in await page.locator("body").text_content()
            assert not await page.locator("img").count()

        await page.goto(str(site.api.base_url))
        row = page.locator("tbody tr").first
        cells = await row.locator("td").all_inner_texts()
        assert cells[2:5] == [found["cause"], found["confidence"], "done"]
        assert await overflow(page) == []

        # The UI's own page takes seconds to load, so ask its API what that page would show.
        link = await row.get_by_role("link", name="Temporal").get_attribute("href")
        shown = await context.request.get(link.replace("/namespaces/", "/api/v1/namespaces/"))
        assert found["state"]["workflow"]["run_id"] in await shown.text()
