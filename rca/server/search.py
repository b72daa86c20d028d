"""Finding investigations: the words that each is known by, and the filters of a list."""

import sqlite3
import unicodedata
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from rca.state import State, Verdict
from rca.state.document import Document

Status = Literal["running", "done", "failed"]

MAX_WORDS = 8  # of a search; each is a pass over every term
MAX_TERM = 500  # characters

STATUS = """CASE WHEN due IS NOT NULL OR turn IS NOT NULL THEN 'running'
    WHEN json_extract(result, '$.workflow.status') = 'completed' THEN 'done' ELSE 'failed' END"""
# An outline leaves out a field that has its default value.
_VERDICT = """CASE WHEN result IS NOT NULL
    THEN coalesce(json_extract(result, '$.rca.verdict'), 'inconclusive') END"""


class Search(NamedTuple):
    words: str = ""  # each must be part of some term
    since: datetime | None = None
    until: datetime | None = None
    status: Status | None = None
    verdict: Verdict | None = None
    same_cause_as: str = ""  # an investigation

    def as_sql(self) -> tuple[str, list[object]]:
        """A condition on the table `investigations`, and its arguments."""
        has_word = "EXISTS (SELECT 1 FROM terms WHERE investigation = id AND instr(term, ?))"
        same_cause = "cause = (SELECT nullif(cause, '') FROM investigations WHERE id = ?)"
        tests = [
            ("opened >= ?", self.since and self.since.timestamp()),
            ("opened < ?", self.until and self.until.timestamp()),
            (same_cause, self.same_cause_as or None),
            *((has_word, word) for word in _folded(self.words).split()),
            (f"{STATUS} = ?", self.status),
            (f"{_VERDICT} = ?", self.verdict),
        ]
        asked = [(test, value) for test, value in tests if value is not None]
        return " AND ".join(["true", *(test for test, _ in asked)]), [value for _, value in asked]


def index(db: sqlite3.Connection, id_: str, terms: Iterable[str]) -> None:
    rows = {(id_, _folded(term[:MAX_TERM])) for term in terms if term}
    db.executemany("INSERT OR IGNORE INTO terms VALUES (?, ?)", rows)


def index_incident(db: sqlite3.Connection, id_: str, stated: Document | State) -> None:
    incident, places = stated.incident, [*dict(stated.target).values(), stated.environment.cluster]
    index(db, id_, [id_, incident.id, incident.alert_name, *incident.labels.values(), *places])


def index_result(db: sqlite3.Connection, id_: str, state: State) -> None:
    index_incident(db, id_, state)
    blamed = (h.entity for h in state.hypotheses if h.id in state.rca.hypothesis_ids)
    names = (name for e in blamed for name in (e.name, e.namespace, e.node, e.workload))
    index(db, id_, [state.rca.root_cause, *names])


def _folded(text: str) -> str:
    """macOS hands over Hangul as separate letters, where most systems compose the syllables."""
    return unicodedata.normalize("NFKC", text).casefold()
