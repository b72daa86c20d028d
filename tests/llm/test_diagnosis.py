"""What a model adds to an investigation."""

import subprocess
import sys
from datetime import timedelta

import pytest
from rich.console import Console

from rca.report import terminal
from rca.report.view import Report
from testbed.chat import by_topic, proposal
from testbed.direct import investigate_async
from tests.llm.incidents import (
    CAUSE,
    EXAMPLES,
    capable,
    document,
    dropped,
    log,
    run,
    sentence,
    unfamiliar,
    verdict,
)


async def test_a_cause_outside_the_catalog_is_found_only_with_the_model(chat):
    assert (await investigate_async(unfamiliar())).rca.verdict == "inconclusive"
    state = await run(chat, unfamiliar(), capable())

    best = state.hypotheses[0]
    assert (state.rca.verdict, state.rca.root_cause) == ("identified", CAUSE)
    assert (best.cause, best.author, state.confidence.level) == ("other", "model", "MEDIUM")
    assert [step.cause for step in state.causal_chain] == [CAUSE, "Jobs on render-2 are aborted."]
    assert state.rca.summary == "The seat licence on keysrv-1 lapsed. [EV-1, EV-2]"
    assert [s.evidence_ids for s in state.symptoms if s.author == "model"] == [["EV-1"]]
    assert ("lmstat -a", "model") in [(action.command, action.author) for action in state.actions]
    assert "checkout denied" in state.rag.queries
    assert any("seat licence lapsed" in q.queries for q in state.rag.targeted_queries)
    assert [(u.node[:2], u.model, u.calls, u.prompt_tokens) for u in state.llm.nodes] == [
        (number, "small", 1, 100) for number in ("04", "09", "13", "15", "18")
    ]
    assert not dropped(state)


async def test_the_second_look_can_rule_a_proposal_out(chat):
    renewed = log("EV-5", 25, "keysrv-1", "seat licence renewed")

    def review(asked):
        id_ = asked.facts.split("\n")[1].split()[0]
        said = {"hypothesis": id_, "supporting": [], "contradicting": ["EV-5"], "missing": []}
        return {"reviews": [said]}

    state = await run(chat, unfamiliar(renewed), capable(review=review))
    assert state.rca.verdict == "inconclusive"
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
    answer = by_topic(hypotheses={"hypotheses": [proposal("spool-1", text, ["EV-1", "M-spool-1"])]})
    assert (await run(chat, incident(900), answer)).rca.root_cause == text
    assert (await run(chat, incident(4), answer)).rca.verdict != "identified"


async def test_an_old_fault_elsewhere_does_not_stand_in_the_way(chat):
    old = log("EV-5", 0, "store-4", "critical medium error, dev sdf, sector 8")
    incident = unfamiliar(old | {"timestamp": "2026-05-04T06:00:00Z"})
    alone = await investigate_async(incident)
    assert (alone.rca.verdict, alone.hypotheses[0].cause) == ("inconclusive", "drive_media_failure")
    assert (await run(chat, incident, capable())).rca.root_cause == CAUSE


@pytest.mark.parametrize(("at", "found"), [("10:05", "identified"), ("08:05", "inconclusive")])
async def test_an_event_too_old_for_the_rules_can_be_cited_for_an_hour(chat, at, found):
    killed = {"id": "EV-1", "entity": "keysrv-1", "name": "OOMKilled", "raw": "seat cache grew"}
    incident = document(
        [log("EV-2", 22, "render-2", "ERROR job aborted: no seat")],
        events=[killed | {"timestamp": f"2026-05-04T{at}:00Z"}],
    )
    text = "The seat cache of keysrv-1 outgrew its memory, and it lost every lease."
    answer = by_topic(hypotheses={"hypotheses": [proposal("keysrv-1", text, ["EV-1", "EV-2"])]})
    assert (await run(chat, incident, answer)).rca.verdict == found


async def test_a_deeper_cause_that_cannot_be_verified_is_a_lead_and_not_the_verdict(chat):
    incident = unfamiliar(log("EV-5", 23, "render-2", "host render-3 last pong too old"))
    cause = proposal("keysrv-1", CAUSE, ["EV-1", "EV-2", "EV-3", "EV-5"])
    state = await run(chat, incident, by_topic(hypotheses={"hypotheses": [cause]}))
    assert verdict(state) == verdict(await investigate_async(incident))
    assert state.confidence.reason[0].endswith(CAUSE)
    console = Console(width=80, record=True)
    terminal.show(state, console)
    assert f"unverified ({state.hypotheses[1].id}): {CAUSE}" in " ".join(
        console.export_text().split()
    )


async def test_a_first_sentence_that_retells_the_cause_is_not_shown_twice(chat):
    said = [sentence(CAUSE, "EV-1"), sentence("Jobs on render-2 are aborted.", "EV-3")]
    state = await run(chat, unfamiliar(), capable(report={"summary": said}))
    assert Report(state).summary == "Jobs on render-2 are aborted. [EV-3]"


