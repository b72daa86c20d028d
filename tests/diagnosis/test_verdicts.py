"""When the product says that nothing is wrong, that it does not know, or that two things are."""

import pytest

from rca.kube.graph import Graph
from rca.sources.files.reading import parse_documents
from testbed import faults
from testbed.direct import investigate
from testbed.faults import MOUNT, PATH, VICTIM
from testbed.scene import (
    END,
    FAULT,
    HOSTS,
    SAMPLES,
    START,
    Scene,
    disk,
    on_host,
    on_minio,
    online,
    queueing,
    shop,
    storage,
)
from tests.llm.incidents import document, log


def surge():
    scene = storage()
    for host in HOSTS:
        scene.counter("minio_api_requests_total", 10, 30, **on_minio(host))
    return scene


def slower_kind_of_disk():
    labels = on_host(VICTIM, device="sda")
    scene = storage().counter("node_disk_writes_completed_total", 10, **labels)
    return scene.counter("node_disk_write_time_seconds_total", 0.4, **labels)


def start_up():
    scene = faults.timeouts(storage(), "alder", VICTIM)
    scene.log("alder", "All MinIO sub-systems initialized successfully in 2ms", FAULT + 30)
    return scene.log(
        "alder", "Write quorum could not be established on pool: 0, set: 0", FAULT + 31
    )


def chronic_error():
    scene = storage()
    for at in range(START + 5, START + 600, 20):
        scene.log("alder", f"error: cannot export span {at}", at)
    return scene


def blip():
    spent = [0.05] * 10 + [5] * 3 + [0.05] * (SAMPLES - 13)
    return storage().counter(
        "node_disk_write_time_seconds_total", spent, **on_host(VICTIM, device="sdc")
    )


def counter_reset():
    counts = [*range(10**6, 10**6 + 35 * 150, 150), *range(150, 900, 150)]
    return storage().gauge("minio_api_requests_total", counts, **on_minio(VICTIM))


HEALTHY = {
    "quiet": storage,
    "services": shop,
    "three times the load": surge,
    "a disk that was always slower": slower_kind_of_disk,
    "a nearly idle disk": lambda: disk(storage(), VICTIM, PATH, writes=0.2, seconds=0.02),
    "errors at start-up": start_up,
    "a chronic error": chronic_error,
    "a blip that is over": blip,
    "a counter reset": counter_reset,
}


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_cluster_has_no_fault(tmp_path, name):
    assert HEALTHY[name]().investigate(tmp_path).rca.verdict == "no_fault_found"


def test_no_data_on_the_target_is_not_health(tmp_path):
    scene = storage()
    scene.target = {"service": "billing"}
    assert scene.investigate(tmp_path).rca.verdict == "inconclusive"
    assert Scene().investigate(tmp_path / "empty").rca.verdict == "inconclusive"


def test_a_symptom_with_no_cause_is_inconclusive_and_gets_no_remedy(tmp_path):
    state = queueing(storage()).investigate(tmp_path)
    assert (state.rca.verdict, state.confidence.level) == ("inconclusive", "LOW")
    assert {action.type for action in state.actions} == {"verification"}


def test_a_new_unfamiliar_error_is_quoted_and_never_high(tmp_path):
    scene = storage()
    for at in range(FAULT, END, 10):
        scene.log("ledger", "fatal: the flux valve is jammed", at)
    state = scene.investigate(tmp_path)
    assert (state.hypotheses[0].entity.name, state.confidence.level) == ("ledger", "MEDIUM")
    assert "“the flux valve is jammed”" in state.rca.root_cause


def test_two_faults_are_reported_as_two(tmp_path):
    scene = faults.process_down().gauge(
        "node_filesystem_avail_bytes", 6e11, 1, **MOUNT | on_host("alder")
    )
    state = scene.investigate(tmp_path)
    found = {(h.cause, h.entity.node or h.entity.name) for h in state.hypotheses[:2]}
    assert found == {("minio_process_down", VICTIM), ("drive_full", "alder")}
    assert len(state.rca.hypothesis_ids) == 2


def test_a_cut_between_two_hosts_is_one_fault_that_names_both(tmp_path):
    state = faults.partition(["birch"]).investigate(tmp_path)
    assert len(state.rca.hypothesis_ids) == 1
    assert state.hypotheses[0].cause == "network_partition"
    assert "birch" in state.rca.root_cause
    assert VICTIM in state.rca.root_cause


