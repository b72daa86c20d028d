"""Questions about a stored run, by rule and with a model."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rca.catalog import load_catalog
from rca.reason.answers import answer
from rca.runs.store import Store
from rca.sources.fake.demo import demo_document
from testbed.chat import Http, by_topic
from testbed.command import Command
from testbed.direct import investigate
from tests.llm.snapshots import billing


@pytest.fixture(scope="module")
def state():
    return investigate(demo_document("slow_drive"))


def told(state, question):
    statements = answer(state, question, load_catalog())
    return " ".join(s.text for s in statements), {id_ for s in statements for id_ in s.cites}


@pytest.mark.parametrize("question", ["why not the network?", "왜 네트워크 문제가 아닌가요?"])
def test_a_rival_is_shown_with_what_ruled_it_out(state, question):
    rival = next(h for h in state.hypotheses if h.layer == "network")
    text, cites = told(state, question)
    assert text.startswith(f"This was ruled out: {rival.description}")
    assert {rival.id, rival.contradicting_evidence[0]} <= cites
    assert "Ready" not in text


def test_what_was_never_weighed_is_not_called_ruled_out(state):
    assert "neither shown nor ruled out" in told(state, "why not dns?")[0]


def test_an_entity_gets_its_own_evidence(state):
    drive = state.hypotheses[0].entity
    _, cites = told(state, f"what do you know about {drive.name.upper()}?")
    subjects = {item.subject for item in state.evidence if item.id in cites}
    assert drive.key in subjects


def test_what_was_not_checked_is_listed(state):
    state = state.model_copy(deep=True)
    state.coverage.not_checked.append("Kernel logs")
    assert "Not checked: Kernel logs" in told(state, "what didn't you check?")[0]


def test_an_id_is_explained_or_said_not_to_exist(state):
    assert state.evidence[0].summary in told(state, f"what is {state.evidence[0].id.lower()}?")[0]
    assert told(state, "why not HYP-999")[0] == "This run has no HYP-999."


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["why not", "disk", "when", "EV-001", "영향"]) | st.text()))
def test_any_question_gets_an_answer_whose_ids_exist(state, words):
    text, cites = told(state, " ".join(words))
    parts = (*state.evidence, *state.hypotheses, *state.actions, *state.symptoms)
    assert text
    assert cites <= {part.id for part in parts}


@pytest.fixture
def stored(tmp_path):
    snapshot = billing(tmp_path / "snapshot")
    state = investigate(snapshot)
    state.workflow.run_id = "run-1"
    with Command(tmp_path) as rca:
        Store(rca.data_dir).save(state)
        yield rca, snapshot


@pytest.mark.slow
def test_the_model_looks_more_up_and_only_its_checked_sentences_are_shown(stored, chat):
    def reply(asked):
        line = next((line for line in asked.facts.splitlines() if "rate_table" in line), "")
        if not line:
            return {"lookups": [{"kind": "object", "name": "cm/billing", "namespace": "shop"}]}
        cites = [line.split()[0]]
        lies = [("It has 450 rows.", cites), ("It is empty.", ["EV-999"])]
        said = [("The table is set to rates-2019.", cites), *lies]
        return {"answer": [{"text": text, "evidence": ids} for text, ids in said]}

    rca, snapshot = stored
    chat.answer = by_topic(ask=reply)
    model = ("--model", "small", "--model-url", chat.url)
    done = rca("ask", "INC-7", "which table does it use?", "--from", snapshot, "--json", *model)
    result = json.loads(done.stdout)
    assert [s["text"] for s in result["answer"]] == ["The table is set to rates-2019."]
    assert "rate_table: rates-2019" in result["evidence"][0]["raw"]
    assert "2 of the model's sentences" in done.stderr


@pytest.mark.slow
def test_the_rules_answer_when_the_model_fails(stored, chat):
    rca, _ = stored
    chat.answer = lambda asked: Http(401)
    done = rca("ask", "INC-7", "what happened?", "--model", "small", "--model-url", chat.url)
    assert "answered without the model" in done.stderr
    assert done.stdout == rca("ask", "INC-7", "what happened?").stdout != ""
