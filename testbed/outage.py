"""A cluster of any size in which some namespaces each have one fault."""

from collections import defaultdict
from datetime import UTC, datetime

WORKLOADS, REPLICAS, NODES = 5, 5, 50
# The reason that a container waits for, its message, and how its last run ended.
FAULTS = (
    ("ErrImagePull", 'failed to resolve reference "registry.example/app0:2": not found', {}),
    ("CrashLoopBackOff", "back-off 5m0s", {"reason": "OOMKilled", "exitCode": 137}),
    ("CreateContainerConfigError", 'configmap "settings" not found', {}),
)


def stamp(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%FT%TZ}"


def cluster_with_faults(namespaces, faulty, now):
    """`Raw.objects`. The faults are in the last namespaces, and the later the newer."""
    found, born = defaultdict(lambda: defaultdict(list)), now - 30 * 86400

    def add(plural, namespace, name, spec, status, created=born, **metadata):
        metadata |= {"name": name, "namespace": namespace, "creationTimestamp": stamp(created)}
        found[plural][namespace].append({"metadata": metadata, "spec": spec, "status": status})

    for n in range(NODES):
        ready = _condition(True, born) | {"lastHeartbeatTime": stamp(now)}
        add("nodes", "", f"node-{n}", {}, {"conditions": [ready]})
    for number in range(namespaces):
        namespace = f"team-{number}"
        for index in range(WORKLOADS):
            name, labels = f"app{index}", {"app": f"app{index}"}
            fault = FAULTS[number % 3] if index == 0 and number >= namespaces - faulty else None
            began = now - 300 - 10 * (namespaces - number)
            container = {
                "name": "main",
                "image": f"registry.example/{name}:2",
                "ports": [{"containerPort": 9000}],
                "env": [{"name": f"OPTION_{n}", "value": f"value-{n}"} for n in range(10)],
                "resources": {"limits": {"cpu": "2", "memory": "2Gi"}},
            }
            if fault is FAULTS[2]:
                container["envFrom"] = [{"configMapRef": {"name": "settings"}}]
            template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
            spec = {"replicas": REPLICAS, "selector": {"matchLabels": labels}, "template": template}
            counts = dict.fromkeys(("readyReplicas", "availableReplicas"), 0 if fault else REPLICAS)
            add("statefulsets", namespace, name, spec, counts | {"replicas": REPLICAS})
            spec = {"selector": labels, "ports": [{"port": 9000}], "clusterIP": "None"}
            add("services", namespace, name, spec, {})
            owners = [{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": name, "uid": name}]
            for replica in range(REPLICAS):
                spec = {"nodeName": f"node-{(number + index + replica * 7) % NODES}"}
                spec["containers"] = [container]
                status = _failing(fault, began, now) if fault else _running(born)
                pod = f"{name}-{replica}"
                created = began if status["phase"] == "Pending" else born
                add(
                    "pods",
                    namespace,
                    pod,
                    spec,
                    status,
                    created,
                    labels=labels,
                    ownerReferences=owners,
                )
    return found


def _condition(ready, since):
    return {"type": "Ready", "status": str(ready), "lastTransitionTime": stamp(since)}


def _running(since):
    state = {"name": "main", "ready": True, "state": {"running": {"startedAt": stamp(since)}}}
    return {
        "phase": "Running",
        "conditions": [_condition(True, since)],
        "containerStatuses": [state],
    }


def _failing(fault, since, now):
    reason, message, ended = fault
    state = {"name": "main", "state": {"waiting": {"reason": reason, "message": message}}}
    if ended:
        ran = {"startedAt": stamp(now - 70), "finishedAt": stamp(now - 60)}
        state |= {"restartCount": 6, "lastState": {"terminated": ended | ran}}
    phase = "Running" if ended else "Pending"
    return {"phase": phase, "conditions": [_condition(False, since)], "containerStatuses": [state]}
