"""What every format must say."""

from datetime import timedelta, timezone

import pytest

from rca.report.notes import MODEL_COMMAND
from rca.report.reach import headroom
from rca.state import ErasureSet, NodeUse, SourceCoverage
from tests.report import states
from tests.report.reading import in_browser, in_terminal, in_ticket


@pytest.fixture(params=[in_terminal, in_ticket, in_browser])
def read(request):
    return request.param


def test_cause_confidence_and_first_action_come_before_the_detail(read):
    text = read(states.identified())
    for part in (states.CAUSE, "HIGH", "Read the drive's error log.", states.COMMAND):
        assert text.index(part) < text.index("Writes take 140 ms")


def test_the_most_urgent_action_is_first_wherever_it_is_listed(read):
    state = states.identified()
    state.actions.reverse()
    assert read(state).split("Do first")[1].lstrip(": ").startswith("Read the drive's")


def test_two_faults_are_two(read):
    opening = read(states.two_faults()).split("Do first")[0]
    assert "2 separate faults" in opening
    assert states.CAUSE in opening
    assert "Node store-1 loses packets." in opening


@pytest.mark.parametrize(
    ("make", "headline"),
    [(states.inconclusive, "Cause not established"), (states.healthy, "No fault found")],
)
def test_other_verdicts_claim_no_cause(read, make, headline):
    text = read(make())
    assert headline in text
    assert make().rca.root_cause in text
    assert "Cause identified" not in text


def test_a_clean_bill_of_health_lists_what_was_not_checked(read):
    assert "Cilium" in read(states.healthy()).split("Not checked")[1]


def test_an_unfinished_run_names_its_node_and_claims_no_confidence(read):
    text = read(states.unfinished())
    assert "did not finish" in text
    assert "03 Evidence Extractor: metrics.json: not JSON" in text
    assert "LOW" not in text


def test_a_waiting_run_says_what_to_collect(read):
    state = states.inconclusive()
    state.workflow.status, state.confidence.missing = "waiting", []
    state.hypotheses[0].missing_evidence = ["The controller's event log"]
    assert "The controller's event log" in read(state).split("Missing", 1)[1]


def test_a_failed_source_is_named(read):
    state = states.identified()
    state.coverage.sources.append(SourceCoverage(name="logs", status="failed", detail="HTTP 503"))
    assert "Source logs failed: HTTP 503" in read(state)


def test_nodes_without_the_model_are_named_and_the_reason_is_given_once(read):
    state = states.identified()
    state.llm.unavailable = "The key was refused"
    state.llm.nodes = [
        NodeUse(node=node, model="m", error=state.llm.unavailable)
        for node in ("04 Symptom Analyzer", "15 Causal Analyzer")
    ]
    text = read(state)
    assert "Ran without the model: 04 Symptom Analyzer, 15 Causal Analyzer" in text
    assert text.count("The key was refused") == 1


def test_dropped_claims_and_assumptions_are_stated(read):
    state = states.identified()
    state.llm.nodes = [NodeUse(node=n, model="m", calls=1, dropped_claims=2) for n in ("04", "09")]
    state.coverage.notes = ["Times with no offset were read in Asia/Seoul"]
    assert "Dropped 4 claims" in read(state)
    assert "were read in Asia/Seoul" in read(state)


def test_a_command_by_the_model_is_marked_wherever_it_is_shown(read):
    state = states.identified()
    assert MODEL_COMMAND not in read(state)
    state.actions[0].author = "model"
    assert read(state).count(f"{MODEL_COMMAND} {states.COMMAND}") == read(state).count(
        states.COMMAND
    )
    assert MODEL_COMMAND in read(state)


@pytest.mark.parametrize("read", [in_ticket, in_browser])
def test_an_irrelevant_passage_stays_out_even_if_cited(read):
    text = read(states.identified())
    assert "Slow drives" in text
    assert "Rotating keys" not in text
    assert "RAG-002" not in text


@pytest.mark.parametrize("read", [in_ticket, in_browser])
def test_a_command_quoted_in_a_sentence_loses_its_backticks(read):
    state = states.identified()
    state.confidence.missing = ["The output of `smartctl --all <device>`."]
    assert "The output of smartctl --all <device>." in read(state)


