"""A series' sentence, its figures and its chart agree."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rca.catalog import load_catalog
from rca.detect.metrics import judge_series
from rca.detect.naming import Names
from rca.kube.graph import Graph
from rca.state.raw import Series
from rca.units import quantity

START = 1_800_000_000


def on(host, name, values, step=5, offset=0, **labels):
    times = [START + offset + step * i for i in range(len(values))]
    return Series(name, {"instance": host, "node": host, **labels}, times, values)


def abnormal(signal, *series):
    now = max(one.times[-1] for one in series)
    items = judge_series(list(series), Names(Graph()), load_catalog(), now)
    (item,) = (item for item in items if item.abnormal and item.signal == signal)
    return item


@settings(max_examples=40, derandomize=True)
@given(st.lists(st.integers(10, 400), min_size=10, max_size=120))
def test_the_line_reaches_the_peak_that_the_sentence_gives(queued):
    series = on("a", "minio_api_requests_inflight_total", [1] * 100 + queued)
    item = abnormal("s3_requests_piling_up", series)
    assert item.series.peak == max(value for _, value in item.series.trace) == max(queued)
    assert item.value in queued
    assert quantity(max(queued), item.unit) in item.summary


def test_the_median_of_peers_leaves_the_subject_out():
    levels = {"a": 50, "b": 1, "c": 3}
    name = "minio_api_requests_inflight_total"
    series = (on(host, name, [min(level, 3)] * 20 + [level] * 10) for host, level in levels.items())
    item = abnormal("s3_requests_piling_up", *series)
    assert {value for _, value in item.series.peer_trace} == {item.series.peer_median} == {2}


def test_peers_are_compared_over_the_same_stretch():
    name = "minio_api_requests_inflight_total"
    peers = (on(host, name, [1] * 100 + [6] * 15 + [1] * 30) for host in "bc")
    item = abnormal(
        "s3_requests_piling_up", on("a", name, [1] * 100 + [50] * 15 + [1] * 30), *peers
    )
    assert "against a median of 6 in flight on 2 peers" in item.summary


def test_hosts_that_are_scraped_in_turn_draw_no_sawtooth():
    name = "minio_cluster_health_drives_offline_count"
    quick = [on(f"other-{n}", "up", [1] * 120) for n in range(3)]
    views = on("a", name, [0] * 10 + [4] * 10, 30), on("b", name, [0] * 10 + [1] * 9, 30, offset=15)
    item = abnormal("drives_offline", *quick, *views)
    assert [value for time, value in item.series.trace if time >= START + 300] == [4] * 10


def test_a_share_of_time_never_passes_100_percent():
    busy = [0.1 * i for i in range(20)] + [2 + 5.1 * i for i in range(1, 11)]
    item = abnormal("disk_busy", on("a", "node_disk_io_time_seconds_total", busy, device="sdb"))
    assert (item.value, item.series.peak) == (1, 1)


@pytest.mark.parametrize(
    ("online", "onset"), [([8] * 20 + [4] * 10, START + 100), ([4] * 30, None)]
)
def test_a_lost_quorum_is_dated_from_the_drop(online, onset):
    levels = {"online_drives_count": online, "read_quorum": [4] * 30, "write_quorum": [5] * 30}
    series = (
        on("a", f"minio_cluster_erasure_set_{name}", values, pool_id="0", set_id="0")
        for name, values in levels.items()
    )
    item = abnormal("erasure_set_below_quorum", *series)
    assert (item.timestamp and item.timestamp.timestamp()) == onset


def test_a_coarse_series_does_not_keep_a_dead_exporter_answering():
    series = [
        on("a", "up", [1] * 20 + [0] * 10),
        on("a", "minio_system_drive_health", [1] * 20, drive="/d1"),
        on("a", "minio_system_drive_timeout_errors_total", [0] * 3, step=70, drive="/d1"),
    ]
    items = judge_series(series, Names(Graph()), load_catalog(), START + 145)
    assert not [item for item in items if item.abnormal and item.signal == "drive_unreported"]
