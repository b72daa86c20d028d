"""How long a pod has been in a crash loop. Its conditions say only when it last crashed."""

from datetime import datetime, timedelta

from rca.kube.cluster import items_of
from rca.kube.events import Event
from rca.state import Entity
from rca.state.raw import Objects

FIRST_BACK_OFF, LONGEST_BACK_OFF = 10, 300  # seconds; the kubelet doubles the one up to the other


def crash_onsets(objects: Objects, now: datetime) -> dict[str, datetime]:
    """By the pod's key."""
    onsets: dict[str, datetime] = {}
    for event in map(Event.read, items_of(objects, "events")):
        if event.reason == "BackOff" and event.first and event.last:
            key = _key(event.about.text("namespace"), event.about.text("name"))
            if now - event.last < timedelta(seconds=2 * LONGEST_BACK_OFF):
                onsets[key] = min(event.first, onsets.get(key, event.first))
    for pod in items_of(objects, "pods"):
        statuses = pod.each("status.containerStatuses")
        restarts = max((status.number("restartCount") for status in statuses), default=0)
        if restarts and (created := pod.time("metadata.creationTimestamp")):
            doubling = sum(FIRST_BACK_OFF << n for n in range(min(restarts, 5)))
            waited = doubling + max(restarts - 5, 0) * LONGEST_BACK_OFF
            # Its restarts account for most of its life, so it has hardly ever run.
            if waited > (now - created).total_seconds() / 2:
                onsets[_key(pod.text("metadata.namespace"), pod.text("metadata.name"))] = created
    return onsets


def _key(namespace: str, pod: str) -> str:
    return Entity(kind="pod", name=pod, namespace=namespace).key
