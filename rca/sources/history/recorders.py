"""What is written to the record when the API reports an object."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

import orjson

from rca.kube.events import Event
from rca.kube.fields import Fields
from rca.kube.resources import Resource
from rca.secrets import known_secrets, redact_object, scrubber
from rca.sources.history import store
from rca.sources.history.content import CONTROL_PLANE, compared, failure, is_routine, manifest
from rca.sources.history.differences import Difference, differences, name_of
from rca.state.raw import Object

Key = tuple[str, str]  # namespace, name

_CLOCK_SKEW = 5  # seconds
_AUTOSCALER = "HorizontalPodAutoscaler"


class Span(NamedTuple):
    """When something happened. After a break in the watch, that is known only within limits."""

    earliest: float
    latest: float


class Recorder(ABC):
    """For one kind. The caller holds the database's lock and commits."""

    selector = ""  # a field selector for the watch

    def __init__(self, db: sqlite3.Connection, plural: str) -> None:
        self._db, self.plural = db, plural

    @abstractmethod
    def saw(self, resource: Resource, span: Span | None) -> None:
        """The object as it is now. With no span, this is the first listing, and shows no change."""

    def lost(self, key: Key, span: Span) -> None:  # noqa: B027
        """The object was deleted."""

    def known(self) -> set[Key]:
        """The objects whose absence from a new listing would matter."""
        return set()


class EditRecorder(Recorder):
    def __init__(self, db: sqlite3.Connection, plural: str) -> None:
        super().__init__(db, plural)
        self._hashes: dict[Key, int] = {}  # so that a status report costs no redaction or query

    def saw(self, resource: Resource, span: Span | None) -> None:
        key, uid = (resource.namespace, resource.name), resource.text("metadata.uid")
        current = manifest(resource)
        fingerprint = hash((uid, orjson.dumps(current)))
        if is_routine(resource) or self._hashes.get(key) == fingerprint:
            return
        current, row = _redacted(current), self._stored(key)
        if span and row and row[0] != uid:
            self.lost(key, span)
            row = None
        write = _last_write(resource)
        written = _seconds(write.time("time"))
        if span and not row:
            time = _within(span, _seconds(resource.created))
            self._add(current, "created", time, write.text("manager"))
        elif span and row:
            old = compared(resource.kind, orjson.loads(row[2]))
            found = list(differences(old, compared(resource.kind, current)))
            write = _last_write(resource, found)
            # A write that only removes a field, or only scales, leaves no time of its own.
            ours = written > row[1] or abs(written - span.latest) < _CLOCK_SKEW
            manager = _scaler(resource, found) or (write.text("manager") if ours else "")
            if found and (manager not in CONTROL_PLANE or resource.kind == "node"):
                self._add(current, "edited", _within(span, written * ours), manager, found)
        self._db.execute(
            "INSERT OR REPLACE INTO objects VALUES (?, ?, ?, ?, ?, ?)",
            (self.plural, *key, uid, written, orjson.dumps(current)),
        )
        self._hashes[key] = fingerprint

    def lost(self, key: Key, span: Span) -> None:
        self._hashes.pop(key, None)
        if row := self._stored(key):
            self._db.execute(
                "DELETE FROM objects WHERE plural = ? AND namespace = ? AND name = ?",
                (self.plural, *key),
            )
            if self.plural != "jobs":  # a finished Job is deleted as a matter of course
                self._add(orjson.loads(row[2]), "deleted", span.earliest)

    def known(self) -> set[Key]:
        query = "SELECT namespace, name FROM objects WHERE plural = ?"
        return set(self._db.execute(query, (self.plural,)))

    def _stored(self, key: Key) -> tuple[str, float, bytes] | None:
        row: tuple[str, float, bytes] | None = self._db.execute(
            "SELECT uid, written, body FROM objects WHERE (plural, namespace, name) = (?, ?, ?)",
            (self.plural, *key),
        ).fetchone()
        return row

    def _add(
        self,
        kept: Object,
        action: str,
        time: float,
        manager: str = "",
        found: list[Difference] | None = None,
    ) -> None:
        # An edited object can still be read from the API, or from the record of its deletion.
        named = {key: kept[key] for key in ("apiVersion", "kind", "metadata") if key in kept}
        edit = {
            "plural": self.plural,
            "time": datetime.fromtimestamp(time, UTC).isoformat(),
            "action": action,
            "manager": manager,
            "object": named if found else kept,
            "differences": [difference.as_json() for difference in found or ()],
        }
        store.add(self._db, "edits", kept["metadata"].get("namespace", ""), edit, (time, time))


