"""Run an investigation with a model, and count what crosses the wire with a real tokenizer."""

import json
import os
from dataclasses import dataclass
from functools import cache
from statistics import median

import httpx
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from rca.settings import Settings
from rca.settings.llm import LlmSettings
from rca.state import State
from testbed.chat import Http, chat_server
from testbed.direct import investigate_async
from testbed.llama import SMALL

PATIENCE = 3000  # seconds for one reply


@dataclass
class Call:
    topic: str
    said: str
    prompt: int  # the messages in the chat template, and the reply schema
    reply: int
    limit: int  # the most that the reply could have been


@dataclass
class Run:
    state: State
    calls: list[Call]


def forward_to(url):
    key = os.getenv("OPENAI_API_KEY", "none")

    def answer(asked):
        headers = {"Authorization": f"Bearer {key}"}
        reply = httpx.post(
            f"{url}/chat/completions", json=asked.body, headers=headers, timeout=PATIENCE
        )
        return Http(reply.status_code, reply.text)

    return answer


async def metered(source, answer, model, context):
    calls = []

    def counting(asked):
        reply = answer(asked)
        if not isinstance(reply, Http):
            content = json.dumps(reply)
        elif reply.status == 200:
            content = json.loads(reply.body)["choices"][0]["message"]["content"] or ""
        else:
            return reply
        turns = [
            f"<|im_start|>{m['role']}\n{m['content']}<|im_end|>\n" for m in asked.body["messages"]
        ]
        schema = json.dumps(asked.body.get("response_format", ""), separators=(",", ":"))
        limit = asked.body.get("max_tokens") or asked.body["max_completion_tokens"]
        prompt = "".join((*turns, "<|im_start|>assistant\n", schema))
        calls.append(Call(asked.topic, content, _tokens(prompt), _tokens(content), limit))
        return reply

    with chat_server(counting) as chat:
        llm = LlmSettings(model=model, base_url=chat.url, timeout=PATIENCE, context_tokens=context)
        state = await investigate_async(source, Settings(llm=llm))
    if state.llm.unavailable:
        raise SystemExit(f"{state.incident.id}: {state.llm.unavailable}")
    return Run(state, calls)


def print_cost(which, runs):
    print(f"\n{len(runs)} investigations {which}; tokens are those of {SMALL}")
    if not runs:
        return
    print(f"{'':38}{'median':>8}{'most':>8}")
    measures = {
        "calls": len,
        "prompt tokens, schemas included": lambda calls: sum(c.prompt for c in calls),
        "reply tokens": lambda calls: sum(c.reply for c in calls),
        "reply tokens allowed": lambda calls: sum(c.limit for c in calls),
        "largest call with its allowed reply": lambda calls: max(
            (c.prompt + c.limit for c in calls), default=0
        ),
    }
    for name, measure in measures.items():
        values = [measure(run.calls) for run in runs]
        print(f"{name:38}{median(values):8,.0f}{max(values):8,}")


def _tokens(text):
    return len(_tokenizer().encode(text).ids)


@cache
def _tokenizer():
    return Tokenizer.from_file(hf_hub_download(SMALL, "tokenizer.json")).compile()
