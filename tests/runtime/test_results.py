"""The store, and the files in the output folder."""

import errno
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from rca.errors import RcaError
from rca.runs.output import write_result
from rca.runs.store import Store
from rca.state import Incident, Progress, Rca, State


def run(number, incident="INC-1", status="completed"):
    return State(
        incident=Incident(id=incident, description="디스크 지연"),
        rca=Rca(root_cause=f"cause {number}"),
        workflow=Progress(
            run_id=f"run-{number}",
            status=status,
            started_at=datetime(2026, 1, number, tzinfo=UTC),
        ),
    )


def test_every_run_is_kept_and_the_newest_result_answers(tmp_path):
    store = Store(tmp_path)
    for state in (run(2), run(1), run(3, status="running"), run(4, "INC-2")):
        store.save(state)
    assert store.load("INC-1") == run(2)
    assert store.load("run-1") == run(1)
    assert store.load("INC-9") is None
    assert [o.workflow.run_id for o in store.outlines(3)] == ["run-4", "run-3", "run-2"]
    assert len(store.outlines(name="INC-1")) == 3


def test_a_result_is_never_replaced(tmp_path):
    store = Store(tmp_path)
    for status in ("running", "completed", "running", "failed"):
        store.save(run(1, status=status))
    assert store.load("run-1") == run(1)
    assert [outline.workflow.status for outline in store.outlines()] == ["completed"]


def test_reading_makes_nothing(tmp_path):
    assert Store(tmp_path / "data").outlines() == []
    assert not (tmp_path / "data").exists()


def test_a_store_from_a_later_release_is_left_alone(tmp_path):
    Store(tmp_path).save(run(1))
    with closing(sqlite3.connect(tmp_path / "results.db")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(RcaError, match="later release"):
        Store(tmp_path).save(run(2))


def causes(folder, pattern):
    states = (State.model_validate_json(path.read_bytes()) for path in folder.glob(pattern))
    return sorted(state.rca.root_cause for state in states)


def test_earlier_results_are_set_aside(tmp_path):
    for number in (1, 2, 3):
        folder = write_result(run(number), tmp_path / "out", tmp_path)
    assert {p.name for p in folder.iterdir()} == {
        "state.json",
        "report.md",
        "report.html",
        "earlier",
    }
    assert causes(folder, "state.json") == ["cause 3"]
    assert causes(folder, "earlier/*/state.json") == ["cause 1", "cause 2"]


@pytest.mark.parametrize("incident", ["../../escape", "/etc/cron.d/x", "..", "a\0b", "x" * 999])
def test_an_id_is_not_a_path(tmp_path, incident):
    assert write_result(run(1, incident), tmp_path / "out", tmp_path).parent == tmp_path / "out"


def test_a_full_disk_leaves_the_last_result_whole(tmp_path, monkeypatch):
    folder = write_result(run(1), tmp_path / "out", tmp_path)
    before = {path: path.read_bytes() for path in folder.iterdir()}

    def fills_up(path, text, encoding):
        path.write_bytes(text.encode()[:10])
        if path.name.startswith("state"):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", fills_up)
    with pytest.raises(RcaError, match="No space left on device"):
        write_result(run(2), tmp_path / "out", tmp_path)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
