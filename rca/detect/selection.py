"""Keep the evidence that matters, so that a state stays small enough for workflow history."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rca.catalog import Catalog
from rca.kube.graph import Graph
from rca.state import CLUSTER, Evidence, Standing
from rca.units import counted

MOST_GIVEN = 300
MOST_OF_ONE_SIGNAL = 24
MOST_MINOR = 12  # of one signal that is not by itself a sign of trouble
MOST: dict[Standing, int] = {"abnormal": 150, "normal": 50, "stale": 12, "context": 30}
MOST_ENTITIES = 600
_SEVERITY = {"HIGH": 0, "MEDIUM": 1, "LOW": 2}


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
            kind = first.subject.partition("/")[0]
            other = "other " if any(wrong == signal for wrong, _ in abnormal) else ""
            where = counted(len(found), other + kind)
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
    items: list[Evidence], graph: Graph, catalog: Catalog, spare_normal: int = 0
) -> tuple[list[Evidence], list[str]]:
    """The items to keep, and what was cut.

    A healthy reading is kept where it may rule out a rival: near something abnormal. One source
    cannot know what the others found, so it keeps `spare_normal` more.
    """
    suspects = _suspects(items, graph, catalog)

    def importance(item: Evidence) -> tuple[object, ...]:
        by_place = -suspects[item.subject]
        severity = _severity(item, catalog)
        rank = (by_place, severity) if item.standing == "normal" else (severity, by_place)
        return not item.signal, *rank, item.signal, item.subject, item.observer, item.name

    kept, taken, cut = [], Counter[object](), Counter[str]()
    for item in sorted(items, key=importance):
        total = item.standing == "normal" and item.subject == CLUSTER.key
        if item.id or total or item.signal == "erasure_set":
            kept.append(item)
            continue
        room = MOST[item.standing]
        if item.standing == "normal":
            room = spare_normal + (room if suspects[item.subject] else 0)
        most = MOST_OF_ONE_SIGNAL if _severity(item, catalog) < 2 or not item.signal else MOST_MINOR
        crowded = taken[item.standing, item.signal] >= most + spare_normal // 8
        if taken[item.standing] < room and not crowded:
            kept.append(item)
            taken.update((item.standing, (item.standing, item.signal)))
        elif item.abnormal:
            cut[item.signal or "unfamiliar errors and metrics"] += 1
    return kept, [
        f"{counted(n, 'more abnormal item')} of {what}" for what, n in sorted(cut.items())
    ]


def _suspects(items: list[Evidence], graph: Graph, catalog: Catalog) -> Counter[str]:
    """How near each entity is to something abnormal."""
    suspects = Counter[str]()
    for item in items:
        if item.abnormal and item.signal and (weight := 2 - _severity(item, catalog)):
            suspects.update(dict.fromkeys({item.subject, *graph.own(item.subject)}, weight * 2))
            suspects.update(dict.fromkeys(graph.holders(item.subject), weight))
            if item.subject.startswith("drive/"):  # its neighbours share a controller with it
                beside = (key for host in graph.hosts(item.subject) for key in graph.parts(host))
                suspects.update(key for key in beside if key.startswith("drive/"))
    for item in items:
        if item.abnormal and item.signal and item.subject.startswith(("workload/", "pod/")):
            # What a workload complains of may be a fault of something that it calls.
            workloads = graph.workloads(item.subject)
            suspects.update({callee for key in workloads for callee in graph.targets(key, "calls")})
    return suspects


def relevant_entities(items: list[Evidence], graph: Graph) -> list[str]:
    """What the evidence is about, then its neighbours and callers, as far as there is room."""
    keys = dict.fromkeys(key for item in items for key in (item.subject, item.observer))
    keys |= dict.fromkeys(holder for key in keys for holder in graph.holders(key))
    suspects = sorted({item.subject for item in items if item.abnormal}, key=_narrow_first)
    for reach in (graph.own, graph.callers, graph.neighbours, graph.served):
        for suspect in suspects:
            if len(keys) < MOST_ENTITIES:
                keys |= dict.fromkeys(sorted(reach(suspect))[: MOST_ENTITIES - len(keys)])
    return list(keys)


def _narrow_first(key: str) -> tuple[bool, str]:
    return key.startswith(("node/", "namespace/")), key


def _severity(item: Evidence, catalog: Catalog) -> int:
    return _SEVERITY[catalog.signals[item.signal].severity if item.signal else "LOW"]
