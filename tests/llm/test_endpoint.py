"""What the client makes of each way in which a server answers."""

import asyncio
import json
import threading
import time

import pytest

from rca.errors import InputError, RcaError
from rca.llm.consultation import Consultation
from rca.llm.endpoint import Endpoint
from rca.llm.faults import ModelFault
from rca.llm.health import Ready, check
from rca.llm.question import Question, Section
from rca.settings import Settings
from rca.settings.llm import OPENAI, LlmSettings
from rca.state import NodeUse
from testbed.chat import Http, said
from testbed.servers import free_port

READY = '{"ready": true}'
LINES = [f"line number {n} of the evidence" for n in range(300)]
QUESTION = Question("health", Ready, [Section("Facts", LINES)], 3000, 200)


def consult(chat, endpoint=None, **settings):
    endpoint = endpoint or Endpoint(LlmSettings(base_url=chat.url, **settings))
    return Consultation(endpoint, NodeUse(node="test", model="small"))


@pytest.mark.parametrize(
    "content",
    [
        f"```json\n{READY}\n```",
        f"Sure {{of course}}! Here it is: {READY} Anything else?",
        f'<think>Perhaps {{"ready": false}}, or {{"rea</think>\n{READY}',
        f'A draft: {{"ready": false}}. The answer: {READY}',
        said([{"type": "thinking", "thinking": []}, {"type": "text", "text": READY}]),
        said(None, reasoning_content=READY),
    ],
)
async def test_wrapped_json_is_read_at_the_first_call(chat, content):
    chat.answer = lambda asked: content
    model = consult(chat)
    assert (await model.ask(QUESTION)).ready
    assert (model.use.calls, model.use.prompt_tokens, model.use.reply_tokens) == (1, 100, 10)
    assert "tools" not in chat.asked[0].body


@pytest.mark.parametrize(
    ("first", "told"),
    [
        (said('{"ready": "perhaps"}'), "ready: Input should be a valid boolean"),
        (said("I am ready."), "no complete JSON object"),
        (said('{"ready": "' + "very " * 200, "length"), "cut off"),
        (said(None), "no complete JSON object"),
    ],
)
async def test_an_invalid_reply_is_asked_for_again_with_the_error(chat, first, told):
    chat.answer = lambda asked: READY if len(chat.asked) > 1 else first
    assert (await consult(chat).ask(QUESTION)).ready
    assert told in chat.asked[1].facts


RAN_OUT = "Could not finish the message because max_tokens or model output limit was reached."


@pytest.mark.parametrize(
    "ran_out",
    [said("", "length"), Http(400, RAN_OUT), said('{"rea', "length"), said("<think>Hm", "length")],
    ids=["empty", "refused", "first tokens", "in the open"],
)
async def test_a_reasoning_model_gets_a_raised_limit_and_keeps_it(chat, ran_out):
    chat.answer = lambda asked: READY if asked.body["max_tokens"] >= 16_000 else ran_out
    endpoint = Endpoint(LlmSettings(base_url=chat.url))
    for _ in range(2):
        assert (await consult(chat, endpoint).ask(QUESTION)).ready
    assert [asked.body["max_tokens"] for asked in chat.asked] == [200, 16_000, 16_000]


async def test_a_raised_limit_shrinks_to_the_context_where_the_server_insists(chat):
    def answer(asked):
        if asked.body["max_tokens"] > 8192:
            return Http(400, "'max_tokens' is too large. The maximum context length is 8192")
        return READY if asked.body["max_tokens"] > 3000 else said("", "length")

    chat.answer = answer
    model = consult(chat)
    assert (await model.ask(QUESTION)).ready
    assert chat.asked[-1].facts == chat.asked[0].facts


async def test_reasoning_effort_is_sent_until_the_server_rejects_it(chat):
    refusal = Http(400, "Unrecognized request argument supplied: reasoning_effort")
    chat.answer = lambda asked: refusal if "reasoning_effort" in asked.body else READY
    assert (await consult(chat, reasoning_effort="low").ask(QUESTION)).ready
    first, second = (asked.body for asked in chat.asked)
    assert (first["reasoning_effort"], first["max_tokens"]) == ("low", 16_000)
    assert second["response_format"]["type"] == "json_schema"


async def test_the_shape_is_in_the_prompt_for_a_server_that_ignores_the_format(chat):
    chat.answer = lambda asked: READY
    await consult(chat).ask(QUESTION)
    assert chat.asked[0].system.endswith('{"ready":true}')


async def test_a_larger_context_is_used(chat):
    chat.answer = lambda asked: READY
    question = Question("health", Ready, [Section("Facts", LINES)], 1000, 200)
    for context in (8192, 32_768):
        await consult(chat, context_tokens=context).ask(question)
    assert len(chat.asked[1].facts) > 3 * len(chat.asked[0].facts)


