"""Which alerts share an investigation, on the real database with no Temporal."""

import json
import time
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rca.errors import RcaError
from rca.server.database import open_database
from rca.server.ledger import MAX_SENT_ALERTS, MAX_SENT_BYTES, Ledger
from rca.sources.files.alerts import parse_alerts
from testbed.alerts import alert, storm, webhook

KSM = {"job": "kube-state-metrics", "service": "kube-state-metrics", "instance": "10.1.0.9:8080"}
KSM_POD = KSM | {"pod": "kube-state-metrics-5b8f7c6d4-x2k4p"}


def pod(name, namespace="shop", **more):
    return alert(namespace=namespace, pod=name, **KSM, **more)


def host(name, instance, exporter):
    labels = {"job": "node-exporter", "namespace": "monitoring", "pod": exporter}
    return alert(name, instance=instance, **labels)


def node_down(name):
    return alert("KubeNodeNotReady", node=name, namespace="monitoring", **KSM_POD)


def parsed(*alerts):
    return parse_alerts(json.dumps(webhook(*alerts)).encode())


class Taken(NamedTuple):
    investigations: set
    offers: dict


def offers(ledger, routing):
    return {ref: offer for ref in routing.pending if (offer := ledger.offered(ref))}


def take(ledger, *alerts):
    """Route them, and note that Temporal has them."""
    routing = ledger.route(parsed(*alerts))
    sent = offers(ledger, routing)
    for ref, offer in sent.items():
        ledger.taken(ref, offer)
    return Taken(routing.investigations, sent)


def groups(ledger, alerts):
    """For each alert, sent alone, the number of its investigation."""
    ids = [take(ledger, each).investigations.pop() for each in alerts]
    return [list(dict.fromkeys(ids)).index(id_) for id_ in ids]


@pytest.fixture
def ledger(tmp_path):
    with open_database(tmp_path) as db:
        yield Ledger(db, window=600)


CASES = {
    "a Deployment, its pods old and new": (
        [
            pod("cart-7d9f8b6c5d-x2k4p"),
            pod("cart-bcdfghjkl-zz9xq"),
            alert("KubeDeploymentReplicasMismatch", namespace="shop", deployment="cart", **KSM_POD),
        ],
        [0, 0, 0],
    ),
    "a StatefulSet": ([pod("db-0"), pod("db-11"), pod("db-proxy-0")], [0, 0, 1]),
    "a DaemonSet": ([pod("cilium-x2k4p", node="a"), pod("cilium-zz9xq", node="b")], [0, 0]),
    "a CronJob": (
        [
            alert("KubeJobFailed", namespace="shop", job_name="backup-29000001", **KSM_POD),
            pod("backup-29000002-x2k4p"),
        ],
        [0, 0],
    ),
    "workloads in one namespace": (
        [pod("cart-7d9f8b6c5d-x2k4p"), pod("cart-cache-7d9f8b6c5d-x2k4p")],
        [0, 1],
    ),
    "one name in two namespaces": ([pod("db-0"), pod("db-0", "staging")], [0, 1]),
    "one name in two clusters": ([pod("db-0", cluster="a"), pod("db-0", cluster="b")], [0, 1]),
    "nodes that one exporter reports": ([node_down("a"), node_down("b")], [0, 1]),
    "hosts with an exporter each": (
        [
            host("NodeDiskIOSaturation", "10.0.0.1:9100", "node-exporter-x2k4p"),
            host("NodeDiskIOSaturation", "10.0.0.2:9100", "node-exporter-zz9xq"),
            host("NodeSystemSaturation", "10.0.0.1:9100", "node-exporter-x2k4p"),
        ],
        [0, 1, 0],
    ),
    "a node, then its pods": (
        [node_down("a"), pod("db-0", node="a"), pod("web-0", "news", node="a")],
        [0, 0, 0],
    ),
    "pods, then their node": (
        [pod("db-0", node="a"), pod("web-0", "news", node="a"), node_down("a")],
        [0, 0, 0],
    ),
    "a node does not pull in a whole workload": (
        [node_down("a"), pod("db-0", node="a"), pod("db-1", node="b"), pod("web-0", node="c")],
        [0, 0, 1, 2],
    ),
    "a spread workload does not pull in its neighbours": (
        [pod("db-0", node="a"), pod("db-1", node="b"), pod("web-0", node="a")],
        [0, 0, 1],
    ),
    "a storage cluster": (
        [
            alert("MinioDriveOffline", namespace="s3", server="a:9000", drive="/export1"),
            alert("ErasureSetDegraded", namespace="s3", job="aistor", server="b:9000"),
            pod("store-pool-1-3", "s3"),
            alert("MinioDriveOffline", namespace="archive", server="c:9000"),
        ],
        [0, 0, 0, 1],
    ),
    "alerts about nothing in particular": (
        [alert("ApiSlow", verb="GET"), alert("ApiSlow", verb="PUT"), alert("CertExpiring")],
        [0, 0, 1],
    ),
    "a flap, then the same alert hours later": (
        [pod("db-0"), pod("db-0", after=90), pod("db-0", after=7200)],
        [0, 0, 1],
    ),
}


