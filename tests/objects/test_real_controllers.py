"""The real scheduler and controller manager write the pods, claims and events that are judged."""

import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest

from rca.kube.kinds import KINDS
from testbed.kubernetes import kubernetes
from testbed.programs import need
from testbed.servers import running
from tests.objects.shop import findings_of

REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
GENERAL = {"pod_not_ready", "replicas_unavailable", "pod_unscheduled", "claim_unbound"}
SIZE = {"cpu": "2", "memory": "4Gi", "pods": "50"}
NODES = {
    "open": {},
    "cordoned": {"unschedulable": True},
    "tainted": {"taints": [{"key": "team", "value": "a", "effect": "NoSchedule"}]},
}
NO_POOL = {
    "nodeSelectorTerms": [{"matchExpressions": [{"key": "pool", "operator": "DoesNotExist"}]}]
}
APART = {"labelSelector": {"matchLabels": {"app": "placed"}}, "topologyKey": "pool"}

# The signal that each must give, with its pod spec, or else its claim's.
PODS = {
    "node_selector_unmatched": {"nodeSelector": {"pool": "gpu"}},
    "node_affinity_unmatched": {"affinity": {"nodeAffinity": {REQUIRED: NO_POOL}}},
    "nodes_cordoned": {"nodeSelector": {"pool": "cordoned"}},
    "taint_not_tolerated": {"nodeSelector": {"pool": "tainted"}},
    "anti_affinity_unsatisfied": {"affinity": {"podAntiAffinity": {REQUIRED: [APART]}}},
    "cpu_insufficient": {"requests": {"cpu": "3"}},
    "memory_insufficient": {"requests": {"memory": "5Gi"}},
}
CLAIMS = {
    "claim_missing": None,
    "claim_access_mode_unmatched": {"accessModes": ["ReadWriteMany"]},
    "claim_too_large": {"resources": {"requests": {"storage": "2Gi"}}},
    "claim_selector_unmatched": {"selector": {"matchLabels": {"disk": "ssd"}}},
    "claim_class_unmatched": {"storageClassName": "fast"},
}


def item(kind, name, version="v1", namespace="default", labels=None, **fields):
    metadata = {"name": name, "labels": labels} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def deployment(name, requests=None, **spec):
    container = {"name": "app", "image": "app", "resources": {"requests": requests}}
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container], **spec}}
    body = {"selector": {"matchLabels": {"app": name}}, "template": template}
    return item("Deployment", name, "apps/v1", spec=body)


def broken_workloads():
    once = {"accessModes": ["ReadWriteOnce"]}
    local = once | {"capacity": {"storage": "1Gi"}, "hostPath": {"path": "/data"}}
    yield item("PersistentVolume", "pv", namespace="", spec=local)
    for signal, spec in PODS.items():
        yield deployment(signal.replace("_", "-"), **spec)
    for signal, spec in CLAIMS.items():
        name = signal.replace("_", "-")
        if spec:
            fitting = once | {"resources": {"requests": {"storage": "1Gi"}}}
            yield item("PersistentVolumeClaim", name, spec=fitting | spec)
        yield deployment(
            name, volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": name}}]
        )


def listed(cluster):
    replies = (
        (
            kind,
            cluster.http.get(f"{kind.api}/{'namespaces/default/' * kind.namespaced}{kind.plural}"),
        )
        for kind in KINDS
    )
    return {
        kind.plural: {"default" * kind.namespaced: reply.json()["items"]}
        for kind, reply in replies
        if reply.is_success
    }


def wait_until_judged(cluster, count):
    for _ in range(600):
        pods = cluster.http.get("/api/v1/pods").json()["items"]
        if sum(bool(pod["status"].get("conditions")) for pod in pods) == count:
            return
        time.sleep(0.1)
    pytest.fail("the scheduler did not judge every pod")


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    folder, programs = (
        tmp_path_factory.mktemp("controllers"),
        need("kubernetes-server=1.34") / "bin",
    )
    with ExitStack() as stack:
        cluster = stack.enter_context(kubernetes(folder))
        for name, spec in NODES.items():
            status = {"allocatable": SIZE, "capacity": SIZE}
            cluster.create(
                item("Node", name, namespace="", labels={"pool": name}, spec=spec, status=status)
            )
        common = [f"--kubeconfig={cluster.admin}", "--leader-elect=false", "--secure-port=0"]
        for program, *flags in (
            ["kube-scheduler"],
            [
                "kube-controller-manager",
                "--controllers=deployment,replicaset,persistentvolume-binder",
            ],
        ):
            command = [programs / program, *common, *flags]
            stack.enter_context(running(command, folder / f"{program}.log"))
        cluster.create(deployment("placed"))
        wait_until_judged(cluster, 1)
        cluster.create(*broken_workloads())
        wait_until_judged(cluster, 1 + len(PODS) + len(CLAIMS))
        return listed(cluster)


def signals_of(objects, signal):
    findings = findings_of(objects, datetime.now(UTC) + timedelta(minutes=2))
    return {f.signal for f in findings if f.entity.workload == signal.replace("_", "-")} - GENERAL


@pytest.mark.parametrize("signal", PODS | CLAIMS)
def test_each_pending_pod_gets_its_own_reason(objects, signal):
    assert signals_of(objects, signal) == {signal}


@pytest.mark.parametrize(
    "signal",
    ["anti_affinity_unsatisfied", "cpu_insufficient", "memory_insufficient", "claim_missing"],
)
def test_the_schedulers_own_words_are_understood(objects, signal):
    assert signals_of({"pods": objects["pods"], "replicasets": objects["replicasets"]}, signal) == {
        signal
    }
