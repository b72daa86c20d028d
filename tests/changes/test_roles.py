"""What each change had to do with the fault, in recorded clusters."""

import pytest

from testbed.datasets import questions
from testbed.direct import investigate

pytestmark = pytest.mark.slow


def answer(name, id_):
    return investigate(next(q for q in questions(name) if q.id == id_).input())


@pytest.mark.parametrize(
    ("name", "id_", "words", "role"),
    [
        ("trials", "t04", "LOG_LEVEL=debug", "followed"),
        ("trials", "t05", "was restarted", "led_to"),
        ("trials", "t06", "checkout-config", "ended"),
        ("trials", "t07", "from 2Gi to 128Mi", "led_to"),
        ("trials", "t12", "rebooted", "led_to"),
        ("trials", "t13", "orders-egress", "led_to"),
        ("cluster-lab-dev", "qddf9536b", "format was removed", "led_to"),
    ],
)
def test_a_change_has_its_role(shared, name, id_, words, role):
    assert [c.role for c in answer(name, id_).changes if words in c.summary] == [role]


def test_an_incident_that_is_over_is_told_in_the_past_and_ends_no_sooner_than_its_fix(shared):
    state = answer("trials", "t08")
    (fix,) = (change for change in state.changes if change.role == "ended")
    assert state.rca.recovered_at >= fix.time
    assert "had been failing since a Helm upgrade" in state.rca.root_cause
