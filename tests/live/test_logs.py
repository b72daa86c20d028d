"""The log reader, against a real OpenSearch."""

import json
import random
from datetime import UTC, datetime

import httpx
import pytest

from rca.connection import SourceError
from rca.sources.extent import Extent
from rca.sources.opensearch import logs
from rca.state.raw import LogLine, LogStream
from testbed.live import fluent_bit, index_documents
from testbed.temporal import unique
from tests.live.asking import NOW, read, request, status

STAMP = datetime.fromtimestamp(NOW - 60, UTC)
PLACE = {"namespace": "storage", "pod": "minio-2", "container": "minio", "node": "dn-03"}


def kubernetes(*fields):
    return {"kubernetes": dict(zip(fields, PLACE.values(), strict=True))}


def resource(template):
    return {template.format(kind): name for kind, name in PLACE.items()}


FLUENT = kubernetes("namespace_name", "pod_name", "container_name", "host")
SHIPPERS = {
    "Fluent Bit": {"@timestamp": STAMP, "log": "it broke\n", **FLUENT},
    "Fluent Bit's regex parser": {"@timestamp": STAMP, "message": "it broke", **FLUENT},
    "Vector": {"timestamp": STAMP, "message": "it broke"}
    | kubernetes("pod_namespace", "pod_name", "container_name", "pod_node_name"),
    "Filebeat": {
        "@timestamp": STAMP,
        "message": "it broke",
        "kubernetes": {k: v if k == "namespace" else {"name": v} for k, v in PLACE.items()},
    },
    "OpenTelemetry": {"@timestamp": STAMP, "body": "it broke", "resource": resource("k8s.{}.name")},
    "Data Prepper": {"time": STAMP, "body": "it broke"}
    | resource("resource.attributes.k8s@{}@name"),
    "Data Prepper as OpenTelemetry": {
        "time": STAMP,
        "body": "it broke",
        "resource": {"attributes": resource("k8s.{}.name")},
    },
}


@pytest.fixture
def store(opensearch):
    """Put each list of documents in an index, and give the settings that read them all."""
    name = unique()

    def put(*indices, **settings):
        for number, documents in enumerate(indices):
            index_documents(opensearch, f"{name}-{number}", documents)
        return {"opensearch": {"url": opensearch, "index": f"{name}-*", **settings}}

    yield put
    httpx.delete(f"{opensearch}/{name}-*", timeout=60)


def line(text, time=NOW - 60, **place):
    return fluent_bit(LogLine(LogStream(**PLACE | place), time, text))


def test_each_shippers_shape_is_recognised_even_side_by_side(store):
    sources = store(*([document] for document in SHIPPERS.values()), [{"title": "a runbook"}])
    raw = read("opensearch", request(sources, namespace="storage"))
    found = [(*one.stream[:4], one.time, one.text) for one in raw.logs]
    assert found == [(*PLACE.values(), NOW - 60, "it broke")] * len(SHIPPERS)
    assert status(raw) == ("ok", "")


def test_other_shapes_need_a_mapping_and_the_error_says_so(store):
    sources = store([{"at": STAMP, "line": "it broke", "ns": "storage", "who": "minio-2"}])
    with pytest.raises(SourceError, match=r"sources\.opensearch\.fields"):
        read("opensearch", request(sources, namespace="storage"))
    fields = {"time": "at", "text": "line", "namespace": "ns", "pod": "who"}
    sources["opensearch"]["fields"] = fields | {"pod": "whom"}
    with pytest.raises(SourceError, match="has no field whom"):
        read("opensearch", request(sources, namespace="storage"))
    sources["opensearch"]["fields"] = fields
    (found,) = read("opensearch", request(sources, namespace="storage")).logs
    assert (found.stream.pod, found.text) == ("minio-2", "it broke")


def test_a_missing_index_is_named(store):
    with pytest.raises(SourceError, match="no index matches"):
        read("opensearch", request(store(), namespace="storage"))


def test_the_scope_is_the_namespace_and_the_system_on_its_hosts(store):
    journal = {"namespace": "", "pod": "", "container": "kernel"}
    wanted = [line("own"), line("agent", namespace="kube-system"), line("kernel", **journal)]
    others = [
        line("too old", NOW - 3600),
        line("neighbour", namespace="storage-2"),
        line("far agent", namespace="kube-system", node="dn-09"),
        line("far kernel", **journal, node="dn-09"),
    ]
    reach = Extent(namespaces=["storage", '*" OR *'], hosts=["dn-03"])
    raw = read("opensearch", request(store(wanted + others), reach))
    assert sorted(one.text for one in raw.logs) == ["agent", "kernel", "own"]


