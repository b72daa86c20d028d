"""What the channels are told."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from rca.runs.alert_contract import DeliveryError, Post, Result
from rca.server.database import open_database
from rca.server.listing import Listing
from rca.server.messages import compose, for_slack, inert
from rca.server.metrics import Metrics
from rca.server.results import Results
from rca.settings import Settings
from rca.settings.server import ServerSettings
from rca.state import State
from testbed.serving import inbox

PIECES = ["<", ">", "!channel", "@", "here", "https", "://", "www", ".", "x", "|", "](", " ", "&"]
LIVE = re.compile(r"<\S|(?<!\w)@\w|://|\bwww\.|\]\(")


def result(run="1", text="It broke.", status="completed", cause="", **more):
    hypothesis = {
        "id": "HYP-001",
        "cause": cause,
        "description": text,
        "layer": "storage",
        "entity": {"kind": "pod", "name": "db-0"},
    }
    found = {"verdict": "identified", "hypothesis_ids": ["HYP-001"]} if cause else {}
    return State.model_validate(
        {
            "incident": {"id": "one", "alert_name": text},
            "hypotheses": [hypothesis],
            "rca": {"root_cause": text, **found},
            "impact": {"user_impact": text},
            "actions": [{"priority": "P1", "type": "mitigation", "action": text, "command": text}],
            "workflow": {"run_id": run, "status": status},
            **more,
        }
    )


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_mention_or_link_survives(text):
    assert not LIVE.search(inert(text))


def test_ordinary_text_is_left_alone():
    text = "kubectl get pod db-0 -o json > pod.json; latency < 5 ms on app@sha256:0a1b"
    assert inert(text) == text


def test_slack_gets_one_link_no_mention_and_nothing_over_its_limits():
    text = "<!channel> @here <https://elsewhere.example|click> *now* & " * 200
    message = compose(
        result(text=text), investigation="one", revision=1, about=text, link="http://rca/one"
    )
    slack = for_slack(message)
    *told, link = [block["text"] for block in slack["blocks"]]
    assert link == {"type": "mrkdwn", "text": "<http://rca/one|Open the report>"}
    assert {each["type"] for each in told} == {"plain_text"}
    assert len(told[0]["text"]) <= 150
    assert max(len(each["text"]) for each in told) <= 3000
    assert not re.search("[<>]", json.dumps([told, slack["text"]]))
    assert not LIVE.search(message.model_dump_json(exclude={"link"}))


async def test_a_channel_hears_each_conclusion_once(tmp_path):
    runs = [
        result("1"),
        result("1"),  # the activity was retried
        result("2", "Worded otherwise."),
        result("3", cause="drive_slow"),
        result("4", status="failed"),
    ]
    with inbox() as hook, open_database(tmp_path) as db:
        settings = Settings(data_dir=tmp_path, server={"webhook_url": hook.url})
        results = Results(settings, db, Metrics())
        for state in runs:
            kept = Result(id="one", workflow_id="one-1", state=state, alert_keys=[])
            for channel in await results.keep(kept):
                await results.deliver(Post(id="one", channel=channel))
        entry = Listing(db, "", "", "default").entry("one")
    heard = [(body["revision"], body["failure_mode"]) for body in hook.bodies("/")]
    assert heard == [(1, None), (2, "drive_slow")]
    assert (entry.verdict, entry.status) == ("identified", "done")
    assert entry.problems == ["A later run, with more alerts, did not finish."]


async def test_sources_and_tokens_are_counted_and_a_dead_channel_is_retried(tmp_path, dead_address):
    state = result(
        coverage={"sources": [{"name": "prometheus", "status": "failed"}]},
        llm={"nodes": [{"node": "04", "model": "m", "prompt_tokens": 70, "reply_tokens": 5}]},
    )
    dead = {"slack_url": f"http://{dead_address}/slackpath"}
    metrics = Metrics()
    with open_database(tmp_path) as db:
        results = Results(Settings(data_dir=tmp_path, server=dead), db, metrics)
        await results.keep(Result(id="one", workflow_id="one-1", state=state, alert_keys=[]))
        with pytest.raises(DeliveryError, match=r"^slack could not be reached: \w+$") as raised:
            await results.deliver(Post(id="one", channel="slack"))
    assert not raised.value.final
    value = metrics.registry.get_sample_value
    assert value("rca_source_failures_total", {"source": "prometheus", "status": "failed"}) == 1
    assert value("rca_llm_tokens_total", {"model": "m", "kind": "prompt"}) == 70


def test_a_bad_address_is_refused_at_the_start():
    with pytest.raises(ValidationError, match="not an http or https address"):
        ServerSettings(slack_url="hooks.slack.com/services/T0/B0/x")
