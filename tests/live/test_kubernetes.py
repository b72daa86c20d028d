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
from rca.sources.extent import Extent
from rca.sources.kubernetes import api as kubernetes
from rca.sources.kubernetes import health
from rca.sources.kubernetes import scope_walk as walk
from rca.sources.kubernetes.objects import READABLE
from rca.state import Environment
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


def test_the_role_grants_reading_of_what_is_read_and_no_more():
    (role,) = (d for d in yaml.safe_load_all(RBAC.read_text()) if d["kind"] == "ClusterRole")
    granted = {name for rule in role["rules"] for name in rule["resources"]}
    assert granted == {kind.plural for kind in READABLE} | {"pods/log"}
    assert "secrets" not in granted
    assert {verb for rule in role["rules"] for verb in rule["verbs"]} == {"get", "list", "watch"}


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
    whole = walked(sources, namespace="vault", pod="minio-1")[1]
    size = len(whole.topology(whole.entities).model_dump_json())
    monkeypatch.setattr(walk, "MOST_TOPOLOGY_BYTES", size * 4 // 5)
    graph = walked(sources, namespace="vault", pod="minio-1")[1]
    assert graph.find("minio-1", "pod")
    assert len(graph.entities) < len(whole.entities)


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


@pytest.fixture
def kubelet(cluster, sources, stub):
    """Have walk-3's pods log `lines(previous)`, cut as a kubelet cuts them."""

    def serve(lines):
        def answer(asked):
            query = {k: v for k, (v,) in parse_qs(urlsplit(asked.path).query).items()}
            since = datetime.fromisoformat(query.get("sinceTime", "2000-01-01T00:00:00Z"))
            kept = lines("previous" in query)[-int(query.get("tailLines", 0)) :]
            text = "".join(
                f"{datetime.fromtimestamp(at, UTC):%FT%T.%fZ} {line}\n"
                for at, line in kept
                if at >= since.timestamp()
            )
            return 200, text.encode()[: int(query.get("limitBytes", 1 << 30))]

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(cluster.ca_file, cluster.folder / "tls.key")
        port = {"kubeletEndpoint": {"Port": stub(answer, tls).server_port}}
        address = {"type": "ExternalDNS", "address": "127.0.0.1"}
        patch = {"status": {"addresses": [address], "daemonEndpoints": port}}
        merge = {"Content-Type": "application/merge-patch+json"}
        path = "/api/v1/nodes/walk-3/status"
        cluster.http.patch(path, json=patch, headers=merge).raise_for_status()

    return serve


def test_a_busy_pods_log_keeps_its_newest_lines_the_incident_and_a_baseline(sources, kubelet):
    now = int(time.time())
    lines = [(now - 1800 + n / 10, f"line {n} " + "x" * 500) for n in range(18_000)]
    kubelet(lambda previous: [] if previous else lines)
    settings = sources | {"minutes_before": 20, "minutes_after": 10}
    extent = Extent(namespaces=["front"], pods=["web-0"], walked=True)
    raw = read("pod logs", request(settings, extent, at=now - 600))
    numbers = [int(line.text.split()[1]) for line in raw.logs]
    assert {0, 9000, 17_999} <= set(numbers)
    assert numbers == sorted(set(numbers))
    assert all(line.text.endswith("x" * 500) for line in raw.logs)
    assert "web-0" in raw.coverage.cut[0]


def test_an_address_that_only_an_error_names_is_followed(sources, kubelet):
    kubelet(lambda _: [(time.time(), "dial tcp: lookup queue.far.svc.cluster.local: no such host")])
    assert set(walked(sources, pod="web-0")[0].namespaces) == {"front", "vault", "far"}


def test_calls_are_followed_through_arguments_and_files_and_back_to_other_clients(cluster):
    def calling(namespace, *args, kind="Deployment"):
        spec = {"template": {"spec": {"containers": [{"name": "a", "args": list(args)}]}}}
        return {namespace: [item(kind, "app", namespace, spec=spec)]}

    config = item("ConfigMap", "proxy", "hop-b", data={"conf": "upstream:\napp.hop-c:80"})
    objects = {
        "deployments": calling("hop-a", "--to=http://app.hop-b:80") | calling("hop-other"),
        "jobs": calling("hop-client", "--db", "app.hop-c.svc", kind="Job"),
        "configmaps": {"hop-b": [config]},
        "services": {n: [item("Service", "app", n, spec={})] for n in ("hop-b", "hop-c")},
    }
    with cluster.holding(objects):
        extent, _ = walked({"kubernetes": {"kubeconfig": cluster.reader()}}, namespace="hop-a")
    assert extent.namespaces == ["hop-a", "hop-b", "hop-c", "hop-client"]


def test_the_ingress_controller_is_read_only_for_a_namespace_with_an_ingress(cluster):
    template = {"spec": {"containers": [{"name": "a"}]}}
    controller = item("Deployment", "ingress-nginx-controller", "edge", spec={"template": template})
    backend = {"service": {"name": "app", "port": {"number": 80}}}
    ingress = item("Ingress", "app", "public", spec={"defaultBackend": backend})
    objects = {
        "deployments": {"edge": [controller]},
        "ingresses": {"public": [ingress]},
        "services": {"private": [item("Service", "app", "private", spec={})]},
    }
    with cluster.holding(objects):
        sources = {"kubernetes": {"kubeconfig": cluster.reader()}}
        assert walked(sources, namespace="public")[0].namespaces == ["public", "edge"]
        assert walked(sources, namespace="private")[0].namespaces == ["private"]


def test_the_walk_learns_where_minio_runs_though_the_target_does_not_call_it(cluster):
    template = {"spec": {"containers": [{"name": "minio"}]}}
    objects = {
        "nodes": {"": [node(9)]},
        "statefulsets": {"s3": [item("StatefulSet", "pool", "s3", spec={"template": template})]},
        "pods": {"s3": [pod("pool-0", "s3", "walk-9")], "alone": [pod("a-0", "alone", "walk-9")]},
    }
    with cluster.holding(objects):
        reach, graph = walked({"kubernetes": {"kubeconfig": cluster.reader()}}, namespace="alone")
    assert reach.namespaces == ["alone"]
    assert graph.hosts("pod/s3/pool-0") == {"node//walk-9"}


def test_the_walk_learns_what_the_cluster_runs(cluster, sources):
    agent = pod("cilium-x", "kube-system", "walk-1")
    agent["spec"]["containers"][0]["image"] = "quay.io/cilium/cilium:v1.17.4"
    drives = item("StorageClass", "drives", provisioner="directpv-min-io")
    with cluster.holding({"pods": {"kube-system": [agent]}, "storageclasses": {"": [drives]}}):
        found = walked(sources, namespace="vault")[0].filling(Environment(cluster="one"))
    assert (found.cluster, found.cni, found.storage) == ("one", "Cilium", "DirectPV")
    assert found.kubernetes_version.startswith("1.34.")


def test_doctor_names_the_context_and_a_credential_plugin_that_fails(cluster, sources, tmp_path):
    assert health.server(request(sources).settings).startswith("context reader: ")
    config = yaml.safe_load(cluster.admin.read_text())
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": str(tmp_path / "sso")}
    config["users"][0]["user"] = {"exec": plugin}
    (tmp_path / "config").write_text(yaml.safe_dump(config))
    with pytest.raises(SourceError, match=r"credential plugin of context admin.*sso"):
        health.server(request({"kubernetes": {"kubeconfig": tmp_path / "config"}}).settings)


def test_a_role_without_the_kinds_that_add_detail_still_reads_whole(cluster, sources):
    (role,) = (d for d in yaml.safe_load_all(RBAC.read_text()) if d["kind"] == "ClusterRole")
    rules = [rule for rule in role["rules"] if "roles" not in rule["resources"]]
    cluster.create(role | {"metadata": {"name": "narrow"}, "rules": rules})
    cluster.kubectl("create", "serviceaccount", "narrow", "-n", "default")
    bound = ("--clusterrole=narrow", "--serviceaccount=default:narrow")
    cluster.kubectl("create", "clusterrolebinding", "narrow", *bound)
    token = cluster.kubectl("create", "token", "narrow", "-n", "default").strip()
    narrow = {"kubernetes": {"kubeconfig": cluster.kubeconfig("narrow", token)}}
    raw = read("kubernetes", request(narrow, namespace="vault"))
    assert status(raw) == ("ok", "")
    assert any("rolebindings" in note for note in raw.coverage.not_checked)


def test_pod_logs_include_the_previous_run_and_no_secret_of_the_spec(sources, kubelet):
    now = time.time()
    kubelet(lambda last: [(now - 5, f"{'last' if last else 'this'} run tried {PASSWORD}")])
    reach, _ = walked(sources, pod="web-0")
    raw = read("pod logs", request(sources, reach, at=now))
    assert [(line.stream.previous, line.text.split()[0]) for line in raw.logs] == [
        (True, "last"),
        (False, "this"),
    ]
    assert not any(PASSWORD in line.text for line in raw.logs)
    assert status(raw)[0] == "partial"  # the other nodes have no kubelet
    assert status(raw)[1].startswith("minio-0: ")
