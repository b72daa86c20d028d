import json
import time
from datetime import UTC, datetime

import pytest
import yaml

from rca.errors import InputError
from rca.sources.files.reading import open_source, parse_documents
from rca.state import State
from rca.state.document import safe_name
from rca.state.raw import Scope

ITEM = {
    "id": "EV-001",
    "type": "metric",
    "source": "prometheus",
    "timestamp": "2026-09-28T10:20:00",
    "entity": "kr01-aistor-dn03",
    "name": "node_disk_io_time",
    "value": 0.91,
    "unit": "",
    "raw": "",
    "reliability": "HIGH",
}
INCIDENT = {
    "incident": {"id": "INC-1", "timestamp": "", "severity": "P1", "scenario": "slow_drive"},
    "environment": {"cluster": "서울-1", "kubernetes_version": "1.33.x", "region": ""},
    "target": {"namespace": "storage", "node": "kr01-aistor-dn03", "ip": ""},
    "evidence": {"events": [], "logs": [], "metrics": [ITEM]},
    **{key: [] for key in ("symptoms", "timeline", "hypotheses", "causal_chain", "actions")},
    **{key: {} for key in ("impact", "confidence", "rca")},
    "rag": {"queries": [], "initial_results": []},
    "workflow": {"iteration": 0, "status": "", "started_at": "", "completed_at": ""},
}
MOMENT = datetime(2026, 9, 28, 10, 20, tzinfo=UTC)


def with_item(**changes):
    return INCIDENT | {"evidence": {"metrics": [ITEM | changes]}}


def test_a_filled_in_state_template_loads(load):
    document = load(INCIDENT, zone="Asia/Seoul")
    (item,) = document.metrics
    assert (item.id, item.value) == ("EV-001", 0.91)
    assert item.timestamp.isoformat() == "2026-09-28T10:20:00+09:00"
    assert document.notes == [
        "Times with no offset were read in the configured zone, Asia/Seoul (UTC+09:00)."
    ]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (json.dumps(INCIDENT, ensure_ascii=False).encode("utf-8-sig"), "a.json"),
        (json.dumps(INCIDENT, ensure_ascii=False).encode("utf-16"), "a.json"),
        (yaml.dump(INCIDENT, allow_unicode=True).replace("\n", "\r\n").encode("utf-16"), "a.yml"),
        (yaml.dump(INCIDENT), "standard input"),
        (json.dumps(INCIDENT, indent="\t"), "standard input"),
        ([INCIDENT], "a.json"),
        (INCIDENT | {"evidence": None, "Metrics": [ITEM]}, "a.json"),
        (INCIDENT | {"evidence": [ITEM]}, "a.json"),
        (with_item(type="METRIC", reliability="high", value=" 0.91", id="EV-001 "), "a.json"),
        (with_item(type=None), "a.json"),
    ],
)
def test_another_spelling_gives_the_same_document(load, content, name):
    assert load(content, name) == load(INCIDENT)


@pytest.mark.parametrize(
    "written",
    [
        *("2026-09-28T10:20:00Z", "2026-09-28T19:20:00.000000000+09:00", "2026-09-28t10:20z"),
        *("2026-09-28 05:20:00 -0500", "2026-09-28 19:20:00 +0900 KST", "2026/9/28 19:20 KST"),
        *("2026. 9. 28. 오후 7:20:00", "2026-09-28 7:20 PM", "20260928T102000Z"),
        *("Mon, 28 Sep 2026 10:20:00 GMT", "2026-09-28 19:20 UTC+9"),
        *(1790590800, 1790590800.0, "1790590800000", 1790590800 * 10**9),
    ],
)
def test_times(load, written):
    assert load(with_item(timestamp=written), zone="Asia/Seoul").metrics[0].timestamp == MOMENT


