"""On a real cluster, the first command of each report is run as it was printed."""

import json
import re

import pytest

from rca.report import markdown
from rca.runs.workers import Input
from rca.sources.files.question import target_of
from rca.sources.files.reading import read_input
from testbed.claims import untruths
from testbed.command import Command, eventually
from testbed.direct import investigate

IMAGE = "registry.lab:5000/busybox:1"
SERVE = "echo INFO listening; httpd -f -p 8080 -h /tmp"


def runs(script):
    return {"command": ["sh", "-c", script]}


def calls(url):
    return runs(f'while sleep 1; do timeout 2 wget -q -O- {url} 2>&1 | sed "s/^/ERROR /"; done')


def probe(kind, **where):
    return {kind: {"httpGet": where, "periodSeconds": 1, "failureThreshold": 1}}


def from_key(kind, name):
    return {"env": [{"name": "FORMAT", "valueFrom": {kind: {"name": name, "key": "format"}}}]}


# For each fault: what its container has, and what its pod has.
FAULTS = {
    "bad-config": (runs("echo 'FATAL cannot parse config.yaml: invalid duration'; exit 1"), {}),
    "no-executable": ({"command": ["/app/worker"]}, {}),
    "init-fails": (
        {},
        {"initContainers": [{"name": "unpack", "image": IMAGE, **runs("tar xf /x")}]},
    ),
    "hook-fails": ({"lifecycle": {"postStart": {"exec": {"command": ["curl", "-V"]}}}}, {}),
    "key-renamed": (from_key("configMapKeyRef", "settings"), {}),
    "no-secret": (from_key("secretKeyRef", "absent"), {}),
    "non-root": ({}, {"securityContext": {"runAsNonRoot": True}}),
    "read-only": (
        {**runs("mkdir /cache"), "securityContext": {"readOnlyRootFilesystem": True}},
        {},
    ),
    "no-image": ({"image": "registry.lab:5000/busybox:absent"}, {}),
    "wrong-host": (calls("http://absent:8080/"), {}),
    "wrong-port": (calls("http://127.0.0.1:6379/"), {}),
    "target-port": ({"readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 1}}, {}),
    "its-caller": (calls("$URL") | {"env": [{"name": "URL", "value": "http://target-port/"}]}, {}),
    "probe-port": (probe("readinessProbe", port=8081), {}),
    "no-node": ({}, {"nodeSelector": {"pool": "absent"}}),
    "no-account": ({}, {"serviceAccountName": "absent"}),
    "no-claim": (
        {},
        {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "absent"}}]},
    ),
}


def manifests():
    yield {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}
    for name, (container, pod) in FAULTS.items():
        labels = {"app": name}
        usual = {"name": name, "image": IMAGE, "ports": [{"containerPort": 8080}], **runs(SERVE)}
        spec = {"terminationGracePeriodSeconds": 0, "containers": [usual | container], **pod}
        template = {"metadata": {"labels": labels}, "spec": spec}
        yield {
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": name},
            "spec": {"selector": {"matchLabels": labels}, "template": template},
        }
    service = {"selector": {"app": "target-port"}, "ports": [{"port": 80, "targetPort": 8081}]}
    yield {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": {"name": "target-port"},
        "spec": service,
    }


@pytest.fixture(scope="module")
def broken(lab, tmp_path_factory):
    """A namespace in which every fault is present, and a snapshot of it."""
    home = tmp_path_factory.mktemp("first-command")
    with lab.deploy("worker") as namespace, Command(home) as rca:
        listed = {"apiVersion": "v1", "kind": "List", "items": list(manifests())}
        lab.kubectl("-n", namespace, "apply", "-f", "-", stdin=json.dumps(listed))
        lab.kubectl("-n", namespace, "delete", "rolebinding/worker-reads-jobs")
        for app in ("wrong-host", "wrong-port", "its-caller", "worker"):
            lab.wait_for_log(namespace, app, "ERROR", lines=4)
        backoffs = ("-n", namespace, "get", "events", "--field-selector=reason=BackOff")
        crashing = ("bad-config", "no-executable", "init-fails", "hook-fails", "read-only")
        eventually(lambda: all(map(lab.kubectl(*backoffs).count, crashing)), seconds=120)
        done = rca("snapshot", home / "snapshot", "--kubeconfig", lab.reader, "-n", namespace)
        assert done.returncode == 0, done.stderr
        yield namespace, home / "snapshot"


@pytest.mark.parametrize("fault", [*FAULTS, "worker"])
def test_the_first_command_succeeds_as_printed(lab, broken, fault):
    namespace, snapshot = broken
    (document,) = read_input(snapshot)
    document.target = target_of(f"{namespace}/{fault}")
    state = investigate(Input(document, snapshot))
    command = re.search(r"\*\*Do first:\*\*.*\n\n```sh\n(.*)\n```", markdown.render(state))
    assert command, state.rca.root_cause
    assert lab.run("sh", "-ec", f"{{ {command[1]}; }} 2>&1").strip()
    assert untruths(state) == []
