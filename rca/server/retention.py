"""Deleting investigations that are older than `server.retention_days`."""

import asyncio
import logging
import sqlite3
import time

from rca.server.results import Results

log = logging.getLogger(__name__)

_ROWS_OF_ONE = ("alerts", "deliveries", "posted", "rechecks", "terms")


async def prune(db: sqlite3.Connection, results: Results, days: float) -> None:
    """An investigation stays while it runs, has a message waiting, or has a newer run."""
    now = time.time()
    limit = now - days * 86400
    idle = """SELECT id FROM investigations WHERE opened < :limit AND ifnull(closes, 0) < :now
        AND due IS NULL AND turn IS NULL AND NOT EXISTS (
            SELECT 1 FROM deliveries WHERE investigation = id AND deliveries.due IS NOT NULL)"""
    deleted, times = 0, {"limit": limit, "now": now}
    for (id_,) in db.execute(idle, times).fetchall():
        runs = [revision.workflow for revision in await results.revisions(id_)]
        still_idle = db.execute(f"{idle} AND id = :id", times | {"id": id_}).fetchone()
        if not still_idle or any(run.started >= limit for run in runs):
            continue
        with db:
            db.execute("DELETE FROM investigations WHERE id = ?", (id_,))
            for table in _ROWS_OF_ONE:
                db.execute(f"DELETE FROM {table} WHERE investigation = ?", (id_,))
        await asyncio.to_thread(results.store.delete, [run.run_id for run in runs])
        deleted += 1
    with db:
        db.execute("DELETE FROM alerts WHERE investigation IS NULL AND resolved < ?", (limit,))
    if deleted:
        log.info("old investigations deleted", extra={"count": deleted})
