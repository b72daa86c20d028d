"""Series, lines and objects as Cilium, DirectPV, the MinIO Operator and the exporters give them."""

import json

import pytest

from rca.catalog import load_catalog
from rca.catalog.patterns import Patterns
from rca.detect.metrics.calls import add_calls
from rca.detect.naming import Names
from rca.kube.graph import Graph
from rca.state import Entity, Incident
from rca.state.raw import Scope, Series
from testbed import faults
from testbed.direct import investigate
from testbed.faults import PATH, VICTIM
from testbed.scene import HOSTS, ONSET, Scene, on_host, on_minio, queueing, storage

HEALTHY = [
    # Cilium's agent, as it starts and as pods come and go.
    "level=info msg=\"  --bpf-policy-map-max='16384'\" subsys=daemon",
    'level=info msg="Policy map cilium_policy_00123 created with max entries 16384"',
    'level=debug msg="Completed endpoint regeneration" subsys=endpoint',
    "shop/web:41 -> shop/api:80 policy-verdict:L3-L4 INGRESS ALLOWED (TCP Flags: SYN)",
    "shop/web:41 -> shop/api:80 policy-verdict:none INGRESS AUDITED (TCP Flags: SYN)",
    # The API server, of addresses that are not pods'.
    "failed to allocate a nodePort: range is full",
    "failed to allocate a serviceIP: range is full",
    # The kernel at boot, and on probing devices that are empty.
    "mpt3sas_cm0: sending diag reset !!",
    "mpt3sas_cm0: diag reset: SUCCESS",
    "nvme nvme0: Shutdown timeout set to 10 seconds",
    "nvme nvme0: I/O 978 QID 3 timeout, completion polled",
    "pcieport 0000:00:1c.0: PCIe Bus Error: severity=Corrected, type=Physical Layer",
    "mlx5_core 0000:3b:00.0: PCIe Bus Error: severity=Uncorrected (Non-Fatal)",
    "I/O error, dev nbd0, sector 0 op 0x0:(READ)",
    "operation not supported error, dev nvme1n1, sector 0 op 0x9:(WRITE_ZEROES)",
    "XFS (sdb): Ending clean mount",
    # smartctl on a sound drive.
    "SMART overall-health self-assessment test result: PASSED",
    "Critical Warning:                   0x00",
    "Media and Data Integrity Errors:    0",
    "Percentage Used:                    12%",
]


def signals_in(line):
    return {hit.signal.id for hit in Patterns(load_catalog()).line(line).shows}


def first(state):
    best = state.hypotheses[0]
    return state.rca.verdict, best.cause, best.entity.name


@pytest.mark.parametrize("line", HEALTHY)
def test_what_a_healthy_system_prints_shows_nothing(line):
    assert signals_in(line) == set()


@pytest.mark.parametrize(
    ("line", "signal"),
    [
        ('postIpamFailure "all CIDR ranges are exhausted"', "pod_addresses_exhausted"),
        ("failed to allocate for range 0: no IP addresses available", "pod_addresses_exhausted"),
        ("The policy map exceeds the max entries limit, locking", "policy_map_update_failed"),
        ("nvme 0000:5e:00.0: PCIe Bus Error: severity=Uncorrected (Fatal)", "controller_errors"),
    ],
)
def test_a_fault_is_known_in_upstreams_words(line, signal):
    assert signal in signals_in(line)


@pytest.mark.parametrize(
    ("metric", "reason"),
    [("cilium_drop_count_total", "Policy denied"), ("hubble_drop_total", "POLICY_DENIED")],
)
def test_a_drop_counter_that_first_appears_has_risen_from_zero(tmp_path, metric, reason):
    agent = {"job": "agent", "instance": f"{VICTIM}:9962", "node": VICTIM}
    scene = (
        queueing(storage()).gauge("up", 1, **agent).counter(metric, 0, 50, reason=reason, **agent)
    )
    folder = scene.write(tmp_path)
    matrix = json.loads((folder / "metrics.json").read_text())
    del matrix["data"]["result"][-1]["values"][:ONSET]
    (folder / "metrics.json").write_text(json.dumps(matrix))
    assert first(investigate(folder)) == ("identified", "cilium_policy_drops", VICTIM)


