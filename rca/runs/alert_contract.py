"""What the server and its workflows say to each other. Safe in workflow code."""

from datetime import UTC, timedelta
from typing import Literal, Protocol

from rca.sources.files.alerts import Alert
from rca.state import Model, State
from rca.state.document import Document

# Histories record these names, so they do not change.
ALERT_GROUP = "alert_group"  # workflow: a `Group`
POSTED_INCIDENT = "posted_incident"  # workflow: a `Posted`
ADD_ALERTS = "add_alerts"  # signal: `Alerts`, firing or resolved
GIVE_TURN = "give_turn"  # signal: the next run may start
PREPARE = "prepare_investigation"  # activity on the workers: a `Subject` to a `Request`
KEEP = "keep_result"  # activity on the server: a `Result`, which it keeps and announces
DELIVER = "deliver_result"  # activity on the server: a `Post`; see `Delivery.keep`

Channel = Literal["slack", "webhook"]

# How long a run waits for its turn. Then it starts without one, as the server may be gone for good.
TURN_WAIT = timedelta(minutes=10)
# Each run waits this many times longer for more alerts than the one before, and the run after the
# early ones waits for the window to close. That bounds history, and what a long storm costs.
BACKOFF = 3
EARLY_RUNS = 3


def gathering_pause(gather: float, runs: int, window_left: float) -> float:
    """Seconds to wait for more alerts, in an investigation that has had this many runs."""
    return min(window_left, gather * BACKOFF**runs if runs < EARLY_RUNS else window_left)


def server_queue(task_queue: str) -> str:
    """The server polls this queue itself, which is how results reach its disk."""
    return f"{task_queue}-server"


def alert_key(alert: Alert) -> str:
    """The same for every repeat of an alert, and another when it fires anew."""
    start = alert.starts_at.astimezone(UTC).isoformat() if alert.starts_at else ""
    return f"{alert.fingerprint}@{start}"


class Group(Model):
    id: str
    gather: float
    window: float
    in_turn: bool = False  # the server says when each run starts


class Alerts(Model):
    alerts: list[Alert]


class Posted(Model):
    id: str
    document: Document
    live: bool


class Subject(Model):
    """What to investigate: a document, or else alerts."""

    id: str
    document: Document | None = None
    alerts: list[Alert] = []
    live: bool = True


class Result(Model):
    id: str
    workflow_id: str
    state: State
    alert_keys: list[str]


class Post(Model):
    id: str
    channel: Channel


class Results(Protocol):
    """What the delivery activities need from the server."""

    async def keep(self, result: Result) -> None: ...

    async def announce(self, id_: str) -> None: ...
