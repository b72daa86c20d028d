import io

import pytest
from pypdf import PdfReader

from rca.report import html
from rca.report.text import ID
from rca.sources.fake.demo import demo_document
from rca.state import MatrixRow, NodeUse
from testbed.browser import overflow
from testbed.direct import investigate_async
from tests.report import states
from tests.report.reading import Page

pytestmark = pytest.mark.slow


def crowded():
    """Names with nowhere to break, and more rivals than the matrix has columns."""
    state, long = states.identified(), "x" * 200
    state.incident.id = state.rca.root_cause = state.logs[0].raw = state.logs[0].summary = long
    state.actions[0].command = state.impact.erasure_sets[0].name = state.metrics[0].unit = long
    state.llm.nodes = [NodeUse(node="04 Symptom Analyzer", model=long, calls=1, error=long)]
    for number in range(3, 15):
        rival = state.hypotheses[1].model_copy(update={"id": f"HYP-{number:03}", "cause": long})
        state.hypotheses.append(rival)
        state.evidence_matrix.append(MatrixRow(hypothesis_id=rival.id, contradicting=["EV-002"]))
    return state


@pytest.mark.parametrize(
    "make", [crowded, states.after_a_change, states.two_faults, states.healthy, states.unfinished]
)
async def test_nothing_sticks_out_on_a_phone(page, make):
    await page.set_content(html.render(make()))
    await page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    assert await overflow(page) == []


async def test_the_answer_is_on_the_first_screen_of_a_phone(page):
    await page.set_viewport_size({"width": 360, "height": 560})
    await page.set_content(html.render(states.identified()))
    for text in (states.CAUSE, "HIGH confidence", states.COMMAND):
        box = await page.locator("header").get_by_text(text).bounding_box()
        assert box["y"] + box["height"] < 560


async def test_links_lead_from_the_cause_to_its_evidence_and_back(page, tmp_path):
    state = states.identified()
    text = state.model_dump_json().replace("EV-001", "디스크 #1 100%")
    file = tmp_path / "report.html"
    file.write_text(html.render(state.model_validate_json(text)), "utf-8")
    await page.goto(file.as_uri())
    place = page.locator("header")
    for id_, says in [
        ("HYP-001", "Every required signal is seen."),
        ("RAG-001", "About Slow drives."),
        ("HYP-001", "Every required signal is seen."),
        ("디스크 #1 100%", "Writes take 140 ms."),
        ("CAUSE-001", "The drive stalls."),
        ("HYP-001", "Every required signal is seen."),
    ]:
        await place.get_by_role("link", name=id_).first.click()
        place = page.locator(":target")
        assert says in await place.inner_text()


async def test_a_printed_report_has_every_citation_of_the_page(page):
    source = html.render(await investigate_async(demo_document("slow_drive")))
    assert "<details" in source
    await page.set_content(source)
    printed = " ".join(
        sheet.extract_text() for sheet in PdfReader(io.BytesIO(await page.pdf())).pages
    )
    on_the_page = ID.findall(Page(source.replace("<a ", " <a ")).text)
    assert [id_ for id_ in set(on_the_page) if printed.count(id_) < on_the_page.count(id_)] == []
