"""How much a piece of evidence is worth when no catalog rule vouches for it."""

from collections.abc import Iterable

from rca.reason.case import Case
from rca.reason.citations import itself
from rca.state import Entity, Evidence

_UNLIKE = 5  # times, between all of one series and all of its peers


def alarming(case: Case, item: Evidence) -> bool:
    """It is by itself a sign that something is wrong, and not merely unusual."""
    return case.catalog.alarming(item)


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


def source(item: Evidence) -> tuple[str, ...]:
    """One program's log, one metric or one kind of event: what a single liar could make up."""
    return item.type, writer(item), "" if item.type == "log" and not is_given(item) else item.name


def is_given(item: Evidence) -> bool:
    return item.given or not item.origin


def shows_fault(case: Case, items: list[Evidence]) -> bool:
    """A fault may log no word of alarm and move no series. It then takes a line that a person
    picked out, and a reading that is unlike its peers'."""
    near = [item for item in items if item.apart != "place"]
    picked = [item for item in near if item.standing == "context" and is_given(item)]
    return any(alarming(case, item) for item in near) or (
        any(item.type != "metric" for item in picked)
        and any(unlike_peers(case, item) for item in picked if item.type == "metric")
    )
