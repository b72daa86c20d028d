"""Traces read live, from a real Jaeger and from the span indices of a real OpenSearch."""

import json
import time
from datetime import UTC, datetime

import pytest

from rca.catalog import load_catalog
from rca.connection import SourceError
from rca.detect import detect
from rca.settings.sources import SourcesSettings
from rca.sources import reading
from rca.sources.attempt import Attempt
from rca.sources.extent import Extent
from rca.sources.jaeger import JaegerSource, sampling
from rca.sources.request import ReadRequest
from rca.state import Environment, Incident, Target
from rca.state.raw import Scope
from testbed.command import Command
from testbed.jaeger import jaeger_server
from testbed.live import index_documents
from testbed.servers import HTTP, free_port
from testbed.traced import Fault, requests

NOW = int(time.time()) - 60
LONG_AGO = NOW - 7200
SLOW = requests(NOW - 900, NOW - 200, NOW, Fault(transit={"cart": 0.5}), every=6)
FAILING = requests(
    LONG_AGO - 900, LONG_AGO - 200, LONG_AGO, Fault(error={"mail": "no template"}), 6, seed=1
)


def read(source, connection, at=NOW, cluster=""):
    scope = Scope(
        incident=Incident(timestamp=datetime.fromtimestamp(at, UTC)),
        environment=Environment(cluster=cluster),
        target=Target(namespace="site"),
    )
    settings = SourcesSettings(**{source: connection, "minutes_after": 0})
    request = ReadRequest(settings, load_catalog(), scope, Extent.of(scope.target))
    return reading.read(request, Attempt(source, 120)), scope


def origins(raw, scope):
    found = detect(raw, scope, load_catalog()).evidence
    return [(item.signal, item.entity, item.raw) for item in found if item.traces]


def essence(spans):
    return sorted(
        (*span[:3], span.process[:3], span.name, round(span.start), span.kind, span.error)
        for span in spans
    )


def shows_both_faults(source, connection):
    slow, failing = read(source, connection), read(source, connection, LONG_AGO)
    assert origins(*slow) == [("slow_in_transit", "site/cart", "")]
    assert origins(*failing) == [("fails_inside", "site/mail", "no template")]
    sampled = {span.trace_id for span in failing[0].spans}
    assert essence(failing[0].spans) == essence(s for s in FAILING if s.trace_id in sampled)


@pytest.fixture(scope="module")
def jaeger(tmp_path_factory):
    with jaeger_server(tmp_path_factory.mktemp("jaeger")) as server:
        server.send(SLOW + FAILING)
        yield server


def test_jaegers_api_gives_whole_traces_that_locate_the_fault(jaeger):
    shows_both_faults("jaeger", {"url": jaeger.url})


def test_the_indices_that_jaeger_writes_give_the_same(opensearch, tmp_path):
    with jaeger_server(tmp_path, opensearch, "stores") as writer:
        writer.send(SLOW + FAILING)
        deadline, index = time.monotonic() + 120, f"{opensearch}/stores-jaeger-span-*"
        while HTTP.get(f"{index}/_count").json()["count"] < len(SLOW + FAILING):
            assert time.monotonic() < deadline
            time.sleep(0.2)
    try:
        shows_both_faults("spans", {"url": opensearch})
    finally:
        HTTP.delete(f"{opensearch}/stores-jaeger-*")


def as_data_prepper_writes(span):
    return {
        "traceId": span.trace_id,
        "spanId": span.id,
        "parentSpanId": span.parent_id,
        "name": span.name,
        "kind": f"SPAN_KIND_{span.kind.upper()}",
        "startTime": f"{datetime.fromtimestamp(span.start, UTC):%FT%T.%f}000Z",
        "durationInNanos": round((span.end - span.start) * 1e9),
        "serviceName": span.process.service,
        "status.code": 2 if span.error else 0,
        "events": [{"attributes": {"exception@message": span.error}}] if span.error else [],
        "resource.attributes.k8s@namespace@name": span.process.namespace,
        "resource.attributes.k8s@pod@name": span.process.pod,
    }


def test_data_preppers_indices_give_the_same(opensearch):
    index = "otel-v1-apm-span-000001"
    fields = {name: {"type": "keyword"} for name in ("traceId", "spanId", "serviceName")}
    fields["startTime"] = {"type": "date_nanos"}
    HTTP.put(f"{opensearch}/{index}", json={"mappings": {"properties": fields}})
    try:
        index_documents(opensearch, index, map(as_data_prepper_writes, SLOW + FAILING))
        shows_both_faults("spans", {"url": opensearch})
    finally:
        HTTP.delete(f"{opensearch}/{index}")


def test_another_clusters_traces_are_left_out(jaeger):
    at = NOW - 20_000
    for seed, (cluster, fault) in enumerate({"east": None, "west": Fault({"tax": 1})}.items(), 5):
        spans = requests(at - 900, at - 200, at, fault, every=10, seed=seed)
        jaeger.send([s._replace(process=s.process._replace(cluster=cluster)) for s in spans])
    assert origins(*read("jaeger", {"url": jaeger.url}, at, "east")) == []
    assert origins(*read("jaeger", {"url": jaeger.url}, at, "west"))[0][1] == "site/tax"


def test_past_the_limit_whole_traces_are_left_out(jaeger, monkeypatch):
    monkeypatch.setattr(sampling, "MOST_SPANS", 100)
    raw, _ = read("jaeger", {"url": jaeger.url})
    kept = {span.trace_id for span in raw.spans}
    assert 0 < len(raw.spans) <= 100
    assert len(raw.spans) == sum(span.trace_id in kept for span in SLOW)
    assert raw.coverage.cut == ["Traces past the first 100 spans"]


def test_a_wrong_address_says_what_to_check(jaeger):
    with pytest.raises(SourceError, match="did not answer as Jaeger does; check the address"):
        read("jaeger", {"url": jaeger.admin})
    with pytest.raises(SourceError, match="cannot reach"):
        read("jaeger", {"url": f"http://127.0.0.1:{free_port()}"})


def test_doctor_lists_the_traced_services(jaeger):
    checks = JaegerSource().checks(SourcesSettings(jaeger={"url": jaeger.url}), load_catalog())
    assert checks["Jaeger"]() == "5 traced services: cart, mail, stock, tax and 1 more"


def test_the_command_names_the_cause_live_and_from_the_snapshot_that_it_saves(jaeger, tmp_path):
    at = datetime.fromtimestamp(NOW, UTC).isoformat()
    question = ("--namespace", "site", "--at", at, "--jaeger-url", jaeger.url)
    with Command(tmp_path, RCA_SOURCES__KUBERNETES__ENABLED="false") as rca:
        live = rca("investigate", *question, "--json")
        saved = rca("snapshot", tmp_path / "saved", *question)
        assert saved.returncode == 0, saved.stderr
        replayed = rca("investigate", tmp_path / "saved", "--json")
    for done in (live, replayed):
        best = json.loads(done.stdout)["hypotheses"][0]
        assert (best["cause"], best["entity"]["name"]) == ("workload_slow_in_transit", "cart")