async def test_citations_that_a_sentence_copies_are_given_once(chat):
    report = {"summary": [sentence("The seat licence on keysrv-1 lapsed. [EV-1, EV-2]", "EV-2")]}
    state = await run(chat, unfamiliar(), capable(report=report))
    assert state.rca.summary == "The seat licence on keysrv-1 lapsed. [EV-2]"


async def test_one_unfamiliar_line_outlasts_a_crowd_and_the_cut_is_recorded(chat):
    crowd = [log(f"N-{n}", 15, "mailer-3", f"ERROR bounce {n} " + "x y " * 30) for n in range(150)]
    state = await run(chat, unfamiliar(*crowd))
    asked = next(asked for asked in chat.asked if asked.topic == "hypotheses")
    assert "seat licence term ended" in asked.facts
    assert next(use for use in state.llm.nodes if use.node.startswith("09")).cut > 50


@pytest.mark.parametrize(
    ("text", "translation", "shown"),
    [
        (
            "Jobs on render-2 abort.",
            "render-2의 작업이 중단됩니다.",
            "render-2의 작업이 중단됩니다.",
        ),
        ("Jobs on render-2 abort.", "mailer-3의 작업이 중단됩니다.", "Jobs on render-2 abort."),
        ("Jobs on render-2 abort.", "실제 원인은 DNS입니다.", "Jobs on render-2 abort."),
        ("The firewall is the real cause.", "실제 원인은 방화벽입니다.", ""),
        ("실제 원인은 방화벽입니다.", "실제 원인은 방화벽입니다.", ""),
    ],
)
async def test_prose_in_another_language_is_checked_in_english(chat, text, translation, shown):
    korean = "keysrv-1의 좌석 라이선스가 만료되었습니다."
    summary = [
        sentence(CAUSE, "EV-2") | {"translation": korean},
        sentence(text, "EV-3") | {"translation": translation},
    ]
    state = await run(chat, unfamiliar(), capable(report={"summary": summary}), language="ko")
    assert "in Korean" in chat.asked[-1].system
    assert state.rca.summary == f"{korean} [EV-2]" + (shown and f" {shown} [EV-3]")
    assert state.rca.root_cause == CAUSE


async def test_a_long_description_in_korean_is_shortened_and_not_left_out(chat):
    text = "업로드 실패. " + "저장소가 느리고 요청이 쌓이고 있습니다. " * 70
    await run(chat, document(target={}, description=text))
    assert [a.topic for a in chat.asked if "업로드 실패" in a.facts] == ["facts", "report"]


@pytest.mark.parametrize("frames", [6, 60])
async def test_the_cause_in_a_stack_trace_reaches_the_model(chat, frames):
    stack = "\n\tat org.example.Mailer.send(Mailer.java:12)" * frames
    trace = f"ERROR SendException{stack}\nCaused by: no relay is set{stack}"
    await run(chat, unfamiliar(log("EV-5", 23, "mailer-3", trace)))
    assert "SendException Caused by: no relay is set" in chat.asked[0].facts


async def test_lines_in_korean_bear_out_a_cause_that_quotes_them(chat):
    lines = [
        log("EV-1", 20, "db-0", "승격 실패: 데이터베이스가 읽기 전용 모드입니다"),
        log("EV-2", 21, "db-0", "리더 잠금을 얻지 못했습니다"),
    ]
    text = "db-0 lost the leader lock (리더 잠금), so it stays read-only (읽기 전용)."
    answer = by_topic(hypotheses={"hypotheses": [proposal("db-0", text, ["EV-1", "EV-2"])]})
    assert (await run(chat, document(lines), answer)).rca.root_cause == text


@pytest.mark.parametrize(
    ("last", "standings"),
    [
        ("10:29:29Z FATAL validation aborted", ["context", "abnormal"]),
        ("10:29:29Z ERROR validation aborted", ["context", "context"]),
        ("10:31:00Z INFO serving", ["stale"]),
    ],
)
async def test_what_a_container_logs_as_it_starts_is_past_only_if_it_goes_on(
    tmp_path, last, standings
):
    lines = ("10:29:01Z INFO starting", "10:29:20Z ERROR tax table has no rate", last)
    (tmp_path / "shop/orders-0").mkdir(parents=True)
    (tmp_path / "shop/orders-0/logs.txt").write_text("".join(f"2026-05-04T{x}\n" for x in lines))
    state = await investigate_async(tmp_path)
    assert [i.standing for i in sorted(state.logs, key=lambda i: i.timestamp)] == standings


async def test_a_reply_with_nulls_gaps_and_lower_case_is_read_at_the_first_call(chat):
    cause = proposal("keysrv-1", CAUSE, ["EV-1", "EV-2", "EV-3"], likelihood="high", documents=None)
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
