"""A real fault that has nothing to do with the incident is never its cause at HIGH."""

import pytest

from tests.support import faults
from tests.support.faults import PATH, VICTIM
from tests.support.scene import START, disk, on_host, queueing, storage, tcp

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
    "a prober meets an old certificate": lambda s: s.log("prober", EXPIRED),
    "a log shipper runs out of files": lambda s: s.log("shipper", "watch: too many open files"),
}


def causes(state):
    return [h.cause for h in state.hypotheses if h.id in state.rca.hypothesis_ids]


@pytest.mark.parametrize("name", DECOYS)
def test_a_decoy_does_not_claim_the_symptoms(tmp_path, name):
    state = DECOYS[name](queueing(storage())).investigate(tmp_path)
    (felt,) = (s.id for s in state.symptoms if s.category == "service")
    assert state.confidence.level == "MEDIUM"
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
