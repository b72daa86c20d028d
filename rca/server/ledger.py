"""Where each alert goes. It is written down before Temporal is told, so a retry goes there too."""

import asyncio
import re
import secrets
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from rca.runs.alert_contract import Posted, Result, alert_key, gathering_pause
from rca.server import search
from rca.server.grouping import OpenIncidents, SharedScope, untie_from_nodes
from rca.server.places import about_incident, place_of
from rca.sources.files.alerts import Alert, to_document
from rca.state.document import Document, digest, safe_name

# What one workflow is sent, which keeps it within Temporal's limits. Further alerts are listed
# with the investigation. The reserve is for alerts with a new name: one may be the cause.
MAX_SENT_ALERTS, MAX_SENT_BYTES = 500, 500_000
RESERVE = 1.2

# Values of the `severity` label, gravest first. Any other counts as a warning.
_SEVERITIES = (
    ("critical", "emergency", "fatal", "page", "disaster", "p0", "p1", "sev0", "sev1"),
    ("error", "high", "major", "p2", "sev2"),
    ("warning",),
    ("low", "minor", "notice", "info", "none", "p4", "p5", "sev4", "sev5"),
)
_RANKS = {name: rank for rank, names in enumerate(_SEVERITIES) for name in names}


class Ref(NamedTuple):
    id: str
    workflow_id: str

    def successor(self) -> "Ref":
        """The workflow that runs the investigation again. A retry arrives at the same one."""
        return Ref(self.id, f"{self.id}-{digest(self.workflow_id)[:6]}")


def is_run_of(id_: str, workflow_id: str) -> bool:
    return bool(re.fullmatch(rf"{re.escape(id_)}-[0-9a-f]{{6}}(-run\d+)?", workflow_id))


@dataclass
class Routing:
    """What became of some firing alerts."""

    pending: set[Ref] = field(default_factory=set)  # Temporal may lack something of these
    unread: set[str] = field(default_factory=set)  # investigations whose last run failed them
    accepted: int = 0  # the rest were repeats
    investigations: set[str] = field(default_factory=set)


