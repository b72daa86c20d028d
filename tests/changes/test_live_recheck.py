"""Rechecks of a pod on a real API server, by the command and by `rca serve`."""

import json
import signal
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from testbed.alerts import alert
from testbed.command import Command, read_until
from testbed.serving import inbox, server_settings, serving, until, working

pytestmark = pytest.mark.slow

CRASHING = {
    "ready": False,
    "restartCount": 6,
    "state": {"waiting": {"reason": "CrashLoopBackOff"}},
    "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}},
}
RUNNING = {"ready": True, "restartCount": 0, "state": {"running": {}}}


class Pod:
    def __init__(self, cluster):
        self.cluster, self.namespace = cluster, f"n{uuid4().hex[:8]}"
        self._create(CRASHING)

    def mend(self):
        self.cluster.kubectl("-n", self.namespace, "delete", "pod/api-0", "--force")
        self._create(RUNNING)

    def _create(self, container):
        owner = {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "api", "uid": "1"}
        metadata = {"name": "api-0", "namespace": self.namespace, "ownerReferences": [owner]}
        named = {"name": "api", "image": "api"}
        status = {
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": str(container["ready"])}],
            "containerStatuses": [named | {"imageID": ""} | container],
        }
        pod = {"metadata": metadata, "spec": {"containers": [named]}, "status": status}
        self.cluster.create({"apiVersion": "v1", "kind": "Pod"} | pod)


def test_a_watch_outlives_its_command_and_its_exit_status_tells_the_outcome(cluster, tmp_path):
    pod = Pod(cluster)
    variables = {"KUBECONFIG": str(cluster.reader()), "RCA_KNOWLEDGE__EMBEDDING__MODEL": "none"}
    with Command(tmp_path, **variables) as rca:
        assert "OOM" in rca("investigate", "-n", pod.namespace).stdout
        watch = ("recheck", "--watch", "5m", "--hold", "2s", "--json")
        first = rca.start(*watch)
        read_until(first.stderr, "Still failing")
        first.send_signal(signal.SIGINT)
        assert first.wait(30) == 130

        pod.mend()
        done = rca(*watch)
    assert done.returncode == 0, done
    assert {check["outcome"] for check in json.loads(done.stdout)["symptoms"]} == {"gone"}


async def test_the_channel_hears_once_whether_resolved_alerts_mean_recovery(
    cluster, temporal, tmp_path
):
    mended, failing = Pod(cluster), Pod(cluster)
    now = datetime.now(UTC).isoformat()
    times = {"startsAt": now, "endsAt": now}
    alerts = [alert(namespace=pod.namespace, pod="api-0") | times for pod in (mended, failing)]
    with inbox() as slack:
        settings = server_settings(
            temporal, tmp_path, recheck_minutes=0.25, slack_url=f"{slack.url}/slack"
        )
        settings.sources.kubernetes.enabled = True
        settings.sources.kubernetes.kubeconfig = cluster.reader()

        def heard(words):
            return [body["text"] for body in slack.bodies("/slack") if words in body["text"]]

        async with working(settings, temporal.client), serving(settings) as api:
            for id_ in (await api.fire(*alerts))["investigations"]:
                await api.ended(id_)
            mended.mend()
            resolved = [one | {"status": "resolved"} for one in alerts]
            await api.fire(*resolved)
            await until(lambda: heard("Recovered") and heard("Resolved, but still failing"), 90)
    (good,), (bad,) = heard("Recovered"), heard("Resolved, but still failing")
    assert mended.namespace in good
    assert failing.namespace in bad
