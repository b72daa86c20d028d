"""The commands as real processes, on the embedded server."""

import json
import signal
import subprocess
import sys

import pytest

from rca.cli import COMMANDS, main
from testbed.command import ROOT, Command, eventually, read_until

FAKE = "incident: {id: %s, scenario: slow_drive, timestamp: 2026-09-28T10:20:00Z}"
VAGUE = "incident: {id: vague}\nlogs: [{entity: node-3, raw: all is well}]"

SITE_CATALOG = """
signals:
  - {id: site_flux, title: No flux, category: hardware, entity: node, logs: [flux drained]}
"""


@pytest.fixture
def rca(tmp_path):
    with Command(tmp_path) as command:
        yield command


@pytest.mark.slow
def test_a_batch_with_bad_inputs_then_list_and_show(rca, tmp_path):
    (tmp_path / "good.yaml").write_text(FAKE % "good")
    (tmp_path / "broken.json").write_text('{"incident": {')
    (tmp_path / "snapshot").mkdir()
    (tmp_path / "snapshot" / "metrics.json").write_text("{")

    paths = ("broken.json", "good.yaml", "./good.yaml", "snapshot", "-")
    done = rca("investigate", *paths, "--json", input=FAKE % "piped")
    assert done.returncode == 2
    complaints = [line for line in done.stderr.splitlines() if line.startswith("rca: ")]
    assert [line.split(": ")[1] for line in complaints] == ["broken.json", "snapshot/metrics.json"]
    printed = {
        state["incident"]["id"]: state for state in map(json.loads, done.stdout.splitlines())
    }
    assert printed == {name: rca.state(name) for name in ("good", "piped")}
    assert sorted(path.name for path in (tmp_path / "rca-out").iterdir()) == ["good", "piped"]
    assert not rca.leftovers()

    cause = printed["good"]["rca"]["root_cause"]
    assert f"good  {cause}" in rca("list").stdout
    assert json.loads(rca("show", "good", "--json").stdout) == printed["good"]
    assert rca("show", "nothing").returncode == 2


@pytest.mark.slow
def test_an_output_folder_that_cannot_be_written(rca, tmp_path):
    (tmp_path / "file").touch()  # not a read-only folder, which root could write to
    done = rca("demo", "--out", "file/out")
    assert done.returncode == 1
    assert "cannot write file/out" in done.stderr
    assert "`rca show " in done.stderr

    assert rca("show", "--out", "again").returncode == 0
    (written,) = tmp_path.glob("again/*/state.json")
    assert json.loads(written.read_text())["rca"]["verdict"] == "identified"


def test_words_alone_are_no_evidence(rca):
    done = rca("investigate", "--text", "업로드가 느립니다", "--json")
    assert (done.returncode, "no source gave any evidence" in done.stderr) == (1, True)
    state = json.loads(done.stdout)
    assert state["incident"]["description"] == "업로드가 느립니다"
    assert state["rca"]["verdict"] == "inconclusive"


@pytest.mark.slow
def test_a_locale_that_has_only_ascii(rca, tmp_path):
    rca.variables |= {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    (tmp_path / "incident.yaml").write_text(FAKE % "장애-7", "utf-8")
    done = rca("investigate", "incident.yaml")
    assert done.returncode == 0
    assert "+ 01 Incident Input" in done.stderr
    assert len(list(tmp_path.glob("rca-out/7-*/state.json"))) == 1


@pytest.mark.parametrize("flag", ["--limit=0", "--newest"])
def test_a_bad_flag_is_one_line(capsys, flag):
    with pytest.raises(SystemExit, match="2"):
        main(None, ["list", flag])
    (line,) = capsys.readouterr().err.splitlines()
    assert flag.split("=")[0] in line
    assert line.endswith("see `rca list --help`")


@pytest.mark.slow
def test_a_run_outlives_ctrl_c_sigkill_and_its_neighbours(rca, tmp_path):
    (tmp_path / "vague.yaml").write_text(VAGUE)
    command = ("investigate", "vague.yaml", "--wait-for-evidence", "1h")

    for blow in (signal.SIGINT, signal.SIGKILL):
        process = rca.start(*command)
        read_until(process.stderr, "add-evidence")
        process.send_signal(blow)
        assert process.wait(30) == {signal.SIGINT: 130, signal.SIGKILL: -signal.SIGKILL}[blow]
        assert "Traceback" not in process.stderr.read()
        eventually(lambda: not rca.leftovers())
        assert not (tmp_path / "rca-out").exists()

    waiting = rca.start(*command)
    read_until(waiting.stderr, "add-evidence")
    (tmp_path / "site.yaml").write_text(SITE_CATALOG)
    flux = "incident: {id: flux}\nlogs: [{entity: node-1, raw: flux drained}]"
    rca("investigate", "-", "--catalog", "site.yaml", input=flux)
    assert rca.state("flux")["logs"][0]["signal"] == "site_flux"

    log = "flux drained\nblk_update_request: I/O error, dev nvme2n1, sector 2048"
    assert rca("add-evidence", "vague", "-", "--entity", "node-3", input=log).returncode == 0
    eventually(lambda: '"iteration": 2' in rca("show", "vague", "--json").stdout)
    runs = rca("list", "vague", "--json").stdout.splitlines()
    assert len(runs) == 1
    signals = {item["signal"] for item in json.loads(rca("show", "vague", "--json").stdout)["logs"]}
    assert "site_flux" not in signals


@pytest.mark.slow
def test_the_command_ends_if_the_embedded_server_dies(rca):
    process = rca.start("investigate", "--text", "slow", "--wait-for-evidence", "1h")
    read_until(process.stderr, "add-evidence")
    (server,) = (p for p in rca.leftovers() if p.name() == "temporal")
    server.kill()
    assert process.wait(60) == 1
    assert "embedded Temporal server stopped" in process.stderr.read()


def test_help_names_every_command_and_loads_no_heavy_library():
    program = [sys.executable, "-X", "importtime", ROOT / "starter.py", "--help"]
    done = subprocess.run(program, capture_output=True, text=True, check=True)
    assert [name for name in COMMANDS if name not in done.stdout] == []
    assert [name for name in ("pydantic", "temporalio", "rich") if name in done.stderr] == []
