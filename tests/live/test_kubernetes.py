"""The scope walk and the readers of objects and pod logs, on a real API under the shipped role."""

import ssl
import time
from datetime import UTC, datetime
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml

from rca.connection import SourceError
from rca.kube.graph import Graph
from rca.sources import reading
from rca.sources.attempt import Attempt
from rca.sources.kubernetes import api as kubernetes
from rca.sources.kubernetes import scope_walk as walk
from rca.sources.kubernetes.objects import READABLE
from testbed.kubernetes import RBAC
from tests.live.asking import read, request, status

PASSWORD = "Zx9-correct-horse"


def item(kind, name, namespace="", version="v1", labels=None, **rest):
    metadata = {"name": name, "namespace": namespace, "labels": labels or {}}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **rest}


def node(number):
    addresses = [{"type": "InternalIP", "address": f"192.0.2.{number}"}]
    return item("Node", f"walk-{number}", status={"addresses": addresses})


def pod(name, namespace, on, env=(), **spec):
    container = {
        "name": "main",
        "image": "app",
        "env": [{"name": key, "value": value} for key, value in dict(env).items()],
        "volumeMounts": [
            {"name": v["name"], "mountPath": "/data"} for v in spec.get("volumes", ())
        ],
    }
    running = {"name": "main", "restartCount": 1, "state": {"running": {}}}
    made = item(
        "Pod",
        name,
        namespace,
        labels={"app": name.partition("-")[0]},
        spec={"nodeName": on, "containers": [container], **spec},
        status={"phase": "Running", "containerStatuses": [running]},
    )
    owner = {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": name.partition("-")[0]}
    made["metadata"]["ownerReferences"] = [owner | {"uid": "1", "controller": True}]
    return made


@pytest.fixture(scope="module")
def sources(cluster):
    claim = {"name": "data", "persistentVolumeClaim": {"claimName": "data-minio-0"}}
    drive = {"directpv.min.io/node": "walk-1", "directpv.min.io/drive-name": "nvme0n1"}
    service = {"selector": {"app": "minio"}, "ports": [{"port": 9000}], "clusterIP": "None"}
    env = {"S3_ENDPOINT": "http://minio.vault.svc:9000", "DB_PASSWORD": PASSWORD}
    minio = [pod("minio-0", "vault", "walk-1", volumes=[claim]), pod("minio-1", "vault", "walk-2")]
    objects = {
        "nodes": {"": [node(number) for number in (1, 2, 3)]},
        "pods": {
            "vault": minio,
            "front": [pod("web-0", "front", "walk-3", env)],
            "far": [pod("job-0", "far", "walk-2")],
        },
        "services": {"vault": [item("Service", "minio", "vault", spec=service)]},
        "persistentvolumeclaims": {"vault": [item("", "data-minio-0", spec={"volumeName": "pv1"})]},
        "directpvvolumes": {"": [item("DirectPVVolume", "pv1", labels=drive)]},
    }
    with cluster.holding(objects):
        yield {"kubernetes": {"kubeconfig": cluster.reader()}}


def walked(sources, **target):
    reach, topology = reading.walk(request(sources, **target), Attempt("kubernetes", 60))
    return reach, Graph(topology)


def test_the_role_grants_get_and_list_on_what_is_read_and_no_more():
    (role,) = (d for d in yaml.safe_load_all(RBAC.read_text()) if d["kind"] == "ClusterRole")
    granted = {name for rule in role["rules"] for name in rule["resources"]}
    assert granted == {kind.plural for kind in READABLE} | {"pods/log"}
    assert "secrets" not in granted
    assert {verb for rule in role["rules"] for verb in rule["verbs"]} == {"get", "list"}


def test_a_pod_leads_to_its_callees_their_hosts_and_their_drives(sources):
    reach, graph = walked(sources, pod="web-0")
    assert reach.namespaces == ["front", "vault"]
    assert reach.pods == ["web-0", "minio-0", "minio-1"]
    assert reach.hosts[0] == "walk-3"
    assert {"walk-1", "192.0.2.1"} <= set(reach.hosts)
    assert graph.targets("workload/front/web", "calls") == ["workload/vault/minio"]
    assert graph.find("minio-0:/data").key == "drive/walk-1/nvme0n1"


@pytest.mark.parametrize(
    ("target", "namespaces"),
    [
        ({"node": "walk-2"}, {"vault", "far"}),
        ({"ip": "192.0.2.1"}, {"vault"}),
        ({"service": "minio"}, {"vault"}),
        ({"pod": "web-0,metadata.name!=x"}, set()),
    ],
)
def test_a_target_with_no_namespace_is_located(sources, target, namespaces):
    assert set(walked(sources, **target)[0].namespaces) == namespaces


def test_a_topology_too_large_for_history_keeps_the_target(sources, monkeypatch):
    monkeypatch.setattr(walk, "MOST_TOPOLOGY_BYTES", 1200)
    graph = walked(sources, namespace="vault", pod="minio-1")[1]
    assert graph.find("minio-1", "pod")
    assert not graph.find("minio-0", "pod")


def test_lists_are_paged_and_both_styles_of_event_are_read(cluster, sources, monkeypatch):
    monkeypatch.setattr(kubernetes, "PAGE", 1)
    now, about = datetime.now(UTC), {"kind": "Pod", "name": "minio-0", "namespace": "vault"}
    new = {"eventTime": f"{now:%FT%T.%fZ}", "reportingController": "a.io/b", "action": "Bind"}
    new |= {"reportingInstance": "b", "regarding": about, "reason": "New", "type": "Warning"}
    cluster.create(
        item("Event", "old", "vault", involvedObject=about, reason="Old"),
        item("Event", "new", "vault", "events.k8s.io/v1", **new),
        item("Event", "node", "default", involvedObject={"kind": "Node", "name": "walk-1"}),
    )
    raw = read("kubernetes", request(sources, namespace="vault"))
    assert status(raw) == ("ok", "")
    assert len(raw.objects["pods"]["vault"]) == 2
    assert {event["reason"] for event in raw.objects["events"]["vault"]} == {"Old", "New"}
    assert "node" in [event["metadata"]["name"] for event in raw.objects["events"]["default"]]
    assert "secrets" not in raw.objects
    assert "far" not in raw.objects["pods"]


@pytest.mark.parametrize("namespace", ["valut", "vault/secrets?x="])
def test_a_namespace_that_does_not_exist_is_a_gap(sources, namespace):
    raw = read("kubernetes", request(sources, namespace=namespace))
    assert status(raw) == ("partial", f"the cluster has no namespace {namespace}")


@pytest.mark.parametrize(("token", "advice"), [("nobody", r"403.*rbac\.yaml"), ("wrong", "401")])
def test_a_refusal_says_what_to_fix(cluster, token, advice):
    sources = {"kubernetes": {"kubeconfig": cluster.kubeconfig(token, token)}}
    with pytest.raises(SourceError, match=advice):
        read("kubernetes", request(sources, namespace="vault"))


def test_the_connection_block_stands_in_for_a_kubeconfig(cluster, sources):
    block = {"url": cluster.url, "token": "admin"}
    with pytest.raises(SourceError, match="not trusted"):
        read("kubernetes", request({"kubernetes": block}, namespace="vault"))
    trusted = {"kubernetes": block | {"ca_file": cluster.ca_file}}
    assert read("kubernetes", request(trusted, namespace="vault")).objects["pods"]["vault"]


def test_pod_logs_include_the_previous_run_and_no_secret_of_the_spec(cluster, sources, stub):
    now = time.time()

    def kubelet(asked):
        run = "last" if "previous" in parse_qs(urlsplit(asked.path).query) else "this"
        stamp = f"{datetime.fromtimestamp(now - 5, UTC):%FT%T.%fZ}"
        return 200, f"{stamp} {run} run tried {PASSWORD}\n".encode()

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(cluster.ca_file, cluster.folder / "tls.key")
    port = {"kubeletEndpoint": {"Port": stub(kubelet, tls).server_port}}
    address = {"type": "ExternalDNS", "address": "127.0.0.1"}
    patch = {"status": {"addresses": [address], "daemonEndpoints": port}}
    merge = {"Content-Type": "application/merge-patch+json"}
    cluster.http.patch("/api/v1/nodes/walk-3/status", json=patch, headers=merge).raise_for_status()

    reach, _ = walked(sources, pod="web-0")
    raw = read("pod logs", request(sources, reach, at=now))
    assert [(line.stream.previous, line.text.split()[0]) for line in raw.logs] == [
        (True, "last"),
        (False, "this"),
    ]
    assert not any(PASSWORD in line.text for line in raw.logs)
    assert status(raw)[0] == "partial"  # the other nodes have no kubelet
    assert status(raw)[1].startswith("minio-0: ")