@pytest.mark.parametrize("name", ["qwen3", "gpt-oss-20b", "gpt-4o:latest", "openai/gpt-5", "olmo2"])
def test_a_name_that_is_not_openais_needs_a_url(name, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(InputError, match="--model-url"):
        LlmSettings(model=name).require_url()


@pytest.mark.parametrize("name", ["gpt-5", "gpt-4o-mini", "gpt-4.1", "o3", "ft:gpt-4o:acme::x1"])
def test_openais_own_models_need_none(name, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    assert LlmSettings().url_for(name) == OPENAI


async def test_a_worker_with_no_url_sends_nothing_for_a_run_that_names_a_model(chat, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setattr("rca.llm.endpoint.OPENAI", chat.url)
    with pytest.raises(ModelFault, match="--model-url"):
        await consult(chat, Endpoint(LlmSettings(api_key="key"))).ask(QUESTION)
    assert not chat.asked


@pytest.mark.parametrize(
    ("answer", "message", "calls", "attempts", "lasting"),
    [
        (said("no"), "invalid twice", 2, 1, False),
        (said("", "length"), "spent its whole reply on reasoning", 2, 1, False),
        (said(None, refusal="I cannot"), "refused to answer", 1, 1, False),
        (said("", "content_filter"), "refused to answer", 1, 1, False),
        (Http(401, "Incorrect key: hunter2-key"), "key was refused", 1, 1, True),
        (Http(200, '{"choices": [{"finish_reason": "content_filter"}]}'), "refused", 1, 1, False),
        (Http(400, '{"error": {"code": "content_filter"}}'), "refused to answer", 1, 1, False),
        (Http(400, "API key not valid"), "key was refused", 1, 1, True),
        (Http(400, "Invalid model name passed in model=small"), "serves small", 1, 1, True),
        (Http(200, '{"error": {"message": "No provider"}}'), "ion: No provider$", 1, 2, False),
        (Http(502, '{"error": "No provider"}'), "502: No provider$", 1, 3, False),
        (Http(404), "serves small", 1, 1, True),
        (Http(429, '{"error": {"code": "insufficient_quota"}}'), "quota", 1, 1, True),
        (Http(429, headers={"Retry-After": "900"}), "retry after 900 s", 1, 1, True),
        (Http(503, "loading, hunter2-key"), "503: loading", 1, 3, False),
        (Http(200, "<html>Sign in</html>"), "chat completion", 1, 2, True),
        (Http(200, '{"choices": []}'), "chat completion", 1, 2, True),
        (Http(400, "exceeds the available context size"), "llm.context_tokens", 4, 1, False),
    ],
)
async def test_each_fault_is_named(chat, answer, message, calls, attempts, lasting):
    chat.answer = lambda asked: answer
    with pytest.raises(ModelFault, match=message) as raised:
        await consult(chat, api_key="hunter2-key").ask(QUESTION)
    fault = raised.value
    assert (len(chat.asked), fault.attempts, fault.lasting) == (calls, attempts, lasting)
    assert "hunter2" not in str(fault)


@pytest.mark.parametrize(
    "too_long",
    [
        Http(400, "This model's maximum context length is 1024 tokens"),
        *(said('{"ready": false}', read=count) for count in (2048, 2047, 1026, 1027, 1202)),
    ],
    ids=["refused", "context", "one less", "half and two", "half and three", "far too few"],
)
async def test_a_prompt_that_is_too_long_is_halved_and_the_cut_recorded(chat, too_long):
    chat.answer = lambda asked: too_long if len(asked.facts) > 6000 else READY
    model = consult(chat)
    assert (await model.ask(QUESTION)).ready
    assert model.use.cut == len(LINES) - chat.asked[-1].facts.count("line number") > 0


async def test_rejected_parameters_are_dropped_and_not_sent_again(chat):
    def fussy(asked):
        for name, complaint in (
            ("max_tokens", "Use 'max_completion_tokens' instead"),
            ("temperature", "'temperature' does not support 0"),
            ("response_format", "unknown field"),
        ):
            if name in asked.body:
                return Http(400, json.dumps({"error": {"message": complaint}}))
        return READY

    chat.answer = fussy
    model = consult(chat)
    await model.ask(QUESTION)
    learning = len(chat.asked)
    await model.ask(QUESTION)
    assert len(chat.asked) == learning + 1


async def test_calls_at_once_are_capped(chat):
    inside, most = set(), []

    def slow(asked):
        inside.add(threading.get_ident())
        time.sleep(0.03)
        most.append(len(inside))
        inside.remove(threading.get_ident())
        return READY

    chat.answer = slow
    endpoint = Endpoint(LlmSettings(base_url=chat.url, concurrency=2))
    await asyncio.gather(*(consult(chat, endpoint).ask(QUESTION) for _ in range(12)))
    assert len(most) == 12
    assert max(most) <= 2


async def test_calls_queued_behind_a_hang_do_not_each_wait_for_it(chat):
    chat.answer = chat.hang
    endpoint = Endpoint(LlmSettings(base_url=chat.url, concurrency=1, timeout=0.3))
    calls = [consult(chat, endpoint) for _ in range(10)]
    faults = await asyncio.gather(*(call.ask(QUESTION) for call in calls), return_exceptions=True)
    assert all("did not answer within" in str(fault) for fault in faults)
    assert sum(call.use.calls for call in calls) == 1


async def test_the_health_check_says_what_answered(chat):
    line = await check(Settings(llm=LlmSettings(model="small", base_url=chat.url)))
    assert line.startswith(f"small at {chat.url} answered")


@pytest.mark.parametrize(
    ("url", "message"),
    [
        (f"http://me:hunter2@127.0.0.1:{free_port()}/v1?key=hunter2", "cannot reach"),
        ("localhost:8080", "is not a URL"),
        ("http://localhost:port/v1", "is not a URL"),
    ],
    ids=["closed port", "no scheme", "bad port"],
)
async def test_the_health_check_names_a_bad_address(url, message):
    with pytest.raises(RcaError, match=message) as raised:
        await check(Settings(llm=LlmSettings(model="small", base_url=url)))
    assert "hunter2" not in str(raised.value)
