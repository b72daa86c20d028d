"""Whether a fault can be behind what users feel.

A large cluster always has something wrong somewhere: a full /boot, yesterday's kernel message, a
stray host that loses packets. A mode's effects are matched anywhere, so such a fault would claim
the incident's symptoms if nothing asked about time and place.
"""

from datetime import datetime, timedelta

from rca.reason.case import Case
from rca.reason.quorum import member_drives
from rca.state import CLUSTER, Entity, Evidence

LONG_BEFORE = timedelta(minutes=20)
SHORTLY_BEFORE = timedelta(minutes=3)
IN_TIME = "Evidence that it changed when the symptoms began, since it is older than they are"
IN_PLACE = "Evidence that the affected service depends on it"
NOT_LATER = "Evidence that it had begun by the time of the incident, since it was first seen later"
UNLINKED = "Evidence that the trouble of the target comes from there"
LOOSE = (IN_TIME, IN_PLACE, NOT_LATER, UNLINKED)


def missing_tie(
    case: Case, entity: Entity, required: list[list[Evidence]], followed: list[Evidence]
) -> str:
    """What is wanted to tie it to its effects, if anything. `required` is by clause."""
    required = [found for items in required if (found := [i for i in items if i.abnormal])]
    effects = [item for item in followed if item.abnormal and item.signal]
    if any(all(item.apart == "time" for item in items) for items in required):
        return NOT_LATER
    if required and (
        all(item.apart == "unlinked" for item in required[0])
        or _is_off_path(case, entity, required)
    ):
        return UNLINKED
    if required and all(item.ended for item in required[0]) and _goes_on(case, required[0]):
        return IN_TIME
    # An object's times say when it was created or noticed, and its checks follow the graph.
    if not required or any(item.type == "event" for items in required for item in items):
        return ""
    felt = [item for item in effects if case.catalog.signals[item.signal].user_facing]
    own = {item.id for items in required for item in items}
    if _is_old(required, felt or effects):
        return IN_TIME
    # With no effect to show, it is held against all else that is wrong.
    if all(item.id in own for item in effects) and _had_ended(required, case.abnormal):
        return IN_TIME
    if case.graph.target and entity.kind != "drive":  # the walk has already tied it to the target
        return ""
    alone = all(item.subject == entity.key for item in effects) and _holds_no_objects(case, entity)
    return IN_PLACE if alone or _is_apart(case, entity, felt, effects) else ""


def _is_off_path(case: Case, entity: Entity, required: list[list[Evidence]]) -> bool:
    """A caller's error about the target is a symptom of the target. Its own faults are not."""
    given = any(item.given for items in required for item in items)
    return entity.kind in ("workload", "pod") and not given and not case.path_to(entity.key)


def _goes_on(case: Case, ended: list[Evidence]) -> bool:
    """The errors that are not over all began after these items had ended."""
    end = max(filter(None, (item.last_seen for item in ended)), default=None)
    slack = timedelta(seconds=case.catalog.thresholds["clock_error"])
    later = [
        end and item.timestamp and item.timestamp > end + slack and not item.from_start
        for item in case.abnormal
        if item.error and not item.ended and not item.apart and case.catalog.alarming(item)
    ]
    return bool(later) and all(later)


def _had_ended(required: list[list[Evidence]], effects: list[Evidence]) -> bool:
    for items in required:
        last = [at for i in items if i.type == "log" and (at := i.last_seen or i.timestamp)]
        began = [item.timestamp for item in effects if item.timestamp and item not in items]
        if len(last) == len(items) and began and max(last) < min(began) - LONG_BEFORE:
            return True
    return False


def _is_old(required: list[list[Evidence]], effects: list[Evidence]) -> bool:
    if _had_ended(required, effects):
        return True
    began = [item.timestamp for item in effects if item.timestamp]
    # A standing condition, such as wear, counts when something else that it requires is new.
    return 0 < len(began) == len(effects) and all(
        _was_already_so(item, min(began)) for items in required for item in items
    )


def _was_already_so(item: Evidence, when: datetime) -> bool:
    if item.timestamp or not item.series or not item.series.trace:
        return False
    # A person may well copy a series from the moment at which it went wrong.
    margin = LONG_BEFORE if item.given else SHORTLY_BEFORE
    return item.series.trace[0][0] < (when - margin).timestamp()


def _is_apart(case: Case, entity: Entity, felt: list[Evidence], effects: list[Evidence]) -> bool:
    """Only where the places of the victims are known: an unknown topology proves nothing."""
    graph = case.graph
    # A name that a person gave, such as `minio`, says nothing of where it runs.
    victims = {item.subject for item in felt if not item.given}
    if entity == CLUSTER or not victims or not all(map(graph.hosts, victims)):
        return False
    own = graph.own(entity.key)
    if victims & (own | graph.callers(entity.key)):
        return False
    # A server that reads as healthy, or has stopped reporting, is part of the same service.
    serving = {item.subject for signal in {i.signal for i in felt} for item in case.showing(signal)}
    hosts = {host for key in serving | member_drives(case) for host in graph.hosts(key)}
    if entity.kind == "workload":
        # Sharing a host is not enough: it must be the server there, or log what servers see.
        is_server = Entity(kind="node", name=entity.name).key in hosts
        return not is_server and not any(
            i.observer in own and i.subject not in own for i in effects
        )
    if any(_accuses(case, item, entity) for item in effects):
        return False
    if victims <= hosts and _holds_no_objects(case, entity):
        return True
    return hosts.isdisjoint(graph.hosts(entity.key)) and are_machines(case, hosts)


def _holds_no_objects(case: Case, entity: Entity) -> bool:
    """A drive of a host, such as /boot, where the devices under the erasure sets are known."""
    stored_on = member_drives(case)
    known = any(drive.device for drive in case.graph.of_kind("drive") if drive.key in stored_on)
    return entity.kind == "drive" and known and entity.key not in stored_on


def _accuses(case: Case, item: Evidence, entity: Entity) -> bool:
    """Another host's line names it, so that host depends on it."""
    writer = {item.observer, *case.graph.holders(item.observer)}
    elsewhere = item.observer and writer.isdisjoint(case.graph.hosts(entity.key))
    return bool(elsewhere) and item.subject == entity.key


def are_machines(case: Case, hosts: set[str]) -> bool:
    """A pod whose node is unknown stands for its machine, which may be any of the others."""
    graph = case.graph
    measured = (item.subject for item in case.evidence.values() if item.name.startswith("node_"))
    placed = (pod.key for pod in graph.of_kind("pod") if pod.node != pod.name)
    return any(hosts & graph.hosts(key) for key in (*measured, *placed))
