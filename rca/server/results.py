"""Keeping what a run found, and telling each channel once."""

import asyncio
import logging
import sqlite3
from collections import defaultdict
from urllib.parse import quote

from rca.errors import RcaError
from rca.runs.alert_contract import Channel, DeliveryError, Post, Result
from rca.runs.store import Store
from rca.server import channels
from rca.server.grouping import Reach
from rca.server.messages import Message, compose, conclusion
from rca.server.metrics import Metrics
from rca.settings import Settings
from rca.state import State

log = logging.getLogger(__name__)


def report_path(id_: str) -> str:
    return f"investigations/{quote(id_, safe='')}/report.html"


def about(reach: str | None) -> str:
    """What an investigation's alerts share; nothing for a posted incident."""
    return Reach.model_validate_json(reach).about if reach else ""


class Results:
    def __init__(self, settings: Settings, db: sqlite3.Connection, metrics: Metrics) -> None:
        self._settings, self._db, self._metrics = settings.server, db, metrics
        self._store = Store(settings.data_dir)
        # Two runs of one investigation must not both find that nothing has been sent yet.
        self._turns: dict[Channel, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def keep(self, result: Result) -> list[Channel]:
        state, run = result.state, result.state.workflow
        if listed := self._count_listed(result.id):
            state.coverage.cut.append(f"{listed} more alerts joined, too many to read as evidence")
        await asyncio.to_thread(self._store.save, state)

        before = self._outline(result.id)
        shown, problem = state.outline(), ""
        if before and before.workflow.status == "completed" != run.status:
            shown, problem = before, "A later run, with more alerts, did not finish."
        with self._db:
            # An insert, for a server that has lost its disk since the alerts came.
            self._db.execute(
                """INSERT INTO investigations
                (id, workflow_id, title, opened, closes, result, problem)
                VALUES (?, ?, ?, ?, 0, ?, ?) ON CONFLICT (id) DO UPDATE SET closes =
                coalesce(closes, 0), result = excluded.result, problem = excluded.problem""",
                (
                    *(result.id, result.workflow_id, state.incident.alert_name or result.id),
                    run.started_at.timestamp() if run.started_at else 0,
                    *(shown.model_dump_json(exclude_defaults=True), problem),
                ),
            )
            self._db.executemany(
                "UPDATE alerts SET stage = 'investigated' WHERE key = ? AND investigation = ?",
                [(key, result.id) for key in result.alert_keys],
            )
        if not before or before.workflow.run_id != run.run_id:
            self._metrics.count_run(state)
        facts = {"investigation": result.id, "status": run.status, "verdict": state.rca.verdict}
        log.info("run ended", extra=facts)
        return channels.configured(self._settings)

    async def load(self, id_: str) -> State | None:
        outline = self._outline(id_)
        return outline and await asyncio.to_thread(self._store.load, outline.workflow.run_id)

    async def deliver(self, post: Post) -> None:
        """Send the newest result, unless the channel has already heard its conclusion."""
        facts = {"investigation": post.id, "channel": post.channel}
        async with self._turns[post.channel]:
            if not (state := await self.load(post.id)):
                raise RcaError(f"{post.id}: its result is not on this server's disk")
            revision, heard = self._db.execute(
                """SELECT revision, conclusion FROM deliveries
                WHERE investigation = ? AND channel = ?""",
                (post.id, post.channel),
            ).fetchone() or (0, "")
            if heard == conclusion(state):
                self._note(post, revision, heard)
                return
            message = self._compose(post.id, state, revision + 1)
            try:
                await channels.post(self._settings, post.channel, message)
            except DeliveryError as error:
                self._note(post, revision, heard, str(error))
                self._metrics.deliveries.labels(post.channel, "failed").inc()
                log.error("delivery failed", extra=facts | {"cause": str(error)})
                raise
            self._note(post, message.revision, conclusion(state))
        self._metrics.deliveries.labels(post.channel, "sent").inc()
        log.info("delivered", extra=facts)

    def _compose(self, id_: str, state: State, revision: int) -> Message:
        query = "SELECT reach FROM investigations WHERE id = ?"
        (reach,) = self._db.execute(query, (id_,)).fetchone()
        link = f"{self._settings.url}/{report_path(id_)}"
        return compose(state, investigation=id_, revision=revision, about=about(reach), link=link)

    def _note(self, post: Post, revision: int, heard: str, error: str = "") -> None:
        with self._db:
            self._db.execute(
                "INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?)",
                (post.id, post.channel, revision, heard, error),
            )

    def _outline(self, id_: str) -> State | None:
        row = self._db.execute("SELECT result FROM investigations WHERE id = ?", (id_,)).fetchone()
        return State.model_validate_json(row[0]) if row and row[0] else None

    def _count_listed(self, id_: str) -> int:
        query = "SELECT count(*) FROM alerts WHERE investigation = ? AND stage = 'listed'"
        return int(self._db.execute(query, (id_,)).fetchone()[0])
