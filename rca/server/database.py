"""The server's own database: alerts, the investigations that they are in, and deliveries."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rca.errors import RcaError

FORMAT_VERSION = 1

SCHEMA = f"""
BEGIN;
CREATE TABLE investigations (
    id TEXT PRIMARY KEY,
    workflow_id TEXT NOT NULL,
    title TEXT NOT NULL,
    opened REAL NOT NULL,
    closes REAL,  -- when alerts can no longer join; NULL until Temporal has the workflow
    reach TEXT,  -- for alerts, what they are about
    digest TEXT,  -- for a posted incident, its content
    sent_alerts INTEGER NOT NULL DEFAULT 0,
    sent_bytes INTEGER NOT NULL DEFAULT 0,
    result TEXT,  -- the outline of the run that is shown; the store has the rest
    problem TEXT NOT NULL DEFAULT ''
);
CREATE INDEX investigations_by_opening ON investigations (opened);
CREATE INDEX investigations_by_closing ON investigations (closes);
CREATE INDEX investigations_unfinished ON investigations (digest) WHERE result IS NULL;
CREATE TABLE alerts (
    key TEXT PRIMARY KEY,
    investigation TEXT,  -- NULL if it was already resolved when first seen
    -- offered: to Temporal, which has not said that it has it. taken: by Temporal.
    -- investigated: it was evidence in a run that has ended. listed: it will not be evidence.
    stage TEXT NOT NULL,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    resolved REAL
);
CREATE INDEX alerts_by_investigation ON alerts (investigation, stage, name);
CREATE INDEX alerts_waiting ON alerts (investigation) WHERE stage = 'taken';
CREATE TABLE deliveries (
    investigation TEXT NOT NULL,
    channel TEXT NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,  -- how many messages have arrived
    conclusion TEXT NOT NULL DEFAULT '',  -- of the last one
    error TEXT NOT NULL DEFAULT '',  -- of the last attempt
    PRIMARY KEY (investigation, channel)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@contextmanager
def open_database(data_dir: Path) -> Iterator[sqlite3.Connection]:
    """Used from the event loop alone, so what happens between two `await`s is atomic."""
    path = data_dir / "server.db"
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        db = sqlite3.connect(path, timeout=0)
        # The exclusive lock keeps a second server out, and lets WAL work on a network disk.
        db.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT;"
        )
        if not (version := db.execute("PRAGMA user_version").fetchone()[0]):
            db.executescript(SCHEMA)
    except (sqlite3.Error, OSError) as error:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise RcaError(f"{path}: {'another `rca serve` is using it' if busy else error}") from None
    with closing(db):
        if version > FORMAT_VERSION:
            raise RcaError(f"{path} was written by a later release; upgrade rca-agent")
        db.row_factory = sqlite3.Row
        yield db
