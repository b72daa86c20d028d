"""`rca scan`: each fault once, the worst first, and what is about to break."""

import json
import time
from datetime import timedelta

import pytest

from rca.catalog import load_catalog
from rca.catalog.locale import translator
from rca.errors import InputError
from rca.reason.scan import scan
from rca.reason.scan.reading import scan_capture, scan_cluster
from rca.report.scan import ScanView, html, lines, markdown
from rca.settings import Settings
from rca.state import Incident
from rca.state.raw import Raw, Scope, Series
from testbed.command import Command
from testbed.datasets import questions
from testbed.outage import cluster_with_faults, stamp

NOW = 1790590800
MESS = ("dev/", "batch/import-legacy")  # in every recording


def scanned(objects=None, series=(), namespaces=()):
    raw = Raw("snapshot", objects or cluster_with_faults(1, 0, NOW), list(series))
    return scan(raw, Scope(incident=Incident()), list(namespaces), load_catalog(), Settings())


def falling(name, labels, start, end):
    times = [NOW - 1800 + 30 * n for n in range(61)]
    return Series(name, labels, times, [start + (end - start) * n / 60 for n in range(61)])


def volume(start, end):
    labels = {"namespace": "team-0", "persistentvolumeclaim": "data"}
    return [
        falling("kubelet_volume_stats_available_bytes", labels, start, end),
        falling("kubelet_volume_stats_capacity_bytes", labels, 100, 100),
    ]


def test_no_namespace_is_left_out_and_the_newest_fault_is_first():
    found = scanned(cluster_with_faults(14, 10, NOW))
    assert [fault.reach for fault in found.faults] == [[f"team-{n}/app0"] for n in range(13, 3, -1)]
    assert all(fault.cause and fault.command for fault in found.faults)
    assert len(found.namespaces) == 14


def test_only_the_namespaces_asked_for_and_never_a_mistyped_one():
    objects = cluster_with_faults(4, 3, NOW)
    assert [f.reach for f in scanned(objects, namespaces=["team-0", "team-2"]).faults] == [
        ["team-2/app0"]
    ]
    with pytest.raises(InputError, match="no namespace tema-2"):
        scanned(objects, namespaces=["tema-2"])


def test_an_old_crash_loop_that_serves_nothing_comes_last_however_lately_it_crashed():
    objects = cluster_with_faults(2, 2, NOW)
    objects["services"]["team-1"] = []
    for pod in objects["pods"]["team-1"][:5]:
        pod["metadata"]["creationTimestamp"] = stamp(NOW - 9 * 86400)
        pod["status"]["containerStatuses"][0]["restartCount"] = 2500
    found = scanned(objects)
    assert [(f.entity.namespace, f.harm) for f in found.faults] == [
        ("team-0", "serving"),
        ("team-1", "background"),
    ]
    assert found.time - found.faults[1].since == timedelta(days=9)


def test_a_dead_node_is_one_fault_whatever_it_takes_down():
    objects = cluster_with_faults(3, 0, NOW)
    down = {
        "status": "Unknown",
        "lastTransitionTime": stamp(NOW - 200),
        "reason": "NodeStatusUnknown",
    }
    objects["nodes"][""][2]["status"]["conditions"][0] |= down
    for pod in (pod for pods in objects["pods"].values() for pod in pods):
        if pod["spec"]["nodeName"] == "node-2":
            pod["status"]["conditions"][0] |= down | {"status": "False"}
    (fault,) = scanned(objects).faults
    assert fault.entity.name == "node-2"
    assert {"team-0/app2", "team-1/app1", "team-2/app0"} <= set(fault.reach)


def test_many_workloads_that_fail_alike_at_once_are_one_fault():
    objects = cluster_with_faults(31, 31, NOW)
    for pod in (pod for pods in objects["pods"].values() for pod in pods[:5]):
        pod["metadata"]["creationTimestamp"] = stamp(NOW - 400)
        pod["status"]["conditions"][0]["lastTransitionTime"] = stamp(NOW - 400)
    assert sorted(len(fault.reach) for fault in scanned(objects).faults) == [10, 10, 11]


def test_a_healthy_cluster_has_neither_faults_nor_risks():
    found = scanned(series=volume(60, 59.9))
    assert (found.faults, found.risks, found.is_complete) == ([], [], True)


