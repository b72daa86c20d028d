"""How much a piece of evidence is worth when no catalog rule vouches for it."""

from collections.abc import Iterable

from rca.reason.case import Case
from rca.reason.citations import itself
from rca.reason.symptoms import unfamiliar_severity
from rca.state import Entity, Evidence

_UNLIKE = 5  # times, between all of one series and all of its peers


def alarming(case: Case, item: Evidence) -> bool:
    """It is by itself a sign that something is wrong, and not merely unusual."""
    signal = case.catalog.signals.get(item.signal)
    return item.abnormal and (signal.severity if signal else unfamiliar_severity(item)) != "LOW"


def unlike_peers(case: Case, reading: Evidence) -> bool:
    own: list[float] = []
    peers: list[float] = []
    for item in case.showing(""):
        if item.name == reading.name and isinstance(item.value, float):
            (own if item.subject == reading.subject else peers).append(abs(item.value))
    if not own or not peers:
        return False
    return min(own) > _UNLIKE * max(peers) or _UNLIKE * max(own) < min(peers)


def first_hand(case: Case, items: list[Evidence], entity: Entity) -> list[Evidence]:
    """What was seen on the entity or in it, as opposed to what another's log says about it."""
    own = itself(case, entity) | set(case.graph.parts(entity.key))
    return [
        item
        for item in items
        if item.standing != "normal"
        and item.subject in own
        and (item.signal or not item.observer or item.observer in own)
    ]


def observations(items: Iterable[Evidence]) -> int:
    """Samples of one series and repeats of one line are one; a healthy reading is none."""
    return len(
        {
            (item.subject, item.name)
            if item.type == "metric"
            else (writer(item), item.raw or item.id)
            for item in items
            if item.standing != "normal"
        }
    )


def writer(item: Evidence) -> str:
    return item.observer or item.subject
