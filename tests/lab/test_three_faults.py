"""Investigations of a real cluster, read live with the shipped role."""

import json

import pytest

from testbed.command import Command


@pytest.fixture(scope="module")
def site(lab):
    with lab.deploy("store", "web", "indexer", "worker") as namespace:
        yield namespace


def investigate(rca, lab, namespace, apps):
    """The state for each application, from runs that go on at the same time."""
    flags = ("--kubeconfig", lab.reader, "--namespace", namespace, "--json")
    runs = {app: rca.start("investigate", *flags, "--service", app) for app in apps}
    states = {}
    for app, run in runs.items():
        out, err = run.communicate(timeout=180)
        assert out, err
        states[app] = json.loads(out)
    return states


def test_a_healthy_target_is_cleared_and_three_faults_each_go_to_their_own(lab, site, tmp_path):
    with Command(tmp_path, RCA_KNOWLEDGE__EMBEDDING__MODEL="none") as rca:
        healthy = investigate(rca, lab, site, ["web"])["web"]
        assert healthy["rca"]["verdict"] == "no_fault_found", healthy["rca"]["root_cause"]

        lab.kubectl("-n", site, "set", "env", "deployment/web", "STORE_URL=http://stock:8080/")
        lab.kubectl("-n", site, "patch", "configmap/indexer", "-p", '{"data":{"workers":"four"}}')
        lab.kubectl("-n", site, "rollout", "restart", "deployment/indexer")
        lab.kubectl("-n", site, "delete", "rolebinding/worker-reads-jobs")
        lab.wait_for_log(site, "web", "ERROR", lines=5)
        lab.wait_for_log(site, "worker", "ERROR", lines=5)
        lab.wait_for_log(site, "indexer", "FATAL")
        states = investigate(rca, lab, site, ["web", "indexer", "worker", "store"])

    assert states.pop("store")["rca"]["verdict"] == "no_fault_found"
    causes = {"web": "stock", "indexer": "four", "worker": "jobs"}
    for app, state in states.items():
        cause = state["rca"]["root_cause"]
        assert state["rca"]["verdict"] == "identified", cause
        assert [other for other, word in causes.items() if word in cause] == [app], cause
        entity = state["hypotheses"][0]["entity"]
        assert app in (entity["name"], entity["workload"])
