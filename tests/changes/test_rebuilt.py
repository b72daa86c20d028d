"""Changes rebuilt from today's objects alone, and the way back from each."""

import json
import shlex
from collections import defaultdict
from datetime import UTC, datetime, timedelta

import pytest

from rca.detect.changes.listing import list_changes
from rca.state import Target, Window
from rca.state.raw import Raw, Series

NOW = datetime(2030, 5, 1, 12, tzinfo=UTC)
DAY = 86400
HELM = {"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": "apps"}


def ago(seconds):
    return f"{NOW - timedelta(seconds=seconds):%FT%TZ}"


def write(manager, age, fields=None):
    return {"manager": manager, "time": ago(age), **({"fieldsV1": fields} if fields else {})}


def template(**container):
    spec = {"containers": [{"name": "app", "image": "api:1", **container}]}
    return {"metadata": {"labels": {"app": "api"}}, "spec": spec}


def env(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


class Site:
    def __init__(self):
        self.objects, self.series = defaultdict(lambda: defaultdict(list)), []

    def add(self, plural, name, age=DAY, metadata=None, namespace="apps", **fields):
        own = {"name": name, "namespace": namespace, "creationTimestamp": ago(age)}
        self.objects[plural][namespace].append({"metadata": own | (metadata or {})} | fields)

    def deployment(self, *revisions, **metadata):
        """Each revision is its template, its age and its numbers."""
        self.add("deployments", "api", metadata=metadata, spec={"template": revisions[-1][0]})
        for pod, age, *numbers in revisions:
            notes = {
                "deployment.kubernetes.io/revision": str(numbers[-1]),
                "deployment.kubernetes.io/revision-history": ",".join(map(str, numbers[:-1])),
            }
            own = {"annotations": notes, "ownerReferences": [{"kind": "Deployment", "name": "api"}]}
            self.add("replicasets", f"api-{numbers[0]}", age, own, spec={"template": pod})

    def event(self, kind, name, reason, message, age):
        about = {"kind": kind, "name": name, "namespace": "apps"}
        times = {"firstTimestamp": ago(age), "lastTimestamp": ago(age)}
        self.add(
            "events", f"e{age}", age, involvedObject=about, reason=reason, message=message, **times
        )

    def changes(self, **target):
        window = Window(start=NOW - timedelta(hours=1), end=NOW)
        raw = Raw("test", objects=self.objects, series=self.series)
        return list_changes(raw, Target(**target), window).changes

    def summaries(self, **target):
        return [change.summary for change in self.changes(**target)]


@pytest.fixture
def site():
    return Site()


@pytest.mark.parametrize(
    ("old", "new", "summary"),
    [
        ({}, {"image": "api:2"}, "the image of api was changed from api:1 to api:2"),
        ({"env": env(CACHE="c:1")}, {}, "CACHE was removed from api"),
        ({}, {"env": env(MODE="slow")}, "MODE=slow was added to api"),
        ({"env": env(N="2")}, {"env": env(N="64")}, "N in api was changed from 2 to 64"),
        ({"args": ["-a"]}, {"args": ["-a", "-b"]}, '"-b" was added to the args of api'),
        (
            {"resources": {"limits": {"memory": "2Gi"}}},
            {"resources": {"limits": {"memory": "128Mi"}}},
            "the memory limit of api was lowered from 2Gi to 128Mi",
        ),
    ],
)
def test_a_rollout_is_told_with_its_values(site, old, new, summary):
    site.deployment((template(**old), DAY, 1), (template(**new), 300, 2))
    (change,) = site.changes()
    assert (change.summary, change.affects) == (summary, ["workload/apps/api"])
    assert change.undo == "kubectl -n apps rollout undo deployment/api --to-revision=1"


def test_no_secret_is_listed(site):
    def secrets(word):
        values = env(DB_PASSWORD=f"{word}-A1", DB_URL=f"postgres://app:{word}-B2@db/shop")
        return template(env=values, args=["--token", f"{word}-C3"])

    site.deployment((secrets("former"), DAY, 1), (secrets("present"), 300, 2))
    listed = json.dumps([change.model_dump(mode="json") for change in site.changes()])
    assert "DB_PASSWORD in api was changed" in listed
    assert "former" not in listed
    assert "present" not in listed


def test_a_helm_upgrade_and_its_rollback_are_both_listed(site):
    revisions = (template(image="api:2"), 900, 2), (template(), DAY, 1, 3)
    site.deployment(*revisions, annotations=HELM, managedFields=[write("helm", 200)])
    upgrade, rollback = site.changes()
    assert upgrade.summary == "a Helm upgrade changed the image of api from api:1 to api:2"
    assert rollback.summary == "a Helm rollback changed the image of api from api:2 to api:1"
    assert (upgrade.undo, rollback.time) == ("", NOW - timedelta(seconds=200))


@pytest.mark.parametrize(
    ("manager", "metadata", "who", "way_back"),
    [
        ("helm", {"annotations": HELM}, "Helm", "helm rollback shop -n apps"),
        ("kubectl-set", {"annotations": HELM}, "kubectl set", "rollout undo"),
        (
            "argocd-controller",
            {"annotations": {"argocd.argoproj.io/tracking-id": "store:apps/Deployment:apps/api"}},
            "Argo CD",
            "Git repository of Argo CD application store",
        ),
        (
            "helm-controller",
            {"annotations": HELM, "labels": {"helm.toolkit.fluxcd.io/name": "store"}},
            "Flux",
            "Git repository of Flux HelmRelease store",
        ),
    ],
)
def test_the_way_back_fits_the_manager(site, manager, metadata, who, way_back):
    revisions = (template(), DAY, 1), (template(image="api:2"), 300, 2)
    site.deployment(*revisions, managedFields=[write(manager, 300)], **metadata)
    (change,) = site.changes()
    assert change.who == who
    assert way_back in (change.undo or change.undo_advice)


def test_scaling_is_told_from_the_resizing_that_a_rollout_does(site):
    site.deployment((template(), DAY, 1), (template(image="api:2"), 900, 2))
    for age, step in (
        (900, "up replica set api-2 from 0 to 1"),
        (880, "down replica set api-1 from 2 to 1"),
        (879, "up replica set api-2 from 1 to 2"),
        (860, "down replica set api-1 from 1 to 0"),
        (100, "up replica set api-2 from 2 to 6"),
    ):
        site.event("Deployment", "api", "ScalingReplicaSet", f"Scaled {step}", age)
    scaler = {"scaleTargetRef": {"name": "api"}}
    site.add("horizontalpodautoscalers", "api", spec=scaler, status={"lastScaleTime": ago(100)})
    assert site.summaries()[1:] == ["the autoscaler scaled api from 2 to 6 replicas"]


def test_a_patched_configmap_gives_the_line_from_its_manifest(site):
    old, new = "name: api\nwait: 30s\n", "name: api\nwait: soon\n"
    applied = json.dumps({"data": {"app.yaml": old}})
    metadata = {
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": applied},
        "managedFields": [write("kubectl-patch", 60, {"f:data": {"f:app.yaml": {}}})],
    }
    site.add("configmaps", "conf", metadata=metadata, data={"app.yaml": new})
    site.deployment((template(envFrom=[{"configMapRef": {"name": "conf"}}]), DAY, 1))
    (change,) = site.changes()
    assert (change.before, change.after) == ("wait: 30s", "wait: soon")
    assert change.affects == ["workload/apps/api"]
    assert "kubectl -n apps edit configmap/conf" in change.undo_advice


def test_a_former_value_stays_text_in_the_command_that_restores_it(site):
    old = {"data": {"greeting": "it's $HOME"}}
    metadata = {
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(old)},
        "managedFields": [write("kubectl-edit", 60)],
    }
    site.add("configmaps", "conf", metadata=metadata, data={"greeting": "hello"})
    (change,) = site.changes()
    assert json.loads(shlex.split(change.undo)[-1]) == old


