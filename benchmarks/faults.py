"""Process faults at full size, on a real server: `pytest -s benchmarks/faults.py`."""

import asyncio
import os
import subprocess

import pytest

from testbed import crashes
from testbed.command import Command
from testbed.temporal import DevServer
from workflows.course import NODES

RUNS = 50


@pytest.fixture
async def server(tmp_path):
    async with DevServer(tmp_path) as started:
        yield started


async def test_sigkill_in_each_node(server):
    expected, one_at_a_time = await crashes.undisturbed(server), asyncio.Lock()
    kills = (crashes.kill_during(server, node, expected, one_at_a_time) for node in NODES)
    seconds = await asyncio.gather(*kills)
    for node, taken in zip(NODES, seconds, strict=True):
        print(f"\n{node.label:36} finished {taken:4.1f} s after the kill", end="")
    assert max(seconds) < 30


async def test_server_restart(server):
    expected = crashes.findings(await crashes.undisturbed(server))
    states = await crashes.restart_server_during(server, RUNS)
    assert [crashes.findings(state) for state in states] == [expected] * RUNS


async def test_two_workers_and_one_lost(server):
    expected = crashes.findings(await crashes.undisturbed(server))
    states, shares = await crashes.lose_one_of_two_workers(server, RUNS)
    print(f"\nactivities finished by each worker: {sorted(shares.values())}")
    assert [crashes.findings(state) for state in states] == [expected] * RUNS
    assert len(shares) == 2


@pytest.fixture
def small_disk(tmp_path):
    if os.geteuid():
        pytest.skip("mounting a small disk needs root")
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk]).returncode:
        pytest.skip("this system does not allow a tmpfs to be mounted")
    yield disk
    subprocess.run(["umount", disk], check=True)


def fill(disk):
    with pytest.raises(OSError, match="No space"):
        (disk / "filler").write_bytes(bytes(65 * 2**20))


def test_output_on_a_full_disk(tmp_path, small_disk):
    fill(small_disk)
    with Command(tmp_path) as rca:
        done = rca("demo", "--out", small_disk)
        assert (done.returncode, "No space left on device" in done.stderr) == (1, True)
        assert [path.name for path in small_disk.iterdir()] == ["filler"]
        assert "identified" in rca("show", "--json").stdout


def test_data_folder_on_a_full_disk(small_disk):
    with Command(small_disk) as rca:
        assert rca("demo").returncode == 0
        fill(small_disk)
        done = rca("demo")
        assert (done.returncode, "is full" in done.stderr) == (1, True)
        assert "identified" in rca("show", "--json").stdout
