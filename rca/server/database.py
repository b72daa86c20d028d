"""The server's own database: alerts, the investigations that they are in, and deliveries."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rca.errors import RcaError
from rca.runs import data_folder
from rca.server import search
from rca.server.grouping import SharedScope
from rca.sources.files.alerts import Alert
from rca.state import State

_FORMAT_1 = """
CREATE TABLE investigations (
    id TEXT PRIMARY KEY,
    workflow_id TEXT NOT NULL,
    title TEXT NOT NULL,
    opened REAL NOT NULL,
    closes REAL,  -- when alerts can no longer join; NULL until Temporal has the workflow
    reach TEXT,  -- for alerts, a `SharedScope`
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
    -- investigated: it was evidence in a run that completed. unread: its run did not complete.
    -- listed: it will not be evidence.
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
"""

_FORMAT_2 = """
ALTER TABLE investigations RENAME COLUMN reach TO scope;
ALTER TABLE investigations ADD about TEXT NOT NULL DEFAULT '';
ALTER TABLE investigations ADD severity INTEGER NOT NULL DEFAULT 2;  -- 0 is the gravest
ALTER TABLE investigations ADD runs INTEGER NOT NULL DEFAULT 0;  -- that its workflow has ended
ALTER TABLE investigations ADD due REAL;  -- when the run that waits for its turn may start
ALTER TABLE investigations ADD turn REAL;  -- when the run under way got its turn
ALTER TABLE investigations ADD cause TEXT NOT NULL DEFAULT '';  -- equal for one identified cause
CREATE INDEX investigations_waiting ON investigations (due) WHERE due IS NOT NULL;
CREATE INDEX investigations_under_way ON investigations (turn) WHERE turn IS NOT NULL;
CREATE INDEX investigations_by_cause ON investigations (cause);

ALTER TABLE deliveries ADD latest TEXT NOT NULL DEFAULT '';  -- the conclusion to be heard
ALTER TABLE deliveries ADD message TEXT;  -- that tells it
ALTER TABLE deliveries ADD queued REAL;
ALTER TABLE deliveries ADD due REAL;  -- for the next attempt; NULL if there will be none
ALTER TABLE deliveries ADD attempts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE deliveries ADD sent REAL;  -- when the last message arrived
CREATE INDEX deliveries_waiting ON deliveries (channel, due) WHERE due IS NOT NULL;

CREATE TABLE rechecks (  -- one for each investigation whose alerts have all resolved
    investigation TEXT PRIMARY KEY,
    workflow_id TEXT NOT NULL,
    stage TEXT NOT NULL DEFAULT 'waiting'  -- then started, then ended
);
CREATE INDEX alerts_by_resolution ON alerts (resolved);
CREATE TABLE posted (investigation TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE terms (  -- what a search finds an investigation by
    investigation TEXT NOT NULL,
    term TEXT NOT NULL,
    PRIMARY KEY (investigation, term)
) WITHOUT ROWID;

UPDATE deliveries SET latest = conclusion;
UPDATE investigations SET due = opened WHERE closes IS NOT NULL AND (
    (result IS NULL AND problem = '')
    OR id IN (SELECT investigation FROM alerts WHERE stage = 'taken')
);
UPDATE alerts SET stage = 'unread' WHERE stage = 'listed'
    AND investigation IN (SELECT id FROM investigations WHERE result IS NULL AND problem != '');
"""

# A new database goes through every step, so the path that an upgrade takes is always in use.
MIGRATIONS = (_FORMAT_1, _FORMAT_2)


@contextmanager
def open_database(data_dir: Path) -> Iterator[sqlite3.Connection]:
    """Used from the event loop alone, so what happens between two `await`s is atomic."""
    path = data_dir / "server.db"
    try:
        db = _connect(path) or _start_afresh(path)
        db.row_factory = sqlite3.Row
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version < len(MIGRATIONS):
            with db:
                db.executescript(f"BEGIN; {''.join(MIGRATIONS[version:])}")
                _describe_all(db)
                db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
    except (sqlite3.Error, OSError) as error:
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise RcaError(f"{path}: {'another `rca serve` is using it' if busy else error}") from None
    with closing(db):
        if version > len(MIGRATIONS):
            raise RcaError(f"{path} was written by a later release; upgrade rca-agent")
        yield db


def _connect(path: Path) -> sqlite3.Connection | None:
    """None if the database is damaged."""
    data_folder.make_private(path)
    db = sqlite3.connect(path, timeout=0)
    try:
        # The exclusive lock keeps a second server out, and lets WAL work on a network disk.
        db.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT;"
        )
        if data_folder.is_sound(db):
            return db
    except sqlite3.Error as error:
        if not data_folder.is_damage(error):
            db.close()
            raise
    db.close()
    return None


def _start_afresh(path: Path) -> sqlite3.Connection:
    kept = data_folder.set_aside(path)
    data_folder.notices.warning(
        "%s was damaged, and is kept as %s. The list of investigations starts empty, and an alert "
        "that still fires is investigated again. `rca list` still has the results",
        *(path, kept.name),
    )
    if not (db := _connect(path)):
        raise RcaError(f"{path} is damaged as soon as it is made; check its disk")
    return db


def _describe_all(db: sqlite3.Connection) -> None:
    """Work out from what format 1 stored the fields that searching and listing read."""
    for row in db.execute("SELECT * FROM investigations").fetchall():
        id_, title = row["id"], row["title"]
        about = SharedScope.model_validate_json(row["scope"]).about if row["scope"] else ""
        if row["result"]:
            result = State.model_validate_json(row["result"])
            title = result.incident.alert_name or title
            search.index_result(db, id_, result)
        db.execute(
            "UPDATE investigations SET (title, about) = (?, ?) WHERE id = ?", (title, about, id_)
        )
        search.index(db, id_, [id_, title])
    for id_, body in db.execute("SELECT investigation, body FROM alerts").fetchall():
        if id_:
            search.index(db, id_, Alert.model_validate_json(body).labels.values())
