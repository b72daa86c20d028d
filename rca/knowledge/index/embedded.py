"""The index as one SQLite file. A new one replaces it whole, so a reader needs no lock."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rca.errors import RcaError
from rca.knowledge.index.bm25 import postings
from rca.knowledge.index.chunk import Chunk
from rca.knowledge.index.filters import Rule
from rca.knowledge.index.store import Manifest, Query, Rankings, Vectors

if TYPE_CHECKING:
    from rca.knowledge.index.ranker import Ranker

# What is read for every chunk at once has a table to itself, so that reading it skips the texts.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS manifest (json TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS chunks (
    id INTEGER PRIMARY KEY, source TEXT, digest TEXT, labels TEXT, vector BLOB
);
CREATE INDEX IF NOT EXISTS chunks_by_source ON chunks (source, digest);
CREATE TABLE IF NOT EXISTS texts (
    id INTEGER PRIMARY KEY REFERENCES chunks ON DELETE CASCADE, terms TEXT, json TEXT
);
CREATE TABLE IF NOT EXISTS postings (term TEXT PRIMARY KEY, positions BLOB, weights BLOB);
PRAGMA foreign_keys = ON;
PRAGMA journal_mode = OFF;
PRAGMA secure_delete = ON;
"""


class EmbeddedStore:
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path
        self._ranker: Ranker | None = None

    def manifest(self) -> Manifest | None:
        if not os.path.lexists(self._path):
            return None
        with self._open() as db:
            return self._manifest(db)

    def digests(self) -> dict[str, str]:
        with self._open() as db:
            return dict(db.execute("SELECT DISTINCT source, digest FROM chunks"))

    def chunks(self) -> Iterator[Chunk]:
        with self._open() as db:
            for (text,) in db.execute("SELECT json FROM texts ORDER BY id"):
                yield Chunk.model_validate_json(text)

    def rank(self, queries: Sequence[Query], rules: list[Rule], depth: int) -> Rankings:
        from rca.knowledge.index.ranker import Ranker

        with self._open() as db:
            manifest = self._manifest(db)
            ranker = self._ranker
            if not ranker or ranker.manifest != manifest:
                ranker = self._ranker = Ranker(db, manifest)
            return ranker.rank(db, queries, rules, depth)

    @contextmanager
    def draft(self, dimensions: int, empty: bool) -> Iterator["_Draft"]:
        copy = self._path.with_suffix(".draft")
        with self._explained():
            try:
                copy.unlink(missing_ok=True)  # left by a run that was killed
                if not empty:
                    shutil.copyfile(self._path, copy)
                with closing(sqlite3.connect(copy)) as db:
                    db.executescript(_SCHEMA)
                    yield _Draft(db, copy, self._path)
            finally:
                copy.unlink(missing_ok=True)

    def _manifest(self, db: sqlite3.Connection) -> Manifest:
        (text,) = db.execute("SELECT json FROM manifest").fetchone()
        return Manifest.model_validate_json(text).readable(self.name)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        address = f"{self._path.absolute().as_uri()}?mode=ro&immutable=1"
        advice = "; if it is damaged, delete it and run `rca index` again"
        with self._explained(advice), closing(sqlite3.connect(address, uri=True)) as db:
            yield db

    @contextmanager
    def _explained(self, advice: str = "") -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise RcaError(f"{self.name}: {error}{advice}") from error


class _Draft:
    def __init__(self, db: sqlite3.Connection, path: Path, target: Path) -> None:
        self._db, self._path, self._target = db, path, target

    def remove(self, sources: Sequence[str]) -> None:
        self._db.executemany("DELETE FROM chunks WHERE source = ?", ((s,) for s in sources))

    def add(self, chunks: Sequence[Chunk], vectors: "Vectors | None") -> None:
        for i, chunk in enumerate(chunks):
            vector = b"" if vectors is None else vectors[i].tobytes()
            row = self._db.execute(
                "INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?)",
                (chunk.passage.source, chunk.digest, chunk.labels.model_dump_json(), vector),
            )
            self._db.execute(
                "INSERT INTO texts VALUES (?, ?, ?)",
                (row.lastrowid, " ".join(chunk.terms), chunk.stored()),
            )

    def publish(self, manifest: Manifest) -> None:
        db = self._db
        # A weight depends on the whole collection, so all are computed again.
        texts = (text.split() for (text,) in db.execute("SELECT terms FROM texts ORDER BY id"))
        db.execute("DELETE FROM postings")
        db.executemany("INSERT INTO postings VALUES (?, ?, ?)", postings(texts))
        db.execute("DELETE FROM manifest")
        db.execute("INSERT INTO manifest VALUES (?)", (manifest.model_dump_json(),))
        db.commit()
        db.close()
        self._path.replace(self._target)
