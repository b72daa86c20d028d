import json

import pytest

from rca.errors import InputError
from rca.sources.files.alerts import MAX_LISTED, Alert, parse_alerts, to_document
from rca.sources.files.normalize import normalize
from rca.sources.files.reading import parse_documents
from rca.state import Environment, Incident, Target


def alert(name="Down", minute=20, status="firing", **labels):
    return {
        "status": status,
        "labels": {"alertname": name, **labels},
        "annotations": {"summary": f"{name} fired"},
        "startsAt": f"2026-09-28T10:{minute}:00.123456789Z",
        "endsAt": "0001-01-01T00:00:00Z" if status == "firing" else "2026-09-28T10:59:00Z",
        "values": None,
    }


def body(*alerts, **more):
    return json.dumps({"version": "4", "alerts": alerts, **more}).encode()


def test_a_body_becomes_one_incident_named_after_the_first_alert_that_still_fires(load):
    place = {"namespace": "storage", "cluster": "kr01", "severity": "critical"}
    alerts = [
        alert("Later", 25, pod="minio-1", **place),
        alert("Over", 10, "resolved", pod="minio-0", **place),
        alert("First", 20, pod="minio-2", **place),
    ]
    document = load(body(*alerts))
    assert (document.incident.alert_name, document.incident.timestamp.minute) == ("First", 20)
    assert (document.target, document.environment.cluster) == (Target(namespace="storage"), "kr01")
    assert [(e.entity, e.value, bool(e.last_seen)) for e in document.events] == [
        ("minio-0", "resolved", True),
        ("minio-2", "firing", False),
        ("minio-1", "firing", False),
    ]
    assert load(body(*reversed(alerts))) == document


def test_grafana_is_told_apart(load):
    assert load(body(alert(), orgId=1, title="[FIRING:1]")).incident.source == "grafana"


def test_alerts_of_other_namespaces_and_clusters_are_other_incidents():
    alerts = [
        alert(cluster="a", namespace="shop"),
        alert(cluster="a", namespace="storage"),
        alert(cluster="b", namespace="shop"),
        alert(cluster="b", node="n1"),
    ]
    documents = parse_documents(body(*alerts), "body")
    assert [len(document.events) for document in documents] == [1, 1, 2]
    assert len({document.incident.id for document in documents}) == 3


@pytest.mark.parametrize(
    ("labels", "target"),
    [
        (
            "job=node-exporter namespace=mon pod=ne-x service=ne"
            " instance=10.0.0.3:9100 mountpoint=/d",
            "ip=10.0.0.3 drive=/d",
        ),
        ("job=node-exporter instance=dn03:9100", "node=dn03"),
        (
            "job=kube-state-metrics service=kube-state-metrics instance=10.1.1.1:8080"
            " namespace=shop pod=kube-state-metrics-x deployment=api",
            "namespace=shop service=api",
        ),
        ("job=kube-state-metrics namespace=mon pod=kube-state-metrics-x node=n1", "node=n1"),
        (
            "job=kubelet service=kubelet namespace=mon exported_namespace=shop pod=api-0",
            "namespace=shop pod=api-0",
        ),
        ("job=minio server=minio-2.hl:9000 drive=/data/1", "resource=minio-2.hl drive=/data/1"),
    ],
)
def test_the_target_is_the_subject_and_not_the_exporter(labels, target):
    labels, target = (dict(pair.split("=") for pair in text.split()) for text in (labels, target))
    assert Alert(labels=labels).target == Target(**target)


def test_a_storm_stays_small_and_every_alert_is_counted():
    storm = [alert("Down", pod=f"api-{n}") for n in range(1500)] + [alert("Rare", 50)]
    events = to_document(parse_alerts(body(*storm))).events
    assert len(events) == MAX_LISTED + 1
    assert sum(event.count for event in events) == len(storm)
    assert "Rare" in {event.name for event in events}


def test_alerts_are_redacted_and_survive_json():
    (parsed,) = parse_alerts(body(alert(instance="https://u:s3cr3t@h/", token="s3cr3t")))
    assert "s3cr3t" not in parsed.model_dump_json()
    assert Alert.model_validate_json(parsed.model_dump_json()) == parsed


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"{}", "alerts: missing"),
        (body({"labels": []}), r"alerts\[0\].labels"),
        (body(alert() | {"startsAt": "soon"}), r"alerts\[0\].startsAt: not a date"),
    ],
)
def test_a_bad_body_names_the_field(data, message):
    with pytest.raises(InputError, match=message):
        parse_alerts(data)


@pytest.mark.parametrize(
    ("description", "target"),
    [
        (
            "Pod shop/api-7d4c-x2k7q is crash looping.",
            {"namespace": "shop", "pod": "api-7d4c-x2k7q"},
        ),
        ("Drive /data/nvme02 on node dn03 is slow", {"drive": "/data/nvme02", "node": "dn03"}),
        ('service "cart" fails in the shop namespace', {"service": "cart", "namespace": "shop"}),
        (
            "storage 네임스페이스의 minio-2 파드가 느립니다",
            {"namespace": "storage", "pod": "minio-2"},
        ),
        ("The pod keeps crashing on a 4-node cluster in this namespace", {}),
        ("node dn01 cannot reach node dn02", {}),
        ("S3 service is slow; the node read/write rate fell", {}),
    ],
)
def test_a_description_fills_in_only_what_it_states(description, target):
    assert normalize(Incident(description=description), Environment(), Target())[2] == Target(
        **target
    )


def test_what_was_stated_is_never_replaced():
    incident = Incident(description="pod a-1 on node n-1", severity="p1", labels={"cluster": "c"})
    incident, environment, target = normalize(incident, Environment(), Target(pod="shop/b-1"))
    assert target == Target(namespace="shop", pod="b-1", node="n-1")
    assert (incident.severity, environment.cluster) == ("P1", "c")


def test_a_time_in_the_description_dates_the_incident(load):
    document = load(
        {"incident": {"description": "slow since 2026-09-28 19:20."}}, zone="Asia/Seoul"
    )
    assert document.incident.timestamp.isoformat() == "2026-09-28T19:20:00+09:00"
    assert "Asia/Seoul" in document.notes[0]
