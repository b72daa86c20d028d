"""A real kube-apiserver on a real etcd, with RBAC. No controller runs, so tests set status."""

import json
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import httpx
import pytest

from tests.support.programs import need
from tests.support.servers import answers, free_port, running

RBAC = Path(__file__).parents[2] / "deploy" / "rbac.yaml"
_SERVER_OWNED = ("uid", "resourceVersion", "managedFields", "selfLink", "generation")


class Cluster:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url
        self.ca_file = folder / "tls.crt"
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": "Bearer admin"},
            verify=ssl.create_default_context(cafile=self.ca_file),
            timeout=60,
        )
        self.admin = self.kubeconfig("admin", "admin")
        self._resources = cache(self._discover)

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

    def reader(self):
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
        self.create(header | {"metadata": {"name": name}, "spec": spec})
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
    cluster = Cluster(folder, f"https://127.0.0.1:{port}")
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