def test_a_volume_that_fills_steadily_is_due():
    (risk,) = (found := scanned(series=volume(50, 40))).risks
    assert risk.entity.label == "team-0/data"
    assert (risk.due - found.time).total_seconds() == pytest.approx(7200, rel=0.05)


def test_a_volume_that_is_full_is_a_fault_and_no_longer_a_risk():
    found = scanned(series=volume(0, 0))
    assert (len(found.faults), found.risks) == (1, [])


def test_one_large_file_is_no_trend():
    free, size = volume(60, 60)
    assert scanned(series=[free._replace(values=[60] * 30 + [30] * 31), size]).risks == []


def test_a_policy_map_near_its_limit_and_an_erasure_set_with_nothing_to_spare():
    place = {"pool_id": "0", "set_id": "0"}
    counts = {"online_drives_count": 3, "read_quorum": 2, "write_quorum": 3}
    series = [falling(f"minio_cluster_erasure_set_{n}", place, v, v) for n, v in counts.items()]
    series[0] = series[0]._replace(values=[4] * 30 + [3] * 31)
    labels = {"node": "node-1", "map_name": "cilium_policy_*"}
    found = scanned(series=[*series, falling("cilium_bpf_map_pressure", labels, 0.93, 0.93)])
    assert [risk.kind for risk in found.risks] == ["erasure_set", "bpf_map"]
    assert "cilium_policy_* on node-1 has 7% left" in found.risks[1].description


def test_every_form_shows_each_fault_and_keeps_text_as_text():
    found = scanned(cluster_with_faults(2, 2, NOW), volume(5, 5))
    found.faults[0].description += " <script>\x1b[2J"
    view = ScanView(found, translator("en"))
    for text in ("\n".join(lines(view)), markdown(view), html(view)):
        assert all(word in text for word in ("team-0", "team-1", "About to break", "5%"))
        assert "\x1b" not in text
    assert "<script>" not in html(view)


@pytest.fixture
def rca(tmp_path):
    with Command(tmp_path) as command:
        yield command


@pytest.mark.slow
def test_the_command_its_files_and_its_exit_statuses(rca, folder, tmp_path):
    def capture(faulty, name, **more):
        files = {
            f"{namespace}/{kind}.json".lstrip("/"): {"items": items}
            for kind, places in cluster_with_faults(2, faulty, NOW).items()
            for namespace, items in places.items()
        }
        return folder(files | more, name)

    done = rca("scan", capture(1, "broken"), "--json", "--out", tmp_path / "out")
    (written,) = (tmp_path / "out").glob("*/scan.json")
    assert (done.returncode, json.loads(done.stdout)) == (3, json.loads(written.read_text()))
    assert (written.parent / "FAULT-001/report.html").exists()
    done = rca("scan", capture(0, "well"), "--quiet")
    assert (done.returncode, done.stdout) == (0, "")
    done = rca("scan", capture(0, "partial", **{"events.json": "{"}))
    assert done.returncode == 1
    assert "events.json" in done.stdout


def test_a_live_cluster(cluster):
    settings = Settings(sources={"kubernetes": {"kubeconfig": str(cluster.reader())}})
    with cluster.holding(cluster_with_faults(12, 10, time.time())):
        whole, part = scan_cluster([], settings), scan_cluster(["team-3"], settings)
        with pytest.raises(InputError, match="no namespace tema-3"):
            scan_cluster(["tema-3"], settings)
    assert {f"team-{n}" for n in range(2, 12)} <= {f.entity.namespace for f in whole.faults}
    assert [fault.reach for fault in part.faults] == [["team-3/app0"]]


@pytest.mark.slow
def test_in_each_recording_the_injected_faults_come_above_the_standing_mess(shared):
    asked = [q for q in questions("cluster-lab-dev") if q.asked["truth"]["state"] == "broken"]
    for path in sorted({question.path for question in asked}):
        faults = scan_capture([path], [], Settings()).faults
        mess = next(n for n, f in enumerate(faults) if f.entity.label.startswith(MESS))
        assert all(fault.cause for fault in faults), path.name
        above = " ".join(f"{f.description} {f.entity.label}" for f in faults[:mess])
        for truth in (q.asked["truth"] for q in asked if q.path == path):
            assert any(name in above for name in truth["entity_any"]), truth