def test_the_operators_one_target_is_no_server(tmp_path):
    target = {"job": "tenant", "instance": "minio.storage.svc.cluster.local:443"}
    scene = Scene(namespace="storage").gauge("up", 1, 0, **target)
    scene.counter("minio_s3_requests_total", 10, "gone", server="minio-0.hl:9000", **target)
    state = scene.investigate(tmp_path)
    assert state.rca.verdict == "inconclusive"
    assert "node//minio" not in {entity.key for entity in state.topology.entities}


def test_aistors_own_smart_status_is_read(tmp_path):
    scene = storage()
    for host in HOSTS:
        status = 3 if host == VICTIM else 1
        scene.gauge("minio_system_drive_smart_status", 1, status, **on_minio(host, drive=PATH))
    assert first(scene.investigate(tmp_path)) == ("identified", "drive_media_failure", PATH)


def test_a_snapshot_of_two_clusters_is_never_mixed(tmp_path):
    scene = Scene()
    for name, part in (("near", storage()), ("far", faults.slow())):
        scene.series |= {
            (n, labels | {("cluster", name)}): v for (n, labels), v in part.series.items()
        }
    folder = scene.write(tmp_path)
    stated = json.loads((folder / "incident.json").read_text())
    verdicts = []
    for cluster in ("near", "far", ""):
        stated["environment"]["cluster"] = cluster
        (folder / "incident.json").write_text(json.dumps(stated))
        verdicts.append(investigate(folder).rca.verdict)
    assert verdicts == ["no_fault_found", "identified", "inconclusive"]


def test_a_lost_drive_is_named_by_its_id_when_a_sound_one_has_its_name(tmp_path):
    labels = {"directpv.min.io/node": VICTIM, "directpv.min.io/drive-name": "sdc"}
    drives = [
        {"metadata": {"name": name, "labels": labels}, "status": {"status": status}}
        for name, status in (("id-sound", "Ready"), ("id-lost", "Lost"))
    ]
    state = storage().objects("directpvdrives.json", *drives).investigate(tmp_path)
    commands = " ".join(action.command for action in state.actions)
    assert "suspend drives id-lost " in commands
    assert not any(word in commands for word in ("sdc", "id-sound", "--all"))


def series(name, **labels):
    return Series(name, labels, [0.0], [1.0])


def test_an_nvme_controller_is_its_namespace_unless_a_serial_says_otherwise():
    names = Names(Graph())
    names.learn(
        [
            series("smartctl_device", **on_host("a", device="nvme2", serial_number="S1")),
            series("node_disk_info", **on_host("a", device="nvme5n1", serial="S1")),
        ]
    )
    assert names.drive("a", device="nvme1") == names.drive("a", device="/dev/nvme1n1")
    assert names.drive("a", device="nvme2").name == "nvme5n1"


def test_cadvisors_series_are_the_pods_and_not_the_kubelets():
    labels = {"job": "kubelet", "service": "stack-kubelet", "namespace": "shop", "pod": "cart-0"}
    assert Names(Graph()).of_series(labels, "workload").label == "shop/cart-0"


def test_hubbles_calls_are_between_workloads_and_not_its_agents():
    agent = {"job": "hubble-metrics", "namespace": "kube-system", "pod": "cilium-x", "node": "a"}
    call = {"source_workload": "web", "source_namespace": "front"}
    call |= {"destination_workload": "cart", "destination_namespace": "shop"}
    names = Names(Graph())
    add_calls(
        names, Scope(incident=Incident()), [series("hubble_http_requests_total", **agent | call)]
    )
    assert names.graph.targets("workload/front/web") == ["workload/shop/cart"]
    assert names.of_series(agent | call, "workload").key == "workload/shop/cart"
    assert names.of_series(agent, "workload").key == "node//a"


def test_a_pod_given_with_its_namespace_is_never_a_node():
    graph = Graph()
    graph.add(Entity(kind="pod", name="placed-0", namespace="shop", node="a"))
    names = Names(graph)
    assert names.named("shop/placed-0", "node").key == "node//a"
    assert names.lift(names.named("shop/cart-0", "node"), "node").kind != "node"
    assert [node.name for node in graph.of_kind("node")] == ["a"]


def test_a_line_about_no_one_drive_adds_none(tmp_path):
    scene = faults.unreachable().log(VICTIM, "All MinIO sub-systems initialized successfully")
    entities = scene.investigate(tmp_path).topology.entities
    assert {e.name for e in entities if e.kind == "drive"} == {"/srv/a", "/srv/b"}
