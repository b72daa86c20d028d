"""When an investigation's alerts have all resolved, measure whether its symptoms went too."""

import logging
import sqlite3
import time

from rca.reason.recheck import request_for
from rca.runs.recheck import time_limit
from rca.server.ledger import Ref
from rca.server.results import Results
from rca.server.temporal_client import Link
from rca.state.recheck import WORKFLOW, Recheck

log = logging.getLogger(__name__)

AT_ONCE = 8  # each reads every source twice a minute, and a storm's alerts resolve together
HOLD_SECONDS = 120
NEWS_SECONDS = 3600  # alerts that resolved before this are no longer worth a message


class Rechecks:
    def __init__(self, db: sqlite3.Connection, link: Link, results: Results, watch: float) -> None:
        self._db, self._link, self._results, self._watch = db, link, results, watch

    async def look(self) -> None:
        """Every step can be repeated, so a restart at any point neither loses nor doubles one."""
        with self._db:
            self._db.execute(
                """INSERT OR IGNORE INTO rechecks (investigation, workflow_id)
                SELECT id, workflow_id || '-recheck' FROM investigations
                WHERE id IN (SELECT investigation FROM alerts WHERE resolved > ?)
                AND result IS NOT NULL AND due IS NULL AND turn IS NULL AND NOT EXISTS (
                    SELECT 1 FROM alerts WHERE investigation = id AND resolved IS NULL)""",
                (time.time() - NEWS_SECONDS,),
            )
        open_ = "SELECT * FROM rechecks WHERE stage != 'ended' ORDER BY rowid LIMIT ?"
        for id_, workflow_id, stage in self._db.execute(open_, (AT_ONCE,)).fetchall():
            ref = Ref(id_, workflow_id)
            if stage == "waiting":
                await self._start(ref)
            elif not await self._link.is_running(ref):
                await self._tell(ref)

    async def _start(self, ref: Ref) -> None:
        state = await self._results.load(ref.id)
        stage = "ended"
        if state and state.options.live:
            request = request_for(state, self._watch, min(HOLD_SECONDS, self._watch / 3))
            if request.symptoms:
                await self._link.start(
                    WORKFLOW, request, ref, execution_timeout=time_limit(request)
                )
                stage = "started"
        with self._db:
            self._advance(ref, stage)

    async def _tell(self, ref: Ref) -> None:
        result = await self._link.result(ref, Recheck)
        state = await self._results.load(ref.id)
        with self._db:
            if result and state:
                self._results.queue(ref.id, state, result)
            self._advance(ref, "ended")
        verdict = result.verdict if result else "lost"
        log.info("rechecked", extra={"investigation": ref.id, "verdict": verdict})

    def _advance(self, ref: Ref, stage: str) -> None:
        self._db.execute("UPDATE rechecks SET stage = ? WHERE investigation = ?", (stage, ref.id))