@pytest.mark.parametrize("read", [in_ticket, in_browser])
def test_times_are_in_the_zone_of_the_incident(read):
    state = states.identified()
    state.incident.timestamp = state.incident.timestamp.astimezone(timezone(timedelta(hours=9)))
    assert "2026-03-04 19:19 UTC+09:00" in read(state)
    assert "19:18:20 Writes slow down" in read(state)


@pytest.mark.parametrize(
    ("online", "nodes", "words"),
    [
        (16, 1, "can lose 3 more drives or 1 node"),
        (14, 0, "can lose 1 more drive but no whole node"),
        (14, None, "can lose 1 more drive"),
        (13, 0, "stops taking writes if it loses one more drive"),
        (12, 0, "has lost write quorum"),
        (11, 0, "has lost read and write quorum"),
    ],
)
def test_headroom(online, nodes, words):
    quorums = {"name": "0", "drives": 16, "read_quorum": 12, "write_quorum": 13}
    spare = {"drives_to_spare": online - 13, "nodes_to_spare": nodes}
    assert headroom(ErasureSet(online=online, **quorums, **spare)) == words


def test_the_change_that_led_to_it_and_the_recovery_are_shown(read):
    text = read(states.after_a_change())
    assert "The limit of api was lowered" in text
    assert "led to the fault" in text
    assert "The symptoms ended at 10:23:20 UTC. Just before that: the limit of api was" in text


@pytest.mark.parametrize("read", [in_ticket, in_browser])
def test_every_change_is_listed_and_those_that_matter_are_on_the_timeline(read):
    changes, _, timeline = read(states.after_a_change()).rpartition("Timeline")
    assert "limits.memory: 2Gi → 128Mi" in changes
    assert "Helm" in changes
    assert "banner" in changes
    assert "banner" not in timeline
    order = ["was lowered", "Writes slow down", "was raised", "The symptoms ended"]
    assert sorted(order, key=timeline.index) == order


def test_the_path_other_trouble_and_the_models_lines_are_shown(read):
    state = states.after_a_change()
    state.changes = []
    text = read(state)
    assert "web → api → /mnt/d2 on store-3" in text
    assert "A notebook crashes" in text.rsplit("Also seen", 1)[1]
    assert "PUT: timeout" in text.split("Do first")[0]


def test_with_no_cause_the_suspect_is_named(read):
    assert states.CAUSE[:40] in read(states.inconclusive()).split("Best lead")[1]


def test_the_timezone_setting_moves_every_time_but_those_in_a_quotation(read):
    state = states.after_a_change()
    state.options.timezone = "Asia/Seoul"
    state.rca.root_cause = "Since 23:59 UTC it logs “down at 23:59 UTC”."
    text = read(state)
    assert "2026-03-04 19:19 Asia/Seoul" in text
    assert "19:17:30" in text
    assert "Since 08:59 Asia/Seoul it logs “down at 23:59 UTC”." in text


@pytest.mark.parametrize("read", [in_ticket, in_browser])
@pytest.mark.parametrize(("cluster", "said"), [("none", "Nothing"), ("unknown", "Not known")])
def test_nothing_is_affected_only_if_that_was_measured(read, cluster, said):
    state = states.healthy()
    state.impact.cluster = cluster
    assert f"Affected {said}" in read(state)


@pytest.mark.parametrize("read", [in_ticket, in_browser])
def test_a_count_that_differs_from_its_citation_says_why(read):
    state = states.identified()
    state.impact.erasure_sets[0].reported_online = 8
    assert "MinIO itself still counts 8 online" in read(state)


@pytest.mark.parametrize("read", [in_ticket, in_browser])
def test_the_description_and_each_alert_are_given(read):
    state = states.identified()
    alert = {"source": "alertmanager", "name": "NodeDown", "value": "firing", "raw": "It is down."}
    state.events[0] = state.events[0].model_copy(update=alert)
    assert "Uploads are slow." in read(state).split("As reported")[1]
    assert "NodeDown (store-3, firing, 10:18:20): It is down." in read(state)
