"""The rules that judge what a runbook or the model proposes."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rca.catalog import FailureMode, Signal, load_catalog
from rca.kube.graph import Graph
from rca.reason.case import Case
from rca.reason.proposed import judge, row_for
from rca.reason.refinement import outranks
from rca.state import Edge, Entity, Evidence, Hypothesis, MatrixRow

HOST, OTHER_HOST = (Entity(kind="node", name=name) for name in ("rack-1", "rack-2"))
API, DB, MAIL = (Entity(kind="workload", name=n, namespace="shop") for n in ("api", "db", "mail"))
STRAY = Entity(kind="workload", name="stray")  # nothing says where it runs
DEEP = "The keyring was removed, so licence renewal is skipped."
START = datetime(2026, 1, 1, 12, tzinfo=UTC)


def item(id_, entity, standing="abnormal", minute=0, **fields):
    fields = {"type": "log", "raw": id_, "name": id_} | fields
    when = START + timedelta(minutes=minute)
    return Evidence(id=id_, subject=entity.key, standing=standing, timestamp=when, **fields)


def mode(id_, at_most):
    actions = [{"type": "verification", "text": "Look"}]
    texts = {"title": id_, "statement": id_, "layer": "application", "entity": "workload"}
    return FailureMode(id=id_, at_most=at_most, requires=["down"], actions=actions, **texts)


EVIDENCE = [
    item("down", API, signal="down"),
    item("api-log", API, raw="licence lapsed"),
    item("api-note", API, "context"),
    item("api-old", API, "stale"),
    item("api-fine", API, "normal"),
    item("api-busy", API, signal="busy"),
    item("db-log", DB, raw="licence has lapsed"),
    item("db-note", DB, "context"),
    item("db-metric", DB, type="metric", name="licence_seats"),
    item("db-probe", DB, type="event", raw="probe failed"),
    item("mail-log", MAIL),
    item("mail-late", MAIL, minute=40),
    item("mail-later", MAIL, minute=41),
    item("planted", OTHER_HOST, observer=API.key, raw="licence lapsed on rack-2"),
    item("host-metric", OTHER_HOST, type="metric", name="licence_seats"),
    item("own-host-metric", HOST, type="metric", name="licence_seats"),
    item("own-host-log", HOST, raw="licence lapsed"),
    item("own-host-note", HOST, "context"),
    item("host-note", OTHER_HOST, "context"),
    *(
        item(f"{host.name}-{program}", host, "context", name=program, raw=text)
        for host in (HOST, OTHER_HOST)
        for program, text in (("dnf", "removed keyring"), ("cron", "licence renewal skipped"))
    ),
    item("one-writer", HOST, "context", name="cron", raw="removed keyring"),
    item("pod-word", API, "context", name="dnf", raw="removed keyring"),
    item("stray-down", STRAY, signal="down"),
    item("scheduled", STRAY, "context", type="event", raw="assigned stray to rack-2"),
    item("both", OTHER_HOST, "context", name="dnf", raw="removed keyring of stray"),
]


def make_case():
    graph = Graph()
    for entity in (HOST, OTHER_HOST, API, DB, MAIL, STRAY):
        graph.add(entity)
    graph.add(Entity(kind="pod", name="api-0", namespace="shop", node=HOST.name, workload="api"))
    graph.link(Edge(API.key, "calls", DB.key))
    signals = {
        id_: Signal(id=id_, title=id_, category="test", entity="workload", severity=severity)
        for id_, severity in (("down", "HIGH"), ("busy", "LOW"))
    }
    modes = {"why": mode("why", "HIGH"), "what": mode("what", "MEDIUM")}
    return Case(replace(load_catalog(), signals=signals, modes=modes), EVIDENCE, graph.topology())


CASE = make_case()


def proposal(entity, cited, against="", **fields):
    fields = {"author": "model", "initial_confidence": "HIGH", "layer": "application"} | fields
    citations = {"cited_for": cited.split(), "cited_against": against.split()}
    fields.setdefault("description", "Its licence lapsed.")
    return Hypothesis(entity=entity, **citations, **fields)


def displaces(hypothesis, cause, victim=API, shown="down", precursors=()):
    row = row_for(CASE, hypothesis)
    finding = Hypothesis(description="Down.", layer="application", entity=victim, cause=cause)
    finding_row = MatrixRow(
        hypothesis_id="", supporting=[shown], required=[shown], precursors=list(precursors)
    )
    supported = judge(CASE, hypothesis, row)[0] == "SUPPORTED"
    return supported and outranks(CASE, hypothesis, row, finding, finding_row)


@pytest.mark.parametrize(
    ("hypothesis", "status"),
    [
        (proposal(API, "api-log api-note"), "SUPPORTED"),
        (proposal(DB, "db-note down"), "SUPPORTED"),
        (proposal(API, "api-log", author="runbook"), "SUPPORTED"),
        (proposal(API, "api-log api-log api-fine"), "PARTIALLY_SUPPORTED"),
        (proposal(API, "api-log api-note", initial_confidence="LOW"), "PARTIALLY_SUPPORTED"),
        (proposal(OTHER_HOST, "planted down"), "PARTIALLY_SUPPORTED"),
        (proposal(API, "api-note api-busy"), "WEAK"),
        (proposal(API, "api-old api-fine mail-log invented"), "UNKNOWN"),
        (proposal(API, "", author="runbook", documents=["RAG-001"]), "UNKNOWN"),
        (proposal(API, "api-log api-note", against="api-fine"), "CONTRADICTED"),
        (proposal(API, "api-log api-note", against="mail-log invented"), "SUPPORTED"),
    ],
)
def test_status(hypothesis, status):
    assert judge(CASE, hypothesis, row_for(CASE, hypothesis))[0] == status


def test_a_cause_explains_neither_the_unrelated_nor_what_came_long_before_it():
    assert row_for(CASE, proposal(DB, "db-log down mail-log")).explained == ["db-log", "down"]
    assert row_for(CASE, proposal(MAIL, "mail-late mail-later down")).explained == [
        "mail-late",
        "mail-later",
    ]


@pytest.mark.parametrize(
    ("hypothesis", "wins"),
    [
        (proposal(API, "down api-log api-note"), True),
        (proposal(DB, "down db-log db-metric"), True),
        (proposal(HOST, "down own-host-log own-host-metric"), True),
        (proposal(HOST, "down own-host-log own-host-note"), False),
        (proposal(DB, "down db-log db-note"), False),  # one line moves no blame
        (proposal(DB, "down db-log db-probe"), False),
        (proposal(API, "down api-log api-note", description="Gremlins got in."), False),
        (proposal(API, "down api-log"), False),  # one line could have been planted
        (proposal(API, "api-log api-note"), False),  # it leaves the finding unexplained
        (proposal(API, "down api-log api-note", initial_confidence="MEDIUM"), False),
    ],
)
def test_a_deeper_cause_wins_over_a_finding_that_does_not_say_why(hypothesis, wins):
    assert displaces(hypothesis, "what") is wins


@pytest.mark.parametrize(
    ("cited", "description", "wins"),
    [
        ("rack-1-dnf rack-1-cron", DEEP, True),
        ("one-writer rack-1-cron", DEEP, False),
        ("pod-word rack-1-cron", DEEP, False),
        ("rack-1-dnf rack-1-cron", "Its licence renewal is skipped.", False),
        ("rack-1-dnf rack-1-cron", f"{DEEP} The fault is on rack-2.", False),
    ],
)
def test_two_sources_on_the_victims_host_move_blame_there(cited, description, wins):
    assert displaces(proposal(HOST, f"down {cited}", description=description), "what") is wins


@pytest.mark.parametrize(
    ("cited", "wins"),
    [("rack-2-dnf scheduled", True), ("rack-2-dnf", False), ("both", False)],
)
def test_an_unplaced_victim_needs_a_third_item_to_tie_it_to_the_host(cited, wins):
    hypothesis = proposal(OTHER_HOST, f"stray-down rack-2-cron {cited}", description=DEEP)
    assert displaces(hypothesis, "what", STRAY, "stray-down") is wins


@pytest.mark.parametrize(("pod", "wins"), [("db-5f7c8-x2k4q", True), ("db-proxy-0", False)])
def test_a_deployment_is_the_same_entity_as_its_pod(pod, wins):
    victim = Entity(kind="workload", name=pod)
    assert displaces(proposal(DB, "down db-log db-note"), "what", victim) is wins


def test_a_full_cause_gives_way_only_to_trouble_that_the_rules_saw_come_first():
    hypothesis = proposal(HOST, "down own-host-log rack-1-dnf rack-1-cron", description=DEEP)
    assert displaces(hypothesis, "why", precursors=["own-host-log"])
    assert not displaces(hypothesis, "why", precursors=["api-log"])


@given(
    st.sampled_from([HOST, OTHER_HOST, API, DB, MAIL]),
    st.lists(st.sampled_from([item.id for item in EVIDENCE])),
)
def test_no_citations_displace_a_full_cause_or_move_blame_to_another_host(entity, ids):
    hypothesis = proposal(entity, " ".join(ids), description=DEEP)
    assert not displaces(hypothesis, "why")
    assert entity != OTHER_HOST or not displaces(hypothesis, "what")
    assert 0 <= judge(CASE, hypothesis, row_for(CASE, hypothesis))[1] < 0.8
