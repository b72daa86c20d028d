"""A real Kubernetes cluster that runs pods, with no Docker engine. It needs root.

It lives in mount, network and PID namespaces of its own, with no route out. Nodes are 192.0.2.N,
pods 10.244.N.0/24 and Services 10.96.0.0/16. It leaves the machine's cgroups alone, so CPU and
memory limits are not enforced. Its CNI is the plain bridge, so NetworkPolicies have no effect.
"""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from uuid import uuid4

import psutil
import pytest

from testbed.command import eventually
from testbed.kubernetes import RBAC
from testbed.programs import missing, need, slow
from testbed.servers import free_port, running

HERE = Path(__file__).parent

# For each Debian package that the cluster needs, one of its programs.
_DEBIAN = {
    "busybox-static": "busybox",
    "conntrack": "conntrack",
    "containerd": "containerd",
    "containernetworking-plugins": "/usr/lib/cni/bridge",
    "docker-registry": "docker-registry",
    "iproute2": "ip",
    "iptables": "iptables",
    "jq": "jq",
    "nftables": "nft",
    "openssl": "openssl",
    "procps": "sysctl",
    "runc": "runc",
    "skopeo": "skopeo",
    "socat": "socat",
}
_CONDA = ("kubernetes-server=1.34", "kubernetes-node=1.34", "kubernetes-client", "etcd", "coredns")
_UNSHARE = ("unshare", "--mount", "--net", "--pid", "--fork", "--mount-proc", "--kill-child")
# Whatever ends the tests also ends what they started.
_WITH_PARENT = ("setpriv", "--pdeathsig", "KILL")


class Lab:
    def __init__(self, folder, pid, environment, stack):
        self.folder, self._environment, self._stack = folder, environment, stack
        self._enter = ("nsenter", f"--target={pid}", "--mount", "--net", "--pid")
        self._network = ("nsenter", f"--target={pid}", "--net")
        self._images = set()
        self.url = f"https://127.0.0.1:{self.forward('192.0.2.254', 6443)}"
        self.admin = self._kubeconfig("outside")

    def run(self, *command, stdin=None):
        """Run a command on the cluster's network, as its administrator, and return its output."""
        words = [*self._enter, *map(str, command)]
        done = subprocess.run(
            words, input=stdin, env=self._environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def on(self, node, *command):
        """Run a command on a node."""
        pid = (self.folder / node / "pid").read_text().strip()
        return self.run("nsenter", f"--target={pid}", "--mount", "--net", "--uts", *command)

    def kubectl(self, *arguments, stdin=None):
        return self.run("kubectl", *arguments, stdin=stdin)

    def forward(self, host, port):
        """A port on this machine's loopback that leads to an address in the cluster."""
        outside = free_port()
        socket = f"{outside}.socket"  # relative, as a socket's path may be only 108 bytes long
        inner = (*self._network, "socat", f"UNIX-LISTEN:{socket},fork", f"TCP:{host}:{port}")
        outer = ("socat", f"TCP-LISTEN:{outside},bind=127.0.0.1,fork", f"UNIX-CONNECT:{socket}")
        log = self.folder / "log" / "socat"
        for command in (outer, inner):
            self._stack.enter_context(running((*_WITH_PARENT, *command), log, cwd=self.folder))
        eventually((self.folder / socket).exists)
        return outside

    @cached_property
    def reader(self):
        """A kubeconfig for the service account of the shipped role."""
        self.kubectl("apply", "-f", RBAC)
        token = self.kubectl("create", "token", "rca-agent", "-n", "rca-agent", "--duration=24h")
        return self._kubeconfig("reader", token.strip())

    def image(self, name, *programs):
        """Build an image of busybox and these programs of the machine's, and return its address."""
        if name not in self._images:
            self.run("bash", HERE / "image.sh", name, *programs)
            self._images.add(name)
        return f"registry.lab:5000/{name}"

    @contextmanager
    def deploy(self, *apps) -> Iterator[str]:
        """A new namespace in which these applications of `apps.yaml` run, for the block."""
        namespace = f"site-{uuid4().hex[:6]}"
        self.kubectl("create", "namespace", namespace)
        if "worker" in apps:
            self.image("kubectl:1", "kubectl")
        try:
            # The store goes first, so that its caller starts with no error.
            for group in filter(None, ({"store"} & {*apps}, {*apps} - {"store"})):
                chosen = f"app in ({','.join(group)})"
                self.kubectl("-n", namespace, "apply", "-f", HERE / "apps.yaml", "-l", chosen)
                self.kubectl("-n", namespace, "rollout", "status", "deployment", "--timeout=180s")
            for app in apps:
                self.wait_for_log(namespace, app, "INFO")
            yield namespace
        finally:
            self.kubectl("delete", "namespace", namespace, "--wait=false")

    def wait_for_log(self, namespace, app, text, lines=1):
        """Wait until each of the application's last `lines` log lines holds this text."""
        last = f"kubectl -n {namespace} logs -l app={app} --tail={lines} 2>&1 || true"
        deadline = time.monotonic() + 90
        while (log := self.run("sh", "-c", last)).count(text) < lines:
            assert time.monotonic() < deadline, f"{app} never logged {text!r}, but:\n{log}"
            time.sleep(0.5)

    def _kubeconfig(self, name, token=""):
        """For use from outside the cluster's network."""
        config = json.loads((self.folder / "admin.kubeconfig").read_text())
        config["clusters"][0]["cluster"]["server"] = self.url
        if token:
            config["users"][0]["user"]["token"] = token
        path = self.folder / f"{name}.kubeconfig"
        path.write_text(json.dumps(config))
        return path


@contextmanager
def lab_cluster(folder, nodes=("node-a", "node-b")) -> Iterator[Lab]:
    slow("the lab cluster")
    if absent := [package for package, program in _DEBIAN.items() if not shutil.which(program)]:
        missing(f"the lab cluster needs: apt-get install {' '.join(absent)}")
    if subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode:
        missing("the lab cluster needs root, with the right to make namespaces")
    programs = (str(need(package) / "bin") for package in _CONDA)
    environment = {
        "PATH": os.pathsep.join((*programs, os.environ["PATH"])),
        "HOME": str(folder),
        "KUBECONFIG": str(folder / "admin.kubeconfig"),
    }
    (folder / "log").mkdir(parents=True)
    command = (*_WITH_PARENT, *_UNSHARE, "bash", HERE / "cluster.sh", folder, *nodes)
    ready = (folder / "ready").exists
    with ExitStack() as stack:
        log = folder / "log" / "cluster"
        process = stack.enter_context(running(command, log, ready, env=environment))
        (first,) = psutil.Process(process.pid).children()
        yield Lab(folder, first.pid, environment, stack)


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    with lab_cluster(tmp_path_factory.mktemp("lab")) as started:
        yield started