@pytest.mark.parametrize(("alerts", "expected"), CASES.values(), ids=CASES)
def test_related_alerts_join_and_others_do_not(ledger, alerts, expected):
    assert groups(ledger, alerts) == expected


@settings(max_examples=15)
@given(st.permutations(storm(60)), st.integers(1, 60))
def test_a_storm_has_five_incidents_in_any_order_and_batching(tmp_path_factory, alerts, batch):
    with open_database(tmp_path_factory.mktemp("ledger")) as db:
        ledger, found = Ledger(db, window=600), {}
        for n in range(0, len(alerts), batch):
            for ref, offer in take(ledger, *alerts[n : n + batch]).offers.items():
                found.setdefault(ref, []).extend(each.labels["incident"] for each in offer)
    assert sorted(found.values()) == [[str(n)] * 12 for n in range(5)]


def test_nothing_joins_after_the_window_and_a_repeat_still_starts_nothing(ledger, monkeypatch):
    first = take(ledger, pod("db-0"))
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    repeat = take(ledger, pod("db-0") | {"startsAt": "2026-03-04T19:20:00.000+09:00"})
    assert (repeat.offers, repeat.investigations) == ({}, first.investigations)
    assert take(ledger, pod("db-1")).investigations.isdisjoint(first.investigations)


def test_an_alert_is_offered_until_temporal_has_it(ledger):
    first, again = (ledger.route(parsed(pod("db-0"))) for _ in range(2))
    assert offers(ledger, first) == offers(ledger, again) != {}


def test_an_alert_that_a_closed_workflow_never_took_gets_a_new_one(ledger):
    (ref,) = ledger.route(parsed(pod("db-0"))).pending
    ledger.closed(ref)
    (other,) = ledger.route(parsed(pod("db-0"))).pending
    assert other.id == f"{ref.id}-2"


def test_firing_after_its_own_resolution_starts_nothing(ledger):
    ledger.resolve(parsed(pod("db-0", resolved=True)))
    assert take(ledger, pod("db-0")).offers == {}


def test_a_workflow_is_sent_a_bounded_amount_with_room_for_a_new_name(ledger):
    (offer,) = take(ledger, *(pod(f"db-{n}") for n in range(700))).offers.values()
    assert len(offer) == MAX_SENT_ALERTS
    assert take(ledger, pod("db-700")).offers == {}
    assert take(ledger, alert("KubePodOomKilled", namespace="shop", pod="db-1")).offers

    wordy = [pod(f"web-{n}", text="ab " * 600) for n in range(450)]
    (offer,) = take(ledger, *wordy).offers.values()
    assert 0.9 < sum(len(each.model_dump_json()) for each in offer) / MAX_SENT_BYTES <= 1


def test_an_alert_past_the_bound_still_needs_temporal_to_have_the_workflow(ledger):
    ledger.route(parsed(*(pod(f"db-{n}") for n in range(MAX_SENT_ALERTS))))
    assert ledger.route(parsed(pod("db-999"))).pending
    (offer,) = take(ledger, pod("db-999")).offers.values()
    assert len(offer) == MAX_SENT_ALERTS


def test_a_database_in_use_or_from_a_later_release_is_refused(tmp_path):
    with open_database(tmp_path) as db:
        with pytest.raises(RcaError, match="another `rca serve`"), open_database(tmp_path):
            pass
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(RcaError, match="later release"), open_database(tmp_path):
        pass
