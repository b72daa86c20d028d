"""What a check on API objects reports."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from rca.state import Entity, Standing


@dataclass(frozen=True)
class Finding:
    signal: str
    entity: Entity
    summary: str  # one sentence, with the values that a reader needs to check it
    raw: str = ""  # the API's own words, such as an event's message
    origin: str = ""  # the object that shows it, as `kind/namespace/name`
    time: datetime | None = None  # when it began
    standing: Standing = "abnormal"
    facts: dict[str, str] = field(default_factory=dict)
    felt_by: Entity | None = None  # another entity whose trouble it also is
    ended: datetime | None = None

    def until(self, ended: datetime | None) -> "Finding":
        return replace(self, ended=ended)
