"""Keep the evidence that matters, so that a state stays small enough for workflow history."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import get_args

from rca.catalog import Catalog
from rca.kube.graph import Graph
from rca.state import CLUSTER, Evidence, Level, Standing
from rca.state.topology import kind_of
from rca.units import counted

MOST_GIVEN = 300
MOST_OF_ONE_SIGNAL = 24
MOST_MINOR = 12  # of one signal that is not by itself a sign of trouble
MOST_OF_ONE_WRITER = 5  # errors
MOST: dict[Standing, int] = {"abnormal": 150, "normal": 50, "stale": 12, "context": 30}
MOST_ELSEWHERE = 20
MOST_CHANGES = 40
MOST_ENTITIES = 600
SPARE = 250  # further items that one source keeps, as it cannot know what the others found
_LEVELS = get_args(Level)


def healthy_totals(items: list[Evidence], catalog: Catalog) -> Iterator[Evidence]:
    """One item for each signal that says how widely it was checked and found healthy."""
    normal: defaultdict[str, dict[str, Evidence]] = defaultdict(dict)
    abnormal = {(item.signal, item.subject) for item in items if item.abnormal}
    for item in items:
        if item.standing == "normal" and (item.signal, item.subject) not in abnormal:
            normal[item.signal][item.subject] = item
    for signal, found in normal.items():
        if signal and CLUSTER.key not in found:
            first = found[min(found)]
            other = "other " if any(wrong == signal for wrong, _ in abnormal) else ""
            where = counted(len(found), other + kind_of(first.subject))
            yield Evidence(
                type=first.type,
                source=first.source,
                timestamp=first.timestamp,
                entity=where,
                subject=CLUSTER.key,
                name=first.name.partition(" {")[0],  # the metric, without one series' labels
                origin=first.origin,
                summary=f"{catalog.signals[signal].absence} ({where}).",
                signal=signal,
                standing="normal",
                count=len(found),
            )


def select(
    items: list[Evidence], graph: Graph, catalog: Catalog, spare: int = 0
) -> tuple[list[Evidence], list[str]]:
    """The items to keep, and what was cut.

    A healthy reading is kept where it may rule out a rival: on the target, or near trouble.
    """
    suspects = _suspects(items, graph, catalog)
    removes = _removes_from_a_culprit(items, graph)

    def importance(item: Evidence) -> tuple[object, ...]:
        by_place, severity = -suspects[item.subject], _LEVELS.index(catalog.severity(item))
        if item.change:
            return bool(item.apart), 0, -(item.timestamp.timestamp() if item.timestamp else 0)
        remove = removes.get(graph.owner(item.subject), 0)
        rank = (by_place, severity) if item.standing == "normal" else (severity, remove, by_place)
        known = bool(item.signal or item.facts.get("error_kind"))
        names = item.signal, item.subject, item.observer, item.name
        # In a long cascade the others would fill the room, and the target would look healthy.
        asked = (
            item.abnormal
            and len(graph.target) <= MOST_MINOR
            and graph.owner(item.subject) in graph.target
        )
        return (
            bool(item.apart),
            1,
            not asked,
            not item.last_words,
            *rank,
            not known,
            -item.count,
            *names,
        )

    kept, taken, cut = [], Counter[object](), Counter[str]()
    for item in sorted(items, key=importance):
        total = item.standing == "normal" and item.subject == CLUSTER.key
        limits = {} if item.id or total else _limits(item, suspects, graph, catalog, spare)
        if all(taken[counter] < most for counter, most in limits.items()):
            kept.append(item)
            taken.update(limits.keys())
        elif not item.apart and catalog.alarming(item):
            cut[item.signal or "errors and unfamiliar metrics"] += 1
    return kept, [
        f"{counted(n, 'more abnormal item')} of {what}" for what, n in sorted(cut.items())
    ]


def _limits(
    item: Evidence, suspects: Counter[str], graph: Graph, catalog: Catalog, spare: int
) -> dict[object, int]:
    """The counters that an item adds to, each with the count at which it is full."""
    if item.change:
        return {"changes": spare + (0 if item.apart else MOST_CHANGES)}
    if item.apart == "place" and not spare:
        room = MOST_ELSEWHERE if catalog.alarming(item) else 0
        return {"elsewhere": room, ("elsewhere", graph.owner(item.subject)): 2}
    if item.signal == "erasure_set":
        return {}
    room = MOST[item.standing] if item.standing != "normal" or suspects[item.subject] else 0
    limits: dict[object, int] = {
        item.standing: room + spare // (1 if item.standing == "normal" else 4)
    }
    if item.error and item.type == "log" and item.severity:
        limits[item.standing, graph.owner(item.writer)] = MOST_OF_ONE_WRITER + bool(spare) * 3
    if item.signal or item.type == "metric":
        minor = catalog.severity(item) == "LOW"
        limits[item.standing, item.signal] = (
            MOST_MINOR if minor else MOST_OF_ONE_SIGNAL
        ) + spare // 8
    return limits


def _suspects(items: list[Evidence], graph: Graph, catalog: Catalog) -> Counter[str]:
    """How near each entity is to the target, or to something abnormal."""
    suspects = Counter[str]()
    for key in graph.target:
        suspects.update({*graph.own(key), *graph.parts(key)})
    for item in items:
        if item.apart == "place" or not catalog.alarming(item):
            continue
        weight = 2 - _LEVELS.index(catalog.severity(item))
        suspects.update(dict.fromkeys({item.subject, *graph.own(item.subject)}, weight * 2))
        suspects.update(dict.fromkeys(graph.holders(item.subject), weight))
        if kind_of(item.subject) == "drive":  # its neighbours share a controller with it
            beside = (key for host in graph.hosts(item.subject) for key in graph.parts(host))
            suspects.update(key for key in beside if kind_of(key) == "drive")
        elif kind_of(item.subject) in ("workload", "pod"):
            # What a workload complains of may be a fault of something that it calls.
            suspects.update({*graph.targets(graph.owner(item.subject), "calls")})
            suspects.update(graph.hosts(item.subject))
    return suspects


def _removes_from_a_culprit(items: list[Evidence], graph: Graph) -> dict[str, int]:
    """How many errors lead from each workload to one that is accused and accuses no other.

    In a cascade there is no room for every victim, and the cause is at the head of it.
    """
    accusers: defaultdict[str, set[str]] = defaultdict(set)
    for item in items:
        writer, accused = graph.owner(item.writer), graph.owner(item.accuses)
        if item.abnormal and item.accuses and writer != accused:
            accusers[accused].add(writer)
    removes: dict[str, int] = {}
    front, remove = accusers.keys() - set().union(*accusers.values()), 0
    while front:
        removes |= dict.fromkeys(front, remove)
        front = {key for accused in front for key in accusers[accused]} - removes.keys()
        remove += 1
    return removes


def relevant_entities(items: list[Evidence], graph: Graph, path: dict[str, str]) -> list[str]:
    """What the evidence is about, then its neighbours and callers, as far as there is room."""
    keys = dict.fromkeys(graph.target)
    for item in items:
        affected = item.change.affects[:MOST_MINOR] if item.change else ()
        keys |= dict.fromkeys((item.subject, item.observer, item.accuses, *affected))
    keys |= dict.fromkeys(holder for key in keys for holder in graph.holders(key))
    keys |= dict.fromkeys(list(path)[: MOST_ENTITIES // 2])
    troubled = {item.subject for item in items if item.abnormal and item.apart != "place"}
    troubled |= {item.accuses for item in items if item.accuses} | graph.target.keys()
    suspects = sorted(troubled, key=lambda key: (kind_of(key) in ("node", "namespace"), key))
    for reach in (graph.own, graph.callers, graph.neighbours, graph.served):
        for suspect in suspects:
            if len(keys) < MOST_ENTITIES:
                keys |= dict.fromkeys(sorted(reach(suspect))[: MOST_ENTITIES - len(keys)])
    return list(keys)
