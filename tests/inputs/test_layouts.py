"""A recorded cluster gives the same answers however a collector saved it."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from rca.cli.paths import Paths
from testbed import layouts
from testbed.datasets import questions
from testbed.direct import investigate

# Of the recording with a full disk, a drive with the wrong owner and a lost RoleBinding.
FAULTY = {
    layouts.dump_stream: ["shop/web", "storage/minio", "batch/worker"],
    layouts.support_bundle: ["shop/web", "storage/minio", "batch/worker"],
    layouts.sysdump: [],  # it has no application's log
    layouts.kind_logs: ["storage/minio", "batch/worker"],
}
HEALTHY = ["accounts/login", "docs/handbook"]


@pytest.mark.slow
@pytest.mark.parametrize("layout", FAULTY)
def test_faults_are_named_and_healthy_targets_are_cleared(shared, tmp_path, layout):
    asked = {}
    for question in questions("cluster-lab-dev"):
        if question.path.name == "c5c5dc2f5":
            target = question.input().document.target
            asked[f"{target.namespace}/{target.service}"] = question
    capture = layouts.saved(asked["shop/web"].path, layout, tmp_path)
    for about in (*FAULTY[layout], *HEALTHY):
        question = replace(asked[about], path=capture, asked={"about": about})
        state = investigate(question.input())
        assert question.grade(state) == "right", (about, state.rca.root_cause)
        assert not state.coverage.gaps


# What each component of a healthy kubeadm cluster writes while the API server comes up.
FORBIDDEN = (
    "E{klog} 1 reflector.go:150] Failed to watch *v1.{n}: "
    'failed to list *v1.{n}: {n} is forbidden: User "system:kube-scheduler" cannot list resource '
    '"{n}" in API group "" at the cluster scope'
)
STARTING = {
    "kube-scheduler-n1": [FORBIDDEN] * 30,
    "kube-controller-manager-n1": [
        "E{klog} 1 leaderelection.go:332] error retrieving resource lock kube-system/"
        'kube-controller-manager: Get "https://n1:6443/apis": dial tcp 172.18.0.2:6443: connect: '
        "connection refused"
    ]
    * 4,
    "kube-apiserver-n1": [
        "W{klog} 1 logging.go:59] [core] grpc: addrConn.createTransport failed to connect to "
        '{{"Addr": "127.0.0.1:2379"}}. Err: dial tcp 127.0.0.1:2379: connect: connection refused'
    ]
    * 6,
    "coredns-5d78c9869d-x2x4z": [
        "[ERROR] plugin/errors: 2 45.87. HINFO: "
        "read udp 10.244.0.2:4{n}->172.18.0.1:53: i/o timeout"
    ]
    * 10,
}
KUBELET = [
    'E{klog} 7 kubelet.go:2855] "Container runtime network not ready" networkReady="NetworkReady='
    "false reason:NetworkPluginNotReady message:Network plugin returns error: "
    'cni plugin not initialized"',
    'E{klog} 7 kubelet_node_status.go:92] "Unable to register node with API server" err="Post '
    '\\"https://n1:6443/api/v1/nodes\\": dial tcp 172.18.0.2:6443: connect: connection refused"',
] * 5


@pytest.mark.parametrize("age", [90, 600])
@pytest.mark.parametrize("about", ["", "kube-system", "kube-system/kube-scheduler", "node/n1"])
def test_the_errors_of_a_clusters_start_are_no_fault(folder, about, age):
    def timed(lines):
        last = "I{klog} 1 main.go:1] Handling node"
        for n, line in (*enumerate(lines), (age * 3, last)):
            time = datetime(2026, 9, 28, 10, tzinfo=UTC) + timedelta(seconds=n / 3)
            yield time, line.format(klog=f"{time:%m%d %T.%f}", n=n % 10)

    files = {
        "n1/journal.log": "".join(
            f"{t:%b %d %T} n1 kubelet[7]: {text}\n" for t, text in timed(KUBELET)
        )
    }
    pods = {f"kube-system_{pod}": lines for pod, lines in STARTING.items()} | {"shop_api-0": []}
    for pod, lines in pods.items():
        said = list(timed(lines))[: len(lines) or 1]  # and then they are silent
        files[f"n1/pods/{pod}_1f/main/0.log"] = "".join(
            f"{t:%FT%T.%fZ} stderr F {text}\n" for t, text in said
        )
    with Paths("UTC", about or None) as paths:
        (held,) = paths.inputs([str(folder(files))])
    state = investigate(held)
    assert state.rca.verdict == "no_fault_found", state.rca.root_cause
