"""The menu from which the model asks for more, on a snapshot."""

from datetime import datetime

import pytest

from rca.catalog import load_catalog
from rca.llm.evidence_text import observation
from rca.lookups.later import look_up_later
from rca.settings import Settings
from rca.state.llm import Lookup
from testbed.chat import by_topic, proposal
from testbed.direct import investigate
from tests.llm.incidents import run
from tests.llm.snapshots import SECRET, billing

CAUSE = "billing is set to the table rates-2019, which has no rate for today."


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    return billing(tmp_path_factory.mktemp("snapshot"))


@pytest.fixture(scope="module")
def look_up(snapshot):
    state = investigate(snapshot)

    def one(kind, name, **more):
        asked = Lookup(kind=kind, name=name, namespace="shop", **more)
        found = look_up_later(state, [asked], snapshot, Settings(), load_catalog())
        assert SECRET not in found.model_dump_json()
        assert not {item.id for item in found.evidence} & {item.id for item in state.evidence}
        texts = [*map(observation, found.evidence), *(p.title for p in found.passages)]
        return "\n".join(texts) or found.lookups[0].outcome

    return one


@pytest.mark.parametrize(
    ("kind", "name", "phrase", "has", "lacks"),
    [
        ("object", "ConfigMap/billing", "", "rate_table: rates-2019", "apiVersion"),
        ("object", "cm/billing", "rate", "rates-2019", "EUR"),
        ("object", "workload/billing", "region", "REGION=south", "image"),
        ("object", "configmap/tariffs", "", "tariffs does not exist", "not collected"),
        ("object", "configmaps", "", "Those that exist: billing", "does not exist"),
        ("object", "Ingress/billing", "", "not collected", "does not exist"),
        ("log", "billing", "RELOADED", "reloaded settings", "invoice"),
        ("log", "billing-0/app", "", "no rate today", "invoice 3"),
        ("log", "billing", ".*", "none of its 30 lines", "invoice"),
        ("log", "mailer", "", "no log of it", "invoice"),
        ("series", "tray_depth", "", "tray_depth: 0 ->", "no such"),
        ("series", "tray", "", "there are tray_depth", "->"),
        ("changes", "billing", "", "no change", "not collected"),
        ("runbooks", "out of inodes", "", "No free inodes", "no runbook"),
    ],
)
def test_each_lookup_gives_what_was_asked_or_says_why_not(look_up, kind, name, phrase, has, lacks):
    found = look_up(kind, name, phrase=phrase)
    assert has in found
    assert lacks not in found


def test_a_log_around_a_time_has_the_nearest_line_of_each_kind(look_up):
    assert "invoice 7" in look_up(
        "log", "billing", around=datetime.fromisoformat("2026-05-04T10:07Z")
    )


async def test_what_the_model_asks_for_can_carry_the_verdict(chat, snapshot):
    def hypotheses(asked):
        lines = {line.split()[0]: line for line in asked.facts.splitlines() if " | " in line}
        words = ("rate_table: rates-2019", "no rate today")
        quotes = {id_: quote for quote in words for id_, line in lines.items() if quote in line}
        if len(quotes) < 2:
            return {"lookups": [{"kind": "object", "name": "ConfigMap/billing"}]}
        return {"hypotheses": [proposal("billing", CAUSE, quotes)]}

    state = await run(chat, snapshot, by_topic(hypotheses=hypotheses))
    assert (state.rca.root_cause, state.workflow.iteration) == (CAUSE, 2)
    first = next(asked for asked in chat.asked if asked.topic == "hypotheses")
    assert "REGION=south" in first.facts
    assert SECRET not in state.model_dump_json() + "".join(asked.sent for asked in chat.asked)


async def test_a_model_that_always_wants_more_gets_three_rounds(chat, snapshot):
    def more(asked):
        return {"lookups": [{"kind": "log", "name": "billing", "phrase": f"x{len(chat.asked)}"}]}

    state = await run(chat, snapshot, by_topic(hypotheses=more))
    asked = [asked for asked in chat.asked if asked.topic == "hypotheses"]
    assert (len(asked), state.workflow.iteration, state.llm.pending) == (3, 3, [])
    assert "none of its 30 lines matches" in asked[1].facts
    assert "Nothing more can be fetched" in asked[2].system
