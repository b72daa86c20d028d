"""Messages that wait for their channel, and which of them goes next."""

import asyncio
import sqlite3
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rca.runs.alert_contract import Channel
from rca.server.messages import RECHECK, Message

RETRY_FOR = 24 * 3600  # seconds
LONGEST_PAUSE = 300  # between two attempts at one message

# While other investigations are still to finish, news of a cause waits for those that share it:
QUIET_SECONDS = 5  # until none has come for this long,
HOLD_SECONDS = 30  # but no longer than this.
FOLLOW_UP_SECONDS = 300  # Once the channel knows the cause, the rest of its list can wait longer.


class Letter(NamedTuple):
    """One investigation's waiting message."""

    message: Message
    conclusion: str


class Outbox:
    def __init__(self, db: sqlite3.Connection, channels: Sequence[Channel], window: float) -> None:
        self._db, self._window = db, window
        self.news = {channel: asyncio.Event() for channel in channels}

    def add(self, message: Message, conclusion: str) -> None:
        """Queue it for each channel that has yet to hear this. The caller commits."""
        for channel, news in self.news.items():
            self._db.execute(
                """INSERT INTO deliveries (investigation, channel, latest, message, queued, due)
                VALUES (:id, :channel, :latest, :message, :now, :now)
                ON CONFLICT (investigation, channel) DO UPDATE
                SET (latest, message, queued, due, attempts, error) =
                    (:latest, :message, :now, iif(conclusion = :latest, NULL, :now), 0, '')
                WHERE latest != :latest OR (conclusion != :latest AND due IS NULL)""",
                {"id": message.id, "channel": channel, "latest": conclusion}
                | {"message": message.model_dump_json(), "now": time.time()},
            )
            news.set()

    def resume(self) -> None:
        """Try refused messages once more: a restart is how a wrong address gets corrected."""
        with self._db:
            self._db.execute("UPDATE deliveries SET due = NULL WHERE due IS NOT NULL")
            self._db.executemany(
                """UPDATE deliveries SET due = ?1 WHERE channel = ?2 AND latest != conclusion
                AND (attempts = 0 OR queued > ?1 - ?3)""",
                [(time.time(), channel, RETRY_FOR) for channel in self.news],
            )

    def next(self, channel: Channel, *, merge: bool) -> list[Letter]:
        """The gravest message that is due; with `merge`, and all others with the same cause."""
        now = time.time()
        groups: dict[tuple[str, str], list[sqlite3.Row]] = defaultdict(list)
        for row in self._db.execute(
            """SELECT id, cause, queued, latest
            FROM deliveries JOIN investigations ON id = investigation
            WHERE channel = ? AND deliveries.due <= ? ORDER BY attempts, severity, queued""",
            (channel, now),
        ):
            news = row["latest"] if row["latest"].startswith(RECHECK) else ""
            groups[row["cause"], news if merge and row["cause"] else row["id"]].append(row)
        for (cause, _), rows in groups.items():
            if rows[0]["latest"].startswith(RECHECK):
                return [self._letter(channel, row["id"], None) for row in rows]
            told = self._told(channel, cause, now)
            if not (merge and cause) or now >= self._release([row["queued"] for row in rows], told):
                return [self._letter(channel, row["id"], told) for row in rows]
        return []

    def _told(self, channel: Channel, cause: str, now: float) -> sqlite3.Row | None:
        """The investigation through which the channel has lately heard of this cause."""
        row: sqlite3.Row | None = self._db.execute(
            """SELECT id, sent FROM investigations JOIN deliveries ON id = investigation
            WHERE cause = nullif(?, '') AND channel = ? AND latest = conclusion AND sent > ?
            ORDER BY sent DESC, opened LIMIT 1""",
            (cause, channel, now - self._window),
        ).fetchone()
        return row

    def _release(self, queued: list[float], told: sqlite3.Row | None) -> float:
        """When messages about one cause stop waiting for more of them."""
        unfinished = self._db.execute(
            "SELECT 1 FROM investigations WHERE result IS NULL AND coalesce(due, turn) IS NOT NULL"
        ).fetchone()
        if told:
            return min(queued) + FOLLOW_UP_SECONDS if unfinished else told["sent"] + HOLD_SECONDS
        return min(max(queued) + QUIET_SECONDS, min(queued) + HOLD_SECONDS) if unfinished else 0

    def _letter(self, channel: Channel, id_: str, told: sqlite3.Row | None) -> Letter:
        row = self._db.execute(
            "SELECT * FROM deliveries WHERE investigation = ? AND channel = ?", (id_, channel)
        ).fetchone()
        message = Message.model_validate_json(row["message"])
        message.revision, message.same_cause_as = row["revision"] + 1, told["id"] if told else None
        return Letter(message, row["latest"])

    def arrived(self, channel: Channel, letters: Sequence[Letter]) -> None:
        """A result that came while its forerunner was on the way is due at once."""
        now = time.time()
        with self._db:
            self._db.executemany(
                """UPDATE deliveries SET revision = revision + 1, conclusion = ?1, error = '',
                sent = ?2, due = iif(latest = ?1, NULL, ?2)
                WHERE investigation = ?3 AND channel = ?4""",
                [(letter.conclusion, now, letter.message.id, channel) for letter in letters],
            )

    def failed(self, channel: Channel, letters: Sequence[Letter], why: str, *, final: bool) -> None:
        """It is tried again later, and behind the others, in case the fault is the message's."""
        with self._db:
            self._db.executemany(
                f"""UPDATE deliveries SET error = ?1, attempts = attempts + 1,
                due = iif(?2 OR queued < ?3 - {RETRY_FOR}, NULL,
                    ?3 + min(1 << min(attempts, 30), {LONGEST_PAUSE}))
                WHERE investigation = ?4 AND channel = ?5 AND latest = ?6""",
                [(why, final, time.time(), m.id, channel, latest) for m, latest in letters],
            )
