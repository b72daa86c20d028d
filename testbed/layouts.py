"""A snapshot, saved again as each collector would have saved that cluster."""

import json
import re
from collections import defaultdict
from datetime import datetime

import yaml

from rca.text.stamps import stamp_in

STAMP = "20270104-165700"
DUMPED = ("Event", "Service", "DaemonSet", "Deployment", "ReplicaSet", "Pod")  # by cluster-info
BUNDLED = {
    **{kind: f"{kind.lower()}s" for kind in (*DUMPED, "StatefulSet", "Job", "CronJob")},
    "PersistentVolumeClaim": "pvcs",
    "PodDisruptionBudget": "pod-disruption-budgets",
    "NetworkPolicy": "network-policy",
}
_SECTION = re.compile(
    r"==== START logs for container (\S+) of pod (\S+)/(\S+) ====\n(.*?)==== END", re.DOTALL
)


class Recorded:
    def __init__(self, snapshot):
        self._objects = defaultdict(list)
        for file in sorted(snapshot.rglob("*.json")):
            for item in json.loads(file.read_bytes()).get("items", []):
                self._objects[item["kind"]].append(item)
        self.namespaces = [item["metadata"]["name"] for item in self._objects["Namespace"]]
        self.logs, self.journals = [], []
        for file in sorted(snapshot.rglob("logs*.txt")):
            for container, namespace, pod, text in _SECTION.findall(file.read_text()):
                if namespace == "_nodes":
                    self.journals.append((pod, container, text.splitlines()))
                else:
                    previous = "previous" in file.name
                    self.logs.append((namespace, pod, container, previous, text.splitlines()))

    def items(self, kind, namespace=None):
        found = self._objects[kind]
        return [i for i in found if namespace in (None, i["metadata"].get("namespace"))]

    def listed(self, kind, namespace=None):
        """As a Go client prints it: only the list states the kind."""
        bare = [
            {key: value for key, value in item.items() if key not in ("kind", "apiVersion")}
            for item in self.items(kind, namespace)
        ]
        return {"kind": f"{kind}List", "apiVersion": "v1", "metadata": {}, "items": bare}


def _unstamped(lines):
    return "".join(f"{line.partition(' ')[2]}\n" for line in lines)


def dump_stream(cluster):
    """`kubectl cluster-info dump -A > out`, in PowerShell."""
    parts = [json.dumps(cluster.listed("Node"), indent=4) + "\n"]
    for name in cluster.namespaces:
        parts += (json.dumps(cluster.listed(kind, name), indent=4) + "\n" for kind in DUMPED)
        for namespace, pod, container, previous, lines in cluster.logs:
            if namespace == name and not previous:
                marker = f"logs for container {container} of pod {namespace}/{pod} ====\n"
                parts.append(f"==== START {marker}{_unstamped(lines)}==== END {marker}")
    return {"out": "".join(parts).replace("\n", "\r\n").encode("utf-16")}


def support_bundle(cluster):
    """troubleshoot.sh, with its cluster resources and a collector of logs."""
    files = {"version.yaml": "apiVersion: troubleshoot.sh/v1beta2\nkind: SupportBundle\nspec: {}\n"}
    for kind, name in (("Node", "nodes"), ("Namespace", "namespaces"), ("PersistentVolume", "pvs")):
        files[f"cluster-resources/{name}.json"] = json.dumps(cluster.items(kind), indent=2)
    for name in cluster.namespaces:
        for kind, folder in BUNDLED.items():
            items = cluster.listed(kind, name)["items"]
            files[f"cluster-resources/{folder}/{name}.json"] = json.dumps(items, indent=2)
    for _, pod, container, previous, lines in cluster.logs:
        files[f"app/{pod}/{container}{'-previous' * previous}.log"] = _unstamped(lines)
    return files


def sysdump(cluster):
    """`cilium sysdump`: all the pods, but the logs and workloads of the system's alone."""
    kinds = ("Node", "Namespace", "Pod", "Service", "Event", "Lease")
    files = {
        f"k8s-{kind.lower()}s-{STAMP}.yaml": yaml.dump(cluster.listed(kind), Dumper=yaml.CDumper)
        for kind in kinds
    }
    rows = (
        f"<tr><td>{e['lastTimestamp']}</td><td>{e.get('message')}" for e in cluster.items("Event")
    )
    files[f"k8s-events-{STAMP}.html"] = "<html>\n" + "\n".join(rows)
    for namespace, pod, container, previous, lines in cluster.logs:
        if namespace == "kube-system":
            files[f"logs-{pod}-{container}-{STAMP}{'-prev' * previous}.log"] = "\n".join(lines)
    return files


def kind_logs(cluster):
    """`kind export logs`: each node's /var/log and journal, and no objects."""
    files = defaultdict(str)
    hosts = {p["metadata"]["name"]: p["spec"].get("nodeName") for p in cluster.items("Pod")}
    for namespace, pod, container, previous, lines in cluster.logs:
        path = f"{hosts.get(pod)}/pods/{namespace}_{pod}_1f2e/{container}/{int(not previous)}.log"
        files[path] = "".join(line.replace(" ", " stderr F ", 1) + "\n" for line in lines)
    now = datetime.fromisoformat(cluster.items("Node")[0]["metadata"]["creationTimestamp"])
    for node, unit, lines in cluster.journals:
        for line in lines:
            if stamp := stamp_in(line, now.timestamp() + 86400):
                time = datetime.fromtimestamp(stamp.seconds, now.tzinfo)
                files[f"{node}/journal.log"] += f"{time:%b %d %T} {node} {unit}[7]: {line}\n"
    return dict(files)


def saved(snapshot, layout, folder):
    for name, content in layout(Recorded(snapshot)).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
