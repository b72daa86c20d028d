"""Results, kept in the data folder after Temporal has forgotten the runs."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rca.errors import RcaError
from rca.state import State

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
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Store:
    """Safe across threads and processes. Reading writes nothing, so it works on a full disk."""

    def __init__(self, data_dir: Path) -> None:
        self._path = data_dir / "results.db"

    def save(self, state: State) -> None:
        """Record a run. Once it has ended, saving it again changes nothing."""
        run = state.workflow
        whole = zlib.compress(state.model_dump_json().encode(), 1) if run.ended else None
        outline = state.outline().model_dump_json(exclude_defaults=True)
        with self._open() as db, db:
            if not self._version(db):
                db.executescript(SCHEMA)
            db.execute(
                """INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (run_id) DO UPDATE
                SET (incident_id, started, outline, state) =
                    (excluded.incident_id, excluded.started, excluded.outline, excluded.state)
                WHERE state IS NULL""",
                (run.run_id, state.incident.id, run.workflow_id, run.started, outline, whole),
            )

    def outlines(self, limit: int = 100, name: str | None = None) -> list[State]:
        """Runs, open ones too, newest first; with `name`, those that it could mean."""
        rows = self._select("outline", name, limit)
        return [State.model_validate_json(outline) for (outline,) in rows]

    def load(self, name: str) -> State | None:
        """The newest result with this incident id, workflow id or run id."""
        for (whole,) in self._select("state", name, 1):
            return State.model_validate_json(zlib.decompress(whole))
        return None

    def _select(self, column: str, name: str | None, limit: int) -> list[tuple[bytes]]:
        if not self._path.exists():
            return []
        query = f"""SELECT {column} FROM runs WHERE {column} IS NOT NULL
            AND (:name IS NULL OR :name IN (incident_id, workflow_id, run_id))
            ORDER BY started DESC LIMIT :limit"""
        with self._open() as db:
            arguments = {"name": name, "limit": limit}
            return db.execute(query, arguments).fetchall() if self._version(db) else []

    def _version(self, db: sqlite3.Connection) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise RcaError(f"{self._path} was written by a later release; upgrade rca-agent")
        return version

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=30)) as db:
                yield db
        except (sqlite3.Error, OSError) as error:
            raise RcaError(f"{self._path}: {error}") from error
