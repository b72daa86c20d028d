"""The record of one cluster, in SQLite. One server writes it; any command may read it."""

import fcntl
import re
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from rca.errors import RcaError
from rca.state.raw import Object

FORMAT_VERSION = 1
WATCH_SECONDS = 60  # a watch is renewed this often, so a longer silence means that none is open
MOST_RECALLED = 20_000  # of each of edits, events and failing pods

_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
-- The last known manifest of each object, with which the next is compared.
CREATE TABLE objects (
    plural TEXT, namespace TEXT, name TEXT, uid TEXT, written REAL, body BLOB,
    PRIMARY KEY (plural, namespace, name)
);
-- `topic` is edits, events or pods. `until` is NULL while a pod is still failing.
CREATE TABLE records (
    topic TEXT, namespace TEXT, key TEXT, time REAL, until REAL, body BLOB
);
CREATE INDEX records_by_end ON records (topic, until);
CREATE INDEX records_by_key ON records (topic, key) WHERE key != '';
-- How far each kind has been read. `seen` is when it was last known to be up to date.
CREATE TABLE cursors (plural TEXT PRIMARY KEY, version TEXT, seen REAL, watching INTEGER);
CREATE TABLE gaps (plural TEXT, start REAL, end REAL);
CREATE TABLE horizon (start REAL);
INSERT INTO horizon VALUES ((julianday('now') - 2440587.5) * 86400);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Spell(NamedTuple):
    """A time for which a pod failed in one way."""

    since: float
    until: float | None  # None if it still does
    pod: Object


class Recalled(NamedTuple):
    start: float  # nothing is known of the time before
    gaps: list[tuple[str, float, float]]  # kind, start, end
    edits: list[Object]  # oldest first
    events: list[Object]
    spells: list[Spell]  # those that had not ended by the moment asked about
    cut: bool


def path_for(folder: Path, cluster: str) -> Path:
    """A cluster is known by the UID of kube-system, so another's record is never taken for it."""
    return folder / f"{re.sub(r'[^0-9A-Za-z-]', '_', cluster)[:64]}.db"


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """A second writer waits here for the first to end."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (
        path.with_suffix(".lock").open("a") as lock,
        closing(sqlite3.connect(path, check_same_thread=False)) as db,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _version(db, path):
            db.executescript(_SCHEMA)
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "PRAGMA journal_size_limit = 4194304; UPDATE cursors SET watching = 0"
        )
        yield db


def add(
    db: sqlite3.Connection,
    topic: str,
    namespace: str,
    body: Object,
    span: tuple[float, float | None],
    key: str = "",
) -> None:
    row = (topic, namespace, key, *span, orjson.dumps(body))
    db.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)", row)


def prune(db: sqlite3.Connection, days: float, megabytes: float) -> None:
    """Forget what is past its time, and then the oldest tenth until the rest fits."""
    _forget(db, time.time() - days * 86400)
    while _size(db) > megabytes * 2**20:
        (count,) = db.execute("SELECT count(*) FROM records WHERE until IS NOT NULL").fetchone()
        if not count:
            break
        oldest = "SELECT until FROM records WHERE until IS NOT NULL ORDER BY until LIMIT 1 OFFSET ?"
        _forget(db, db.execute(oldest, (count // 10,)).fetchone()[0])


def recall(path: Path, namespaces: Sequence[str], since: float, moment: float) -> Recalled | None:
    """The record from `since` on, of these namespaces or else all; None if there is no record."""
    if not path.is_file():
        return None
    place = "AND namespace IN (SELECT value FROM json_each(:places))" if namespaces else ""
    given = {"since": since, "moment": moment, "places": orjson.dumps(["", *namespaces]).decode()}
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            if not _version(db, path):
                return None

            def records(topic: str, when: str) -> list[tuple[float, float | None, Any]]:
                # Past the limit, those nearest to the moment are kept.
                rows = db.execute(
                    f"SELECT time, rowid, until, body FROM records WHERE topic = '{topic}' "
                    f"AND ({when}) {place} ORDER BY abs(time - :moment) LIMIT {MOST_RECALLED}",
                    given,
                )
                return [(at, until, orjson.loads(body)) for at, _, until, body in sorted(rows)]

            found = (
                [edit for *_, edit in records("edits", "until >= :since")],
                [event for *_, event in records("events", "until >= :since")],
                list(map(Spell._make, records("pods", "until >= :moment OR until IS NULL"))),
            )
            (start,) = db.execute("SELECT start FROM horizon").fetchone()
            cut = any(len(part) == MOST_RECALLED for part in found)
            return Recalled(start, _gaps(db, since, _has_writer(path)), *found, cut)
    except sqlite3.Error as error:
        raise RcaError(f"cannot read {path}: {error}") from None


def _has_writer(path: Path) -> bool:
    """A server that was killed could not note that its watches ended, but its lock went with it."""
    try:
        with path.with_suffix(".lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _gaps(db: sqlite3.Connection, since: float, has_writer: bool) -> list[tuple[str, float, float]]:
    """Those on record, and the present one of any kind that is not being watched."""
    now = time.time()
    return db.execute(
        "SELECT plural, start, end FROM gaps WHERE end >= ? UNION ALL "
        "SELECT plural, seen, ? FROM cursors WHERE NOT (? AND watching) OR seen < ? ORDER BY 2",
        (since, now, has_writer, now - 1.5 * WATCH_SECONDS),
    ).fetchall()


def _forget(db: sqlite3.Connection, before: float) -> None:
    with db:
        topics = "topic IN ('edits', 'events', 'pods')"  # naming them lets the index be used
        db.execute(f"DELETE FROM records WHERE {topics} AND until <= ?", (before,))
        db.execute("DELETE FROM gaps WHERE end <= ?", (before,))
        db.execute("UPDATE horizon SET start = max(start, ?)", (before,))


def _size(db: sqlite3.Connection) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(db.execute(query).fetchone()[0])


def _version(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise RcaError(f"{path} was written by a later release; upgrade rca-agent")
    return version
