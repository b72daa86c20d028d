"""A real headless Chromium, found on PATH."""

import shutil

import pytest

from testbed.programs import missing

PHONE = {"width": 360, "height": 740}

_NAMES = ("chromium", "chromium-browser", "google-chrome")

# Elements that end beyond the right edge, unless a box around them scrolls sideways on purpose.
_OVERFLOW = """() => {
  const edge = document.documentElement.clientWidth + 1;
  const scrolls = e => e && e !== document.body &&
    (getComputedStyle(e).overflowX === "auto" || scrolls(e.parentElement));
  const wide = [...document.body.querySelectorAll("*")]
    .filter(e => e.checkVisibility() && e.getBoundingClientRect().right > edge)
    .filter(e => !scrolls(e.parentElement))
    .map(e => e.outerHTML.slice(0, 120));
  return document.documentElement.scrollWidth > edge ? ["the page", ...wide] : wide;
}"""


@pytest.fixture(scope="session")
async def browser():
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if not path:
        missing("Chromium is not on PATH")
    # The synchronous API runs a loop of its own, which would break every later async test.
    from playwright.async_api import async_playwright

    async with async_playwright() as playwright:
        chromium = await playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield chromium
        await chromium.close()


@pytest.fixture
async def page(browser):
    opened = await browser.new_page()
    yield opened
    await opened.close()


async def overflow(page):
    """What sticks out sideways at a phone's width; empty if nothing does."""
    await page.set_viewport_size(PHONE)
    return await page.evaluate(_OVERFLOW)
