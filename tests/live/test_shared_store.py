"""One store holds two clusters with the same names in them. Only `far` has a slow drive."""

import pytest

from rca.connection import SourceError
from rca.detect import detect
from rca.sources.extent import Extent
from rca.sources.prometheus import health, metrics
from testbed.prometheus import prometheus, victoria_metrics
from tests.live.asking import NOW, read, request, status

TIMES = range(NOW - 1800, NOW + 1, 15)


def cluster_series(cluster):
    def series(name, value, **labels):
        metric = {"__name__": name, "cluster": cluster, **labels}
        return {"metric": metric, "values": [(t, value(t - TIMES[0])) for t in TIMES]}

    for number in range(4):
        on = {"job": "node", "instance": f"10.0.0.{number}:9100", "node": f"{cluster}-{number}"}
        extra = 2 if (cluster, number) == ("far", 1) else 0
        yield series("up", lambda t: 1, **on)
        yield series("node_disk_writes_completed_total", lambda t: t * 10, device="sda", **on)
        yield series(
            "node_disk_write_time_seconds_total",
            lambda t, extra=extra: t * 0.01 + max(t - 1500, 0) * extra,
            device="sda",
            **on,
        )
        store = {"job": "minio", "instance": f"minio-{number}:9000", "namespace": "storage"}
        yield series("up", lambda t: 1, **store)
        yield series("minio_s3_requests_total", lambda t: t * 5, **store)


@pytest.fixture(scope="module", params=[prometheus, victoria_metrics])
def url(request, tmp_path_factory):
    data = [*cluster_series("near"), *cluster_series("far")]
    with request.param(tmp_path_factory.mktemp("store"), series=data) as address:
        yield address


def slow_drives(url, cluster="", hosts=(), **settings):
    extent = Extent(namespaces=["storage"], hosts=list(hosts))
    asked = request({"prometheus": {"url": url, **settings}}, extent, namespace="storage")
    asked.scope.environment.cluster = cluster
    raw = read("prometheus", asked)
    assert status(raw) == ("ok", "")
    found = [i for i in detect(raw, asked.scope, asked.catalog).evidence if i.abnormal]
    return {item.subject for item in found}, {s.labels.get("cluster") for s in raw.series} - {None}


@pytest.mark.parametrize("most_raw", [0, metrics.MOST_RAW_SAMPLES], ids=["reduced", "raw"])
def test_the_alerts_label_picks_the_cluster(url, monkeypatch, most_raw):
    monkeypatch.setattr(metrics, "MOST_RAW_SAMPLES", most_raw)
    assert slow_drives(url, "near") == (set(), {"near"})
    assert slow_drives(url, "far") == ({"drive/far-1/sda"}, {"far"})


def test_with_no_label_the_nodes_names_do_though_addresses_repeat(url):
    assert slow_drives(url, hosts=["near-0", "10.0.0.0"]) == (set(), {"near"})


def test_a_setting_goes_before_both(url):
    assert slow_drives(url, "far", labels={"cluster": "near"}) == (set(), {"near"})


def test_clusters_are_never_mixed(url):
    with pytest.raises(SourceError, match=r"cluster: far, near.*sources\.prometheus\.labels"):
        slow_drives(url, "a name that the store does not use")


def test_doctor_names_the_clusters_and_the_minio_paths_that_are_not_scraped(url, monkeypatch):
    asked = request({"prometheus": {"url": url}})
    monkeypatch.setattr(health, "window_around", lambda *_: asked.window)
    said = health.metrics(asked.settings, asked.catalog)
    assert "far, near" in said
    assert "/minio/v2/metrics/node" in said
    assert "/minio/metrics/v3/api/requests" not in said