def test_timeouts_in_logs_alone_do_not_prove_a_partition(tmp_path):
    scene = faults.timeouts(faults.timeouts(Scene(), "birch", VICTIM), VICTIM, "birch")
    state = scene.investigate(tmp_path)
    assert (state.hypotheses[0].cause, state.confidence.level) == ("network_partition", "MEDIUM")


def test_a_delayed_caller_is_blamed_though_its_callees_look_slow_too(tmp_path):
    state = shop(web=9000, cart=800, stock=800, tax=800).investigate(tmp_path)
    assert state.hypotheses[0].entity.name == "web"


@pytest.mark.parametrize(
    ("scene", "drives", "nodes"),
    [
        (storage, 3, 1),
        (faults.slow, 3, 1),
        (faults.hung, 2, 1),  # MinIO still counts all eight online
        (faults.process_down, 1, 0),
        (lambda: online(online(faults.partition(), 6), 2, [VICTIM]), 1, 0),
    ],
)
def test_how_much_more_an_erasure_set_can_lose(tmp_path, scene, drives, nodes):
    (found,) = scene().investigate(tmp_path).impact.erasure_sets
    assert (found.drives_to_spare, found.nodes_to_spare) == (drives, nodes)


def test_given_items_keep_their_ids_and_are_cited():
    items = "".join(
        f"- {{id: M{minute}, entity: 'oak:/d1', name: minio_node_drive_latency_us, value: {value},"
        f" timestamp: '2027-01-15T08:{minute}:00Z'}}\n"
        for minute, value in ((10, 900), (15, 1100), (20, 1000), (25, 800_000), (30, 900_000))
    )
    (document,) = parse_documents(
        f"incident: {{id: x}}\nmetrics:\n{items}".encode(), "x.yaml", "UTC"
    )
    state = investigate(document)
    assert state.rca.evidence == ["M25"]
    assert {f"M{minute}" for minute in range(10, 35, 5)} <= {item.id for item in state.metrics}


def test_text_from_a_log_is_quoted_in_a_command(tmp_path):
    scene = Scene().log("oak", "drive:/d$(reboot), srcVolume: tmp - error drive path full")
    commands = [action.command for action in scene.investigate(tmp_path).actions]
    assert "du -xh --max-depth=2 '/d$(reboot)' | sort -h | tail" in commands


def test_a_line_with_no_writer_does_not_make_the_cluster_a_host():
    text = (
        b"{incident: {id: x}, logs: [{raw: 'drive:/d1, srcVolume: tmp - error drive path full'}]}"
    )
    (document,) = parse_documents(text, "x.yaml", "UTC")
    assert investigate(document).rca.root_cause.startswith("Drive /d1 on an unnamed host is full")


@pytest.mark.parametrize(
    ("written", "entity", "on_oak"),
    [
        *((name, "shop/cart-0", True) for name in ("shop/cart-0", "pod/cart-0", "shop/Pod/cart-0")),
        ("staging/cart-0", "staging/cart-0", False),
        ("deployment.apps/mail", "mail", False),
        ("oak/agent", "oak/agent", True),
    ],
)
def test_a_qualified_name_means_what_it_does_to_kubectl(written, entity, on_oak):
    target = {"namespace": "shop", "pod": "cart-0", "node": "oak"}
    line = log("EV-1", 25, written, "listen tcp :80: bind: address already in use")
    state = investigate(document([line], target=target))
    (subject,) = (e for e in state.topology.entities if e.key == state.logs[0].subject)
    assert subject.label == entity
    assert Graph(state.topology).hosts(subject.key) == ({"node//oak"} if on_oak else set())


def test_two_faulty_drives_on_one_host_may_share_a_cause(tmp_path):
    scene = faults.slow().log(VICTIM, "taking drive /srv/a offline: unable to write+read for 30s")
    state = scene.investigate(tmp_path)
    assert state.confidence.level == "MEDIUM"
    assert any("what the drives share" in reason for reason in state.confidence.reason)


def test_a_lost_host_that_is_also_not_ready_is_one_fault():
    events = [{"entity": "oak", "name": "NodeNotReady", "raw": "status is now: NodeNotReady"}]
    lost = document([log("EV-1", 25, "minio-0", "host oak last pong too old")], events=events)
    assert len(investigate(lost).rca.hypothesis_ids) == 1
