"""The metrics reader, against a real Prometheus."""

import math
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rca.catalog import Signal, load_catalog
from rca.detect import detect
from rca.sources.attempt import Attempt
from rca.sources.extent import Extent
from rca.sources.prometheus import metric_plan, metrics
from rca.sources.prometheus.api import Prometheus
from rca.sources.prometheus.promql import needs, one_of, selector
from rca.state import Entity, Probe
from testbed.prometheus import prometheus, write
from tests.live.asking import NOW, read, request, status

TIMES = range(NOW - 1800, NOW + 1, 5)
NODES = [f"n{number}" for number in range(5)]


def series(name, value, times=TIMES, /, **labels):
    return {"metric": {"__name__": name, **labels}, "values": [(t, value(t)) for t in times]}


def host(node):
    """n1's drive slowed a minute ago, n2 rebooted, and n3's second drive went two minutes ago."""
    on = {"job": "node", "instance": f"{node}:9100"}
    since = NOW - 600 if node == "n2" else 0

    def ticks(t):
        return t - since if t >= since else t

    def busy(t):
        return ticks(t) * 0.01 + (max(t - (NOW - 60), 0) * 2 if node == "n1" else 0)

    yield series("up", lambda t: 1, **on)
    yield series("node_disk_writes_completed_total", lambda t: ticks(t) * 10, device="sda", **on)
    yield series("node_disk_write_time_seconds_total", busy, device="sda", **on)
    for device, end in (("sda", NOW), ("sdb", NOW - 120 if node == "n3" else NOW)):
        mount = {"device": f"/dev/{device}", "mountpoint": f"/data/{device}", "fstype": "xfs"}
        for name in ("size", "avail"):
            times = [t for t in TIMES if t <= end]
            yield series(f"node_filesystem_{name}_bytes", lambda t: 1e12, times, **mount, **on)


def shop():
    for namespace in ("shop", "other"):
        for pod in ("cart-0", "cart-1", "cart-2"):
            on = {"job": "pods", "instance": pod, "namespace": namespace, "pod": pod}
            yield series("up", lambda t: 1, **on)
            yield series("queue_lag", lambda t: math.nan if t % 10 else 3, **on)
            yield series("go_threads", lambda t: 9, **on)
            for path in "abc":
                yield series("jobs_total", lambda t: t, path=path, **on)
    call = {"source_workload": "web", "destination_workload": "cart"}
    spaces = {"source_workload_namespace": "shop", "destination_workload_namespace": "shop"}
    yield series("istio_requests_total", lambda t: t, job="mesh", **call, **spaces)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    data = [*(item for node in NODES for item in host(node)), *shop()]
    with prometheus(tmp_path_factory.mktemp("prometheus"), series=data) as address:
        yield address


@pytest.fixture(params=["raw", "reduced"])
def form(request, monkeypatch):
    if request.param == "reduced":
        monkeypatch.setattr(metrics, "MOST_RAW_SAMPLES", 0)
    return request.param


def fetch(url, sources=None, **asked):
    asked = request({"prometheus": {"url": url}} | (sources or {}), **asked)
    return read("prometheus", asked), asked


def named(raw, name):
    return [one for one in raw.series if one.name == name]


def site_catalog(**signal):
    signal = Signal(id="jobs", title="Jobs", category="site", entity="workload", **signal)
    shipped = load_catalog()
    return replace(shipped, signals=shipped.signals | {"jobs": signal})


JOBS = [{"metric": "jobs_total", "rate": True, "combine": "sum"}]


def test_a_new_fault_and_a_vanished_drive_are_seen_and_a_reboot_is_not(url, form):
    raw, asked = fetch(url)
    wrong = [item for item in detect(raw, asked.scope, asked.catalog).evidence if item.abnormal]
    assert status(raw) == ("ok", "")
    assert {item.entity for item in wrong} == {"/data/sda on n1", "/data/sdb on n3"}
    # A signal with a higher threshold is reached later, as the server's rate ramps up.
    for drive, began in {"/data/sda on n1": NOW - 60, "/data/sdb on n3": NOW - 120}.items():
        first = min(item.timestamp for item in wrong if item.entity == drive)
        assert abs(first.timestamp() - began) <= 15
    assert bool(named(raw, "node_disk_writes_completed_total:rate")) == (form == "reduced")


def test_only_the_targets_namespace_is_read_and_nan_is_dropped(url, form):
    raw, _ = fetch(url, namespace="shop")
    assert {one.labels.get("namespace") for one in raw.series} == {"shop", None}
    assert [set(one.values) for one in named(raw, "queue_lag")] == [{3}] * 3
    assert not named(raw, "go_threads")


