"""The server's databases: an upgrade, damage, and deleting what is old."""

import sqlite3
import stat
from contextlib import closing

import pytest

from rca.errors import RcaError
from rca.runs.data_folder import damaged_files
from rca.runs.store import Store
from rca.server import database
from rca.server.grouping import Place, SharedScope
from rca.server.retention import prune
from rca.server.search import Search
from rca.sources.files.alerts import Alert
from testbed.alerts import alert
from testbed.serving import server_settings, serving, until, working
from tests.server.desk import Clock, desk, result


def overwrite(path, offset, size=4096):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xa5" * size)


@pytest.fixture
def store(tmp_path):
    made = Store(tmp_path)
    for n in range(40):
        made.save(result(str(n), text=f"{n} " * 300))
    return made


def test_a_database_of_the_first_format_opens_whole(tmp_path):
    scope = SharedScope.of(Place("workload shop/db", "", 0)).model_dump_json()
    outline = result(text="Announced", cause="oom").outline().model_dump_json(exclude_defaults=True)
    body = Alert.model_validate(alert(node="worker-3")).model_dump_json()
    with closing(sqlite3.connect(tmp_path / "server.db")) as db, db:
        db.executescript(f"{database.MIGRATIONS[0]} PRAGMA user_version = 1;")
        db.executemany(
            "INSERT INTO investigations VALUES (?1, ?1, 'First', ?2, 9, ?3, NULL, 1, 1, ?4, ?5)",
            [
                ("done", 3, scope, outline, ""),
                ("open", 2, None, None, ""),
                ("lost", 1, scope, None, "Its workflow was ended."),
            ],
        )
        db.execute("INSERT INTO alerts VALUES ('k', 'done', 'investigated', 'A', ?, NULL)", [body])
        db.execute("INSERT INTO deliveries VALUES ('done', 'slack', 1, 'heard', '')")
    with desk(tmp_path, slack_url="http://chat.invalid") as office:
        office.outbox.resume()
        entries = office.listing.entries(Search(), 10, 0)
        assert [entry.status for entry in entries] == ["done", "running", "failed"]
        assert office.listing.entries(Search("WORKER-3 announced"), 10, 0) == entries[:1]
        assert (entries[0].alert, entries[0].about) == ("Announced", "workload shop/db")
        assert [delivery.status for delivery in entries[0].deliveries] == ["delivered"]
        assert office.outbox.next("slack", merge=True) == []
    assert stat.S_IMODE((tmp_path / "server.db").stat().st_mode) == 0o600


@pytest.mark.parametrize("words", ["%", "_", "' OR 1 --", '"', "\\"])
def test_a_search_is_only_text(tmp_path, words):
    with desk(tmp_path) as office:
        office.post("plain")
        ref = office.post("odd", alert_name=f"a{words}b")
        assert [entry.id for entry in office.listing.entries(Search(words), 9, 0)] == [ref.id]


def test_a_bad_page_costs_only_the_results_on_it(store, tmp_path, caplog):
    overwrite(tmp_path / "results.db", 4096 * 12)
    damaged = (tmp_path / "results.db").read_bytes()
    with pytest.raises(RcaError, match=r"set aside as .*results\.db\.damaged-"):
        store.check()
    assert 35 <= len(store.outlines()) < 40
    (kept,) = damaged_files(tmp_path)
    assert kept.read_bytes() == damaged
    assert f"the {len(store.outlines())} results that could still be read" in caplog.text
    kept.unlink()
    assert "KiB" in store.check()


def test_a_file_that_is_no_database_does_not_stop_the_next_result(store, tmp_path):
    overwrite(tmp_path / "results.db", 0)
    store.save(result("new"))
    assert [run.workflow.run_id for run in store.outlines()] == ["new"]
    assert len(damaged_files(tmp_path)) == 1


def test_one_damaged_result_is_named_and_the_rest_are_read(store, tmp_path, caplog):
    with closing(sqlite3.connect(tmp_path / "results.db")) as db, db:
        db.execute("UPDATE runs SET state = x'00', outline = x'ff' WHERE run_id = '7'")
    with pytest.raises(RcaError, match=r"a result of one in .* is damaged; investigate it again"):
        store.load("7")
    assert len(store.outlines()) == 39
    assert "is damaged" in caplog.text
    assert store.load("8")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["results.db", "server.db"])
async def test_the_server_carries_on_past_damage_and_says_so(temporal, tmp_path, name):
    (tmp_path / name).write_bytes(b"\xa5" * 9000)
    settings = server_settings(temporal, tmp_path)
    async with working(settings, temporal.client), serving(settings) as api:

        async def noticed():
            return (await api.read("/healthz"))["storage"] == "damaged"

        await until(noticed)
        (id_,) = (await api.fire(alert(namespace="damage", pod="db-0")))["investigations"]
        assert (await api.ended(id_))["state"]
        assert f"{name}.damaged-" in (await api.get("/")).text
        assert 'rca_healthy{part="storage"} 0.0' in (await api.get("/metrics")).text


async def test_retention_deletes_only_what_is_old_and_over(tmp_path, monkeypatch):
    clock = Clock(monkeypatch)
    with desk(tmp_path) as office:
        await office.finish(old := office.fire(alert(pod="db-0")))
        running, rerun = office.post("running"), office.post(f"{old.id}-2")
        lately = {"status": "completed", "run_id": "r", "started_at": "2200-01-01T00:00:00Z"}
        await office.finish(rerun, workflow=lately)
        office.results.store.save(result("from-the-command-line"))
        clock.skip(8 * 86400)
        await office.finish(new := office.post("new"))
        await prune(office.db, office.results, days=7)

        left = {entry.id for entry in office.listing.entries(Search(), 9, 0)}
        assert left == {running.id, rerun.id, new.id}
        runs = {run.workflow.run_id for run in office.results.store.outlines()}
        assert runs == {"r", "new/1", "from-the-command-line"}
        assert f"'{old.id}'" not in "".join(office.db.iterdump())
