"""Keeping what a run found, and queueing the message that tells it."""

import asyncio
import logging
import sqlite3
import uuid
from datetime import UTC, datetime

from rca.errors import RcaError
from rca.reason.conclusion import unfinished
from rca.runs.alert_contract import Result
from rca.runs.store import Store
from rca.server import search
from rca.server.ledger import Ledger, Ref, is_run_of
from rca.server.messages import RECHECK, compose, conclusion, shared_cause, with_recheck
from rca.server.metrics import Metrics
from rca.server.outbox import Outbox
from rca.settings import Settings
from rca.state import Incident, NodeFailure, Progress, State
from rca.state.recheck import Recheck

log = logging.getLogger(__name__)

MAX_REVISIONS = 1000  # runs of one incident id that are looked through


class Results:
    def __init__(
        self,
        settings: Settings,
        db: sqlite3.Connection,
        ledger: Ledger,
        outbox: Outbox,
        metrics: Metrics,
    ) -> None:
        self._settings, self._db, self._metrics = settings, db, metrics
        self._ledger, self._outbox = ledger, outbox
        self.store = Store(settings.data_dir)
        self.failure = ""  # why the last result could not be saved, if it could not

    async def keep(self, result: Result) -> None:
        state, run = result.state, result.state.workflow
        if listed := self._count_listed(result.id):
            state.coverage.cut.append(f"{listed} more alerts joined, too many to read as evidence")
        try:
            await asyncio.to_thread(self.store.save, state)
        except RcaError as error:
            self.failure = str(error)
            log.error("a result could not be saved", extra={"cause": self.failure})
            raise
        self.failure = ""

        before = self._outline(result.id)
        if before and before.workflow.run_id == run.run_id:  # Temporal tried the activity again
            return
        with self._db:
            # For a server that has lost its disk since the alerts came.
            self._db.execute(
                """INSERT INTO investigations (id, workflow_id, title, opened, closes)
                VALUES (?1, ?2, ?1, ?3, 0)
                ON CONFLICT (id) DO UPDATE SET closes = ifnull(closes, 0)""",
                (result.id, result.workflow_id, run.started),
            )
            if before and before.workflow.status == "completed" != run.status:
                self._db.execute(
                    "UPDATE investigations SET problem = ? WHERE id = ?",
                    ("A later run did not finish.", result.id),
                )
            else:
                self._show(result.id, state, is_first=not before)
            self._ledger.run_ended(result)
        self._metrics.count_run(state)
        facts = {"investigation": result.id, "status": run.status, "verdict": state.rca.verdict}
        log.info("run ended", extra=facts)

    def _show(self, id_: str, state: State, *, is_first: bool) -> None:
        """The first result settles the name, because its message announces it."""
        self._db.execute(
            """UPDATE investigations SET result = ?, cause = ?, problem = '',
            title = ifnull(nullif(?, ''), title) WHERE id = ?""",
            (
                state.outline().model_dump_json(exclude_defaults=True),
                shared_cause(state),
                state.incident.alert_name if is_first else "",
                id_,
            ),
        )
        search.index_result(self._db, id_, state)
        self.queue(id_, state)

    def queue(self, id_: str, state: State, recheck: Recheck | None = None) -> None:
        query = "SELECT title, about FROM investigations WHERE id = ?"
        title, about = self._db.execute(query, (id_,)).fetchone()
        message = compose(state, self._settings, investigation=id_, title=title, about=about)
        if recheck:
            self._outbox.add(
                with_recheck(message, recheck, self._settings), RECHECK + recheck.verdict
            )
        else:
            self._outbox.add(message, conclusion(state))

    def confirmed(self, id_: str, cause: str) -> None:
        with self._db:
            search.index(self._db, id_, [cause])

    async def announce(self, id_: str) -> None:
        """Queue the newest result for each channel that has not heard it."""
        if state := await self.load(id_):
            with self._db:
                self.queue(id_, state)

    async def workflow_ended(self, ref: Ref) -> None:
        """If a run was still to come, record it as failed, so that the team hears of it."""
        if self._ledger.is_running(ref):
            now = datetime.now(UTC)
            failure = NodeFailure(
                node="Temporal", error="its workflow was ended, or lost, before it had finished"
            )
            run = Progress(status="failed", failure=failure, started_at=now, completed_at=now)
            run.workflow_id, run.run_id = ref.workflow_id, str(uuid.uuid4())
            posted = self._ledger.posted(ref.id)
            incident = posted.document.incident if posted else Incident(id=ref.id)
            state = State(incident=incident, workflow=run)
            state.rca = unfinished(state)
            await self.keep(Result(**ref._asdict(), state=state, alert_keys=[]))
        self._ledger.closed(ref)

    async def load(self, id_: str) -> State | None:
        outline = self._outline(id_)
        return outline and await asyncio.to_thread(self.store.load, outline.workflow.run_id)

    async def revisions(self, id_: str) -> list[State]:
        """The outline of each of an investigation's runs, oldest first."""
        if not (shown := self._outline(id_)):
            return []
        runs = await asyncio.to_thread(self.store.outlines, MAX_REVISIONS, shown.incident.id)
        return [run for run in reversed(runs) if is_run_of(id_, run.workflow.workflow_id)]

    def _outline(self, id_: str) -> State | None:
        row = self._db.execute("SELECT result FROM investigations WHERE id = ?", (id_,)).fetchone()
        return State.model_validate_json(row[0]) if row and row[0] else None

    def _count_listed(self, id_: str) -> int:
        query = "SELECT count(*) FROM alerts WHERE investigation = ? AND stage = 'listed'"
        return int(self._db.execute(query, (id_,)).fetchone()[0])
