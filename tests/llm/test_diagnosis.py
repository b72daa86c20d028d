"""What a model adds to an investigation."""

import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from rca.catalog import load_catalog
from rca.llm.briefing import Briefing
from rca.reason.case import Case
from rca.state import Evidence
from testbed.chat import by_topic, proposal
from testbed.direct import investigate_async
from tests.llm.incidents import (
    CAUSE,
    EXAMPLES,
    QUOTES,
    capable,
    document,
    dropped,
    log,
    proposing,
    run,
    unfamiliar,
)


async def test_a_cause_outside_the_catalog_is_found_only_with_the_model(chat):
    assert "licence" not in (await investigate_async(unfamiliar())).rca.root_cause
    state = await run(chat, unfamiliar(), capable())

    best = state.hypotheses[0]
    assert (state.rca.verdict, state.rca.root_cause) == ("identified", CAUSE)
    assert (best.cause, best.author, state.confidence.level) == ("other", "model", "MEDIUM")
    assert {quote.evidence_id: quote.text for quote in best.quotes} == QUOTES
    assert state.causal_chain[0].cause == CAUSE
    assert state.rca.summary == " ".join(step.cause for step in state.causal_chain[1:])
    assert "job aborted" in state.rca.summary
    assert [s.evidence_ids for s in state.symptoms if s.author == "model"] == [["EV-1"]]
    assert ("cat /etc/seats", "model") in [(a.command, a.author) for a in state.actions]
    assert "checkout denied" in state.rag.queries
    assert [(u.node[:2], u.model, u.calls, u.prompt_tokens) for u in state.llm.nodes] == [
        (number, "small", 1, 100) for number in ("04", "09", "13", "15", "18")
    ]
    assert not dropped(state)


async def test_a_step_of_the_models_has_only_the_lines_own_words(chat):
    said = [{"id": "EV-3", "quote": text, "layer": "service"} for text in ("no DNS", "aborted")]
    state = await run(chat, unfamiliar(), capable(chain={"steps": said}))
    assert [step.cause for step in state.causal_chain] == [CAUSE, "render-2 logged “aborted”."]
    assert dropped(state) == {"15": 1}


async def test_the_second_look_can_rule_a_proposal_out(chat):
    renewed = log("EV-5", 25, "keysrv-1", "seat licence renewed")
    state = await run(chat, unfamiliar(renewed), capable(review={"contradicting": ["EV-5"]}))
    assert state.rca.root_cause != CAUSE
    assert [h.status for h in state.hypotheses if h.author == "model"] == ["CONTRADICTED"]


async def test_a_fault_with_no_word_of_alarm_needs_a_reading_unlike_its_peers(chat):
    def incident(depth):
        readings = [("spool-1", depth), ("spool-2", 3), ("spool-3", 4)]
        metrics = [
            {"id": f"M-{host}", "name": "tray_depth", "entity": host, "value": value}
            for host, value in readings
        ]
        return document([log("EV-1", 20, "spool-1", "tray drain paused")], metrics)

    text = "An operator paused the tray drain on spool-1, so work piles up."
    answer = proposing(
        proposal("spool-1", text, {"EV-1": "drain paused", "M-spool-1": "tray_depth"})
    )
    assert (await run(chat, incident(900), answer)).rca.root_cause == text
    assert (await run(chat, incident(4), answer)).rca.verdict != "identified"


async def test_an_old_fault_elsewhere_does_not_stand_in_the_way(chat):
    old = log("EV-5", 0, "store-4", "critical medium error, dev sdf, sector 8")
    incident = unfamiliar(old | {"timestamp": "2026-05-04T06:00:00Z"})
    assert (await run(chat, incident, capable())).rca.root_cause == CAUSE


async def test_a_cause_takes_the_place_of_a_finding_that_only_says_what_broke(chat):
    crash = log("EV-3", 26, "keysrv-1", "Back-off restarting failed container app")
    lines = [log("EV-1", 20, "keysrv-1", "seat licence term ended")]
    incident = document(lines, target={"pod": "keysrv-1"}, events=[crash | {"name": "BackOff"}])
    state = await run(chat, incident, proposing(proposal("keysrv-1", CAUSE, QUOTES)))
    assert (state.rca.root_cause, state.confidence.level) == (CAUSE, "MEDIUM")


async def test_a_cause_that_the_second_look_does_not_prefer_is_no_verdict(chat):
    state = await run(chat, unfamiliar(), capable(review={"better": "neither"}))
    assert state.rca.root_cause == (await investigate_async(unfamiliar())).rca.root_cause


async def test_a_cause_that_fails_a_check_is_sent_back_once_with_the_reason(chat):
    def hypotheses(asked):
        mended = "the evidence does not have 450" in asked.facts
        text = CAUSE if mended else "All 450 seats on keysrv-1 have lapsed."
        return {"hypotheses": [proposal("keysrv-1", text, QUOTES)]}

    assert (await run(chat, unfamiliar(), capable(hypotheses=hypotheses))).rca.root_cause == CAUSE


async def test_each_step_shows_a_cited_line_whole_and_in_the_same_words(chat):
    error = f"ERROR {'sync step ' * 16}seats is forbidden: User ops cannot list {'x y ' * 40}end"
    crowd = [log(f"N-{n}", 15, "keysrv-1", f"ERROR retry {n} " + "x y " * 30) for n in range(12)]
    cause = proposal("keysrv-1", CAUSE, QUOTES | {"EV-5": "is forbidden: User"})
    await run(chat, unfamiliar(log("EV-5", 14, "keysrv-1", error), *crowd), proposing(cause))
    first, second = (
        next(line for line in asked.facts.splitlines() if line.startswith("EV-5 "))
        for asked in chat.asked
        if asked.topic in ("hypotheses", "review")
    )
    assert first == second
    assert first.endswith(error)


