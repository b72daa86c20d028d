"""Questions about changes and recovery, answered by rule."""

from datetime import UTC, datetime, timedelta

import pytest

from rca.catalog import load_catalog
from rca.detect.changes.listing import ChangeList
from rca.llm.text import estimate_tokens
from rca.mcp import digest
from rca.reason.answers import answer
from rca.state import Change, Incident, Rca, State, Window
from rca.state.confirmation import Confirmation

NOON = datetime(2030, 5, 1, 12, tzinfo=UTC)


def change(minute, summary, role="unrelated", **fields):
    time = NOON + timedelta(minutes=minute)
    return Change(time=time, object="Deployment/api", summary=summary, role=role, **fields)


@pytest.fixture
def state():
    return State(
        incident=Incident(id="INC-1"),
        rca=Rca(verdict="identified", root_cause="api runs out of memory."),
        changes=[
            change(0, "its limit was lowered", "led_to", who="Helm", undo="helm rollback api")
        ],
    )


def told(state, question):
    return " ".join(statement.text for statement in answer(state, question, load_catalog()))


@pytest.mark.parametrize("question", ["how do I roll it back?", "롤백은 어떻게 하나요?"])
def test_only_a_change_that_led_to_the_fault_is_offered_for_undoing(state, question):
    assert "`helm rollback api`" in told(state, question)
    state.changes[0].role = "followed"
    assert told(state, question).startswith("No change is known to have led to the fault")


def test_recovery_is_claimed_only_if_the_run_saw_it(state):
    assert "did not see the symptoms end" in told(state, "is it over?")
    state.rca.recovered_at = NOON + timedelta(minutes=6)
    state.changes.append(change(5, "its limit was raised", "ended"))
    assert "12:06:00 UTC: The symptoms ended. 12:05:00 UTC: its limit was raised" in told(
        state, "what fixed it?"
    )


def test_the_change_to_blame_is_not_crowded_out_by_later_ones(state):
    state.changes += (change(minute, f"label {minute} was set") for minute in range(1, 40))
    assert "made with Helm. That change led to the fault." in told(state, "who changed what?")


def test_a_confirmed_cause_comes_before_the_runs_own(state):
    state.confirmed = Confirmation(cause="A leak in the cache.", fix="Emptied it.")
    state.workflow.status = "completed"
    for text in (told(state, "what happened?"), digest.of_result(state)):
        assert text.index("A leak in the cache.") < text.index("api runs out of memory.")
    for question in ("how do I undo it?", "what should I do?"):
        assert "Fixed by: Emptied it." in told(state, question)
        assert "helm" not in told(state, question)


def test_an_agent_gets_a_short_list_of_changes_and_no_command_cut_short():
    changes = [change(n, f"label {n} was set", undo="kubectl " + "x" * 3000) for n in range(500)]
    text = digest.of_changes(ChangeList(window=Window(start=NOON, end=NOON), changes=changes))
    assert estimate_tokens(text) < 1500
    assert "label 498" in text
    assert "kubectl" not in text
