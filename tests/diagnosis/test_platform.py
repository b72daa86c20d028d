"""Faults beneath an application: in its node, the network's agent, and MinIO's own dependencies."""

import pytest

from rca.state.raw import LogLine, LogStream
from tests.diagnosis.test_walk import ONSET, Answer, serve
from tests.objects.shop import NOW, Shop, ago, conditions

TIMEOUT = "ERROR dial tcp 192.0.2.40:443: i/o timeout"
NO_AGENT = "failed to setup network for sandbox: unable to connect to Cilium agent"


def with_agent(node="n1"):
    shop = Shop()
    shop.app("cilium", 9879, node=node, labels={"k8s-app": "cilium"})
    for age in range(900, 0, -1):
        shop.log("cilium", 'level=info msg="Rewrote endpoint BPF program"', age)
    return shop


def without_sandbox(shop, message):
    shop.roll_out("web")
    shop.container("web")["image"] = "registry.test/web:2"
    shop.waiting("web", "ContainerCreating")
    shop.warn("web", "FailedCreatePodSandBox", message)
    return Answer(shop)


def test_an_agents_last_words_say_why_pods_get_no_network_and_their_rollout_is_not_blamed():
    shop = with_agent()
    shop.crash("cilium")
    shop.log("cilium", 'level=fatal msg="failed to detect devices: no route to the gateway"', 0)
    answer = without_sandbox(shop, NO_AGENT)
    assert answer.causes == [("cilium_agent_unavailable", "n1")]
    assert "failed to detect devices" in answer.sentence
    assert "led_to" not in answer.roles


def test_the_agent_of_a_silent_node_is_not_why_it_is_silent():
    shop = with_agent()
    shop.node("n1")["status"]["conditions"] = conditions(Ready="Unknown")
    shop.unready("cilium")
    shop.unready("web")
    assert Answer(shop).causes == [("node_unresponsive", "n1")]


def test_a_fault_of_the_runtime_is_the_nodes():
    message = 'runc create failed: expected cgroupsPath to be of format "slice:prefix:name"'
    assert without_sandbox(Shop(), message).causes == [("cgroups_mismatch", "n1")]


def test_a_long_chain_of_errors_is_quoted_by_its_end():
    message = "failed to create the sandbox of this pod: " * 8 + "the bridge has no carrier"
    assert "no carrier" in without_sandbox(Shop(), message).sentence


@pytest.mark.parametrize(
    ("node", "since", "error", "blamed"),
    [
        ("n1", 400, TIMEOUT, True),
        ("n1", 900, TIMEOUT, False),
        ("cp", 400, TIMEOUT, False),
        ("n1", 400, "ERROR no space left on device", False),
    ],
)
def test_an_agents_new_error_counts_where_packets_are_then_lost(node, since, error, blamed):
    shop = serve(with_agent(node), "web", error)
    for age in range(since, 0, -40):
        shop.log("cilium", 'level=error msg="Unable to install a route"', age)
    assert (("other", "cilium") in Answer(shop).causes) == blamed


def test_a_full_policy_map_is_no_full_disk():
    shop = serve(with_agent(), "web", TIMEOUT)
    full = 'level=error msg="Failed to add PolicyMap key" error="no space left on device"'
    shop.log("cilium", full, 10, repeats=60)
    answer = Answer(shop)
    assert len(answer.causes) == 1
    assert "BPF" in answer.sentence


def test_minios_key_error_is_followed_through_kes_to_the_vault():
    shop = Shop()
    for name, port in (("minio", 9000), ("minio-kes", 7373), ("vault", 8200)):
        shop.app(name, port)
    serve(shop, "minio", "Error: failed to generate data key (kms.Error)")
    serve(shop, "minio-kes", 'level=ERROR msg="vault: key store is sealed"')
    assert Answer(shop, "minio").causes == [("server_sealed", "vault")]


def test_a_ready_server_that_keeps_trying_to_start_is_not_healthy():
    shop = Shop()
    shop.app("minio", 9000)
    for line in ("API: SYSTEM", "Time: now", "DeploymentID: 1", "INFO: Waiting"):
        shop.log("minio", line, 1, repeats=60)
    shop.log("minio", "Error: Unable to initialize OpenID: 404 Not Found", 1, repeats=60)
    assert "OpenID" in Answer(shop, "minio").sentence


@pytest.mark.parametrize("works_again", [False, True])
def test_an_error_that_is_said_once_holds_until_the_server_works_again(works_again):
    shop = Shop()
    shop.app("minio", 9000)
    shop.log("minio", "ERROR The license has expired, so the server is offline", 600)
    for age in range(900, 0 if works_again else 600, -5):
        shop.log("minio", '"GET /items HTTP/1.1" 200 12', age)
    expected = [] if works_again else [("licence_invalid", "minio")]
    assert Answer(shop, "minio").causes == expected


@pytest.mark.parametrize(("overdue", "stuck"), [(5, False), (900, True)])
def test_a_pod_that_outlasts_its_grace_period_is_named_with_what_holds_it(overdue, stuck):
    shop = Shop()
    shop.pod("web")["metadata"]["deletionTimestamp"] = ago(overdue)
    shop.warn("web", "FailedKillPod", "error killing pod: context deadline exceeded", age=1)
    assert (Answer(shop).causes == [("pod_cannot_be_removed", "web")]) == stuck


def test_a_scheduler_that_is_down_is_followed_to_an_etcd_without_a_service():
    shop = Shop()
    shop.app("etcd", 2379, node="cp", namespace="kube-system")
    shop.remove("services", "etcd")
    del shop.container("etcd")["ports"]
    labels = {"component": "kube-scheduler"}
    shop.app("kube-scheduler", 10259, node="cp", namespace="kube-system", labels=labels)
    shop.crash("etcd")
    shop.crash("kube-scheduler")
    shop.log(
        "etcd", "panic: freepages: failed to get all reachable pages (page 7: out of bounds)", 0
    )
    shop.pending("web", looked_at=False)
    assert [entity for _, entity in Answer(shop).causes] == ["etcd"]


@pytest.mark.parametrize(("port", "blamed"), [(8472, True), (1900, False)])
def test_a_firewall_is_blamed_only_for_dropping_the_pod_networks_packets(port, blamed):
    shop = serve(Shop(), "web", TIMEOUT)
    drop = f"[UFW BLOCK] IN=eth0 OUT= SRC=192.0.2.2 PROTO=UDP SPT=40112 DPT={port} LEN=90"
    kernel = LogStream(node="n1", container="kernel")
    shop.logs += [LogLine(kernel, NOW.timestamp() - age, drop) for age in range(ONSET, 0, -20)]
    assert (Answer(shop).causes == [("firewall_blocks_overlay", "n1")]) == blamed
