"""A real kube-apiserver on a real etcd, with RBAC. No controller runs, so tests set status."""

import json
import ssl
import subprocess
from base64 import b64encode
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from uuid import uuid4

import httpx
import pytest

from rca.kube.kinds import KINDS
from testbed.programs import need
from testbed.servers import HTTP, answers, free_port, running

RBAC = Path(__file__).parents[1] / "deploy" / "rbac.yaml"
_SERVER_OWNED = ("uid", "resourceVersion", "managedFields", "selfLink", "generation")
_DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
_ETCD_NAMES = {
    "nodes": "minions",
    "services": "services/specs",
    "endpoints": "services/endpoints",
    "ingresses": "ingress",
}


class ApiServer:
    def __init__(self, folder, url, store):
        self.folder, self.url, self._store = folder, url, store
        self.ca_file = folder / "tls.crt"
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": "Bearer admin"},
            verify=ssl.create_default_context(cafile=self.ca_file),
            timeout=60,
        )
        self.admin = self.kubeconfig("admin", "admin")
        self._resources = cache(self._discover)
        self.reader = cache(self._reader)

    def kubeconfig(self, name, token):
        """Tokens `admin` and `nobody` exist from the start."""
        path = self.folder / f"{name}.kubeconfig"
        cluster = {"server": self.url, "certificate-authority": str(self.ca_file)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": name,
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": name, "user": {"token": token}}],
            "contexts": [{"name": name, "context": {"cluster": "test", "user": name}}],
        }
        path.write_text(json.dumps(config))
        return path

    def kubectl(self, *args, stdin=None):
        """Run the real kubectl as an administrator, and return what it prints."""
        command = [
            need("kubernetes-client") / "bin" / "kubectl",
            f"--kubeconfig={self.admin}",
            f"--cache-dir={self.folder / 'cache'}",
            *args,
        ]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def _reader(self):
        """A kubeconfig for the service account of the shipped role."""
        self.kubectl("apply", "-f", RBAC)
        token = self.kubectl("create", "token", "rca-agent", "-n", "rca-agent", "--duration=24h")
        return self.kubeconfig("reader", token.strip())

    def create(self, *objects):
        """Create each object with its status, and its namespace if need be."""
        for item in objects:
            item = {**item, "metadata": dict(item["metadata"])}
            for field in _SERVER_OWNED:
                item["metadata"].pop(field, None)
            path, has_status = self._path(item)
            reply = self.http.post(path, json=item)
            if reply.status_code == 404 and (namespace := item["metadata"].get("namespace")):
                self.http.post("/api/v1/namespaces", json={"metadata": {"name": namespace}})
                reply = self.http.post(path, json=item)
            assert reply.is_success or reply.status_code == 409, reply.text
            if reply.is_success and has_status and item.get("status"):
                name = item["metadata"]["name"]
                updated = reply.json() | {"status": item["status"]}
                reply = self.http.put(f"{path}/{name}/status", json=updated)
                assert reply.is_success, reply.text

    @contextmanager
    def holding(self, objects):
        """Hold `Raw.objects` until the block ends, with their own times, UIDs and status.

        The API would replace those, so they go straight into etcd, as in a restore from backup.
        """
        spaces = {name for by_namespace in objects.values() for name in by_namespace}
        given = {
            item["metadata"]["name"]: item for item in objects.get("namespaces", {}).get("", ())
        }
        every = {name: {"metadata": {"name": name}} for name in spaces - {""}} | given
        objects = objects | {"namespaces": {"": list(every.values())}}
        records = {
            _encoded(key): _encoded(json.dumps(item))
            for kind in KINDS
            # The server would call a webhook.
            if "webhook" not in kind.plural and any(objects.get(kind.plural, {}).values())
            for key, item in self._records(kind, objects[kind.plural])
        }
        # What the server made for itself stays, such as the roles that let anyone in.
        everything = {"key": _encoded("/registry/"), "range_end": _encoded("/registry0")}
        reply = HTTP.post(f"{self._store}/v3/kv/range", json=everything | {"keys_only": True})
        for existing in reply.json()["kvs"]:
            records.pop(existing["key"], None)
        self._apply({"request_put": {"key": k, "value": v}} for k, v in records.items())
        try:
            yield
        finally:
            self._apply({"request_delete_range": {"key": key}} for key in records)

    def _records(self, kind, by_namespace):
        version = kind.api.split("/", 2)[2]
        group, _, number = version.rpartition("/")
        if not self.http.get(f"{kind.api}/{kind.plural}?limit=1").is_success:
            name = next(item["kind"] for items in by_namespace.values() for item in items)
            scope = "Namespaced" if kind.namespaced else "Cluster"
            self.define(group, number, name, kind.plural, scope)
        name = next(r["kind"] for r in self._resources(kind.api) if r["name"] == kind.plural)
        custom = self.http.get(f"{_DEFINITIONS}/{kind.plural}.{group}").is_success
        prefix = f"{group}/{kind.plural}" if custom else _ETCD_NAMES.get(kind.plural, kind.plural)
        for namespace, items in by_namespace.items():
            for item in items:
                metadata = {"uid": str(uuid4())} | item["metadata"]
                metadata |= {"namespace": namespace, "resourceVersion": ""}
                key = "/".join(filter(None, ("/registry", prefix, namespace, metadata["name"])))
                yield key, item | {"apiVersion": version, "kind": name, "metadata": metadata}

    def _apply(self, operations):
        with httpx.Client(base_url=self._store, timeout=60) as etcd:
            while batch := list(islice(operations, 50)):
                etcd.post("/v3/kv/txn", json={"success": batch}).raise_for_status()

    def define(self, group, version, kind, plural, scope="Cluster"):
        """Add a custom resource that takes any fields."""
        schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        served = {"name": version, "served": True, "storage": True}
        spec = {
            "group": group,
            "scope": scope,
            "names": {"kind": kind, "plural": plural},
            "versions": [served | {"schema": {"openAPIV3Schema": schema}}],
        }
        name = f"{plural}.{group}"
        header = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
        # The API asks this of a group under k8s.io.
        approval = {"api-approved.kubernetes.io": "unapproved, for tests"}
        self.create(header | {"metadata": {"name": name, "annotations": approval}, "spec": spec})
        self.kubectl("wait", "--for=condition=Established", f"crd/{name}")
        self._resources.cache_clear()

    def _discover(self, root):
        return self.http.get(root).raise_for_status().json()["resources"]

    def _path(self, item):
        root = f"/apis/{item['apiVersion']}" if "/" in item["apiVersion"] else "/api/v1"
        names = [r["name"] for r in self._resources(root) if r["kind"] == item["kind"]]
        namespace = item["metadata"].get("namespace")
        place = f"{root}/namespaces/{namespace}" if namespace else root
        return f"{place}/{names[0]}", f"{names[0]}/status" in names


