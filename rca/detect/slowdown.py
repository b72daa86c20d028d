"""Where a slowdown begins, when no object is broken.

Whatever delays a workload delays all that call it. If its packets are what is delayed, the
services that it calls also measure slower requests, though by less. So each slow workload, and each
node, predicts which others are slow, and the origin is the one that accounts for the most.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rca.graph import Graph
from rca.state import Evidence
from rca.units import counted

MINOR = 0.03  # of the largest delay; less than this is not part of the same slowdown
TOGETHER = 90  # seconds within which the parts of one slowdown begin
CALLEE = 0.7  # how well a caller accounts for a slow callee, against the reverse
MOST_SLOW = 200

# Signs on the workload itself, each worth this much of one explained workload.
_OWN_SIGNS = {"cpu_throttled": 1.0, "cpu_high": 1.0, "traffic_low": 0.1, "success_low": 0.1}


class _Slow(NamedTuple):
    delay: float
    item: Evidence


def slowdown_origins(items: list[Evidence], graph: Graph) -> Iterator[Evidence]:
    slow = _slow_workloads(items)
    if not slow:
        return
    measured = {item.subject for item in items if item.signal == "latency_high"}
    signs = {(item.subject, item.signal) for item in items if item.abnormal}
    accounts = {key: _accounts_for(key, slow, graph) for key in slow}

    def merit(key: str) -> tuple[float, float, str]:
        own = sum(worth for signal, worth in _OWN_SIGNS.items() if (key, signal) in signs)
        return sum(accounts[key].values()) + own, slow[key].delay, key

    origin = max(slow, key=merit)
    others, signal = set(accounts[origin]), "latency_origin"
    nodes = sorted({host for key in slow for host in graph.hosts(key)})
    across = {node: _across(node, slow, graph) for node in nodes}
    node = max(
        nodes, key=lambda n: (len(across[n]), _slow_share(n, slow, measured, graph)), default=""
    )
    place = origin
    if node and _node_fits_better(node, across[node], origin, others, slow, measured, graph):
        place, others, signal = node, across[node], "node_latency_origin"
    entity = graph.entities[place]
    yield slow[origin].item.model_copy(
        update={
            "signal": signal,
            "name": signal,
            "subject": place,
            "entity": entity.label,
            "series": None,
            "summary": f"The slowdown begins at {entity.label}: along the call graph it accounts "
            f"for {len(others)} of {counted(len(slow), 'slow workload')}.",
        }
    )


def _slow_workloads(items: list[Evidence]) -> dict[str, _Slow]:
    slow: dict[str, _Slow] = {}
    for item in items:
        if item.signal == "latency_high" and item.abnormal and item.series and item.timestamp:
            delay = float(item.value or 0) - (item.series.baseline or 0)
            delay *= 1000 if item.unit == "s" else 1
            if item.subject not in slow or delay > slow[item.subject].delay:
                slow[item.subject] = _Slow(delay, item)
    worst = sorted(slow, key=lambda key: (-slow[key].delay, key))[:MOST_SLOW]
    began = {key: at.timestamp() for key in worst if (at := slow[key].item.timestamp)}
    # The second largest is the yardstick: timeouts and retries inflate the one at the top.
    yardstick = slow[worst[:2][-1]].delay if worst else 0
    return {
        key: slow[key]
        for key in worst
        if slow[key].delay >= MINOR * max(yardstick, slow[worst[0]].delay / 10)
        and abs(began[key] - began[worst[0]]) <= TOGETHER
    }


def _accounts_for(key: str, slow: dict[str, _Slow], graph: Graph) -> dict[str, float]:
    callees = {
        callee: CALLEE
        for callee in graph.targets(key, "calls")
        if callee in slow and slow[callee].delay <= slow[key].delay / 2
    }
    # A callee that is slow slows its other callers too.
    knock_on = {caller: CALLEE for callee in callees for caller in graph.callers(callee)}
    direct = dict.fromkeys((key, *graph.callers(key)), 1.0)
    return {k: worth for k, worth in (knock_on | callees | direct).items() if k in slow}


def _across(node: str, slow: dict[str, _Slow], graph: Graph) -> set[str]:
    """The slow workloads that calls into or out of the node would account for."""
    found: set[str] = set()
    for key in slow:
        inside = node in graph.hosts(key)
        peers = (*graph.targets(key, "calls"), *graph.sources(key, "calls"))
        crossing = [peer for peer in peers if (node in graph.hosts(peer)) != inside]
        if crossing and (inside or not slow.keys().isdisjoint(crossing)):
            found |= {key, *graph.callers(key)}
    return found & slow.keys()


def _slow_share(node: str, slow: dict[str, _Slow], measured: set[str], graph: Graph) -> float:
    residents = graph.workloads(node) & measured
    return len(residents & slow.keys()) / max(len(residents), 1)


def _node_fits_better(
    node: str,
    by_node: set[str],
    origin: str,
    by_origin: set[str],
    slow: dict[str, _Slow],
    measured: set[str],
    graph: Graph,
) -> bool:
    if len(graph.workloads(node) & slow.keys()) < 2 or len(by_node) < len(by_origin):
        return False
    if len(by_node) > len(by_origin):
        return _slow_share(node, slow, measured, graph) >= 0.5
    # Both account for the same. It is the node if just the calls that cross its edge are slow.
    callees = set(graph.targets(origin, "calls")) & measured
    inside = node in graph.hosts(origin)
    crossing = {callee for callee in callees if (node in graph.hosts(callee)) != inside}
    leaves = {callee for callee in callees - crossing if not graph.targets(callee, "calls")}
    return (
        len(crossing) >= 2 and crossing <= slow.keys() and bool(leaves) and not leaves & slow.keys()
    )
