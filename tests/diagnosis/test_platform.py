"""Faults beneath an application: in its node, the network's agent, and MinIO's own dependencies."""

import pytest

from tests.diagnosis.test_walk import Answer, serve
from tests.objects.shop import Shop, conditions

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