def test_the_machine_zone_is_the_default(load, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5")
        time.tzset()
        document = load(with_item(timestamp="2026-09-28 05:20"), zone="")
    time.tzset()
    assert document.metrics[0].timestamp == MOMENT
    assert "this machine's zone (UTC-05:00)" in document.notes[0]


def test_yaml_does_not_turn_names_into_numbers(load):
    text = "incident: {id: 0012}\nenvironment: {kubernetes_version: 1.30, region: no}"
    document = load(text, "a.yaml")
    assert document.incident.id == "0012"
    assert (document.environment.kubernetes_version, document.environment.region) == ("1.30", "no")


def test_yaml_anchors_and_several_documents():
    text = b"metrics:\n- &a {name: up, value: 1}\n- {<<: *a, value: 0}\n---\nlogs: [disk full]\n"
    first, second = parse_documents(text, "a.yaml")
    assert [(item.name, item.value) for item in first.metrics] == [("up", 1), ("up", 0)]
    assert second.logs[0].raw == "disk full"


@pytest.mark.parametrize(
    ("written", "value", "unit"), [("91%", 91, "%"), ("NaN", None, ""), ("down", "down", "")]
)
def test_metric_values(load, written, value, unit):
    (item,) = load(with_item(value=written)).metrics
    assert (item.value, item.unit) == (value, unit)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"incident": {"id": "a",}}', "line 1, column 2\\d, at .*: not valid JSON"),
        ("", "is empty"),
        ('{"logs": ["a"], "logs": []}', "the key 'logs' appears twice"),
        (b'{"incident": "\xff"}', "not UTF-8"),
        ('{"kind": "Pod"}', "not an incident or an alert"),
        ("[]", "holds no incident"),
        ({"incident": {"severity": ["P1"]}}, "incident.severity: Input should be a valid string"),
        ({"incident": {"scenario": "meteor"}}, "incident.scenario: unknown scenario 'meteor'"),
        ({"incident": {"timestamp": "01/02/2026 10:20"}}, "incident.timestamp: .*year first"),
        ({"incident": {"timestamp": "2026-09-28"}}, "incident.timestamp: .*time of day"),
        ({"incident": {"timestamp": "2026-09-28 10:20 CST"}}, "CST is ambiguous"),
        ({"incident": {"timestamp": 20260928}}, "not a Unix time"),
        ({"incident": {"logs": ["a"]}}, "incident.logs: belongs at the top level"),
        ({"incident": {}, "namespace": "a"}, "namespace: belongs under target"),
        ({"incident": {}, "metrcs": [ITEM]}, "metrcs: unknown key; did you mean metrics"),
        ({"evidence": {"traces": [ITEM]}}, "evidence.traces: unknown key"),
        ({"logs": [{"raw": "a", "entitiy": "b"}]}, r"logs\[0\].entitiy: .*did you mean entity"),
        ({"logs": [{"line": "a"}]}, r"logs\[0\]: says nothing"),
        ({"logs": "a"}, "logs: expected a list"),
        (with_item(value="1,234"), r"metrics\[0\].value: a comma is ambiguous"),
        (with_item(reliability="sure"), r"metrics\[0\].reliability: .*'HIGH'"),
        (INCIDENT | {"logs": [ITEM]}, r"metrics\[0\].id: 'EV-001' is also the id of logs\[0\]"),
        (with_item(id="HYP-001"), r"metrics\[0\].id: HYP ids are for the report's own use"),
        (with_item(subject="node//dn03") | {"schema_version": 1}, "a result, not an incident"),
        (INCIDENT | {"schema_version": 99}, "schema_version"),
    ],
)
def test_bad_input_names_the_file_the_field_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=f"^incident.json: .*{message}[^\n]*$"):
        load(content)


def test_half_an_emoji_is_replaced(load):
    document = load({"logs": ["whole \U0001f4be, half \ud83d, escaped \\ud83d"]})
    assert document.logs[0].raw == "whole \U0001f4be, half \ufffd, escaped \\ud83d"


def test_an_unknown_key_is_reported(load):
    document = load({"incident": {"owner": "kim"}, "traces": [1]})
    assert document.notes[0].endswith("not read: traces, incident.owner.")


def test_secrets_are_gone_once_parsed(load):
    incident = {"description": "password=s3cr3t-1", "labels": {"api_token": "s3cr3t-2"}}
    events = [{"name": "MINIO_ROOT_PASSWORD", "value": "s3cr3t-3"}]
    assert "s3cr3t" not in load({"incident": incident, "events": events}).model_dump_json()


def test_a_state_with_unjudged_evidence_loads(load):
    document = load(INCIDENT)
    state = State(**{name: value for name, value in document if name != "notes"})
    assert load(state.model_dump_json()) == document.model_copy(update={"notes": []})


def test_an_incident_with_no_id_gets_a_stable_one(load):
    incident = {"incident": {"alertName": "Disk slow", "timestamp": "2026-09-28T10:20:00Z"}}
    made = load(incident).incident.id
    assert made.startswith("Disk-slow-20260928-")
    assert made == load(yaml.dump(incident), "other.yaml").incident.id
    assert made != load(incident | {"logs": ["a"]}).incident.id


def test_items_keep_their_ids_and_the_others_get_one(load):
    document = load({"logs": ["a", {"id": "EV-001", "raw": "b"}]})
    raw = open_source(None, document).collect(Scope(incident=document.incident))
    assert [item.id for item in raw.given] == ["EV-002", "EV-001"]


def test_an_id_is_never_a_path():
    ids = ["../../etc/passwd", "a/b", "a\\b", "a b", "a-b", "..", "", "-rf", "한" * 300, "장애-1"]
    names = [safe_name(incident_id) for incident_id in ids]
    assert len(set(names)) == len(ids)
    assert all(
        n[0] not in ".-" and not set(n) & set("/\\") and len(n.encode()) < 200 for n in names
    )
    assert {"a-b", "장애-1"} < set(names)
