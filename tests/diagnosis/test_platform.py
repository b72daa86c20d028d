"""Faults beneath an application: in its node, the network's agent, and MinIO's own dependencies."""

from copy import deepcopy

import pytest

from rca.kube.addresses import addresses
from rca.state.raw import LogLine, LogStream
from tests.diagnosis.test_walk import ONSET, Answer, serve
from tests.objects.faults.scheduling import evict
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


@pytest.mark.parametrize(("port", "blamed"), [(443, True), (4317, False)])
def test_a_denied_call_is_the_cause_only_if_its_sender_times_out_on_that_port(port, blamed):
    shop = serve(with_agent(), "web", TIMEOUT)
    drop = f"shop/web-a-1:40112 (ID:7001) <> pay.example:{port} (world) Policy denied DROPPED (SYN)"
    shop.log("cilium", drop, 10, repeats=30)
    assert (Answer(shop).causes == [("flows_denied_by_policy", "web")]) == blamed


@pytest.mark.parametrize("still_short", [True, False])
def test_an_old_eviction_counts_while_its_node_is_still_short(still_short):
    shop = Shop()
    evict(shop, "The node was low on resource: ephemeral-storage.", age=1500)
    shop.get("pods", "cart-a-0")["spec"] = shop.spec("cart") | {"nodeName": "cp"}
    shop.node("cp")["status"]["conditions"] += conditions(1520, DiskPressure=str(still_short))
    assert Answer(shop, "cart").causes == [("node_low_on_disk", "cp")] * still_short


def test_a_registrys_error_is_quoted():
    shop = Shop()
    said = 'Failed to pull image "registry.test/web": x509: certificate signed by unknown authority'
    shop.waiting("web", "ErrImagePull", said)
    shop.warn("web", "Failed", said)
    assert "unknown authority" in Answer(shop).sentence


def test_the_last_words_of_a_peer_say_more_than_the_failed_calls_to_it():
    shop = Shop()
    shop.app("minio", 9000)
    peer = deepcopy(shop.pod("minio"))
    peer["metadata"] |= {"name": "minio-a-2", "uid": "peer"}
    peer["status"]["podIP"] = "10.1.0.99"
    shop.objects["pods"]["shop"].append(peer)
    shop.crash("minio")
    shop.log("minio", "Fatal: the frobnicator is misaligned", 0)
    refused = "Error: https://minio-a-1.hl.shop.svc.cluster.local:9000: connect: connection refused"
    stream = LogStream("shop", "minio-a-2", "app")
    shop.logs += [LogLine(stream, NOW.timestamp() - age, refused) for age in range(280, 0, -5)]
    assert "frobnicator" in Answer(shop, "minio").sentence


def test_a_slow_etcd_is_no_effect_of_the_calls_that_it_delays():
    shop = Shop()
    shop.app("etcd", 2379, node="cp", namespace="kube-system")
    labels = {"component": "kube-scheduler"}
    shop.app("kube-scheduler", 10259, node="cp", namespace="kube-system", labels=labels)
    shop.log("etcd", '{"level":"info","msg":"compact tree index"}', 305, repeats=120)
    shop.log("etcd", '{"level":"warn","msg":"slow fdatasync","took":"4.1s"}', 5, repeats=60)
    shop.crash("kube-scheduler")
    shop.log("kube-scheduler", 'ERROR Get "https://cp:6443/apis": context deadline exceeded', 0)
    shop.pending("web", looked_at=False)
    assert Answer(shop).causes == [("etcd_slow_disk", "etcd-a-1")]


def test_a_budget_is_the_evicted_pods_even_in_a_namespace_that_was_not_read():
    shop = Shop()
    shop.app("drainer", 8080)
    refused = (
        'error when evicting pods/"ledger-7d9f8b6c54-x2lqp" -n "books" (will retry after 5s): '
        "Cannot evict pod as it would violate the pod's disruption budget."
    )
    shop.log("drainer", refused, 5, repeats=20)
    assert Answer(shop, "drainer").causes == [("disruption_budget_blocks_drain", "ledger")]


def test_a_host_with_many_nameservers_does_not_trouble_its_pods():
    shop = serve(Shop(), "web")
    shop.warn("web", "DNSConfigForming", "Nameserver limits were exceeded", first=86400)
    assert Answer(shop).verdict == "no_fault_found"


