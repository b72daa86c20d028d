"""Broken clusters that show no clean step from healthy to faulty, and must not read as healthy."""

import pytest

from rca.sources.files.reading import parse_documents
from testbed.direct import investigate
from testbed.faults import VICTIM
from testbed.scene import DRIVES, HOSTS, START, Scene, disk, on_host, on_minio, on_service, storage


def every_disk_slow():
    scene = storage()
    for host in HOSTS:
        for path in DRIVES:
            disk(scene, host, path, seconds=20, busy=0.9)
    return scene


def failing_throughout():
    scene = storage()
    for host in HOSTS:
        scene.counter("minio_api_requests_5xx_errors_total", 8, **on_minio(host))
    return scene


def target_fell_silent():
    scene = Scene(service="cart", namespace="site")
    scene.gauge("app_response_time_ms", 20, **on_service("web"))
    return scene.gauge("app_response_time_ms", 20, "gone", **on_service("cart"))


def fatal_throughout():
    scene = storage()
    for at in range(START + 5, START + 580, 30):
        scene.log("alder", "FATAL Unable to initialize backend", at)
    return scene


@pytest.mark.parametrize(
    "scene", [every_disk_slow, failing_throughout, target_fell_silent, fatal_throughout]
)
def test_it_is_not_called_healthy(tmp_path, scene):
    assert scene().investigate(tmp_path).rca.verdict != "no_fault_found"


@pytest.mark.parametrize(
    "spent",
    [[0.05] * 6 + [9] * 34, [0.05] * 20 + [9, 9, 0.05, 0.05, 0.05] * 4],
    ids=["from early in the data", "in bursts"],
)
def test_a_slow_drive_is_found(tmp_path, spent):
    labels = on_host(VICTIM, device="sdc")
    scene = storage().counter("node_disk_write_time_seconds_total", spent, **labels)
    assert scene.investigate(tmp_path).hypotheses[0].cause == "slow_drive"


@pytest.mark.parametrize(
    ("item", "verdict"),
    [
        ("entity: oak, name: node_timex_sync_status, value: 1", "no_fault_found"),
        ("entity: oak, name: disk_await_ms, value: 2500", "inconclusive"),
        ("entity: oak, name: minio_s3_requests_waiting_total, value: 900", "inconclusive"),
        ("entity: 'oak:/d1', name: minio_node_drive_latency_us, value: 2500000", "identified"),
        ("entity: minio, name: minio_cluster_health_status, value: 0", "identified"),
        ("name: 'minio_s3_requests_ttfb_seconds_distribution{le=x}', value: 5", "inconclusive"),
    ],
)
def test_a_single_given_value_beside_a_healthy_one(item, verdict):
    healthy = "entity: oak, name: node_timex_offset_seconds, value: 0.001"
    items = "".join(f"- {{{i}, timestamp: '2027-01-15T08:29:00Z'}}\n" for i in (healthy, item))
    text = f"incident: {{id: x}}\ntarget: {{node: oak}}\nmetrics:\n{items}"
    (document,) = parse_documents(text.encode(), "x.yaml", "UTC")
    assert investigate(document).rca.verdict == verdict
