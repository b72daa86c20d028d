"""Event objects of both API groups, in one shape."""

from datetime import datetime
from typing import NamedTuple

from rca.kube.fields import Fields
from rca.kube.resources import Resource

_FIRST = ("firstTimestamp", "deprecatedFirstTimestamp", "eventTime", "metadata.creationTimestamp")
_LAST = ("series.lastObservedTime", "lastTimestamp", "deprecatedLastTimestamp", *_FIRST)

# Clocks differ between the API server and the nodes that write events.
_SKEW = 60


class Event(NamedTuple):
    reason: str
    message: str
    warning: bool
    first: datetime | None
    last: datetime | None
    repeats: int
    about: Fields

    @classmethod
    def read(cls, event: Fields) -> "Event":
        return cls(
            reason=event.text("reason"),
            message=event.text("message") or event.text("note"),
            warning=event.text("type") == "Warning",
            first=next(filter(None, map(event.time, _FIRST)), None),
            last=last_seen(event),
            repeats=max(1, *map(event.number, ("count", "series.count", "deprecatedCount"))),
            about=subject(event),
        )

    def concerns(self, resource: Resource) -> bool:
        """False if it was about an earlier object of the same name."""
        ours, theirs = resource.text("metadata.uid"), self.about.text("uid")
        # The kubelet gives its node's name as the uid.
        if ours and theirs and resource.kind != "node" and ours != theirs:
            return False
        if self.last and resource.created:
            return (resource.created - self.last).total_seconds() <= _SKEW
        return True

    def names(self, container: str) -> bool:
        """False if it says that it is about another container."""
        path = self.about.text("fieldPath")
        return "{" not in path or path.endswith(f"{{{container}}}")


def subject(event: Fields) -> Fields:
    return event["involvedObject"] or event["regarding"]


def last_seen(event: Fields) -> datetime | None:
    return next(filter(None, map(event.time, _LAST)), None)
