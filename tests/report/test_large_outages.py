"""Evidence is capped, and a report still gives one fault and its true extent."""

from itertools import pairwise

import pytest

from rca.report import markdown
from testbed.claims import untruths
from testbed.datasets import unpacked
from testbed.direct import investigate
from testbed.scene import END, Scene, iso, on_minio

HOSTS = [f"host-{number}" for number in range(6)]
PATHS = [f"/srv/{number}" for number in range(10)]


@pytest.fixture(scope="module")
def drives_gone(tmp_path_factory):
    """Half of the hosts lose all their drives."""
    scene = Scene()
    for host in HOSTS:
        scene.gauge("minio_system_process_uptime_seconds", 1, **on_minio(host))
        after = "gone" if host in HOSTS[:3] else None
        for labels in (on_minio(host, drive=path) for path in PATHS):
            scene.gauge("minio_system_drive_health", 1, after, **labels)
            scene.gauge("minio_system_drive_api_latency_micros", 900, after, **labels)
    return scene.investigate(tmp_path_factory.mktemp("drives"))


def test_many_drives_that_fail_together_are_one_fault(drives_gone):
    assert drives_gone.rca.root_cause.startswith("30 drives on 3 nodes have the same fault.")
    assert len(drives_gone.rca.hypothesis_ids) == 1
    assert (drives_gone.impact.nodes, drives_gone.impact.drives) == (3, 30)
    assert drives_gone.impact.affected[0].description.endswith("and 27 more")


def test_a_drive_that_is_gone_is_not_healthy_by_its_last_readings(drives_gone):
    healthy = [item.description for item in drives_gone.impact.healthy]
    assert "MinIO's drive latency is normal (30 drives)." in healthy


@pytest.fixture
def extra(shared):
    return unpacked("trials") / "trials" / "extra"


@pytest.mark.slow
def test_a_cascade_through_500_workloads_is_counted_whole(extra):
    state = investigate(extra / "500-workloads-crashing")
    assert (state.hypotheses[0].entity.name, state.impact.pods) == ("app0", 999)
    assert untruths(state) == []


@pytest.mark.slow
def test_a_large_cluster_lists_only_its_tightest_erasure_sets(extra):
    state = investigate(extra / "128-drives-offline")
    assert (state.impact.nodes, state.impact.drives, len(state.impact.erasure_sets)) == (8, 128, 64)
    assert markdown.render(state).count("| 14/16") == 4
    assert untruths(state) == []


@pytest.mark.slow
def test_a_lost_drive_is_suspended_by_its_id_though_another_has_its_name(extra):
    state = investigate(extra / "directpv-renumbered")
    lost = state.hypotheses[0].entity
    assert state.hypotheses[0].cause == "directpv_lost_drive"
    commands = [action.command for action in state.actions]
    assert f"kubectl directpv suspend drives {lost.drive_id} --dangerous" in commands


def test_a_cascade_is_traced_to_its_head_whatever_that_is_called(tmp_path):
    """Each workload crashes for want of the next, and the last has no log."""
    scene, names = Scene(namespace="site"), [f"app{number:02}" for number in range(40)]
    crashed = {
        "name": "app",
        "restartCount": 9,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 1, "finishedAt": iso(END)}},
    }
    pods = [
        {
            "metadata": {
                "name": f"{name}-0",
                "namespace": "site",
                "ownerReferences": [{"kind": "StatefulSet", "name": name, "controller": True}],
            },
            "spec": {"containers": [{"name": "app"}]},
            "status": {"phase": "Running", "containerStatuses": [crashed]},
        }
        for name in names
    ]
    for name, needed in pairwise(names):
        scene.log(f"{name}-0", f"FATAL dial tcp {needed}:80: connect: connection refused", END)
    state = scene.objects("site/pods.json", *pods).investigate(tmp_path)
    assert (state.hypotheses[0].entity.name, state.impact.pods) == (names[-1], 40)