async def test_one_unfamiliar_line_outlasts_a_crowd_and_the_cut_is_recorded(chat):
    crowd = [log(f"N-{n}", 15, "mailer-3", f"ERROR bounce {n} " + "x y " * 30) for n in range(150)]
    state = await run(chat, unfamiliar(*crowd))
    asked = next(asked for asked in chat.asked if asked.topic == "hypotheses")
    assert "seat licence term ended" in asked.facts
    assert next(use for use in state.llm.nodes if use.node.startswith("09")).cut > 50


@pytest.mark.parametrize(
    ("translation", "shown"),
    [
        ("keysrv-1의 좌석 라이선스가 만료되었습니다.", True),
        ("mailer-3 때문에 keysrv-1의 라이선스가 만료되었습니다.", False),
        ("keysrv-1의 좌석 450 개가 만료되었습니다.", False),
        ("실제 원인은 방화벽입니다.", False),
    ],
)
async def test_a_translation_must_keep_the_names_and_figures(chat, translation, shown):
    answer = capable(report={"translation": translation})
    state = await run(chat, unfamiliar(), answer, language="ko")
    assert "in Korean" in chat.asked[-1].system
    assert (state.rca.summary == translation) is shown
    assert state.rca.root_cause == CAUSE


async def test_a_long_description_in_korean_is_shortened_and_not_left_out(chat):
    text = "업로드 실패. " + "저장소가 느리고 요청이 쌓이고 있습니다. " * 70
    await run(chat, document(target={}, description=text))
    assert [a.topic for a in chat.asked if "업로드 실패" in a.facts] == ["facts"]


@pytest.mark.parametrize("frames", [6, 60])
async def test_the_cause_in_a_stack_trace_reaches_the_model(chat, frames):
    stack = "\n\tat org.example.Mailer.send(Mailer.java:12)" * frames
    trace = f"ERROR SendException{stack}\nCaused by: no relay is set{stack}"
    await run(chat, unfamiliar(log("EV-5", 23, "mailer-3", trace)))
    assert "SendException Caused by: no relay is set" in chat.asked[1].facts


async def test_lines_in_korean_bear_out_a_cause_that_quotes_them(chat):
    lines = [
        log("EV-1", 20, "db-0", "승격 실패: 데이터베이스가 읽기 전용 모드입니다"),
        log("EV-2", 21, "db-0", "리더 잠금을 얻지 못했습니다"),
    ]
    text = "db-0 lost the leader lock, so it stays read-only."
    answer = proposing(
        proposal("db-0", text, {"EV-1": "읽기 전용 모드", "EV-2": "리더 잠금을 얻지"})
    )
    assert (await run(chat, document(lines), answer)).rca.root_cause == text


@pytest.mark.parametrize(("last_minute", "standing"), [(29, "ongoing"), (10, "past")])
def test_an_old_line_that_still_comes_is_not_called_past(last_minute, standing):
    def at(minute):
        return datetime(2026, 5, 4, 10, minute, tzinfo=UTC)

    old = Evidence(
        id="EV-1", type="log", standing="stale", timestamp=at(0), last_seen=at(last_minute)
    )
    new = Evidence(id="EV-2", type="event", timestamp=at(30))
    assert f"| {standing} |" in Briefing(Case(load_catalog(), [old, new])).line(old)


async def test_a_reply_with_nulls_gaps_and_lower_case_is_read_at_the_first_call(chat):
    cause = proposal("keysrv-1", CAUSE, QUOTES, likelihood="high", documents=None)
    usual = capable()
    state = await run(
        chat,
        unfamiliar(),
        lambda asked: {"hypotheses": [cause]} if asked.topic == "hypotheses" else usual(asked),
    )
    assert state.rca.root_cause == CAUSE
    assert {use.calls for use in state.llm.nodes} == {1}


async def test_free_text_becomes_the_facts_that_it_states(chat):
    text = "uploads to minio time out since 10:20"
    facts = {"service": "minio", "since": "10:20", "node": "dn-02"}
    described = document(target={}, description=text, timestamp=None)
    state = await run(chat, described, by_topic(facts=facts))
    assert (state.target.service, state.target.node) == ("minio", "")
    assert f"{state.incident.timestamp:%H:%M}" == "10:20"
    assert timedelta(0) <= state.workflow.started_at - state.incident.timestamp < timedelta(days=1)
    assert dropped(state) == {"02": 1}


@pytest.mark.parametrize(
    ("since", "minutes"), [("For the last 15 minutes", 15), ("2 hours ago", 120), ("10", None)]
)
async def test_a_stated_time_is_read_unless_it_is_ambiguous(chat, since, minutes):
    described = document(target={}, description=f"{since} uploads fail", timestamp=None)
    state = await run(chat, described, by_topic(facts={"since": since}))
    began = minutes and state.workflow.started_at - timedelta(minutes=minutes)
    assert state.incident.timestamp == began


def test_a_key_alone_sends_nothing_and_loads_no_client(chat, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    monkeypatch.setenv("OPENAI_BASE_URL", chat.url)
    program = (
        "import sys; from testbed.direct import investigate;"
        "print(investigate('examples/incident.yaml').llm.nodes, 'openai' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=EXAMPLES.parent)
    assert (printed.split(), chat.asked) == ([b"[]", b"False"], [])
