"""BM25 and exact nearest neighbours over one generation of the embedded index."""

import sqlite3
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from rca.knowledge.index.chunk import Chunk, Labels
from rca.knowledge.index.filters import Rule
from rca.knowledge.index.store import RELATED_WEIGHT, Manifest, Query, Ranking, Rankings, Vectors


class Ranker:
    """Holds the vectors and labels in memory; terms and texts are read as they are needed."""

    def __init__(self, db: sqlite3.Connection, manifest: Manifest) -> None:
        self.manifest = manifest
        self._ids: list[int] = []
        kinds: dict[str, int] = {}
        kind_of, packed = [], bytearray()
        for id_, labels, vector in db.execute("SELECT id, labels, vector FROM chunks ORDER BY id"):
            self._ids.append(id_)
            kind_of.append(kinds.setdefault(labels, len(kinds)))
            packed += vector
        self._labels = [Labels.model_validate_json(labels) for labels in kinds]
        self._kind_of = np.array(kind_of, np.intp)
        shape = len(self._ids), len(manifest.fingerprint)
        self._vectors = np.frombuffer(packed, np.float32).reshape(shape)

    def rank(
        self,
        db: sqlite3.Connection,
        queries: Sequence[Query],
        rules: list[Rule],
        depth: int,
    ) -> Rankings:
        passing = [all(rule.passes(labels) for rule in rules) for labels in self._labels]
        allowed = np.array(passing, bool)[self._kind_of]
        vectors = {i: q.vector for i, q in enumerate(queries) if q.comparable(self.manifest)}
        # One product for all the queries reads the matrix once.
        asked = np.array([*vectors.values()], np.float32).reshape(
            len(vectors), self._vectors.shape[1]
        )
        nearness = dict(zip(vectors, asked @ self._vectors.T, strict=True))
        rankings = []
        for i, (terms, _, related) in enumerate(queries):
            scores, complete = self._bm25(db, terms)
            phrase = f" {' '.join(terms)} "
            verbatim = [
                key
                for key in self._best(scores, allowed & complete, 10 * depth)
                if phrase in f" {_column(db, 'terms', key)} "
            ]
            scores += RELATED_WEIGHT * self._bm25(db, related)[0]
            rankings.append(
                Ranking(
                    keywords=self._best(scores, allowed & (scores > 0), depth),
                    vectors=self._best(nearness[i], allowed, depth) if i in nearness else [],
                    verbatim=verbatim[:depth],
                )
            )
        keys = {key for ranking in rankings for half in ranking for key in half}
        chunks = {key: Chunk.model_validate_json(_column(db, "json", key)) for key in keys}
        return Rankings(self.manifest, rankings, chunks)

    def _bm25(self, db: sqlite3.Connection, terms: list[str]) -> tuple[Vectors, NDArray[np.bool_]]:
        """Each chunk's score, and whether it holds every term."""
        scores = np.zeros(len(self._ids), np.float32)
        held = np.zeros(len(self._ids), np.int32)
        distinct = dict.fromkeys(terms)
        for term in distinct:
            query = "SELECT positions, weights FROM postings WHERE term = ?"
            for positions, weights in db.execute(query, (term,)):
                at = np.frombuffer(positions, np.int32)
                scores[at] += np.frombuffer(weights, np.float32)
                held[at] += 1
        return scores, held == max(len(distinct), 1)

    def _best(self, scores: Vectors, among: NDArray[np.bool_], depth: int) -> list[str]:
        at = np.flatnonzero(among)
        if len(at) > depth:
            at = np.sort(at[np.argpartition(-scores[at], depth)[:depth]])
        return [str(self._ids[i]) for i in at[np.argsort(-scores[at], kind="stable")]]


def _column(db: sqlite3.Connection, name: str, key: str) -> str:
    return str(db.execute(f"SELECT {name} FROM texts WHERE id = ?", (int(key),)).fetchone()[0])
