"""Investigations, as the API and the page show them."""

import sqlite3
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import quote

from pydantic import AwareDatetime, Field

from rca.report.notes import warnings
from rca.server.ledger import Ref
from rca.server.results import about, report_path
from rca.sources.files.alerts import Alert
from rca.state import Level, Model, State, Verdict

_RUNNING = """id IN (SELECT id FROM investigations WHERE result IS NULL AND problem = ''
    UNION ALL SELECT investigation FROM alerts WHERE stage = 'taken')"""
# Until Temporal has it, an investigation is only a plan, whose sender was told to try again.
_ENTRIES = f"""SELECT *, {_RUNNING} AS running,
    (SELECT count(*) FROM alerts WHERE investigation = id AND stage != 'offered') AS alert_count,
    (SELECT count(resolved) FROM alerts WHERE investigation = id AND stage != 'offered') AS resolved
FROM investigations WHERE closes IS NOT NULL"""


class Entry(Model):
    id: str
    time: AwareDatetime = Field(description="When its first alert arrived")
    alert: str
    about: str = Field(description="The workload, node or storage cluster that its alerts share")
    alert_count: int
    resolved_count: int
    status: Literal["running", "done", "failed"] = Field(
        description="`running` again when more alerts join; the earlier result stands meanwhile"
    )
    verdict: Verdict | None = None
    cause: str | None = None
    confidence: Level | None = None
    problems: list[str] = Field(description="Such as a channel that could not be told")
    report_url: str
    temporal_url: str | None


class Listing:
    def __init__(self, db: sqlite3.Connection, url: str, ui_url: str, namespace: str) -> None:
        self._db, self._url = db, url
        self._runs_url = ui_url and f"{ui_url.rstrip('/')}/namespaces/{quote(namespace)}/workflows"

    def entries(self, limit: int, offset: int) -> list[Entry]:
        query = f"{_ENTRIES} ORDER BY opened DESC LIMIT ? OFFSET ?"
        return [self._entry(row) for row in self._db.execute(query, (limit, offset)).fetchall()]

    def entry(self, id_: str) -> Entry | None:
        row = self._db.execute(f"{_ENTRIES} AND id = ?", (id_,)).fetchone()
        return self._entry(row) if row else None

    def alerts(self, id_: str) -> list[Alert]:
        query = "SELECT body FROM alerts WHERE investigation = ? AND stage != 'offered'"
        rows = self._db.execute(f"{query} ORDER BY rowid", (id_,))
        return [Alert.model_validate_json(body) for (body,) in rows]

    def running(self) -> list[Ref]:
        query = "SELECT id, workflow_id FROM investigations WHERE closes IS NOT NULL"
        return [Ref(*row) for row in self._db.execute(f"{query} AND {_RUNNING}")]

    def _entry(self, row: sqlite3.Row) -> Entry:
        failures = self._db.execute(
            "SELECT error FROM deliveries WHERE investigation = ? AND error != ''", (row["id"],)
        )
        problems = [row["problem"], *(f"Not delivered: {error}." for (error,) in failures)]
        entry = Entry(
            id=row["id"],
            time=datetime.fromtimestamp(row["opened"], UTC),
            alert=row["title"],
            about=about(row["reach"]),
            alert_count=row["alert_count"],
            resolved_count=row["resolved"],
            status="running" if row["running"] else "failed",
            problems=[problem for problem in problems if problem],
            report_url=f"{self._url}/{report_path(row['id'])}",
            temporal_url=None,
        )
        workflow_id = row["workflow_id"]
        if row["result"]:
            result = State.model_validate_json(row["result"])
            entry.verdict, entry.cause = result.rca.verdict, result.rca.root_cause
            entry.alert = result.incident.alert_name or entry.alert
            entry.confidence = result.confidence.level
            entry.problems += warnings(result)
            if not row["running"]:
                workflow_id = result.workflow.workflow_id
                entry.status = "done" if result.workflow.status == "completed" else "failed"
        if self._runs_url:
            entry.temporal_url = f"{self._runs_url}/{quote(workflow_id, safe='')}"
        return entry
