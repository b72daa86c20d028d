"""What follows from a fault of an entity, back along the path towards the target."""

from collections import deque
from datetime import datetime, timedelta

from rca.detect.path.trouble import LOOKUPS
from rca.reason.case import Case
from rca.state import Entity, Evidence
from rca.state.topology import kind_of

_SCHEDULER_DOWN = ("scheduler_stopped", "scheduler_silent")


def effects_of(case: Case, entity: Entity, shown_by: list[Evidence]) -> list[Evidence]:
    """The symptoms of the entity itself, then those of each victim that passes the trouble on."""
    if shown_by and all(item.signal in _SCHEDULER_DOWN for item in shown_by):
        return []  # the pods that already run on its node do not need it
    graph, trouble = case.graph, case.trouble
    culprit = graph.owner(entity.key)
    began = onset(shown_by)
    struck = dict.fromkeys(
        [culprit, *(o for item in shown_by for o in trouble.owners(item) if item.abnormal)]
    )
    pending, found = deque(struck), {}
    # A consumer that stopped is why a broker is full, and no victim of it.
    spared = {consumer for item in shown_by for consumer in trouble.stopped_consumers(item)}
    while pending:
        owner = pending.popleft()
        for item in trouble.all_of(owner):
            if (
                item.abnormal
                and item.apart != "unlinked"
                and _follows(case, item, struck, began, entity)
            ):
                found[item.id] = item
        for victim in _victims(case, owner, struck, began, entity):
            if victim not in struck and victim not in spared:
                struck[victim] = None
                pending.append(victim)
    return list(found.values())


def onset(items: list[Evidence]) -> datetime | None:
    """When the first of them began."""
    return min((item.timestamp for item in items if item.abnormal and item.timestamp), default=None)


def says_why(case: Case, item: Evidence) -> bool:
    """An error that needs no explanation from further along the path."""
    kind = case.catalog.kind_of(item)
    return bool(kind and kind.says_why and kind.locus != "call")


def _victims(
    case: Case, owner: str, struck: dict[str, None], began: datetime | None, entity: Entity
) -> list[str]:
    graph, trouble = case.graph, case.trouble
    accusers = [
        graph.owner(item.writer)
        for item in case.abnormal
        if item.accuses
        and graph.owner(item.accuses) == owner
        and _follows(case, item, struck, began, entity)
    ]
    dependants = [*graph.sources(owner, "calls"), *case.path_to(owner)[-2:-1]]
    if kind_of(owner) != "workload" and owner == graph.owner(entity.key):
        dependants += sorted(graph.workloads(owner))
    # One whose errors all point elsewhere has a fault of its own.
    return accusers + [
        key
        for key in dependants
        if not (errors := [e for e in trouble.errors_of(key) if e.accuses or says_why(case, e)])
        or any(_follows(case, e, {**struck, key: None}, began, entity) for e in errors)
    ]


def _follows(
    case: Case, item: Evidence, struck: dict[str, None], began: datetime | None, entity: Entity
) -> bool:
    catalog, graph = case.catalog, case.graph
    signal = catalog.signals.get(item.signal)
    if (item.signal in catalog.symptoms or item.signal == "latency_origin") and not says_why(
        case, item
    ):
        return True
    if item.signal in _SCHEDULER_DOWN and entity.program == "etcd":
        return True
    if (
        signal
        and (signal.user_facing or (signal.severity == "LOW" and item.type != "event"))
        and not item.error
    ):
        return True
    if not item.error or (item.type == "event" and item.signal):
        return not item.signal and item.type == "metric"
    slack = timedelta(seconds=2 * catalog.thresholds["clock_error"])
    together = bool(began and item.timestamp and abs(item.timestamp - began) <= slack)
    beneath = entity.kind != "workload" and entity.kind != "pod"
    if (
        item.facts.get("error_kind") in LOOKUPS
        and graph.entities[graph.owner(entity.key)].program == "cluster_dns"
    ):
        return True
    if not says_why(case, item):
        return (
            not item.accuses
            or beneath
            or graph.owner(item.accuses) in struck
            or (together and _is_behind(case, entity, item))
        )
    culprit, accused = graph.owner(entity.key), graph.owner(item.accuses)
    if culprit in case.trouble.stopped_consumers(item):
        return True
    # A server's refusal is put down to its other trouble only if the two began together.
    if accused == culprit or (accused in struck and entity.kind in ("drive", "volume", "cluster")):
        return together or not began or not item.timestamp
    # A program that cannot cope with a failed call throws an exception of its own.
    kind = catalog.kind_of(item)
    return bool(kind and kind.generic and together and graph.owner(item.writer) != culprit)


def _is_behind(case: Case, entity: Entity, item: Evidence) -> bool:
    """The walk reached the entity from the error's writer, though the error names another."""
    return case.graph.owner(item.writer) in case.path_to(entity.key)[:-1]
