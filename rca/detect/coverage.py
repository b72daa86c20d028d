"""How much of the incident a source's data covers."""

from collections import Counter
from datetime import UTC, datetime

from rca.catalog import Catalog
from rca.detect.given import unjudged
from rca.detect.logs.reducer import LogReducer
from rca.kube.graph import Graph
from rca.state import Coverage, Evidence, Window
from rca.state.raw import Raw, Scope
from rca.state.topology import kind_of
from rca.units import counted

NEAR_ENOUGH = 300  # seconds by which data may end before the incident and still speak of it
FELL_SILENT = 180  # seconds by which a series may end before the others


def coverage_of(
    raw: Raw,
    scope: Scope,
    items: list[Evidence],
    graph: Graph,
    logs: LogReducer,
    now: float,
    heard: set[str],
) -> Coverage:
    """`heard`: the entities whose logs, for want of any other data, are all that measures them."""
    spans = [(one.times[0], one.times[-1]) for one in raw.series if one.times]
    spans += [(t, t) for i in raw.given if i.timestamp and (t := i.timestamp.timestamp())]
    objects = sum(len(found) for kind in raw.objects.values() for found in kind.values())
    counts = {"objects": objects, "series": len(raw.series), "log lines": logs.lines}
    seen = Coverage(read={form: count for form, count in counts.items() if count})
    timely = bool(objects or (heard and now <= (logs.latest or 0) + NEAR_ENOUGH))
    if spans:
        start, end = min(start for start, _ in spans), max(end for _, end in spans)
        seen.window = Window(
            start=datetime.fromtimestamp(start, UTC), end=datetime.fromtimestamp(end, UTC)
        )
        if start <= now <= end + NEAR_ENOUGH:
            timely = True
        else:
            seen.not_checked.append(
                "Metrics at the time of the incident: the data does not span it"
            )
    if logs.dropped:
        seen.cut.append(f"{logs.dropped:,} error lines of further kinds")
    if unread := sum(map(unjudged, items)):
        seen.not_checked.append(f"{counted(unread, 'given line')} that no rule can judge")
    if lone := _lone_values(items):
        seen.not_checked.append(f"{counted(lone, 'given value')} with nothing to compare it with")
    current = _without_silent(items, now)
    seen.on_target = timely and not unread and not lone and _measured(scope, current, graph, heard)
    return raw.coverage.merged(seen)


def hold_to_complaint(
    coverage: Coverage, items: list[Evidence], graph: Graph, catalog: Catalog
) -> None:
    """Ready pods do not answer an alert about latency. Only a reading of the latency does."""
    own = {key for target in graph.target for key in (*graph.own(target), *graph.parts(target))}
    own |= {host for key in own for host in graph.hosts(key)}
    own |= {
        part
        for key in own
        if kind_of(key) == "node"
        for part in graph.parts(key)
        if kind_of(part) == "drive"
    }
    judged = (item for item in items if item.standing == "normal" or item.abnormal)
    read = {item.signal for item in judged if not own or item.subject in own}
    for complaint in filter(None, map(catalog.complaints.get, graph.complaints)):
        missing = f"{complaint.title}, which the alert is about: nothing that was read measures it"
        if read.isdisjoint(complaint.signals):
            coverage.on_target = False
            coverage.not_checked = list(dict.fromkeys([missing, *coverage.not_checked]))


def _lone_values(items: list[Evidence]) -> int:
    """Given metrics with no past, no peer and no limit in the catalog."""
    given = [item for item in items if item.type == "metric" and item.given]
    counts = Counter(item.name for item in given)
    return sum(counts[item.name] == 1 and item.standing == "context" for item in given)


def _without_silent(items: list[Evidence], now: float) -> list[Evidence]:
    """A service that read as healthy until it stopped reporting was not measured afterwards."""
    ends = {
        place: item.timestamp.timestamp()
        for place, item in enumerate(items)
        if item.series and not item.given and item.standing == "normal" and item.timestamp
    }
    since = min(now, max(ends.values(), default=now)) - FELL_SILENT
    return [item for place, item in enumerate(items) if ends.get(place, now) >= since]


def _measured(scope: Scope, items: list[Evidence], graph: Graph, heard: set[str]) -> bool:
    """Whether something was judged on the narrowest thing that the target names."""
    target = scope.target
    judged = [item for item in items if item.standing == "normal" or item.abnormal]
    name = target.pod or target.drive or target.node or target.service or target.namespace
    if not name:
        return bool(judged or heard)
    named = graph.find(name, namespace=target.namespace)
    for key in graph.target or ([named.key] if named else []):
        near = graph.own(key) | {*graph.parts(key), *graph.workloads(key)}
        near |= graph.hosts(key) if kind_of(key) == "pod" else set()
        if near & heard or any(item.subject in near for item in judged):
            return True
    # With no API objects, a service is known by the names of its metrics.
    return any(item.name.startswith(f"{name.lower()}_") for item in judged)
