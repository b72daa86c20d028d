"""Where each alert goes. It is written down before Temporal is told, so a retry goes there too."""

import secrets
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from rca.runs.alert_contract import alert_key
from rca.server.grouping import OpenIncidents, Reach, untie_from_nodes
from rca.server.places import place_of
from rca.sources.files.alerts import Alert, to_document
from rca.state.document import Document, digest, safe_name

# What one workflow is sent, which keeps it within Temporal's limits. Further alerts are listed
# with the investigation. The reserve is for alerts with a new name: one may be the cause.
MAX_SENT_ALERTS, MAX_SENT_BYTES = 500, 500_000
RESERVE = 1.2


class Ref(NamedTuple):
    id: str
    workflow_id: str


@dataclass
class Routing:
    """What became of some firing alerts."""

    pending: set[Ref] = field(default_factory=set)  # Temporal may lack something of these
    accepted: int = 0  # the rest were repeats
    investigations: set[str] = field(default_factory=set)


class Ledger:
    def __init__(self, db: sqlite3.Connection, window: float) -> None:
        self._db, self._window = db, window

    def route(self, alerts: Iterable[Alert]) -> Routing:
        routing, new = Routing(), []
        for key, alert in {alert_key(alert): alert for alert in alerts}.items():
            known = self._find(key)
            if not known:
                new.append(alert)
                continue
            ref = Ref(known["id"], known["workflow_id"])
            # An alert that is only listed still needs Temporal to have its investigation.
            if known["stage"] == "offered" or (ref.id and known["closes"] is None):
                routing.accepted += 1
                routing.pending.add(ref)
            if ref.id:
                routing.investigations.add(ref.id)
        if new:
            with self._db:
                self._place(new, routing)
        return routing

    def _place(self, alerts: Sequence[Alert], routing: Routing) -> None:
        incidents: OpenIncidents[Ref] = OpenIncidents(self._window)
        # The `+` keeps SQLite from walking the whole index of `opened`.
        for id_, workflow_id, reach in self._db.execute(
            """SELECT id, workflow_id, reach FROM investigations WHERE reach IS NOT NULL
            AND (closes > :now OR (closes IS NULL AND opened > :now - :window)) ORDER BY +opened""",
            {"now": time.time(), "window": self._window},
        ):
            incidents.open(Ref(id_, workflow_id), Reach.model_validate_json(reach))
        places = untie_from_nodes([place_of(alert) for alert in alerts])
        # A node's own alert goes first, so that its pods find its incident.
        ordered = sorted(
            zip(alerts, places, strict=True), key=lambda p: (p[1].subject != p[1].node, p[1].start)
        )
        for alert, place in ordered:
            if not (ref := incidents.join(place)):
                ref = self._open(to_document([alert]))
                incidents.open(ref, Reach.of(place))
            self._add(ref, alert)
            routing.accepted += 1
            routing.pending.add(ref)
        for ref in routing.pending & incidents.reaches.keys():
            routing.investigations.add(ref.id)
            self._db.execute(
                "UPDATE investigations SET reach = ? WHERE id = ?",
                (incidents.reaches[ref].model_dump_json(), ref.id),
            )

    def _open(self, document: Document, content: str | None = None) -> Ref:
        incident = document.incident
        base = safe_name(incident.id)
        names = (f"{base}-{n}" if n > 1 else base for n in count(1))
        taken = "SELECT 1 FROM investigations WHERE id = ?"
        id_ = next(name for name in names if not self._db.execute(taken, (name,)).fetchone())
        # Temporal may remember an earlier workflow of this name, from a disk since lost.
        ref = Ref(id_, f"{id_}-{secrets.token_hex(3)}")
        self._db.execute(
            """INSERT INTO investigations (id, workflow_id, title, opened, digest)
            VALUES (?, ?, ?, ?, ?)""",
            (*ref, incident.alert_name or incident.id, time.time(), content),
        )
        return ref

    def _add(self, ref: Ref, alert: Alert) -> None:
        body = alert.model_dump_json()
        size = len(body.encode())
        familiar = self._db.execute(
            """SELECT 1 FROM alerts WHERE investigation = ? AND name = ?
            AND stage IN ('offered', 'taken', 'investigated')""",
            (ref.id, alert.name),
        ).fetchone()
        room = 1 if familiar else RESERVE
        sent = self._db.execute(
            """UPDATE investigations SET sent_alerts = sent_alerts + 1, sent_bytes = sent_bytes + ?
            WHERE id = ? AND sent_alerts < ? AND sent_bytes + ? <= ?""",
            (size, ref.id, MAX_SENT_ALERTS * room, size, MAX_SENT_BYTES * room),
        ).rowcount
        self._db.execute(
            "INSERT INTO alerts VALUES (?, ?, ?, ?, ?, NULL)",
            (alert_key(alert), ref.id, "offered" if sent else "listed", alert.name, body),
        )

    def offered(self, ref: Ref) -> list[Alert]:
        """What the workflow is still to be sent, whichever request brought it."""
        rows = self._db.execute(
            "SELECT body FROM alerts WHERE investigation = ? AND stage = 'offered'", (ref.id,)
        )
        return [Alert.model_validate_json(body) for (body,) in rows]

    def _find(self, key: str) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self._db.execute(
            """SELECT id, workflow_id, closes, stage, resolved
            FROM alerts LEFT JOIN investigations ON id = investigation WHERE key = ?""",
            (key,),
        ).fetchone()
        return row

    def route_posted(self, document: Document, live: bool) -> Ref:
        """The same incident posted again, as after a 503, joins the run that has not ended."""
        content = digest(f"{live} {document.model_dump_json()}")
        with self._db:
            row = self._db.execute(
                """SELECT id, workflow_id FROM investigations
                WHERE digest = ? AND result IS NULL AND problem = ''""",
                (content,),
            ).fetchone()
            return Ref(*row) if row else self._open(document, content)

    def taken(self, ref: Ref, alerts: Iterable[Alert] = ()) -> None:
        """Temporal has the workflow, and these alerts."""
        with self._db:
            self._db.execute(
                "UPDATE investigations SET closes = ? WHERE id = ? AND closes IS NULL",
                (time.time() + self._window, ref.id),
            )
            self._db.executemany(
                "UPDATE alerts SET stage = 'taken' WHERE key = ? AND stage = 'offered'",
                [(alert_key(alert),) for alert in alerts],
            )

    def closed(self, ref: Ref) -> None:
        """The workflow has ended. Alerts that it never took count as new when they come again."""
        run, id_ = self._db.execute, (ref.id,)
        with self._db:
            run("DELETE FROM alerts WHERE investigation = ? AND stage = 'offered'", id_)
            unread = run(
                "UPDATE alerts SET stage = 'listed' WHERE investigation = ? AND stage = 'taken'",
                id_,
            ).rowcount
            run("UPDATE investigations SET closes = 0 WHERE id = ?", id_)
            run(
                "UPDATE investigations SET problem = ? WHERE id = ? AND (result IS NULL OR ?)",
                ("Its workflow was ended, or lost, before it had finished.", ref.id, unread),
            )

    def holders(self, resolved: Iterable[Alert]) -> dict[Ref, list[Alert]]:
        """The open workflows that still take these alerts to be firing."""
        found, now = defaultdict(list), time.time()
        for alert in resolved:
            known = self._find(alert_key(alert))
            held = known and known["stage"] != "listed" and known["resolved"] is None
            if known and held and (known["closes"] or 0) > now:
                found[Ref(known["id"], known["workflow_id"])].append(alert)
        return found

    def resolve(self, alerts: Iterable[Alert]) -> None:
        """One that was never seen firing is kept too, so that a late repeat starts nothing."""
        with self._db:
            for alert in alerts:
                ended = alert.ends_at.timestamp() if alert.ends_at else time.time()
                self._db.execute(
                    """INSERT INTO alerts VALUES (?, NULL, 'listed', ?, ?, ?) ON CONFLICT (key)
                    DO UPDATE SET (body, resolved) = (excluded.body, excluded.resolved)
                    WHERE resolved IS NULL""",
                    (alert_key(alert), alert.name, alert.model_dump_json(), ended),
                )