class EventRecorder(Recorder):
    selector = "type=Warning"

    def saw(self, resource: Resource, span: Span | None) -> None:
        uid, event = resource.text("metadata.uid"), Event.read(resource)
        last = _seconds(event.last)
        # A node's events are kept in `default`, but matter to every namespace.
        namespace = "" if event.about.text("kind") == "Node" else resource.namespace
        self._db.execute(
            "DELETE FROM records WHERE topic = 'events' AND key = ? AND key != ''", (uid,)
        )
        store.add(
            self._db, "events", namespace, _slim(resource), (_seconds(event.first), last), uid
        )


class PodRecorder(Recorder):
    """Keeps a pod only while it fails: the fix often deletes it, and the evidence with it."""

    def __init__(self, db: sqlite3.Connection, plural: str) -> None:
        super().__init__(db, plural)
        rows = db.execute("SELECT body FROM records WHERE topic = 'pods' AND until IS NULL")
        pods = (orjson.loads(body) for (body,) in rows)
        resources = (Resource("pod", pod["metadata"]["namespace"], pod) for pod in pods)
        self._failing = {(pod.namespace, pod.name): failure(pod) for pod in resources}

    def saw(self, resource: Resource, span: Span | None) -> None:
        key = resource.namespace, resource.name
        if resource.get("metadata.deletionTimestamp"):  # being killed is no failure
            return
        now = span.latest if span else datetime.now(UTC).timestamp()
        why = failure(resource)
        if why != self._failing.get(key, ""):
            self.lost(key, Span(now, now))
        elif not why:
            return
        if key in self._failing:  # the same failure; its latest report has the most restarts
            self._db.execute(
                "UPDATE records SET body = ? "
                "WHERE topic = 'pods' AND key = ? AND key != '' AND until IS NULL",
                (orjson.dumps(_slim(resource)), "/".join(key)),
            )
        elif why:
            self._failing[key] = why
            store.add(self._db, "pods", key[0], _slim(resource), (now, None), "/".join(key))

    def lost(self, key: Key, span: Span) -> None:
        if self._failing.pop(key, None) is not None:
            self._db.execute(
                "UPDATE records SET until = ? "
                "WHERE topic = 'pods' AND key = ? AND key != '' AND until IS NULL",
                (span.earliest, "/".join(key)),
            )

    def known(self) -> set[Key]:
        return set(self._failing)


def recorder_for(db: sqlite3.Connection, plural: str) -> Recorder:
    special: dict[str, type[Recorder]] = {"pods": PodRecorder, "events": EventRecorder}
    return special.get(plural, EditRecorder)(db, plural)


def _slim(resource: Resource) -> Object:
    metadata = {k: v for k, v in resource["metadata"].data.items() if k != "managedFields"}
    return _redacted(resource.data | {"metadata": metadata})


def _redacted(item: Object) -> Object:
    """Also of its own variables' secrets, which a command or a container's last words may echo."""
    secrets = known_secrets({f"{item['kind'].lower()}s": {"": [item]}})
    text = orjson.dumps(redact_object(item, pare=True)).decode()
    clean: Object = orjson.loads(scrubber(secrets)(text))
    return clean


def _last_write(resource: Resource, changed: Iterable[Difference] = ()) -> Fields:
    writes = (w for w in resource.each("metadata.managedFields") if not w.text("subresource"))
    fields = [f"'f:{name_of(difference.path[-1])}'" for difference in changed]

    def likelihood(write: Fields) -> tuple[str, bool, bool]:
        """Times are whole seconds. In a tie the control plane was answering the other's write, and
        of two others, the one that now owns a changed field wrote it."""
        owns = any(field in str(write.get("fieldsV1")) for field in fields)
        return write.text("time"), write.text("manager") not in CONTROL_PLANE, owns

    return max(writes, key=likelihood, default=Fields(None))


def _scaler(resource: Resource, found: list[Difference]) -> str:
    """Who set the replicas through the scale subresource, if nothing else changed."""
    if [difference.path for difference in found] != [("spec", "replicas")]:
        return ""
    writes = resource.each("metadata.managedFields")
    manager = next((w.text("manager") for w in writes if w.text("subresource") == "scale"), "")
    return _AUTOSCALER if manager in CONTROL_PLANE else manager


def _within(span: Span, stated: float) -> float:
    """The time that the object states, if it can be right; else the earliest possible."""
    if span.earliest == span.latest:  # it has just been reported, but a long backlog arrives late
        return stated if 0 < stated < span.latest - _CLOCK_SKEW else span.latest
    return stated if span.earliest <= stated <= span.latest else span.earliest


def _seconds(time: datetime | None) -> float:
    return time.timestamp() if time else 0
