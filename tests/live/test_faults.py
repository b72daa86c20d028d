"""Sources that are down, silent, refusing or partial."""

import threading

import pytest

from rca.connection import SourceError
from rca.sources.fake.demo import demo_document
from rca.state import Incident, Target
from rca.state.document import Document
from testbed.live import investigate_live, serving
from testbed.servers import free_port
from tests.live.asking import read, request, status
from workflows import live

SOURCES = ("prometheus", "opensearch", "kubernetes")
ALERT = Document(incident=Incident(id="faults"), target=Target(namespace="storage"))
FLUENT = {"@timestamp": "date", "log": "text"} | dict.fromkeys(
    ("kubernetes.namespace_name", "kubernetes.pod_name"), "keyword"
)


def statuses(state):
    return {s.name: s.status for s in state.coverage.sources if s.name in SOURCES}


@pytest.fixture
def silent(stub):
    over = threading.Event()
    yield stub(lambda _: (over.wait(), (200, {}))[1])
    over.set()


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    ("code", "body", "words", "transient"),
    [
        (401, b"Unauthorized", "401.*check the token", False),
        (403, {"error": "no"}, "403.*permission", False),
        (503, b"<html>busy</html>", "503", True),
        (302, b"", "302", False),
        (200, b"<html>Sign in</html>", "check the address", False),
    ],
)
def test_a_refusal_says_what_to_fix_and_is_not_retried_by_the_client(
    stub, source, code, body, words, transient
):
    server = stub(lambda _: (code, body))
    with pytest.raises(SourceError, match=words) as caught:
        read(source, request({source: {"url": server.url}}, namespace="storage"))
    assert (caught.value.transient, len(server.seen)) == (transient, 1)


@pytest.mark.parametrize("source", SOURCES)
def test_silence_and_a_closed_port_are_told_apart(silent, source):
    with pytest.raises(SourceError, match="did not answer in time"):
        read(source, request({source: {"url": silent.url, "timeout": 0.1}}))
    with pytest.raises(SourceError, match="Connection refused"):
        read(source, request({source: {"url": f"http://127.0.0.1:{free_port()}"}}))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "there is no kubeconfig"),
        ("", "cannot use"),
        ("users: [token: hunter2", "not a valid kubeconfig"),
        ("- a list", "kubeconfig"),
        (
            "{current-context: c, contexts: [{name: c, context: {cluster: k}}],"
            " clusters: [{name: k, cluster: {}}]}",
            "names no server",
        ),
    ],
)
def test_an_unusable_kubeconfig_is_named_and_not_quoted(tmp_path, content, words):
    if content is not None:
        (tmp_path / "config").write_text(content)
    with pytest.raises(SourceError, match=words) as caught:
        read("kubernetes", request({"kubernetes": {"kubeconfig": tmp_path / "config"}}))
    assert "hunter2" not in str(caught.value)


def test_a_warning_from_thanos_is_a_gap(stub):
    def answer(asked):
        data = ["up"] if "label" in asked.path else {"result": []}
        notes = ["PromQL info: not a counter", "store 10.0.0.1 is down"]
        return 200, {"status": "success", "data": data, "warnings": notes}

    level, detail = status(read("prometheus", request({"prometheus": {"url": stub(answer).url}})))
    assert level == "partial"
    assert "store 10.0.0.1 is down" in detail
    assert "PromQL info" not in detail


@pytest.mark.parametrize(
    ("part", "words"),
    [
        ({"timed_out": True}, "ran out of time"),
        (
            {"_shards": {"total": 2, "failed": 1, "failures": [{"reason": {"reason": "gone"}}]}},
            "1 of 2 shards failed (gone)",
        ),
        ({"_shards": {"total": 2, "successful": 1, "failed": 0}}, "only 1 of 2 shards"),
    ],
)
def test_a_partial_search_is_a_gap(stub, part, words):
    fields = {name: {"mapping": {name: {"type": kind}}} for name, kind in FLUENT.items()}
    found = {"hits": {"total": {"value": 0}}} | part
    server = stub(lambda r: (200, found if "_search" in r.path else {"logs": {"mappings": fields}}))
    level, detail = status(read("opensearch", request({"opensearch": {"url": server.url}})))
    assert level == "partial"
    assert words in detail


def test_the_time_limits_add_up_to_under_two_minutes():
    first = live.WALK_SECONDS + live.READ_SECONDS + live.EXTRA_SECONDS
    assert first + 2 * (live.WALK_SECONDS + live.EXTRA_SECONDS) < 120


async def test_with_no_source_answering_the_verdict_is_inconclusive(
    temporal, stub, silent, monkeypatch
):
    busy, refusing = stub(lambda _: (503, {})), stub(lambda _: (401, {}))
    sources = {
        "prometheus": {"url": busy.url},
        "opensearch": {"url": refusing.url},
        "kubernetes": {"url": silent.url, "timeout": 0.1},
    }
    state, _ = await investigate_live(temporal, ALERT, sources)
    assert statuses(state) == dict.fromkeys(SOURCES, "failed")
    assert (state.rca.verdict, state.confidence.level) == ("inconclusive", "LOW")
    assert (len(busy.seen), len(refusing.seen)) == (live.ATTEMPTS, 1)


async def test_a_dead_api_server_does_not_stop_the_other_sources(
    temporal, cluster, opensearch, tmp_path
):
    with serving(tmp_path, demo_document("slow_drive"), None, cluster, opensearch) as served:
        whole, _ = await investigate_live(temporal, served.alert, served.sources)
        dead = {"kubernetes": {"url": f"http://127.0.0.1:{free_port()}"}}
        state, _ = await investigate_live(temporal, served.alert, served.sources | dead)
    assert statuses(state) == {"prometheus": "ok", "opensearch": "ok", "kubernetes": "failed"}
    assert state.hypotheses[0].cause == whole.hypotheses[0].cause == "slow_drive"
    assert (whole.confidence.level, state.confidence.level) == ("HIGH", "MEDIUM")


async def test_an_incident_in_the_future_is_refused(temporal, stub):
    server = stub(lambda _: (200, {}))
    alert = Document(incident=Incident(id="soon", timestamp="2999-01-01T00:00:00Z"))
    sources = {"prometheus": {"url": server.url}, "kubernetes": {"enabled": False}}
    state, _ = await investigate_live(temporal, alert, sources)
    assert "in the future" in state.workflow.failure.error
    assert not server.seen
