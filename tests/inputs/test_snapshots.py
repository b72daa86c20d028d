import json
import shutil

import pytest
import yaml

from rca.errors import InputError
from rca.sources.files.reading import read_input
from rca.sources.files.snapshot_logs import MAX_LINE

POD = {"metadata": {"name": "api-0", "namespace": "shop"}, "spec": {"nodeName": "n1"}}
LOG = """\
==== START logs for container init of pod shop/api-0 ====
2026-09-28T10:20:00.500000000Z   indented\r
2026-09-28T10:20:01.000000000Z \n\
==== END logs for container init of pod shop/api-0 ====
==== START logs for container app of pod shop/api-0 ====
2026-09-28T19:20:02 a time with no zone is the program's own
Time: 10:20:03 UTC 09/28/2026
Error: 디스크 full
no line end==== END logs for container app of pod shop/api-0 ====
==== START logs for container proxy of pod shop/api-0 ====
Request log error: the server rejected our request for an unknown reason
==== END logs for container proxy of pod shop/api-0 ====
"""


def reply(*values, **more):
    result = [{"metric": {"__name__": "up", "job": "a"}, "values": list(values)}]
    return {"status": "success", "data": {"resultType": "matrix", "result": result}, **more}


DUMP = {
    "nodes.json": {"kind": "NodeList", "items": [{"metadata": {"name": "n1"}}]},
    "shop/pods.json": {"kind": "PodList", "items": [POD]},
    "shop/replication-controllers.json": {"items": []},
    "shop/events.json": {"kind": "EventList", "items": None},
    "shop/api-0/logs.txt": LOG,
    "metrics.json": reply([10, "1"], [20, "0"]),
}


def test_objects_are_keyed_by_plural_kind_and_namespace(folder, collect):
    raw = collect(folder(DUMP))
    assert raw.objects == {
        "nodes": {"": [{"metadata": {"name": "n1"}}]},
        "pods": {"shop": [POD]},
        "replicationcontrollers": {"shop": []},
        "events": {"shop": []},
    }
    assert raw.coverage.read == {"objects": 2, "series": 1, "log lines": 5}


def test_lists_saved_by_hand_go_by_what_they_hold(folder, collect):
    pod, policy = POD | {"kind": "Pod"}, POD | {"kind": "NetworkPolicy"}
    files = {"pods.json": {"items": [pod]}, "all.json": {"kind": "List", "items": [pod, policy]}}
    assert collect(folder(files)).objects == {
        "pods": {"shop": [pod]},
        "networkpolicies": {"shop": [policy]},
    }


def test_yaml_output_keeps_its_types(folder, collect):
    status = {"ready": True, "restartCount": 3, "port": "80", "startTime": "2026-09-28T10:20:00Z"}
    pod = POD | {"status": status}
    raw = collect(folder({"shop/pods.yaml": yaml.dump({"items": [pod]})}))
    assert raw.objects["pods"]["shop"] == [pod]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_log_lines(folder, collect, encoding):
    raw = collect(folder(DUMP | {"shop/api-0/logs.txt": LOG.encode(encoding)}))
    assert [(line.stream.container, line.time, line.text) for line in raw.logs] == [
        ("init", 1790590800.5, "  indented"),
        ("app", 1790623202, "2026-09-28T19:20:02 a time with no zone is the program's own"),
        ("app", 1790590803, "Time: 10:20:03 UTC 09/28/2026"),
        ("app", 1790590803, "Error: 디스크 full"),
        ("app", None, "no line end"),
    ]
    assert {line.stream.node for line in raw.logs} == {"n1"}
    assert raw.coverage.not_checked == ["Logs that kubectl could not get: 1"]


def test_a_previous_log_with_no_markers_a_long_line_and_binary_bytes(folder, collect):
    raw = collect(folder({"shop/api-0/logs.previous.txt": b"x" * 200_000 + b"\nbad \xff\n"}))
    assert [line.text for line in raw.logs] == ["x" * MAX_LINE, "bad \ufffd"]
    stream = raw.logs[0].stream
    assert (stream.namespace, stream.pod, stream.previous) == ("shop", "api-0", True)
    assert raw.coverage.cut == ["Log lines cut at 65,536 characters: 1"]


