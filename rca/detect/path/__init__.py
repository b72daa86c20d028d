"""Start from the target: what is wrong with it, and what can be reached from that."""

from collections import Counter, defaultdict

from rca.catalog import Catalog
from rca.detect.logs.episodes import Episode
from rca.detect.path.errors import weigh_errors
from rca.detect.path.trouble import Trouble
from rca.detect.path.walk import Walk
from rca.kube.graph import Graph
from rca.state import Evidence
from rca.state.topology import Sighting, kind_of

MOST_ELSEWHERE = 8


def follow(items: list[Evidence], graph: Graph, catalog: Catalog) -> dict[str, str]:
    """Mark each item that lies apart from the incident, and return the path from the target."""
    weigh_errors(items, graph, catalog)
    if not graph.target:
        return {}
    walk = Walk(Trouble(items, graph, catalog))
    for item in items:
        if item.apart != "time":
            item.apart = walk.place_of(item)
    return walk.path


def mark_late(item: Evidence, watched_since: float, catalog: Catalog) -> Evidence:
    """`watched_since` is the incident's time, or the start of the data if that is later."""
    onset = item.timestamp.timestamp() - item.lag if item.timestamp else watched_since
    if item.abnormal and onset > watched_since + catalog.thresholds["long_apart"]:
        item.apart = "time"
    return item


def mark_over(item: Evidence, now: float, catalog: Catalog) -> None:
    """A series that is back to normal still counts for as long as an error that has stopped."""
    item.ended = bool(item.series and item.series.ended)
    if item.ended and item.timestamp and item.last_seen and item.signal == "errors_high":
        episode = Episode(item.timestamp.timestamp(), item.last_seen.timestamp(), 0, False)
        item.standing = "abnormal" if episode.is_current(True, now, catalog) else item.standing


def seen_elsewhere(items: list[Evidence], graph: Graph, catalog: Catalog) -> list[Sighting]:
    """One line for each workload, node or drive that is in trouble off the path."""
    by_owner: defaultdict[str, list[Evidence]] = defaultdict(list)
    for item in items:
        if item.apart == "place" and catalog.alarming(item):
            by_owner[graph.owner(item.subject)].append(item)
    for own in by_owner.values():
        own.sort(key=lambda item: catalog.severity(item) != "HIGH")
    gravest = sorted(by_owner, key=lambda key: (catalog.severity(by_owner[key][0]) != "HIGH", key))
    found = []
    for key in gravest[:MOST_ELSEWHERE]:
        own = by_owner[key]
        label = graph.entities[key].label if key in graph.entities else own[0].entity
        description = f"{label}: {own[0].summary}"
        found.append(Sighting(description=description, evidence_ids=[i.id for i in own[:3]]))
    return found


def count_struck(
    items: list[Evidence], graph: Graph, catalog: Catalog
) -> dict[str, dict[str, int]]:
    struck: defaultdict[str, set[str]] = defaultdict(set)
    for item in items:
        if not item.apart and catalog.alarming(item):
            on_host = graph.hosts(item.subject) if kind_of(item.subject) == "drive" else ()
            for signal in {"*", item.signal} - {""}:
                struck[signal].update((item.subject, graph.owner(item.subject), *on_host))
    return {signal: dict(Counter(map(kind_of, keys))) for signal, keys in sorted(struck.items())}
