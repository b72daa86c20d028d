import json
from pathlib import Path

import pytest

from rca.report import terminal
from rca.report.progress import BatchProgress, RunProgress
from rca.state import NodeFailure, Progress
from testbed.direct import investigate
from tests.report import states
from tests.report.reading import console, screen

FIRST, SECOND = "01 Incident Input", "02 Incident Normalizer"


def test_a_long_command_and_the_path_are_copied_as_one_line_each():
    state, folder = states.identified(), Path("deep/" * 20)
    state.actions[0].command = "kubectl get pods " + "-l a=b " * 15 + "-A"
    lines = [line.strip() for line in screen(state, folder).splitlines()]
    assert state.actions[0].command in lines
    assert lines[-1].split() == ["Report", str(folder / "report.html")]


def test_a_command_too_long_for_the_screen_is_not_shown_in_part():
    state = states.identified()
    state.actions[0].command = "kubectl delete pods " + "-l a=b " * 80
    assert "kubectl" not in screen(state)
    assert "The command is in the report" in screen(state)


def test_a_long_log_line_keeps_what_failed_and_why():
    state = states.identified()
    state.logs[0].raw = f"Upload failed: {'path/' * 60} no route to host"
    assert "Upload failed: … no route to host" in screen(state)


@pytest.mark.parametrize("width", [20, 40, 200])
def test_any_width_shows_the_answer(width):
    assert "HIGH" in screen(states.identified(), width=width)


def test_a_list_has_one_line_for_each_run():
    output = console()
    terminal.show_list([make() for make in states.ALL], output)
    lines = output.file.getvalue().splitlines()
    marks = [line[18:28].strip() for line in lines]
    assert marks == ["HIGH", "HIGH", "HIGH", "unsure", "no fault", "failed", "failed", "running"]
    assert lines[0].endswith(f"INC-7  {states.CAUSE}")


def follow(output):
    with RunProgress(output) as display:
        display.update(Progress(node=FIRST))
        for _ in range(2):
            display.update(Progress(node=SECOND, node_seconds={FIRST: 0.012}))
        failure = NodeFailure(node=SECOND, error="no")
        display.update(Progress(status="failed", node_seconds={FIRST: 0.012}, failure=failure))
    return output.file.getvalue()


def test_piped_progress_is_one_plain_line_for_each_node():
    lines = [" ".join(line.split()) for line in follow(console()).splitlines()]
    assert lines == [f"✓ {FIRST} 12 ms", f"✗ {SECOND} failed"]


def test_progress_on_a_terminal_ends_with_every_node_and_gives_the_cursor_back(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    last_frame = follow(console(force_terminal=True)).rpartition("\x1b[2K")[2]
    assert FIRST in last_frame
    assert "failed" in last_frame
    assert last_frame.endswith("\x1b[?25h")


def test_a_piped_batch_prints_only_its_results():
    output = console()
    with BatchProgress(output, total=1) as batch:
        terminal.show_line(states.healthy(), output)
        batch.advance()
    assert output.file.getvalue() == "no fault  INC-7  Nothing is wrong in the data.\n"


def test_a_crash_loop_is_shown_with_the_containers_last_error(tmp_path):
    event = {"entity": "orders-0", "name": "BackOff", "raw": "Back-off restarting failed container"}
    incident = {"incident": {"timestamp": "2026-05-04T10:30:00Z"}, "events": [event]}
    (tmp_path / "incident.json").write_text(json.dumps(incident))
    (tmp_path / "shop/orders-0").mkdir(parents=True)
    (tmp_path / "shop/orders-0/logs.txt").write_text(
        "2026-05-04T10:29:20Z ERROR retrying the cache\n2026-05-04T10:29:29Z FATAL no tax table\n"
    )
    shown = screen(investigate(tmp_path))
    assert "keeps exiting" in shown
    assert "exits on an error: “no tax table”" in shown