def test_a_hosts_journal_with_a_flood(folder, collect):
    log = (
        "==== START logs for container kernel of pod _nodes/n1 ====\n"
        "2026-09-28T10:20:00Z I/O error\n==== REPEATS 900 until 2026-09-28T10:21:00Z ====\n"
    )
    (line,) = collect(folder({"_nodes/n1/logs.txt": log})).logs
    assert line.stream[:4] == ("", "", "kernel", "n1")
    assert line[1:] == (1790590800, "I/O error", 900, 1790590860)


def test_a_compact_reply_is_read_like_any_other(folder, collect):
    many = reply([1, "1"], warnings=["late"])
    many["data"]["result"] = [
        {"metric": {"__name__": f"m{n}", "odd": ']]},{"metric":'}, "values": [[n, "1"]] * (n % 4)}
        for n in range(1, 11)
    ]
    compact = json.dumps(many, separators=(",", ":"))
    assert collect(folder({"metrics.json": compact})) == collect(folder({"metrics.json": many}))
    for at in ('"m1"', '"m5"', '"m10"'):
        with pytest.raises(InputError, match=f"column {compact.index(at) + 1}, at '!'"):
            collect(folder({"metrics.json": compact.replace(at, "!")}))


def test_samples_are_finite_and_in_order(folder, collect):
    samples = [30, "3"], [10, "NaN"], [20, "2"], [20, "2"], [40, "+Inf"]
    (series,) = collect(folder({"metrics.json": reply(*samples)})).series
    assert series[:4] == ("up", {"job": "a"}, [20, 30], [2, 3])


@pytest.mark.parametrize(
    ("files", "gap"),
    [
        ({"metrics.json": reply([1, "1"], warnings=["store down"])}, "store down"),
        ({"metrics.json": {"status": "error", "error": "timeout"}}, "timeout"),
        ({"shop/pods.json": ""}, "pods.json is empty"),
    ],
)
def test_incomplete_data_cannot_vouch_for_health(folder, collect, files, gap):
    (source,) = collect(folder(DUMP | files)).coverage.gaps
    assert gap in source.detail


def test_what_is_absent_or_unread_is_said(folder, collect):
    coverage = collect(folder({"metrics.json": reply([1, "1"]), "sysctl.conf": "x"})).coverage
    assert coverage.not_checked == [
        "The snapshot has no Kubernetes objects",
        "The snapshot has no logs",
    ]
    assert "sysctl.conf" in coverage.notes[0]


@pytest.mark.parametrize("form", ["tar", "gztar", "xztar", "bztar", "zip"])
@pytest.mark.parametrize("top_folder", [True, False])
def test_an_archive_gives_what_its_folder_gives(folder, collect, form, top_folder):
    junk = {"shop/._pods.json": b"\0\5", "__MACOSX/nodes.json": b"\0", ".DS_Store": b"\0"}
    dump = folder(DUMP | junk)
    inside = (dump.parent, dump.name) if top_folder else (dump, ".")
    archive = dump.parent / shutil.make_archive(dump, form, *inside)
    packed, plain = collect(archive), collect(dump)
    packed.origin = plain.origin
    assert packed == plain
    assert read_input(archive) == read_input(dump)


def test_a_lone_namespace_is_not_taken_for_a_top_folder(folder, collect):
    raw = collect(folder({"shop/pods.json": {"items": [POD]}, "shop/services.json": {"items": []}}))
    assert raw.objects["services"] == {"shop": []}


def test_a_snapshot_with_no_incident_is_named_after_its_folder_and_content(folder):
    (one,), (other,) = (
        read_input(folder(files, name))
        for name, files in (("a/dump", DUMP), ("b/dump", DUMP | {"metrics.json": reply()}))
    )
    assert one.incident.id.startswith("dump-")
    assert one.incident.id != other.incident.id


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a/metrics.json": reply(), "b/metrics.json": reply()}, "more than one snapshot"),
        ({"photo.png": b"\0"}, "holds no incident, objects, logs"),
        ({"shop/pods.json": '{"items": [{'}, "shop/pods.json: line 1.*not valid JSON"),
        ({"shop/pods.json": {"items": [3]}}, r"shop/pods.json: items\[0\]"),
        ({"shop/pods.json": {"a": 1}}, "shop/pods.json: not API objects"),
        ({"metrics.json": reply([1, "high"])}, r"metrics.json: data.result\[0\]"),
        ({"incident.json": {"logs": 3}}, "incident.json: logs: expected a list"),
    ],
)
def test_a_bad_snapshot_names_the_file(folder, collect, files, message):
    with pytest.raises(InputError, match=message):
        collect(folder(files))
