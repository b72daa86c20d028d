"""A small healthy cluster for tests to break, and the diagnosis of what they made of it."""

from collections import defaultdict
from copy import deepcopy
from datetime import UTC, datetime, timedelta

from rca.catalog import load_catalog
from rca.detect import detect, merge
from rca.detect.objects import check_objects
from rca.detect.objects.inspection import Inspection
from rca.kube.graph import Graph
from rca.kube.kinds import KINDS
from rca.kube.topology import add_topology
from rca.reason.case import Case
from rca.reason.hypotheses import generate_hypotheses
from rca.reason.matrix import build_matrix
from rca.reason.ranking import causes_among
from rca.reason.symptoms import find_symptoms
from rca.reason.validation import validate
from rca.state import Incident, Target
from rca.state.raw import LogLine, LogStream, Raw, Scope, Series

NOW = datetime(2030, 5, 1, 12, tzinfo=UTC)
DAY = 86400
CLUSTER_WIDE = {kind.plural for kind in KINDS if not kind.namespaced}
KIND_NAMES = {"pods": "Pod", "nodes": "Node", "replicasets": "ReplicaSet"} | {
    "deployments": "Deployment",
    "persistentvolumeclaims": "PersistentVolumeClaim",
}


def ago(seconds):
    return (NOW - timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def conditions(age=None, **statuses):
    since = {"lastTransitionTime": ago(age)} if age else {}
    return [{"type": kind, "status": status} | since for kind, status in statuses.items()]


class Shop:
    """`web` calls `cart` and `orders`, and `orders` calls the MySQL server `db`."""

    def __init__(self):
        self.objects = {kind.plural: defaultdict(list) for kind in KINDS}
        for plural, places in self.objects.items():
            places["" if plural in CLUSTER_WIDE else "shop"] = []
        self.logs, self.series = [], []
        self.add("namespaces", "shop")
        self.add("serviceaccounts", "default")
        for name in ("cp", "n1", "n2"):
            size = {"cpu": "4", "memory": "8Gi"}
            self.add(
                "nodes", name, status={"allocatable": size, "conditions": conditions(Ready="True")}
            )
        role = "node-role.kubernetes.io/control-plane"
        self.node("cp")["metadata"]["labels"] = {role: ""}
        self.node("cp")["spec"]["taints"] = [{"key": role, "effect": "NoSchedule"}]
        self.app("web", 8080, CART_ADDR="cart:7070", ORDERS_URL="http://orders:9000")
        self.app("cart", 7070, protocol="grpc", node="n2")
        self.app("orders", 9000, DB_HOST="db", DB_PORT="3306")
        self.app("db", 3306, protocol="mysql", node="n2")

    def add(self, plural, name, namespace="shop", age=DAY, labels=None, owner=None, **fields):
        namespace = "" if plural in CLUSTER_WIDE else namespace
        metadata = {"name": name, "namespace": namespace, "creationTimestamp": ago(age)}
        metadata |= {"uid": f"{plural}/{name}", "labels": labels or {}}
        if owner:
            metadata["ownerReferences"] = [{"kind": owner[0], "name": owner[1], "controller": True}]
        item = {"metadata": metadata, "spec": {}, "status": {}} | fields
        self.objects[plural][namespace].append(item)
        return item

    def get(self, plural, name):
        items = (item for items in self.objects[plural].values() for item in items)
        return next(item for item in items if item["metadata"]["name"] == name)

    def remove(self, plural, name):
        item = self.get(plural, name)
        self.objects[plural][item["metadata"]["namespace"]].remove(item)

    def app(self, name, port, protocol="http", node="n1", namespace="shop", labels=None, **env):
        """A Deployment with one ready pod, and its Service. The pod shares the template's spec."""
        number = sum(map(len, self.objects["pods"].values())) + 1
        handler = {"http": "httpGet", "grpc": "grpc"}.get(protocol, "tcpSocket")
        container = {
            "name": "app",
            "image": f"registry.test/{name}:1",
            "ports": [{"containerPort": port}],
            "env": [{"name": key, "value": value} for key, value in env.items()],
            "resources": {"requests": {"cpu": "500m"}, "limits": {"memory": "512Mi"}},
            "livenessProbe": {handler: {"port": port}, "initialDelaySeconds": 10},
            "readinessProbe": {handler: {"port": port}},
        }
        labels = labels or {"app": name}
        spec = {"containers": [container], "nodeName": node}
        template = {"metadata": {"labels": labels}, "spec": spec}
        for plural, own, owner in (
            ("deployments", name, None),
            ("replicasets", f"{name}-a", ("Deployment", name)),
        ):
            counts = {"replicas": 1, "readyReplicas": 1}
            body = {"replicas": 1, "template": template}
            self.add(plural, own, namespace, owner=owner, spec=body, status=counts)
        running = {"name": "app", "ready": True, "state": {"running": {"startedAt": ago(DAY)}}}
        status = {"phase": "Running", "podIP": f"10.1.0.{number}", "containerStatuses": [running]}
        status["conditions"] = conditions(Ready="True", PodScheduled="True")
        owner = "ReplicaSet", f"{name}-a"
        self.add("pods", f"{name}-a-1", namespace, DAY, labels, owner, spec=spec, status=status)
        ports = [{"name": protocol, "port": port, "targetPort": port}]
        body = {"selector": dict(labels), "clusterIP": f"10.96.0.{number}", "ports": ports}
        self.add("services", name, namespace, spec=body)

    def node(self, name):
        return self.get("nodes", name)

    def pod(self, app):
        return self.get("pods", f"{app}-a-1")

    def spec(self, app):
        return self.get("deployments", app)["spec"]["template"]["spec"]

    def container(self, app):
        return self.spec(app)["containers"][0]

    def service(self, app):
        return self.get("services", app)["spec"]

    def set_env(self, app, **values):
        kept = [v for v in self.container(app)["env"] if v["name"] not in values]
        self.container(app)["env"] = kept + [{"name": k, "value": v} for k, v in values.items()]

    def mount(self, app, container=None, read_only=False, **source):
        volumes = self.spec(app).setdefault("volumes", [])
        volumes.append({"name": f"v{len(volumes)}", **source})
        mount = {"name": volumes[-1]["name"], "mountPath": "/data", "readOnly": read_only}
        (container or self.container(app)).setdefault("volumeMounts", []).append(mount)

    def restart(self, app):
        self.pod(app)["metadata"]["creationTimestamp"] = ago(300)

    def unready(self, app, phase="Running", **container):
        """Replace the pod by one that is five minutes old and not ready."""
        self.restart(app)
        pod = self.pod(app)
        state = {"name": "app", "ready": False, "state": {"running": {"startedAt": ago(295)}}}
        pod["status"] |= {"phase": phase, "containerStatuses": [state | container]}
        pod["status"]["conditions"] = conditions(Ready="False", PodScheduled="True")
        self.get("deployments", app)["status"]["readyReplicas"] = 0

    def waiting(self, app, reason, message=""):
        self.unready(app, "Pending", state={"waiting": {"reason": reason, "message": message}})

    def crash(self, app, code=1, reason="Error", lived=2, **container):
        ended = {
            "exitCode": code,
            "reason": reason,
            "startedAt": ago(40 + lived),
            "finishedAt": ago(40),
        }
        state = {"waiting": {"reason": "CrashLoopBackOff"}}
        self.unready(app, state=state, lastState={"terminated": ended}, restartCount=4, **container)

    def pending(self, app, message="", looked_at=True):
        self.unready(app)
        del self.spec(app)["nodeName"]
        rejected = [{"type": "PodScheduled", "status": "False", "message": message}]
        self.pod(app)["status"] = {"phase": "Pending", "conditions": rejected * looked_at}

    def podless(self, app, refusal=""):
        self.remove("pods", f"{app}-a-1")
        self.get("deployments", app)["status"] = {"unavailableReplicas": 1}
        if refusal:
            self.event("replicasets", f"{app}-a", "FailedCreate", f"Error creating: {refusal}")

    def roll_out(self, app, age=300):
        """Keep the template as it is now as the previous revision."""
        current = self.get("replicasets", f"{app}-a")
        spec = {"replicas": 0, "template": deepcopy(current["spec"]["template"])}
        old = self.add("replicasets", f"{app}-old", owner=("Deployment", app), spec=spec)
        current["metadata"]["creationTimestamp"] = ago(age)
        for revision, item in enumerate((old, current), 1):
            item["metadata"]["annotations"] = {"deployment.kubernetes.io/revision": str(revision)}

    def event(self, plural, name, reason, message, age=30, first=280, kind="Warning", uid=None):
        metadata = self.get(plural, name)["metadata"]
        about = {"kind": KIND_NAMES[plural], "name": name, "uid": uid or metadata["uid"]}
        about["namespace"] = metadata["namespace"]
        fields = {"involvedObject": about, "reason": reason, "message": message, "type": kind}
        fields |= {"firstTimestamp": ago(max(first, age)), "lastTimestamp": ago(age), "count": 5}
        self.add("events", f"{name}.{len(self.objects['events']['shop'])}", **fields)

    def warn(self, app, reason, message, **options):
        self.event("pods", f"{app}-a-1", reason, message, **options)

    def log(self, app, text, age=45, repeats=1):
        stream = LogStream(self.pod(app)["metadata"]["namespace"], f"{app}-a-1", "app")
        for back in reversed(range(repeats)):
            self.logs.append(LogLine(stream, NOW.timestamp() - age - 5 * back, text))

    def measure(self, metric, *values, **labels):
        times = [NOW.timestamp() - 30 * back for back in reversed(range(len(values)))]
        self.series.append(Series(metric, labels, times, list(map(float, values))))

    def unreachable(self, app):
        self.measure("probe_success", 0, namespace="shop", service=app)

    def unit(self, node, name, active):
        self.measure("node_systemd_unit_state", active, node=node, name=name, state="active")


def graph_of(objects):
    graph = Graph()
    add_topology(objects, graph)
    return graph


def findings_of(objects, now=NOW, catalog=None):
    return check_objects(Inspection(objects, graph_of(objects), now, catalog or load_catalog()))


def abnormal(shop):
    return [finding for finding in findings_of(shop.objects) if finding.standing == "abnormal"]


def detected(shop, **target):
    """With no target given, the question is about the shop's namespace."""
    catalog = load_catalog()
    objects = {plural: dict(places) for plural, places in shop.objects.items()}
    raw = Raw("test", objects, shop.series, shop.logs)
    scope = Scope(
        incident=Incident(timestamp=NOW), target=Target(**target or {"namespace": "shop"})
    )
    return merge(catalog, detect(raw, scope, catalog, alone=True))


def diagnose(shop, **target):
    """The ranked hypotheses, and the symptoms."""
    found = detected(shop, **target)
    case = Case(load_catalog(), found.evidence, found.topology)
    symptoms, hypotheses = find_symptoms(case), generate_hypotheses(case, [], [])
    return validate(case, hypotheses, build_matrix(case, hypotheses), symptoms, []), symptoms


def causes(shop, **target):
    return [(h.cause, h.entity.name) for h in answers(diagnose(shop, **target)[0])]


def answers(ranked):
    """The causes; with none, the suspect, if all that its failure mode requires was seen."""
    modes = load_catalog().modes
    suspects = [h for h in ranked[:1] if h.cause in modes and modes[h.cause].symptom]
    return causes_among(ranked) or suspects
