"""What the server and its workflows say to each other. Safe in workflow code."""

from datetime import UTC
from typing import Literal, Protocol

from rca.sources.files.alerts import Alert
from rca.state import Model, State
from rca.state.document import Document

# Histories record these names, so they do not change.
ALERT_GROUP = "alert_group"  # workflow: a `Group`
POSTED_INCIDENT = "posted_incident"  # workflow: a `Posted`
ADD_ALERTS = "add_alerts"  # signal: `Alerts`, firing or resolved
PREPARE = "prepare_investigation"  # activity on the workers: a `Subject` to a `Request`
KEEP = "keep_result"  # activity on the server: a `Result` to the channels to tell
DELIVER = "deliver_result"  # activity on the server: a `Post`

Channel = Literal["slack", "webhook"]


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

    async def keep(self, result: Result) -> list[Channel]: ...

    async def deliver(self, post: Post) -> None: ...


class DeliveryError(Exception):
    def __init__(self, reason: str, *, final: bool = False, retry_after: int | None = None) -> None:
        super().__init__(reason)
        self.final = final
        self.retry_after = retry_after
