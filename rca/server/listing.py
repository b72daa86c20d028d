"""Investigations, as the API and the pages show them."""

import sqlite3
from datetime import UTC, datetime
from typing import Literal
from urllib.parse import quote

from pydantic import AwareDatetime, Field

from rca.knowledge.ingest.confirmation import confirmation_of
from rca.report.notes import warnings
from rca.runs.alert_contract import Channel
from rca.server.messages import page_path
from rca.server.search import STATUS, Search, Status
from rca.settings import Settings
from rca.sources.files.alerts import Alert
from rca.state import Level, Model, State, Verdict

# Until Temporal has it, an investigation is only a plan, whose sender was told to try again.
_STARTED = "closes IS NOT NULL"
_ALERTS = "FROM alerts WHERE investigation = ? AND stage != 'offered'"


class Delivery(Model):
    channel: Channel
    status: Literal["delivered", "waiting", "failed"]
    error: str = Field(description="Of the last attempt")


class Entry(Model):
    id: str
    time: AwareDatetime = Field(description="When its first alert arrived")
    alert: str = Field(description="Its name, which the first message announced")
    about: str = Field(description="The workload, node or storage cluster that its alerts share")
    alert_names: list[str]
    alert_count: int
    resolved_count: int
    status: Status = Field(
        description="`running` again when more alerts join; the earlier result stands meanwhile"
    )
    waiting: bool = Field(description="`running`, but gathering alerts or waiting for its turn")
    verdict: Verdict | None = None
    cause: str | None = None
    confidence: Level | None = None
    confirmed_cause: str | None = Field(None, description="The one that a person has recorded")
    deliveries: list[Delivery]
    problems: list[str] = Field(description="Such as a channel that could not be told")
    page_url: str
    report_url: str
    temporal_url: str | None


class Listing:
    def __init__(self, db: sqlite3.Connection, settings: Settings, ui_url: str = "") -> None:
        self._db, self._url, self._data_dir = db, settings.server.url, settings.data_dir
        namespace = quote(settings.temporal.namespace)
        self._runs_url = ui_url and f"{ui_url.rstrip('/')}/namespaces/{namespace}/workflows"

    def entries(self, search: Search, limit: int, offset: int) -> list[Entry]:
        condition, arguments = search.as_sql()
        return self._select(
            f"{condition} ORDER BY opened DESC LIMIT ? OFFSET ?", *arguments, limit, offset
        )

    def count(self, search: Search) -> int:
        condition, arguments = search.as_sql()
        query = f"SELECT count(*) FROM investigations WHERE {_STARTED} AND {condition}"
        return int(self._db.execute(query, arguments).fetchone()[0])

    def entry(self, id_: str) -> Entry | None:
        return next(iter(self._select("id = ?", id_)), None)

    def alerts(self, id_: str) -> list[Alert]:
        rows = self._db.execute(f"SELECT body {_ALERTS} ORDER BY rowid", (id_,))
        return [Alert.model_validate_json(body) for (body,) in rows]

    def temporal_url(self, workflow_id: str) -> str | None:
        return f"{self._runs_url}/{quote(workflow_id, safe='')}" if self._runs_url else None

    def _select(self, condition: str, *arguments: object) -> list[Entry]:
        query = f"SELECT *, {STATUS} AS status FROM investigations WHERE {_STARTED} AND {condition}"
        return [self._entry(row) for row in self._db.execute(query, arguments).fetchall()]

    def _entry(self, row: sqlite3.Row) -> Entry:
        id_, deliveries = row["id"], self._deliveries(row["id"])
        names = self._db.execute(
            f"SELECT name, count(*), count(resolved) {_ALERTS} GROUP BY name", (id_,)
        ).fetchall()
        problems = [row["problem"], *(f"Not delivered: {d.error}." for d in deliveries if d.error)]
        entry = Entry(
            id=id_,
            time=datetime.fromtimestamp(row["opened"], UTC),
            alert=row["title"],
            about=row["about"],
            alert_names=[name for name, _, _ in names],
            alert_count=sum(count for _, count, _ in names),
            resolved_count=sum(resolved for _, _, resolved in names),
            status=row["status"],
            waiting=row["due"] is not None,
            deliveries=deliveries,
            problems=[problem for problem in problems if problem],
            page_url=f"{self._url}/{page_path(id_)}",
            report_url=f"{self._url}/{page_path(id_)}report.html",
            temporal_url=None,
        )
        workflow_id = row["workflow_id"]
        if row["result"]:
            result = State.model_validate_json(row["result"])
            entry.verdict, entry.cause = result.rca.verdict, result.rca.root_cause
            entry.confidence = result.confidence.level
            if confirmed := confirmation_of(self._data_dir, result.incident.id):
                entry.confirmed_cause = confirmed.cause
            entry.problems += warnings(result)
            workflow_id = result.workflow.workflow_id
        if row["turn"]:
            workflow_id = f"{row['workflow_id']}-run{row['runs'] + 1}"
        entry.temporal_url = self.temporal_url(workflow_id)
        return entry

    def _deliveries(self, id_: str) -> list[Delivery]:
        rows = self._db.execute(
            """SELECT channel, error, CASE WHEN due IS NOT NULL THEN 'waiting'
                WHEN error != '' OR latest != conclusion THEN 'failed'
                ELSE 'delivered' END AS status
            FROM deliveries WHERE investigation = ?""",
            (id_,),
        )
        return [Delivery(**row) for row in rows]