class Ledger:
    def __init__(self, db: sqlite3.Connection, window: float, gather: float = 0) -> None:
        self._db, self._window, self._gather = db, window, gather
        self.changed = asyncio.Event()  # a run has become due, or has ended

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
            elif known["stage"] == "unread" and not (known["resolved"] or self.is_running(ref)):
                routing.accepted += 1
                routing.unread.add(ref.id)
            if ref.id:
                routing.investigations.add(ref.id)
        if new:
            with self._db:
                self._place(new, routing)
        return routing

    def _place(self, alerts: Sequence[Alert], routing: Routing) -> None:
        incidents: OpenIncidents[Ref] = OpenIncidents(self._window)
        # The `+` keeps SQLite from walking the whole index of `opened`.
        for id_, workflow_id, scope in self._db.execute(
            """SELECT id, workflow_id, scope FROM investigations WHERE scope IS NOT NULL
            AND (closes > :now OR (closes IS NULL AND opened > :now - :window)) ORDER BY +opened""",
            {"now": time.time(), "window": self._window},
        ):
            incidents.open(Ref(id_, workflow_id), SharedScope.model_validate_json(scope))
        places = untie_from_nodes([place_of(alert) for alert in alerts])
        # A node's own alert goes first, so that its pods find its incident.
        ordered = sorted(
            zip(alerts, places, strict=True), key=lambda p: (p[1].subject != p[1].node, p[1].start)
        )
        for alert, place in ordered:
            if not (ref := incidents.join(place)):
                ref = self._open(to_document([alert]))
                incidents.open(ref, SharedScope.of(place))
            self._add(ref, alert)
            routing.accepted += 1
            routing.pending.add(ref)
        for ref in routing.pending & incidents.scopes.keys():
            routing.investigations.add(ref.id)
            shared = incidents.scopes[ref]
            self._db.execute(
                "UPDATE investigations SET scope = ?, about = ? WHERE id = ?",
                (shared.model_dump_json(), shared.about, ref.id),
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
            """INSERT INTO investigations (id, workflow_id, title, opened, digest, about, severity)
            VALUES (?, ?, ?, ?, ?, ?, ?)""",
            (
                *(*ref, incident.alert_name or incident.id, time.time(), content),
                *(about_incident(document), severity_rank(incident.severity)),
            ),
        )
        search.index_incident(self._db, id_, document)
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
        self._db.execute(
            "UPDATE investigations SET severity = min(severity, ?) WHERE id = ?",
            (severity_rank(alert.labels.get("severity", "")), ref.id),
        )
        search.index(self._db, ref.id, alert.labels.values())

    def offered(self, ref: Ref) -> list[Alert]:
        """What the workflow is still to be sent, whichever request brought it."""
        return self._alerts(ref.id, "stage = 'offered'")

    def evidence(self, id_: str) -> list[Alert]:
        """The alerts that a new run would read."""
        return self._alerts(id_, "stage != 'listed'")

    def _alerts(self, id_: str, condition: str) -> list[Alert]:
        query = f"SELECT body FROM alerts WHERE investigation = ? AND {condition}"
        return [Alert.model_validate_json(body) for (body,) in self._db.execute(query, (id_,))]

    def posted(self, id_: str) -> Posted | None:
        row = self._db.execute("SELECT body FROM posted WHERE investigation = ?", (id_,)).fetchone()
        return Posted.model_validate_json(row[0]) if row else None

    def ref(self, id_: str) -> Ref:
        query = "SELECT id, workflow_id FROM investigations WHERE id = ?"
        return Ref(*self._db.execute(query, (id_,)).fetchone())

    def running(self) -> list[Ref]:
        """Those with a run under way, or waiting for its turn."""
        rows = self._db.execute(
            """SELECT id, workflow_id FROM investigations WHERE due IS NOT NULL
            UNION SELECT id, workflow_id FROM investigations WHERE turn IS NOT NULL"""
        )
        return [Ref(*row) for row in rows]

    def is_running(self, ref: Ref) -> bool:
        query = (
            "SELECT 1 FROM investigations WHERE (id, workflow_id) = (?, ?) AND ifnull(due, turn)"
        )
        return bool(self._db.execute(query, ref).fetchone())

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
            if row:
                return Ref(*row)
            ref = self._open(document, content)
            posted = Posted(id=ref.id, document=document, live=live)
            self._db.execute("INSERT INTO posted VALUES (?, ?)", (ref.id, posted.model_dump_json()))
            return ref

    def taken(self, ref: Ref, alerts: Iterable[Alert] = ()) -> None:
        """Temporal has the workflow, and these alerts."""
        now = time.time()
        with self._db:
            self._db.execute(
                """UPDATE investigations SET closes = ?, due = iif(digest IS NULL, NULL, ?)
                WHERE id = ? AND closes IS NULL""",
                (now + self._window, now, ref.id),
            )
            self._set_stage(ref.id, map(alert_key, alerts), "taken", only_from="offered")
            self._plan_run(ref.id)

    def restarted(self, ref: Ref, alerts: Iterable[Alert]) -> None:
        """A new workflow has the investigation, and these alerts."""
        now = time.time()
        with self._db:
            self._db.execute(
                """UPDATE investigations SET workflow_id = ?, closes = ?, due = ?, turn = NULL,
                runs = 0, problem = '' WHERE id = ?""",
                (ref.workflow_id, now + self._window, now, ref.id),
            )
            self._set_stage(ref.id, map(alert_key, alerts), "taken")
        self.changed.set()

    def run_ended(self, result: Result) -> None:
        """The caller commits."""
        if result.state.workflow.status == "completed":
            self._set_stage(result.id, result.alert_keys, "investigated")
        else:
            self._set_stage(result.id, result.alert_keys, "unread")
        self._db.execute(
            """UPDATE investigations SET runs = runs + 1, due = NULL, turn = NULL
            WHERE id = ? AND workflow_id = ?""",
            (result.id, result.workflow_id),
        )
        self._plan_run(result.id)

    def _plan_run(self, id_: str) -> None:
        """Alerts that no run has read make one due, after a pause for more to gather."""
        now = time.time()
        if idle := self._db.execute(
            """SELECT runs, closes FROM investigations WHERE id = ? AND ifnull(due, turn) IS NULL
            AND EXISTS (SELECT 1 FROM alerts WHERE investigation = id AND stage = 'taken')""",
            (id_,),
        ).fetchone():
            pause = gathering_pause(self._gather, idle["runs"], idle["closes"] - now)
            self._db.execute(
                "UPDATE investigations SET due = ? WHERE id = ?", (now + max(pause, 0), id_)
            )
        self.changed.set()

    def _set_stage(self, id_: str, keys: Iterable[str], stage: str, only_from: str = "") -> None:
        self._db.executemany(
            "UPDATE alerts SET stage = ? WHERE key = ? AND investigation = ? AND ? IN ('', stage)",
            [(stage, key, id_, only_from) for key in keys],
        )

    def closed(self, ref: Ref) -> None:
        """The workflow has ended. Alerts that it never took count as new when they come again."""
        run, id_ = self._db.execute, (ref.id,)
        with self._db:
            if run(
                """UPDATE investigations SET closes = 0, due = NULL, turn = NULL,
                problem = iif(result IS NULL, 'Its workflow was ended before it began.', problem)
                WHERE (id, workflow_id) = (?, ?)""",
                ref,
            ).rowcount:
                run("DELETE FROM alerts WHERE investigation = ? AND stage = 'offered'", id_)
                run(
                    """UPDATE alerts SET stage = 'unread'
                    WHERE investigation = ? AND stage = 'taken'""",
                    id_,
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


def severity_rank(severity: str) -> int:
    return _RANKS.get(severity.lower().replace("-", ""), _RANKS["warning"])
