"""Logs, labels and the model's prose are text, in whichever field they arrive."""

import re
import unicodedata
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from rca.report import html, markdown, terminal
from rca.report.text import CODE, one_line
from rca.state import NodeFailure, NodeUse, State
from tests.report import states
from tests.report.reading import Page, from_markdown, screen

PIECES = [
    *"\\`|*_[]()<>!#@~&$\"'-+=.:/ \t\n\r\x00\x07\x9b\u202e\u2028한a1",
    *("<script>alert(1)</script>", '"><img src=x onerror=alert(1)>', "</pre></title>", "<!--"),
    *("[a](https://example.com)", "![a](b)", "[a]: b", "www.example.com", "a@example.com"),
    *(
        "@team",
        " `a @b` ",
        "#12",
        "```",
        "\n# ",
        "\n- ",
        "1. ",
        "---",
        "&lt;",
        "/close",
        "{{ 7*7 }}",
        "[ ] ",
    ),
    *("\x1b[2J", "\x1b]8;;file:///a\x1b\\", "[bold]", "[/]", "[link=a]", ":smile:"),
]
hostile = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), min_size=1, max_size=10).map(
    "".join
)
FREE_TEXT = {
    *("summary", "raw", "entity", "origin", "source", "unit", "name", "node", "description"),
    *("reason", "cause", "root_cause", "action", "command", "event", "title", "section", "content"),
    *("detail", "error", "model", "cut", "notes", "not_checked", "missing", "missing_evidence"),
    *("alert_name", "team", "user_impact", "workflow_id", "document_type"),
    *("object", "field", "before", "after", "who", "text"),
}


def saying(text):
    """A full state in which every free text, and every id that a user may choose, is `text`."""

    def fill(value, key=""):
        if isinstance(value, dict):
            return {name: fill(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [fill(inner, key) for inner in value]
        if value in ("INC-7", "EV-001"):
            return text + value[0]
        if value == "edited":  # the `action` of a change is no free text
            return value
        return text if key in FREE_TEXT and isinstance(value, str) else value

    state = states.two_faults()
    changed = states.after_a_change()
    state.changes, state.rca.also_seen = changed.changes, changed.rca.also_seen
    state.hypotheses[0].quotes = changed.hypotheses[0].quotes
    state.workflow.failure = NodeFailure(node="", error="")
    state.llm.nodes = [NodeUse(node="", model="", calls=1)]
    state.coverage.notes = [""]
    return State.model_validate(fill(state.model_dump()))


def visible(text):
    return one_line(text) and text.strip()


def shape(page):
    elements = (e for e in page.elements if e not in (("span", {"class": "name"}), ("code", {})))
    return sorted((tag, sorted(attributes)) for tag, attributes in elements)


@settings(max_examples=40)
@given(hostile.filter(visible))
def test_text_adds_nothing_to_the_page(text):
    page = Page(html.render(saying(text)))
    assert shape(page) == shape(Page(html.render(saying("plain"))))
    assert one_line(text) in " ".join(page.text.split())
    assert {href.removeprefix("#") for href in page.values("href")} <= set(page.values("id"))


@settings(max_examples=80)
@given(hostile.filter(visible))
def test_text_adds_nothing_to_the_ticket_but_code_spans(text):
    def blocks(words):
        ticket = from_markdown(markdown.render(saying(words)))
        return [tag for tag in ticket.tags if tag != "code"]

    assert blocks(text) == blocks("plain")


@settings(max_examples=500)
@given(hostile.filter(visible), st.sampled_from(["{}", "- {}", "| {} |\n| - |"]))
def test_markdown_keeps_every_character_and_leaves_nothing_for_a_tracker_to_link(text, place):
    shown = from_markdown(place.format(markdown.inline(text)))
    assert shown.text.strip() == CODE.sub(r"\1", one_line(text))
    assert set(shown.tags) - {"code"} == set(from_markdown(place.format("plain")).tags)
    assert not re.search(r"[@#]|://|www\.|^\s*/", shown.outside_code.replace(" /", ""))


@settings(max_examples=40)
@given(hostile.filter(visible), st.sampled_from([1, 40]))
def test_the_terminal_gets_one_screen_and_no_control_character(text, repeats):
    shown = screen(saying(text * repeats), Path("out"))
    assert {c for c in shown if unicodedata.category(c) == "Cc" or c == "\u202e"} == {"\n"}
    assert sum(-(-cell_len(line) // 80) or 1 for line in shown.splitlines()) <= terminal.HEIGHT
    for label in ("Fault 1", "Fault 2", "Confidence", "Do first", "Warning", "Report"):
        assert f"\n{label}" in shown


def test_rich_markup_is_shown_as_typed():
    assert "[bold]a[/] :smile: \\x1b[2J" in screen(saying("[bold]a[/] :smile: \x1b[2J"))


def test_half_a_surrogate_pair_can_still_be_saved():
    state = states.identified()
    state.logs[0].summary = "cut \ud83d"
    for text in (html.render(state), markdown.render(state), screen(state)):
        assert rb"cut \ud83d" in text.encode().replace(b"`", b"")
