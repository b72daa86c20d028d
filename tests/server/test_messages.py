"""What the channels are told."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from rca.server.messages import compose, for_slack, inert
from rca.settings import Settings
from rca.settings.server import ServerSettings
from tests.server.desk import result

SETTINGS = Settings(server={"public_url": "http://rca"})
PIECES = ["<", ">", "!channel", "@", "here", "https", "://", "www", ".", "x", "|", "](", " ", "&"]
LIVE = re.compile(r"<\S|(?<!\w)@\w|://|\bwww\.|\]\(")


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_mention_or_link_survives(text):
    assert not LIVE.search(inert(text))


def test_ordinary_text_is_left_alone():
    text = "kubectl get pod db-0 -o json > pod.json; latency < 5 ms on app@sha256:0a1b"
    assert inert(text) == text


def test_slack_gets_only_our_links_no_mention_and_nothing_over_its_limits():
    text = "<!channel> @here <https://elsewhere.example|click> *now* & " * 200
    message = compose(result(text=text), SETTINGS, investigation="one", title=text, about=text)
    slack = for_slack([message], SETTINGS)
    *told, links = [block["text"] for block in slack["blocks"]]
    assert links["type"] == "mrkdwn"
    assert re.findall(r"<(.*?)\|", links["text"]) == [
        "http://rca/investigations/one/report.html",
        "http://rca/investigations/one/",
    ]
    assert {each["type"] for each in told} == {"plain_text"}
    assert len(told[0]["text"]) <= 150
    assert max(len(each["text"]) for each in told) <= 3000
    assert not re.search("[<>]", json.dumps([told, slack["text"]]))
    assert not LIVE.search(message.model_dump_json(exclude={"link", "page"}))


def test_a_list_too_long_for_slack_is_counted_and_linked():
    state = result(cause="drive_slow")
    messages = [
        compose(state, SETTINGS, investigation=f"INC-{n}", title="Slow", about="node a&b")
        for n in range(1000)
    ]
    texts = [block["text"]["text"] for block in for_slack(messages, SETTINGS)["blocks"]]
    listed = re.findall(r"INC-\d+ · Slow · node a&amp;b\n", "".join(texts))
    assert max(map(len, texts)) <= 3000
    assert texts[-2] == f"And {1000 - len(listed)} more"
    assert "http://rca/?same_cause_as=INC-0" in texts[-1]


def test_a_bad_address_is_refused_at_the_start():
    with pytest.raises(ValidationError, match="not an http or https address"):
        ServerSettings(slack_url="hooks.slack.com/services/T0/B0/x")