@pytest.mark.parametrize(
    ("node", "timeouts", "causes"),
    [("n1", True, [("neighbour_table_overflow", "n1")]), ("n1", False, []), ("n2", True, [])],
)
def test_a_nodes_network_fault_counts_when_it_costs_its_pods_a_few_calls(node, timeouts, causes):
    shop = serve(Shop(), "web")
    kernel, overflow = LogStream(node=node), "neighbour: arp_cache: neighbor table overflow!"
    for age in (400, 280, 150):
        shop.logs.append(LogLine(kernel, NOW.timestamp() - age, overflow))
        if timeouts:
            shop.log("web", "WARN retrying: dial tcp 192.0.2.40:443: i/o timeout", age - 2)
    answer = Answer(shop)
    assert answer.causes == causes
    assert answer.verdict == ("identified" if causes else "no_fault_found")


def test_a_workload_is_not_cleared_while_its_node_receives_damaged_frames():
    shop = Shop()
    shop.log("web", "INFO synced", 5, repeats=120)
    assert Answer(shop).verdict == "no_fault_found"
    errors = [0] * 20 + [9000 * step for step in range(10)]
    shop.measure("node_network_receive_errs_total", *errors, node="n1", device="eno1")
    assert Answer(shop).causes == [("frames_damaged", "n1")]
    for node, mtu in (("n1", 1500), ("n2", 9000), ("cp", 9000), ("n3", 9000)):
        shop.measure("node_network_mtu_bytes", *[mtu] * 30, node=node, device="eno1")
    assert Answer(shop).causes == [("mtu_mismatch", "n1")]


def test_another_pods_denied_packets_are_no_fault_in_the_nodes_network():
    shop = Shop()
    shop.log("web", "INFO synced", 5, repeats=120)
    drops = [0] * 20 + [90 * step for step in range(10)]
    shop.measure("cilium_drop_count_total", *drops, node="n1", reason="Policy denied")
    assert Answer(shop).verdict == "no_fault_found"


def denied(shop, destination, since):
    drop = f"shop/web-a-1 <> {destination}:443 Policy denied DROPPED (TCP EGRESS)"
    for age in range(since, 0, -60):
        shop.log("web", drop, age)
    return shop


def test_a_call_that_was_always_denied_is_no_cause_and_hides_no_new_denial():
    assert Answer(denied(serve(Shop(), "web"), "192.0.2.9", 900)).verdict == "no_fault_found"
    shop = denied(serve(Shop(), "web", TIMEOUT), "192.0.2.9", 900)
    assert "denies" not in Answer(shop).sentence
    assert "<> 192.0.2.40:443" in Answer(denied(shop, "192.0.2.40", ONSET)).sentence


def test_minios_parity_setting_is_no_address():
    found = addresses({"MINIO_STORAGE_CLASS_STANDARD": "EC:4", "BACKUP": "sftp:22"})
    assert [str(address) for _, address in found] == ["sftp:22"]


@pytest.mark.parametrize("serving", [True, False])
@pytest.mark.parametrize(
    "line",
    [
        "http: TLS handshake error from 192.0.2.7:40112: remote error: tls: unknown certificate",
        "Error: an object has 5000 versions, consider adding a lifecycle rule",
    ],
)
def test_standing_advice_and_stray_handshakes_are_noise_while_minio_serves(line, serving):
    shop = Shop()
    shop.app("minio", 9000)
    for age in range(1500, 0, -100):
        shop.log("minio", line, age)
    pod = {"namespace": "shop", "pod": "minio-a-1"}
    shop.measure("minio_api_requests_total", *(900 * i * serving for i in range(30)), **pod)
    shop.measure("minio_api_requests_5xx_errors_total", *[0] * 30, **pod)
    assert (Answer(shop, "minio").verdict == "no_fault_found") == serving


def test_a_scan_of_many_denied_addresses_does_not_crowd_out_a_later_error():
    shop = serve(Shop(), "web", "ERROR write /data/a: no space left on device")
    for host in range(250):
        shop.log("web", f"shop/web-a-1 <> 192.0.2.{host}:22 Policy denied DROPPED (TCP)", 890)
    assert Answer(shop).causes == [("disk_full", "web")]