def test_a_mesh_gives_the_call_graph(url, form):
    raw, _ = fetch(url, namespace="shop")
    [call] = [one for one in raw.series if one.name.startswith("istio_requests_total")]
    assert (call.labels["source_workload"], call.labels["destination_workload"]) == ("web", "cart")


def test_hosts_out_of_reach_are_not_read(url):
    raw, _ = fetch(url, reach=Extent(hosts=["n0", "n1", "n.+"], walked=True))
    assert {one.labels["instance"] for one in named(raw, "up")} == {"n0:9100", "n1:9100"}


def test_a_dead_daemon_is_seen_though_up_is_its_only_series(tmp_path, form):
    daemons = (
        series("up", lambda t: 0, job="kube-proxy", instance=f"{node}:10249") for node in NODES
    )
    with prometheus(tmp_path, series=[*host("n0"), *shop(), *daemons]) as url:
        raw, _ = fetch(url, reach=Extent(namespaces=["shop"], hosts=["n0"], walked=True))
    down = {one.labels["instance"] for one in named(raw, "up") if not one.values[-1]}
    assert down == {"n0:10249"}


def test_a_sites_signal_is_summed_by_the_server_within_the_limit_of_points(url, monkeypatch):
    monkeypatch.setattr(metrics, "MOST_RAW_SAMPLES", 0)
    week = {"minutes_before": 7 * 24 * 60}
    catalog = site_catalog(metrics=JOBS)
    rates = named(fetch(url, namespace="shop", catalog=catalog)[0], "jobs_total:rate")
    assert [one.values[-1] for one in rates] == pytest.approx([3, 3, 3])
    assert all(60 <= len(one.times) <= 241 for one in rates)
    assert status(fetch(url, week, namespace="shop", catalog=catalog)[0]) == ("ok", "")


def test_a_signal_on_demand_waits_for_its_probe(url):
    catalog = site_catalog(metrics=JOBS, on_demand=True)
    assert not named(fetch(url, namespace="shop", catalog=catalog)[0], "jobs_total")
    probe = Probe(signal="jobs", entity=Entity(kind="workload", name="cart", namespace="shop"))
    raw, _ = fetch(url, namespace="shop", catalog=catalog, probes=[probe])
    assert named(raw, "jobs_total")
    assert not named(raw, "node_disk_writes_completed_total")


def test_too_many_series_are_narrowed_to_the_target_or_named_as_a_gap(url, monkeypatch):
    monkeypatch.setattr(metric_plan, "MOST_SERIES", 2)
    raw, _ = fetch(url, namespace="shop", pod="cart-1", catalog=site_catalog(metrics=JOBS))
    assert {one.labels["pod"] for one in named(raw, "jobs_total")} == {"cart-1"}
    assert {one.labels["namespace"] for one in named(raw, "jobs_total")} == {"shop"}
    assert status(raw)[0] == "partial"
    assert "more than 2 series" in status(raw)[1]


def test_a_window_with_no_data_is_a_gap(url):
    raw, _ = fetch(url, at=NOW - 86400)
    assert status(raw) == ("partial", "it has no series for the target in this window")


def test_a_query_too_long_for_a_url_is_posted(url):
    hosts = ["n1", *(f"host-{number}.example.internal" for number in range(400))]
    raw, _ = fetch(url, reach=Extent(hosts=hosts, walked=True))
    assert {one.labels["instance"] for one in named(raw, "up")} == {"n1:9100"}
    assert all(len(one.origin) < 600 for one in raw.series)


@pytest.fixture(scope="module")
def server(url):
    asked = request({"prometheus": {"url": url}})
    with closing(Prometheus(asked.settings.prometheus, Attempt("", 600), asked.window)) as client:
        yield client, asked.moment


def test_every_query_of_the_catalog_is_valid(server):
    client, _ = server
    for need in needs(load_catalog().signals.values()).values():
        assert client.over_window(need.reduced('job="none"', 60, 15), 60) == []


@settings(max_examples=40)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from('"\\.*|}{)(\n`'), min_size=1))
def test_any_name_selects_itself_and_nothing_else(url, server, name):
    client, moment = server
    write(url, [series("odd", lambda t: 1, [NOW], name=value) for value in (name, f"{name}x", "x")])
    rows = client.at(moment, selector("odd", one_of("name", [name])))
    assert [row["metric"]["name"] for row in rows] == [name]
