"""Calls that no setting shows: a proxy logs the same failed requests as its backend.

A proxy's backends are mostly named in a ConfigMap, which many captures do not hold.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from rca.detect.logs.activity import Activity
from rca.detect.logs.groups import Group
from rca.kube.graph import Graph
from rca.state import Edge
from rca.text.lines import LogLevel

_FEWEST = 10
_SHARE = 0.8  # of the failures of whichever has fewer


def relayed_calls(
    activities: Iterable[Activity], groups: Iterable[Group], graph: Graph
) -> Iterator[Edge]:
    """Times may be whole seconds, and show no order. The backend is the one that says why."""
    error_lines = Counter[Activity]()
    for group in groups:
        error_lines[group.activity] += group.count * (group.level >= LogLevel.ERROR)
    failing = [a for a in activities if a.entity.kind == "workload" and a.server_errors]
    backends = {a: _failures(a) for a in failing if 2 * error_lines[a] >= len(a.server_errors)}
    for proxy in failing:
        if proxy in backends or graph.targets(proxy.entity.key, "calls"):
            continue
        own = _failures(proxy)
        alike = [
            backend
            for backend, theirs in backends.items()
            if backend.entity.namespace == proxy.entity.namespace
            and (own & theirs).total() >= max(_FEWEST, _SHARE * min(own.total(), theirs.total()))
        ]
        if len(alike) == 1:
            yield Edge(proxy.entity.key, "calls", alike[0].entity.key)


def _failures(activity: Activity) -> Counter[tuple[int, int, str]]:
    """Every server has a `/`, and one monitor may ask them all for it in the same second."""
    return Counter(
        (int(time), status, path) for time, status, path in activity.server_errors if path != "/"
    )
