"""The image and the chart on a real cluster, at the `restricted` Pod Security level."""

import json
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest

from testbed.alerts import alert, webhook
from testbed.command import ROOT
from testbed.images import RELEASED, Images, export
from testbed.programs import need
from testbed.serving import Api, until
from tests.server.lab_temporal import temporal_in

pytestmark = pytest.mark.slow

CHART = Path("deploy", "helm", "rca-agent")
TOKEN = "open-sesame"
ON_NODE_A = {"key": "metadata.name", "operator": "In", "values": ["node-a"]}


@pytest.fixture(scope="module")
def images(lab, tmp_path_factory):
    built = Images(lab, tmp_path_factory.mktemp("images"))
    yield {"current": built.current(), "released": built.released()}
    built.remove()


class Release:
    """The chart in one namespace, and what it watches in another."""

    def __init__(self, lab, images):
        self._lab, self._images = lab, images
        self.own, self.watched = (f"{name}-{uuid4().hex[:6]}" for name in ("rca", "books"))
        self._monitoring = f"http://alertmanager.{self.watched}"

    def prepare(self):
        lab = self._lab
        for namespace in (self.own, self.watched):
            lab.kubectl("create", "namespace", namespace)
        lab.kubectl("label", "namespace", self.own, "pod-security.kubernetes.io/enforce=restricted")
        self.kubectl(
            *("create", "secret", "generic", "server", f"--from-literal=RCA_SERVER__TOKEN={TOKEN}"),
            f"--from-literal=RCA_SERVER__SLACK_URL={self._monitoring}:8080/",
        )
        lab.on("node-a", "mkdir", f"/var/lib/{self.own}")
        volume = {
            "capacity": {"storage": "5Gi"},
            "accessModes": ["ReadWriteOnce"],
            "claimRef": {"namespace": self.own, "name": "rca-agent-server"},
            "local": {"path": f"/var/lib/{self.own}"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchFields": [ON_NODE_A]}]}},
        }
        head = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": self.own}}
        lab.kubectl("apply", "-f-", stdin=json.dumps(head | {"spec": volume}))

        programs = need("prometheus") / "bin" / "prometheus", "prometheus-alertmanager"
        manifest = Path(__file__).with_name("monitoring.yaml").read_text()
        for name, value in {
            "NAMESPACE": self.watched,
            "SERVER": f"http://rca-agent-server.{self.own}:8080",
            "TOKEN": TOKEN,
            "MONITORING_IMAGE": lab.image("monitoring:1", *programs),
            "RCA_IMAGE": self._images["current"],
        }.items():
            manifest = manifest.replace(f"@{name}@", value)
        lab.kubectl("-n", self.watched, "apply", "-f-", stdin=manifest)

    def install(self, source, tag, temporal=None):
        # On one node, so that the image is unpacked once.
        placed = {"nodeSelector": {"kubernetes.io/hostname": "node-a"}}
        values = {
            "image": {"repository": self._images[tag].rpartition(":")[0], "tag": tag},
            "trial": not temporal,
            "config": {
                **({"temporal": {"address": temporal}} if temporal else {}),
                "sources": {"prometheus": {"url": f"{self._monitoring}:9090"}},
                "knowledge": {"embedding": {"model": "none"}},
                "server": {"gather": 1},
            },
            "worker": {"replicas": 1, **placed},
            "server": {"existingSecret": "server", **placed},
        }
        self._lab.run(
            *(need("kubernetes-helm") / "bin" / "helm", "upgrade", "--install", "rca-agent"),
            *(source / CHART, f"--namespace={self.own}", "--values=-", "--wait", "--timeout=5m"),
            stdin=json.dumps(values),
        )

    def kubectl(self, *arguments, stdin=None):
        return self._lab.kubectl("-n", self.own, *arguments, stdin=stdin)

    def rca(self, component, *arguments, stdin=""):
        pod = f"deploy/rca-agent-{component}"
        return self.kubectl("exec", "-i", pod, "--", *arguments, stdin=stdin)

    def api(self):
        address = self.kubectl("get", "service/rca-agent-server", "-ojsonpath={.spec.clusterIP}")
        return Api(f"http://127.0.0.1:{self._lab.forward(address, 8080)}", TOKEN)

    def slack(self):
        log = self._lab.kubectl("-n", self.watched, "logs", "monitoring", "-c", "slack")
        return [json.loads(line) for line in log.splitlines()]

    async def break_the_application(self):
        """Gives what Slack is then told."""
        query = f"{self._monitoring}:9090/api/v1/query?query=up==1"
        read = f"import urllib.request as r; print(r.urlopen('{query}').read())"
        await until(lambda: "ledger" in self.rca("server", "python", "-c", read))
        image = "ledger=registry.lab:5000/ledger:2"
        self._lab.kubectl("-n", self.watched, "set", "image", "deployment/ledger", image)
        (message,) = await until(lambda: [m for m in self.slack() if "LedgerDown" in m["text"]])
        return message


@contextmanager
def release(lab, images):
    made = Release(lab, images)
    try:
        made.prepare()
        yield made
    finally:
        lab.kubectl("delete", "namespace", made.own, made.watched, "--wait=false")
        for kind in ("clusterrolebinding", "clusterrole"):
            lab.kubectl("delete", kind, f"rca-agent-{made.own}", "--ignore-not-found")
        lab.kubectl("delete", "persistentvolume", made.own, "--wait=false", "--ignore-not-found")


async def send(api, *alerts):
    """As Alertmanager does: again after a 503. Gives the ids of their investigations."""

    async def taken():
        reply = await api.post("/alerts", json=webhook(*alerts))
        return reply.status_code != 503 and reply.raise_for_status().json()["investigations"]

    return await until(taken)


async def test_a_trial_needs_no_temporal_and_tells_slack_what_broke(lab, images):
    with release(lab, images) as site:
        site.install(ROOT, "current")
        message = await site.break_the_application()
        assert message["text"].startswith("Cause identified: LedgerDown")
        assert "ledger" in message["text"].partition(". ")[2]
        assert "image" in message["text"]
        assert f"http://rca-agent-server.{site.own}:8080/" in json.dumps(message)

        async with site.api() as api:
            (entry,) = await api.read()
            assert entry["problems"] == []
            # The pod may not make a namespace, so payloads are encrypted. The UI opens them.
            site.rca("server", "test", "-s", "temporal/payloads.key")
            run = entry["temporal_url"].partition("/temporal/")[2]
            history = await api.get(f"/temporal/api/v1/{run}/history")
            assert "anNvbi9wbGFpbg==" in history.text  # json/plain


async def test_an_upgrade_from_the_release_finishes_what_was_open(lab, images, tmp_path):
    export(RELEASED, tmp_path)
    first, late = (alert(name, namespace="kube-system", pod="coredns-0") for name in ("A", "B"))
    with temporal_in(lab) as temporal, release(lab, images) as site:
        site.install(tmp_path, "released", temporal)
        async with site.api() as api:
            await until(api.is_up)
            (id_,) = await send(api, first)
            await until(site.slack)
            # The command dies with its pod. Its run waits in Temporal.
            waiting = "echo 'incident: {id: open}' >/tmp/i.yaml; rca investigate /tmp/i.yaml"
            site.rca("worker", "sh", "-c", f"{waiting} --wait-for-evidence 1h >/dev/null 2>&1 &")
            await until(lambda: '"waiting"' in site.rca("worker", "rca", "list", "--json"))

            site.install(ROOT, "current", temporal)
            await until(api.is_up)
            assert await send(api, first, late) == [id_]
            found = await api.ended(id_)
            assert (found["status"], found["alert"]) == ("done", "A")
            assert {"A", "B"} <= {event["name"] for event in found["state"]["events"]}
            assert "Revision 2" in (await api.get(f"/investigations/{id_}/")).text

        add = ("rca", "add-evidence", "open", "-", "--entity=node-3")
        assert "Added 1 item" in site.rca("server", *add, stdin="I/O error, dev nvme2n1, sector 8")
        await until(lambda: '"iteration": 2' in site.rca("server", "rca", "show", "open", "--json"))
        assert (await site.break_the_application())["text"].startswith("Cause identified")
