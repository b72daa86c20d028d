"""The reports of whole investigations."""

import re

import pytest

from rca.report import html, markdown
from rca.report.text import ID
from rca.sources.fake.demo import demo_document
from testbed.browser import overflow
from testbed.direct import investigate_async
from tests.report.reading import Page, in_terminal


@pytest.fixture(scope="module", params=["slow_drive", "network_partition"])
async def state(request):
    return await investigate_async(demo_document(request.param))


def test_every_id_on_the_page_is_a_link_to_one_place(state):
    source = html.render(state)
    page = Page(source)
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert {href[1:] for href in page.values("href")} <= set(ids)
    assert {item.id for item in (*state.evidence, *state.hypotheses, *state.symptoms)} <= set(ids)
    assert ID.findall(Page(re.sub("<a .*?</a>", "", source)).text) == []


def test_the_ticket_lists_all_the_evidence_that_it_cites(state):
    ticket = markdown.render(state)
    listed = set(re.findall(r"^\| (EV-\d+)", ticket, re.M))
    assert listed
    assert set(re.findall(r"EV-\d+", ticket)) == listed


def test_the_screen_has_the_whole_cause_and_the_first_command(state):
    # A host name may be longer than a line.
    assert state.rca.root_cause.replace(" ", "") in in_terminal(state).replace(" ", "")
    assert state.actions[0].command in in_terminal(state)


@pytest.mark.slow
async def test_it_fits_a_phone(state, page):
    await page.set_content(html.render(state))
    assert await overflow(page) == []
