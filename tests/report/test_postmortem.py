import pytest

from rca.report import postmortem
from rca.state.confirmation import Confirmation
from testbed.command import ROOT, Command
from tests.report import states
from tests.report.reading import from_markdown


def sections(state, confirmed=None):
    state.confirmed = confirmed
    parts = postmortem.render(state).split("\n## ")[1:]
    titled = (part.split("\n", 1) for part in parts)
    return {title: " ".join(from_markdown(body).text.split()) for title, body in titled}


def test_an_incident_that_is_over_has_its_duration_its_changes_and_its_fix():
    written = sections(states.after_a_change())
    assert states.CAUSE in written["Summary"]
    assert "Duration: 5 min" in written["Impact and duration"]
    assert "The limit of api was lowered (led to the fault)" in written["Timeline (UTC)"]
    assert "Not confirmed yet" in written["Cause"]
    assert written["What fixed it"] == "10:19:45 The limit of api was raised"
    assert "Add an alert." in written["Follow-ups"]
    assert "A notebook crashes" in written["Follow-ups"]


def test_no_end_and_no_fix_are_invented():
    written = sections(states.identified())
    assert "At least 90 s" in written["Impact and duration"]
    assert "The data does not show it" in written["What fixed it"]


def test_a_correction_replaces_the_cause_and_the_advice_that_followed_from_it():
    written = sections(
        states.identified(), Confirmation(cause="A cable was loose", fix="Reseated it.")
    )
    assert written["Summary"].startswith("A cable was loose.")
    assert written["Cause"].startswith("Confirmed cause: A cable was loose.")
    assert "The drive stalls" not in written["Cause"]
    assert written["What fixed it"] == "Reseated it."
    assert "Add an alert." not in written["Follow-ups"]


def test_a_confirmed_cause_keeps_its_chain():
    written = sections(states.identified(), Confirmation(cause=states.CAUSE))
    assert written["Cause"].startswith(f"Confirmed cause: {states.CAUSE}")
    assert "The drive stalls" in written["Cause"]


@pytest.mark.parametrize("make", states.ALL)
def test_any_result_has_one(make):
    assert {"Summary", "Cause"} <= sections(make()).keys()


@pytest.mark.slow
def test_a_stored_result_is_written_up_with_its_confirmation_in_either_language(tmp_path):
    with Command(tmp_path, RCA_KNOWLEDGE__EMBEDDING__MODEL="none") as rca:
        korean = rca("investigate", ROOT / "examples/incident.yaml", "--language", "ko")
        assert "가득 찼습니다" in korean.stdout, korean.stderr
        assert rca("confirm", "INC-20260928-002", "--fix", "Removed a core dump").returncode == 0
        english = rca("show", "--postmortem", "--language", "en", "--timezone", "UTC").stdout
        assert "**Confirmed cause:** Drive" in english
        assert "Removed a core dump" in english
        assert "2026-09-28 01:30 UTC" in english
        assert "**확정된 원인:**" in rca("show", "--postmortem").stdout
        refused = rca("show", "--language", "sv")
        assert (refused.returncode, "en or ko" in refused.stderr) == (2, True)
