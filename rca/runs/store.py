"""Results, kept in the data folder after Temporal has forgotten the runs."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from rca.errors import RcaError
from rca.knowledge.ingest.confirmation import with_confirmation
from rca.runs import data_folder
from rca.runs.locks import locked
from rca.state import State
from rca.units import counted, quantity

T = TypeVar("T")

FORMAT_VERSION = 1

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (
    run_id TEXT PRIMARY KEY,
    incident_id TEXT NOT NULL,
    workflow_id TEXT NOT NULL,
    started REAL NOT NULL,
    outline TEXT NOT NULL,
    state BLOB  -- zlib of the JSON; NULL while the run is open
);
CREATE INDEX IF NOT EXISTS runs_by_time ON runs (started);
CREATE INDEX IF NOT EXISTS runs_by_incident ON runs (incident_id);
CREATE INDEX IF NOT EXISTS runs_by_workflow ON runs (workflow_id);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

# Rows are numbered from 1, and pruning leaves gaps. Past the last row that a damaged file shows,
# this many more numbers are tried.
_SALVAGE_GAP = 10_000


class DamagedResultError(RcaError):
    """One stored result cannot be read. The rest of the database is sound."""


class Store:
    """Safe across threads and processes. Reading writes nothing, so it works on a full disk.

    What it reads comes with the incident's confirmed cause, if there is one.
    """

    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / "results.db"

    def save(self, state: State) -> None:
        """Record a run. Once it has ended, saving it again changes nothing."""
        run = state.workflow
        whole = zlib.compress(state.model_dump_json().encode(), 1) if run.ended else None
        outline = state.outline().model_dump_json(exclude_defaults=True)
        self._write(
            """INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (run_id) DO UPDATE
            SET (incident_id, started, outline, state) =
                (excluded.incident_id, excluded.started, excluded.outline, excluded.state)
            WHERE state IS NULL""",
            [(run.run_id, state.incident.id, run.workflow_id, run.started, outline, whole)],
        )

    def delete(self, run_ids: Iterable[str]) -> None:
        self._write("DELETE FROM runs WHERE run_id = ?", [(run_id,) for run_id in run_ids])

    def outlines(self, limit: int = 100, name: str | None = None) -> list[State]:
        """Runs, open ones too, newest first; with `name`, those that it could mean."""
        found = []
        for incident_id, outline in self._select("outline", name, limit):
            try:
                found.append(self._parsed(outline))
            except ValidationError:
                data_folder.notices.warning("%s", self._damaged(incident_id))
        return found

    def load(self, name: str) -> State | None:
        """The newest result with this incident id, workflow id or run id."""
        for incident_id, whole in self._select("state", name, 1):
            try:
                return self._parsed(zlib.decompress(whole))
            except (zlib.error, ValidationError):
                raise self._damaged(incident_id) from None
        return None

    def repair(self) -> None:
        """Read the whole database, and replace it if any part is damaged."""
        if self._path.exists() and not self._use(data_folder.is_sound):
            self._replace_if_damaged()

    def check(self) -> str:
        """For `rca doctor`: how the data folder stands."""
        self.repair()
        folder = self._path.parent
        if damaged := data_folder.damaged_files(folder):
            raise RcaError(
                f"a damaged database was set aside as {damaged[-1]}. "
                "Restore it from a backup, or delete it to accept the loss"
            )
        return f"{folder} holds {quantity(data_folder.size_of(folder), 'bytes')}"

    def _parsed(self, stored: bytes) -> State:
        return with_confirmation(State.model_validate_json(stored), self._path.parent)

    def _damaged(self, incident_id: bytes) -> DamagedResultError:
        return DamagedResultError(
            f"a result of {incident_id.decode(errors='replace')} in {self._path} is damaged; "
            "investigate it again, or restore the file from a backup"
        )

    def _select(self, column: str, name: str | None, limit: int) -> list[tuple[bytes, bytes]]:
        if not self._path.exists():
            return []
        named = "incident_id = :name OR workflow_id = :name OR run_id = :name"
        query = f"""SELECT CAST(incident_id AS BLOB), CAST({column} AS BLOB) FROM runs
            WHERE {column} IS NOT NULL AND ({"true" if name is None else named})
            ORDER BY started DESC LIMIT :limit"""
        arguments = {"name": name, "limit": limit}
        return self._use(
            lambda db: db.execute(query, arguments).fetchall() if self._version(db) else []
        )

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        def write(db: sqlite3.Connection) -> None:
            data_folder.make_private(self._path)
            last_of_schema = "SELECT 1 FROM sqlite_master WHERE name = 'runs_by_workflow'"
            if not (self._version(db) and db.execute(last_of_schema).fetchone()):
                db.executescript(SCHEMA)
            with db:
                db.executemany(statement, rows)

        self._use(write)

    def _version(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise RcaError(f"{self._path} was written by a later release; upgrade rca-agent")
        return version

    def _use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Do the work; if the database proves damaged, do it again on a new one."""
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            try:
                with closing(sqlite3.connect(self._path, timeout=30)) as db:
                    return work(db)
            except sqlite3.DatabaseError as error:
                if not data_folder.is_damage(error):
                    raise
            self._replace_if_damaged()
            with closing(sqlite3.connect(self._path, timeout=30)) as db:
                return work(db)
        except (sqlite3.Error, OSError) as error:
            raise RcaError(f"{self._path}: {error}") from error

    def _replace_if_damaged(self) -> None:
        with locked(self._path.with_suffix(".lock")):
            if data_folder.is_sound_file(self._path):  # another process has replaced it
                return
            kept = data_folder.set_aside(self._path)
            data_folder.make_private(self._path)
            with closing(sqlite3.connect(self._path, timeout=30)) as db, db:
                db.executescript(SCHEMA)
                insert = "INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, ?, ?)"
                saved = db.executemany(insert, _readable_rows(kept)).rowcount
        data_folder.notices.warning(
            "%s was damaged, and is kept as %s. A new one holds the %s that could still be read. "
            "For any others, restore a backup or investigate again",
            *(self._path, kept.name, counted(saved, "result")),
        )


def _readable_rows(damaged: Path) -> Iterable[tuple[object, ...]]:
    """One at a time, since a scan of the table would stop at the first bad page."""
    with closing(sqlite3.connect(damaged)) as db:
        number = last_found = 0
        with suppress(sqlite3.DatabaseError):
            db.execute("PRAGMA writable_schema = ON")  # without it, a file cut short does not open
            last_found = db.execute("SELECT min(rowid) FROM runs").fetchone()[0] or 0
        while (number := number + 1) <= last_found + _SALVAGE_GAP:
            with suppress(sqlite3.DatabaseError):
                for row in db.execute("SELECT * FROM runs WHERE rowid = ?", (number,)):
                    last_found = number
                    yield row