def _encoded(text):
    return b64encode(text.encode()).decode()


@contextmanager
def kubernetes(folder):
    programs, etcd = need("kubernetes-server=1.34") / "bin", need("etcd") / "bin" / "etcd"
    openssl = need("openssl") / "bin" / "openssl"
    folder.mkdir(parents=True, exist_ok=True)
    key, certificate = folder / "tls.key", folder / "tls.crt"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [openssl, *request.split(), "-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    (folder / "tokens.csv").write_text("admin,admin,1,system:masters\nnobody,nobody,2\n")
    store, port = f"http://127.0.0.1:{free_port()}", free_port()
    cluster = ApiServer(folder, f"https://127.0.0.1:{port}", store)
    etcd_command = [
        etcd,
        f"--data-dir={folder / 'etcd'}",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls=http://127.0.0.1:{free_port()}",
        "--unsafe-no-fsync",
    ]
    api_command = [
        programs / "kube-apiserver",
        f"--etcd-servers={store}",
        f"--secure-port={port}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--tls-cert-file={certificate}",
        f"--tls-private-key-file={key}",
        f"--token-auth-file={folder / 'tokens.csv'}",
        "--authorization-mode=RBAC",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--service-cluster-ip-range=10.96.0.0/12",
        "--allow-privileged",
        # Only a test's own kubelet has such an address, so no recorded node's is ever dialled.
        "--kubelet-preferred-address-types=ExternalDNS",
        # These wait for controllers, which do not run here.
        "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,ResourceQuota,Priority",
    ]
    with ExitStack() as stack:
        stack.enter_context(cluster.http)
        stack.enter_context(
            running(etcd_command, folder / "etcd.log", lambda: answers(f"{store}/health"))
        )
        stack.enter_context(
            running(api_command, folder / "api.log", lambda: answers("/readyz", cluster.http))
        )
        yield cluster


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with kubernetes(tmp_path_factory.mktemp("kubernetes")) as started:
        yield started
