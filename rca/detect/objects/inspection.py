"""A cluster at one moment: its objects, their events, and how long ago things happened."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from rca.catalog import Catalog
from rca.catalog.patterns import Patterns
from rca.kube.cluster import Cluster, items_of
from rca.kube.events import Event, subject
from rca.kube.fields import Fields
from rca.kube.graph import Graph
from rca.kube.resources import Container, Pod, Resource
from rca.state.raw import Objects


class Inspection(Cluster):
    """A cluster at one moment, with its events."""

    def __init__(self, objects: Objects, graph: Graph, now: datetime, catalog: Catalog) -> None:
        super().__init__(objects)
        self.graph = graph
        self.now = now
        self.catalog = catalog
        self.grace = catalog.thresholds["startup_grace"]
        self.current = catalog.thresholds["still_current"]
        self.recent = catalog.thresholds["recent"]
        self.unchecked: list[str] = []  # each rule that could not be applied, and why
        self._patterns = Patterns(catalog)
        self._events: defaultdict[tuple[str, str, str], list[Fields]] = defaultdict(list)
        for event in items_of(objects, "events"):
            about = subject(event)
            kind = about.text("kind").lower()
            namespace = "" if kind == "node" else about.text("namespace")
            self._events[kind, namespace, about.text("name")].append(event)

    def events(self, resource: Resource, *reasons: str) -> list[Event]:
        """The events about this very object, newest first."""
        found = self._events.get((resource.kind, resource.namespace, resource.name), [])
        events = (Event.read(e) for e in found if not reasons or e.text("reason") in reasons)
        return sorted(
            (event for event in events if event.concerns(resource)),
            key=lambda event: (self.age(event.last), event.reason, event.message),
        )

    def has_warnings(self, resource: Resource) -> bool:
        found = self._events.get((resource.kind, resource.namespace, resource.name), [])
        return any(event.get("type") == "Warning" for event in found)

    def events_of_departed_pods(self, reason: str) -> Iterator[tuple[str, str, Event]]:
        """Each with the namespace and name of a pod that is no longer listed."""
        for (kind, namespace, name), found in sorted(self._events.items()):
            if kind == "pod" and (namespace, name) not in self.pods:
                events = (Event.read(e) for e in found if e.text("reason") == reason)
                yield from ((namespace, name, event) for event in events)

    def signals(self, reason: str, message: str) -> dict[str, dict[str, str]]:
        """The signals that the catalog declares for an event's text, each with its facts."""
        return {signal.id: facts for signal, facts in self._patterns.event(reason, message)}

    def title(self, signal: str) -> str:
        """A signal's title, to go in the middle of a sentence."""
        title = self.catalog.signals[signal].title
        return title[0].lower() + title[1:]

    def age(self, time: datetime | None) -> float:
        """Seconds since then. A missing time counts as `current`: past any grace, but not old."""
        return (self.now - time).total_seconds() if time else self.current

    def failing(self, container: Container) -> bool:
        """The container has exited, and has not since run long enough to count as recovered."""
        if container.waiting in ("CrashLoopBackOff", "RunContainerError"):
            return True
        if container.status["state.terminated"]:
            return container.ended.number("exitCode") != 0
        if container.init or not container.restarts:
            return False
        uptime = self.age(container.started or container.ended.time("finishedAt"))
        if not container.ready:
            return uptime <= self.current
        return container.restarts > 1 and self.on_trial(container)

    def on_trial(self, container: Container) -> bool:
        """The container was restarted, and has not yet run clearly longer than it did before."""
        limit = min(2 * (container.lifetime or 0) + self.grace, 5 * self.grace)
        return container.restarts > 0 and self.age(container.started) < limit

    def troubled(self, pod: Pod) -> bool:
        """A container of the pod keeps failing, or the pod has had time to be ready and is not."""
        if any(map(self.failing, pod.containers)):
            return True
        delays = (c.spec.number("readinessProbe.initialDelaySeconds") for c in pod.containers)
        allowed = self.grace + (max(delays, default=0) if pod.phase == "Running" else 0)
        return not pod.ready and self.age(pod.created) > allowed and not self._arriving(pod)

    def _arriving(self, pod: Pod) -> bool:
        """A new pod is pulling its images with no warning, while an older one still serves."""
        waits = {container.waiting for container in pod.containers} - {""}
        return (
            waits in ({"ContainerCreating"}, {"PodInitializing"})
            and not any(container.init and container.started for container in pod.containers)
            and self.age(pod.created) < 5 * self.grace
            and pod.workload.serving
            and not any(event.warning for event in self.events(pod))
        )
