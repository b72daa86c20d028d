"""Which alerts belong to one incident.

A wrong split costs the team a second message; a wrong merge hides an incident. So nothing chains:
a pod that joins its node's incident does not pull in the rest of its workload.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from rca.state import Model

Key = TypeVar("Key")


class Place(NamedTuple):
    """What an alert is about, and where that runs. Both are phrases such as `node worker-1`."""

    subject: str
    node: str  # empty where the alert does not say
    start: float  # Unix seconds


class SharedScope(Model):
    """What the alerts of one incident are about, so far."""

    subject: str  # of the first alert
    subjects: set[str]
    node: str  # the one node that every alert which names a node has named
    first_start: float
    last_start: float

    @classmethod
    def of(cls, place: Place) -> "SharedScope":
        return cls(
            subject=place.subject,
            subjects={place.subject},
            node=place.node,
            first_start=place.start,
            last_start=place.start,
        )

    @property
    def about(self) -> str:
        """Several things failing on one node are about that node."""
        return self.node if self.node and len(self.subjects) > 1 else self.subject

    def affinity(self, place: Place, window: float) -> int:
        """How well an alert belongs here; 0 if it does not."""
        if not self.first_start - window <= place.start <= self.last_start + window:
            return 0
        if place.subject == self.subject:
            return 2
        if place.node:
            return int(place.node == self.node or place.node in self.subjects)
        return int(place.subject in self.subjects)

    def add(self, place: Place) -> None:
        self.subjects.add(place.subject)
        if place.node and place.node != self.node:
            self.node = ""
        self.first_start = min(self.first_start, place.start)
        self.last_start = max(self.last_start, place.start)


class OpenIncidents(Generic[Key]):
    """Indexed by what they are about, since an outage can open a thousand at once."""

    def __init__(self, window: float) -> None:
        self.scopes: dict[Key, SharedScope] = {}
        self._window = window
        self._about: dict[str, list[Key]] = defaultdict(list)

    def open(self, key: Key, scope: SharedScope) -> None:
        self.scopes[key] = scope
        for thing in {*scope.subjects, scope.node} - {""}:
            self._about[thing].append(key)

    def join(self, place: Place) -> Key | None:
        """Add an alert to the incident where it belongs best, if there is one."""
        near = [*self._about[place.subject], *self._about[place.node]]
        affinities = {key: self.scopes[key].affinity(place, self._window) for key in near}
        best = max(affinities, key=affinities.__getitem__, default=None)
        if best is None or not affinities[best]:
            return None
        if place.subject not in self.scopes[best].subjects:
            self._about[place.subject].append(best)
        self.scopes[best].add(place)
        return best


def untie_from_nodes(places: Sequence[Place]) -> list[Place]:
    """A workload that fails on several nodes at once says nothing about any one of them."""
    nodes = defaultdict(set)
    for place in places:
        if place.node:
            nodes[place.subject].add(place.node)
    return [p._replace(node="") if len(nodes[p.subject]) > 1 else p for p in places]
