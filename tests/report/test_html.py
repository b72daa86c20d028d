import math

import pytest

from rca.report import chart, html, links
from rca.report.view import Report
from tests.report import states
from tests.report.reading import Page, in_browser


@pytest.mark.parametrize("make", states.ALL)
def test_every_link_leads_to_one_place_in_the_page_and_nothing_is_fetched(make):
    source = html.render(make())
    page = Page(source)
    ids = page.values("id")
    assert len(ids) == len(set(ids))
    assert set(page.values("href")) <= {f"#{id_}" for id_ in ids}
    assert not page.values("src")
    assert not {"script", "link"} & set(page.tags)
    assert "url(" not in source


def test_an_id_in_prose_is_a_link_only_if_it_exists():
    state = states.identified()
    state.rca.summary = "EV-004와 EV-999를 보세요."
    summary = Page(html.render(state).split('<p class="summary">')[1].split("</p>")[0])
    assert summary.values("href") == ["#EV-004"]
    assert "EV-999" in summary.text


def test_a_rival_is_shown_with_why_it_lost():
    rival = in_browser(states.identified()).split("HYP-002 ruled out")[1]
    assert "Node store-1 loses packets. Retransmits are normal" in rival


def matrix_of(state):
    rows = links.matrix(Report(state)).rows
    return {" ".join(item.id for item in items): marks for items, marks in rows}


def test_the_matrix_gives_each_item_its_strongest_bearing():
    assert matrix_of(states.identified()) == {
        "EV-001": ("required", ""),
        "EV-002": ("", "contradicts"),
        "EV-003": ("explained", ""),
    }


def test_items_share_a_row_only_if_they_show_the_same_and_bear_alike():
    state = states.identified()
    state.metrics[0].signal = "disk_slow"
    state.metrics += [state.metrics[0].model_copy(update={"id": id_}) for id_ in ("A", "B")]
    state.evidence_matrix[0].required += ["A", "B"]
    state.evidence_matrix[1].contradicting += ["B"]
    rows = matrix_of(state)
    assert (rows["EV-001 A"], rows["B"]) == (("required", ""), ("required", "contradicts"))


def test_an_effect_of_the_cause_is_no_rival_but_can_still_be_reached():
    state = states.identified()
    state.hypotheses[1].status, state.hypotheses[1].effect_of = "SUPPORTED", "HYP-001"
    assert matrix_of(state)["EV-001"] == ("required",)
    assert "HYP-002" in Page(html.render(state)).values("id")


def test_a_symptom_with_no_time_is_still_in_the_timeline():
    state = states.identified()
    state.timeline = []
    assert "no time Writes are slow. EV-001 SYM-001" in in_browser(state)


def test_each_cited_series_is_drawn_with_its_peers():
    evidence = html.render(states.identified()).split('id="part:evidence"')[1]
    lines = [attrs["class"] for tag, attrs in Page(evidence).elements if tag == "polyline"]
    assert lines == ["peers", "own"] * 2


def test_charts_share_a_time_axis_and_start_from_zero():
    slow, steady, _ = states.identified().metrics
    steady.series.trace = steady.series.trace[:2]
    steady.series.peer_trace = []
    slow.last_seen = states.at(250)
    drawn = chart.charts([slow, steady])
    assert drawn[slow.id].line.startswith("0,993 ")
    assert drawn[slow.id].line.endswith(" 1000,0")
    assert drawn[slow.id].shaded == (690, 862)
    assert (drawn[steady.id].line, drawn[steady.id].shaded) == ("0,0 34,0", None)


@pytest.mark.parametrize("values", [[0, 0, 0], [-2, math.nan, 3], [math.inf, 1, 1]])
def test_awkward_values_stay_inside_the_box(values):
    item = states.identified().metrics[0]
    item.series.trace, item.series.peer_trace = list(enumerate(values)), []
    numbers = chart.charts([item])[item.id].line.replace(",", " ").split()
    assert numbers
    assert all(0 <= int(number) <= chart.SIZE for number in numbers)
