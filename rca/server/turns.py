"""Which investigation runs next.

Runs that all start at once share the workers, and all finish late. So each waits in Temporal for
its turn, and turns are given a few at a time: to the gravest first, and then to the oldest.
"""

import asyncio
import sqlite3
import time
from contextlib import suppress

from rca.runs import alert_contract as contract
from rca.server.ledger import Ledger, Ref
from rca.server.temporal_client import Link, UnavailableError

# A run that takes longer is waiting for a source or the model, and leaves the workers free.
TURN_SECONDS = 10
POLL_SECONDS = 1


class Turns:
    def __init__(
        self, db: sqlite3.Connection, ledger: Ledger, link: Link, each_worker: int
    ) -> None:
        self._db, self._ledger, self._link, self._each_worker = db, ledger, link, each_worker

    def resume(self) -> None:
        """The last server may have stopped before Temporal heard of a turn. Twice does no harm."""
        with self._db:
            self._db.execute("UPDATE investigations SET due = turn, turn = NULL WHERE turn")

    async def give(self) -> None:
        """Give the turns that are free, and wait until there may be more."""
        self._ledger.changed.clear()
        await asyncio.gather(*map(self._start, self._take()))
        soonest = "SELECT min(due) FROM investigations WHERE due > ?"
        (due,) = self._db.execute(soonest, (now := time.time(),)).fetchone()
        with suppress(TimeoutError):
            async with asyncio.timeout(min(POLL_SECONDS, due - now) if due else POLL_SECONDS):
                await self._ledger.changed.wait()

    def _take(self) -> list[Ref]:
        now = time.time()
        under_way = "SELECT count(*) FROM investigations WHERE turn > ?"
        (busy,) = self._db.execute(under_way, (now - TURN_SECONDS,)).fetchone()
        free = self._each_worker * max(self._link.workers, 1) - busy
        if free <= 0:
            return []
        with self._db:
            rows = self._db.execute(
                """UPDATE investigations SET due = NULL, turn = :now WHERE id IN (
                    SELECT id FROM investigations WHERE due <= :now
                    ORDER BY severity, due LIMIT :free
                ) RETURNING id, workflow_id""",
                {"now": now, "free": free},
            ).fetchall()
        return [Ref(*row) for row in rows]

    async def _start(self, ref: Ref) -> None:
        try:
            if posted := self._ledger.posted(ref.id):
                # Only this kind of signal ends the delay that a posted incident is started with.
                await self._link.start(
                    contract.POSTED_INCIDENT, posted, ref, start_signal=contract.GIVE_TURN
                )
            else:
                await self._link.signal(ref, contract.GIVE_TURN)
        except UnavailableError:
            with self._db:
                self._db.execute(
                    "UPDATE investigations SET due = turn, turn = NULL WHERE id = ? AND turn",
                    (ref.id,),
                )