def test_lines_of_one_millisecond_keep_their_order(store):
    block = [f"part {number}" for number in range(20)]
    raw = read("opensearch", request(store(map(line, block)), namespace="storage"))
    assert [one.text for one in raw.logs] == block


def test_a_line_that_the_shipper_took_apart_keeps_its_level_and_error(store):
    document = {"@timestamp": STAMP, "level": "FATAL", "error": {"message": "drive is gone"}}
    (found,) = read("opensearch", request(store([document | FLUENT]), namespace="storage")).logs
    assert found.text == '{"level":"FATAL","message":"drive is gone"}'


def test_rare_lines_are_found_under_floods_and_the_floods_are_counted(store, monkeypatch):
    monkeypatch.setattr(logs, "READ_WHOLE", 1000)
    chance = random.Random(0)
    floods = (
        "GET /bucket/{n} 200 in {n}ms",
        "error: cannot parse record {n}",
        "Marking dn-01:9000 offline temporarily; caused by request {n}",
    )
    noise = [
        line(
            floods[i % 3].format(n=chance.getrandbits(24)),
            NOW - 1200 + i / 10,
            pod=f"minio-{i % 4}",
        )
        for i in range(9000)
    ]
    rare = [
        "node(dn-03): taking drive /data/3 offline: unable to write+read for 30s",
        "Marking dn-02:9000 offline temporarily; caused by request 1",
        "GET /bucket/1 200 in 3ms, but the checksum was corrupt",
        "the flux capacitor is at 88 percent",
    ]
    sources = store([*(line(text, NOW - 1500) for text in rare), *noise])
    raw = read("opensearch", request(sources, namespace="storage"))
    assert set(rare) <= {one.text for one in raw.logs}
    assert len(raw.logs) < 3000
    errors = [one for one in raw.logs if "cannot parse" in one.text]
    assert sum(one.repeats for one in errors) == 3000
    assert min(one.time for one in errors) == pytest.approx(NOW - 1199.9)
    assert raw.coverage.cut == []


def test_lines_too_varied_to_shut_out_leave_the_quiet_pods_heard(store, monkeypatch):
    monkeypatch.setattr(logs, "READ_WHOLE", 600)
    noise = [line(f"x{number}", pod="loud") for number in range(700)]
    raw = read("opensearch", request(store([line("psst", NOW - 900), *noise]), namespace="storage"))
    assert "psst" in {one.text for one in raw.logs}
    assert raw.coverage.cut == ["Logs of loud: only the newest other lines were read"]


def merged(time=NOW - 60, **fields):
    """A JSON line as Fluent Bit's default chart stores it: its fields, and no `log`."""
    document = line("", time) | {"stream": "stderr", "_p": "F"} | fields
    del document["log"]
    return document


@pytest.mark.parametrize("field", ["error", "err", "exception", "exc_info"])
def test_a_json_line_is_put_together_again(store, field):
    fields = {"level": "error", "msg": "upload failed", field: "quota exceeded", "bucket": "b"}
    (found,) = read("opensearch", request(store([merged(**fields)]), namespace="storage")).logs
    assert json.loads(found.text) == fields


def test_a_rare_error_is_found_behind_a_common_message(store, monkeypatch):
    monkeypatch.setattr(logs, "READ_WHOLE", 600)
    common = [merged(NOW - 50 + n / 100, msg="request ended") for n in range(900)]
    common += [merged(NOW - 30 + n / 100, msg="request ended", err="EOF") for n in range(900)]
    early = [merged(NOW - 200 + n, msg="request ended") for n in range(5)]
    rare = merged(msg="request ended", err="volume is sealed")
    raw = read("opensearch", request(store([*early, rare, *common]), namespace="storage"))
    assert any("volume is sealed" in one.text for one in raw.logs)
    assert len(raw.logs) < 1800


def test_another_clusters_lines_are_left_out(store):
    sources = store([line(f"from {c}", node=f"{c}-1") | {"cluster": c} for c in ("near", "far")])
    labelled = request(sources, namespace="storage")
    labelled.scope.environment.cluster = "near"
    by_host = request(sources, Extent(namespaces=["storage"], hosts=["near-1"]))
    for asked in (labelled, by_host):
        assert [one.text for one in read("opensearch", asked).logs] == ["from near"]
    with pytest.raises(SourceError, match="several clusters"):
        read("opensearch", request(sources, namespace="storage"))
