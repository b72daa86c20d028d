"""A real fault that has nothing to do with the incident is not given as its cause."""

import pytest

from testbed import faults
from testbed.direct import investigate
from testbed.faults import PATH, VICTIM
from testbed.scene import END, START, Scene, disk, iso, on_host, queueing, storage, tcp
from tests.llm.incidents import document

HUNG = f"taking drive {PATH} offline: unable to write+read for 30s"
EXPIRED = 'Get "https://old.example.com/": x509: certificate has expired'


def mount(scene, host, path, *free):
    labels = on_host(host, device="/dev/sda1", mountpoint=path, fstype="ext4")
    scene.gauge("node_filesystem_size_bytes", 5e8, **labels)
    return scene.gauge("node_filesystem_avail_bytes", *free, **labels)


DECOYS = {
    "a drive that was always full": lambda s: s.gauge(
        "node_filesystem_avail_bytes", 1e5, **faults.MOUNT | on_host("alder")
    ),
    "/boot fills up": lambda s: mount(s, "alder", "/boot", 4e8, 1e3),
    "another host's disk fills up": lambda s: mount(s, "zelkova", "/backup", 4e8, 1e3),
    "another host loses packets": lambda s: tcp(s, "zelkova", resent=100),
    "yesterday's hung drive": lambda s: s.log("alder", HUNG, START - 70_000),
    "a drive that hung an hour later": lambda s: s.log("alder", HUNG, END + 3600),
    "a prober meets an old certificate": lambda s: s.log("prober", EXPIRED),
    "a log shipper runs out of files": lambda s: s.log("shipper", "watch: too many open files"),
}


def causes(state):
    return [h.cause for h in state.hypotheses if h.id in state.rca.hypothesis_ids]


@pytest.mark.parametrize("name", DECOYS)
def test_a_decoy_does_not_claim_the_symptoms(tmp_path, name):
    state = DECOYS[name](queueing(storage())).investigate(tmp_path)
    (felt,) = (s.id for s in state.symptoms if s.category == "service")
    assert state.rca.verdict == "inconclusive"
    assert felt in state.hypotheses[0].reason
    assert felt not in state.hypotheses[0].explains


@pytest.mark.parametrize("name", DECOYS)
def test_a_decoy_ranks_below_the_cause(tmp_path, name):
    state = DECOYS[name](faults.slow()).investigate(tmp_path)
    assert (causes(state)[0], state.confidence.level) == ("slow_drive", "HIGH")


def test_a_decoy_ranks_below_a_cause_that_is_only_medium(tmp_path):
    state = DECOYS["/boot fills up"](faults.overload()).investigate(tmp_path)
    assert causes(state) == ["minio_overload", "drive_full"]


def test_a_full_boot_partition_alone_is_not_high(tmp_path):
    state = DECOYS["/boot fills up"](storage()).investigate(tmp_path)
    assert state.confidence.level == "MEDIUM"


def test_a_late_line_counts_if_its_log_begins_late(tmp_path):
    folder = queueing(storage()).write(tmp_path)
    (folder / "site/alder").mkdir(parents=True)
    (folder / "site/alder/logs.txt").write_text(f"{iso(END + 3600)} {HUNG}\n")
    state = investigate(folder)
    (felt,) = (s.id for s in state.symptoms if s.category == "service")
    assert felt in state.hypotheses[0].explains


def test_the_server_itself_out_of_files_is_high(tmp_path):
    state = queueing(storage()).log(VICTIM, "accept4: too many open files").investigate(tmp_path)
    assert (causes(state), state.confidence.level) == (["open_file_limit"], "HIGH")


def test_a_port_that_went_down_yesterday_does_not_explain_packet_loss(tmp_path):
    scene = faults.lossy().log(VICTIM, "igb 0000:01:00.1 eno2: NIC Link is Down", START - 50_000)
    assert causes(scene.investigate(tmp_path))[0] == "packet_loss"


@pytest.mark.parametrize(
    "line",
    [
        "blk_update_request: I/O error, dev sr0, sector 0",
        "megaraid_sas 0000:18:00.0: Online Controller Reset(OCR)\t: Enabled",
        "mpt3sas_cm0: sending message unit reset !!",
    ],
)
def test_a_routine_kernel_line_is_no_cause(tmp_path, line):
    assert not causes(queueing(storage()).log(VICTIM, line).investigate(tmp_path))


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("ERROR 1040 (HY000): Too many connections", ["outside_database_exhausted"]),
        ("smtp send: 421 4.7.0 Too many connections, try again later", ["connections_exhausted"]),
        ("WARN Too many connections from /10.0.0.7 - max is 60", []),
        (f"Error: Drive `{PATH}` is part of root drive, will not be used", ["drive_missing"]),
    ],
)
def test_a_line_counts_only_in_the_words_of_its_own_program(tmp_path, line, found):
    assert causes(Scene().log(VICTIM, line).investigate(tmp_path)) == found


@pytest.mark.parametrize(("name", "found"), [("alder", ["host_unreachable"]), ("ledger-0", [])])
def test_a_given_failed_scrape_is_a_lost_host_only_if_it_is_of_a_host(name, found):
    readings = [("alder", "node_load1", 10, 1), (name, "up", 10, 1), (name, "up", 29, 0)]
    metrics = [
        {"entity": entity, "name": metric, "timestamp": f"2026-05-04T10:{at}:00Z", "value": value}
        for entity, metric, at, value in readings
    ]
    assert causes(investigate(document(metrics=metrics))) == found


def test_a_disk_that_only_reads_is_not_hung(tmp_path):
    labels = on_host(VICTIM, device="sdc")
    scene = disk(storage(), VICTIM, PATH, writes=0, seconds=0, busy=0.95)
    scene.counter("node_disk_reads_completed_total", 5, 900, **labels)
    assert not causes(scene.gauge("node_disk_io_now", 0, 16, **labels).investigate(tmp_path))


def test_one_drive_under_two_names_is_not_a_controller_fault(tmp_path):
    scene = storage().log(VICTIM, "I/O error, dev sdf, sector 12 op 0x1")
    scene.log(VICTIM, "taking drive /data6 offline: unable to write: input/output error")
    assert set(causes(scene.investigate(tmp_path))) == {"drive_media_failure"}


def test_a_retired_host_is_not_down(tmp_path):
    scene = storage().gauge("up", [1] * 3 + [0] * 4, **on_host("zelkova"))
    assert scene.investigate(tmp_path).rca.verdict == "no_fault_found"


def test_a_dead_process_on_a_host_with_no_exporter_is_not_a_dead_host(tmp_path):
    scene = faults.process_down()
    own = set(on_host(VICTIM).items())
    scene.series = {key: values for key, values in scene.series.items() if not own <= key[1]}
    assert causes(scene.investigate(tmp_path)) == ["minio_process_down"]
