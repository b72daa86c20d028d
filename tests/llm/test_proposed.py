"""The rules that judge what a runbook or the model proposes."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rca.catalog import load_catalog
from rca.kube.graph import Graph
from rca.llm.briefing import Briefing
from rca.llm.checks import unfounded, verified
from rca.llm.replies import Quoted
from rca.reason.case import Case
from rca.reason.proposed import judge, row_for
from rca.state import Edge, Entity, Evidence, Hypothesis
from rca.state.llm import Quote

API, DB, MAIL = (Entity(kind="workload", name=n, namespace="shop") for n in ("api", "db", "mail"))
START = datetime(2026, 1, 1, 12, tzinfo=UTC)
LINE = "lease on db-0 ended after 86.5 s, with 12,000 rows not written"


def item(id_, entity, standing="abnormal", minute=0, **fields):
    fields = {"type": "log", "raw": id_, "name": id_, "severity": "MEDIUM"} | fields
    when = START + timedelta(minutes=minute)
    return Evidence(id=id_, subject=entity.key, standing=standing, timestamp=when, **fields)


def make_case():
    graph = Graph()
    for entity in (API, DB, MAIL):
        graph.add(entity)
    graph.link(Edge(API.key, "calls", DB.key))
    topology = graph.topology().model_copy(update={"path": {API.key: "", DB.key: API.key}})
    evidence = [
        item("api-down", API),
        item("api-fine", API, "normal"),
        item("db-note", DB, "context", raw=LINE),
        item("db-restored", DB, "stale", minute=-200),
        item("db-late", DB, minute=40, severity="LOW"),
        item("db-fine", DB, "normal"),
        item("mail-log", MAIL),
        item("mail-more", MAIL),
    ]
    return Case(load_catalog(), evidence, topology)


CASE = make_case()


def status(entity, quoted, against="", **fields):
    fields = {"author": "model", "initial_confidence": "HIGH", "layer": "application"} | fields
    hypothesis = Hypothesis(
        description="Its lease ended.",
        entity=entity,
        cited_for=quoted.split(),
        cited_against=against.split(),
        quotes=[Quote(evidence_id=id_, text=id_) for id_ in quoted.split()],
        **fields,
    )
    return judge(CASE, hypothesis, row_for(CASE, hypothesis))[0]


@pytest.mark.parametrize(
    ("entity", "quoted", "more", "expected"),
    [
        (DB, "db-note", {}, "SUPPORTED"),
        (DB, "db-restored", {}, "SUPPORTED"),
        (DB, "db-note", {"against": "mail-log invented"}, "SUPPORTED"),
        (API, "api-down", {"author": "runbook"}, "SUPPORTED"),
        (API, "api-down api-fine", {}, "PARTIALLY_SUPPORTED"),  # one observation
        (DB, "db-note", {"initial_confidence": "LOW"}, "PARTIALLY_SUPPORTED"),
        (MAIL, "mail-log mail-more", {}, "PARTIALLY_SUPPORTED"),  # off the path
        (DB, "db-late", {}, "WEAK"),  # it began long after the fault
        (DB, "db-fine mail-log invented", {}, "UNKNOWN"),
        (DB, "db-restored", {"author": "runbook"}, "UNKNOWN"),
        (DB, "db-note", {"against": "db-fine"}, "CONTRADICTED"),
    ],
)
def test_status(entity, quoted, more, expected):
    assert status(entity, quoted, **more) == expected


@pytest.mark.parametrize(
    ("text", "strange"),
    [
        ("The lease on db-0 ended after 86 s, and 12000 rows of the mail were lost.", []),
        ("The x509 lease on db-1 ended after 68 s.", ["db-1", "68"]),
        ("A lease from 10.0.0.7 ended.", ["10.0.0.7"]),
    ],
)
def test_names_and_figures_must_be_in_the_facts(text, strange):
    assert unfounded(CASE, text, [LINE]) == strange


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*LINE.split(), "...", "never", "(", "\\"]), max_size=6))
def test_a_quote_that_is_kept_is_part_of_its_line(words):
    said = " ".join(words)
    quote = verified(Briefing(CASE), Quoted(id="db-note", quote=said))
    assert not quote or (quote.text in LINE and "never" not in said)
    assert quote or said not in LINE or len("".join(words)) < 6
