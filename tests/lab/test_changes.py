"""From two harmful changes to their reversal, with `rca serve` watching a real cluster."""

import asyncio
import json
from datetime import UTC, datetime

from testbed.alerts import alert
from testbed.command import Command, read_until
from testbed.servers import free_port
from testbed.serving import Api, inbox, until

CAUSES = {
    "indexer": ("ConfigMap/indexer", "workers in ConfigMap indexer was changed from 4 to four"),
    "worker": ("RoleBinding/worker-reads-jobs", "RoleBinding worker-reads-jobs was deleted"),
}


def the_change_behind(state, app):
    object_, summary = CAUSES[app]
    assert state["rca"]["verdict"] == "identified", state["rca"]["root_cause"]
    assert object_.partition("/")[2] in state["rca"]["root_cause"]
    (change,) = (c for c in state["changes"] if c["summary"] == summary)
    assert (change["object"], change["role"]) == (object_, "led_to")
    return change


async def test_what_changed_is_told_and_its_reversal_is_confirmed(lab, tmp_path):
    port = free_port()
    with inbox() as channel, lab.deploy("indexer", "worker") as site:
        variables = {
            "KUBECONFIG": str(lab.reader),
            "RCA_KNOWLEDGE__EMBEDDING__MODEL": "none",
            "RCA_SERVER__PORT": str(port),
            "RCA_SERVER__GATHER": "0.1",
            "RCA_SERVER__RECHECK_MINUTES": "1",
            "RCA_SERVER__WEBHOOK_URL": f"{channel.url}/results",
        }
        with Command(tmp_path, **variables) as rca:
            server = rca.start("serve")
            await asyncio.to_thread(read_until, server.stderr, "recording changes")
            async with Api(f"http://127.0.0.1:{port}") as api:
                await until(api.is_up)
                await break_and_mend(lab, site, rca, api, channel)


async def break_and_mend(lab, site, rca, api, channel):
    lab.kubectl("-n", site, "patch", "configmap/indexer", "-p", '{"data":{"workers":"four"}}')
    lab.kubectl("-n", site, "delete", "pod", "-l", "app=indexer")
    lab.kubectl("-n", site, "delete", "rolebinding/worker-reads-jobs")
    lab.wait_for_log(site, "indexer", "FATAL")
    lab.wait_for_log(site, "worker", "ERROR", lines=5)
    then = datetime.now(UTC).isoformat(timespec="seconds")
    alerts = {
        app: alert("Failing", namespace=site, deployment=app) | {"startsAt": then} for app in CAUSES
    }

    ids, ways_back = {}, []
    for app in CAUSES:
        (ids[app],) = (await api.fire(alerts[app]))["investigations"]
    for app, id_ in ids.items():
        result = await api.ended(id_)
        assert CAUSES[app][1].lower() in result["report"].lower()
        ways_back.append(the_change_behind(result["state"], app)["undo"])
    unmended = rca("recheck", ids["worker"])
    assert (unmended.returncode, "Still failing" in unmended.stdout) == (3, True), unmended

    for command in ways_back:
        lab.run("sh", "-c", command)
    lab.kubectl("-n", site, "delete", "pod", "-l", "app=indexer")
    for app in CAUSES:
        lab.wait_for_log(site, app, "INFO")
    lab.kubectl("-n", site, "rollout", "status", "deployment/indexer")
    now = datetime.now(UTC).isoformat()
    await api.fire(*(one | {"status": "resolved", "endsAt": now} for one in alerts.values()))
    looking_back = {
        app: rca.start("investigate", "-n", site, "--service", app, "--at", then, "--json")
        for app in CAUSES
    }
    watched = rca("recheck", ids["worker"], "--watch", "2m", "--hold", "2s", "--json")
    assert watched.returncode == 0, watched
    assert {symptom["outcome"] for symptom in json.loads(watched.stdout)["symptoms"]} == {"gone"}

    states = {app: json.loads(run.communicate(timeout=180)[0]) for app, run in looking_back.items()}
    for app, state in states.items():
        the_change_behind(state, app)
    # Its failing pod is gone from the API, so only the record can tell when that ended.
    fixes = [c["summary"] for c in states["indexer"]["changes"] if c["role"] == "ended"]
    assert fixes == ["workers in ConfigMap indexer was changed from four to 4"]

    def told():
        return [
            (m["id"], m["recheck"]["verdict"]) for m in channel.bodies("/results") if m["recheck"]
        ]

    await until(lambda: len(told()) >= len(ids))
    assert sorted(told()) == sorted((id_, "recovered") for id_ in ids.values())