def test_only_what_is_added_to_a_running_application_is_a_change(site):
    site.add("deployments", "api", 600, spec={"template": template()})
    site.add("networkpolicies", "installed", 598, spec={"podSelector": {}})
    site.add("networkpolicies", "added", 90, spec={"podSelector": {}})
    site.add("resourcequotas", "small", 80, spec={"hard": {"pods": "1"}})
    site.add("jobs", "migrate", 70)
    site.add("jobs", "nightly-1", 60, {"ownerReferences": [{"kind": "CronJob", "name": "nightly"}]})
    assert site.summaries() == [
        "NetworkPolicy added was created",
        "ResourceQuota small was created",
        "Job migrate ran",
    ]


def test_a_node_has_its_taints_and_one_reboot_however_many_sources_saw_it(site):
    taints = [
        {"key": "repair", "effect": "NoExecute", "timeAdded": ago(500)},
        {"key": "node.kubernetes.io/unreachable", "effect": "NoExecute", "timeAdded": ago(400)},
    ]
    site.add("nodes", "n1", namespace="", spec={"taints": taints})
    site.add("nodes", "n2", namespace="")
    site.event("Node", "n1", "Rebooted", "Node n1 has been rebooted", 200)
    now = NOW.timestamp()
    for node, boots in (("n1", [now - DAY, now - 260]), ("n2", [now - DAY, now - DAY + 1])):
        site.series.append(
            Series("node_boot_time_seconds", {"node": node}, [now - 900, now], boots)
        )
    for release, start in (("6.1", 900), ("6.8", 190)):
        labels = {"node": "n1", "release": release}
        site.series.append(Series("node_uname_info", labels, [now - start], [1]))
    assert site.summaries(node="n1") == [
        "the taint repair was added to node n1",
        "node n1 rebooted",
        "the kernel on n1 was changed from 6.1 to 6.8",
    ]
    assert site.summaries(node="n2") == []
