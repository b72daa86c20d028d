"""Where a slowdown begins, when no object is broken.

Whatever delays a workload delays all that call it. If its packets are what is delayed, the
services that it calls also measure slower requests, though by less. So each slow workload, and each
node, predicts which others are slow, and the origin is the one that accounts for the most.
"""

from collections.abc import Iterator
from math import fsum
from typing import NamedTuple

from rca.kube.graph import Graph
from rca.state import Evidence
from rca.units import counted

MINOR = 0.03  # of the large delays; less than this is not part of the same slowdown
TOGETHER = 90  # seconds within which the parts of one slowdown begin
CALLEE = 0.7  # how well a caller accounts for a slow callee, against the reverse
MOST_SLOW = 200

# Signs on the workload itself, each worth this much of one explained workload.
_OWN_SIGNS = {"cpu_throttled": 1.0, "cpu_high": 1.0, "traffic_low": 0.1, "success_low": 0.1}


class _Slow(NamedTuple):
    delay: float
    item: Evidence


class _Fit(NamedTuple):
    place: str
    explains: set[str]
    misses: int  # workloads that it predicts to be slow, and that are not


def slowdown_origins(items: list[Evidence], graph: Graph) -> Iterator[Evidence]:
    slowdown = _Slowdown(items, graph)
    if not slowdown.slow:
        return
    workload = slowdown.best_workload()
    fit = slowdown.better_node(workload) or workload
    entity = graph.entities[fit.place]
    signal = "latency_origin" if fit is workload else "node_latency_origin"
    yield slowdown.slow[workload.place].item.model_copy(
        update={
            "signal": signal,
            "name": signal,
            "subject": entity.key,
            "entity": entity.label,
            "series": None,
            "summary": f"The slowdown begins at {entity.label}: along the call graph it accounts "
            f"for {len(fit.explains)} of {counted(len(slowdown.slow), 'slow workload')}.",
        }
    )


class _Slowdown:
    def __init__(self, items: list[Evidence], graph: Graph) -> None:
        self.slow = _slow_workloads(items)
        self._graph = graph
        self._signs = {(item.subject, item.signal) for item in items if item.abnormal}
        measured = {item.subject for item in items if item.signal == "latency_high"}
        self._fast = measured - self.slow.keys()

    def best_workload(self) -> _Fit:
        accounts = {key: self._accounts_for(key) for key in self.slow}

        def merit(key: str) -> tuple[float, float, str]:
            own = sum(worth for sign, worth in _OWN_SIGNS.items() if (key, sign) in self._signs)
            return sum(accounts[key].values()) + own, self.slow[key].delay, key

        best = max(self.slow, key=merit)
        callees = set(self._graph.targets(best, "calls"))
        # If its packets are delayed on the way to one callee, they are on the way to all.
        misses = len(callees & self._fast) if callees & accounts[best].keys() else 0
        return _Fit(best, set(accounts[best]), misses)

    def better_node(self, workload: _Fit) -> _Fit | None:
        """A node is blamed only if it runs several slow workloads, and fits better than any one."""
        graph = self._graph
        fits = [
            self._node_fit(node)
            for node in sorted({host for key in self.slow for host in graph.hosts(key)})
            if len(residents := graph.workloads(node) & self.slow.keys()) >= 2
            and len(residents) >= len(graph.workloads(node) & self._fast)
        ]
        # Of nodes that fit alike, the one whose own workloads are delayed most.
        fits.sort(key=lambda fit: -self._delay_on(fit.place))
        best = max([workload, *fits], key=lambda fit: (len(fit.explains), -fit.misses))
        return None if best is workload else best

    def _delay_on(self, node: str) -> float:
        return fsum(self.slow[key].delay for key in self._graph.workloads(node) & self.slow.keys())

    def _accounts_for(self, key: str) -> dict[str, float]:
        graph, slow = self._graph, self.slow
        callees = [
            callee
            for callee in graph.targets(key, "calls")
            if callee in slow and slow[callee].delay <= slow[key].delay / 2
        ]
        # A callee that is slow slows its other callers too.
        indirect = [*callees, *(caller for callee in callees for caller in graph.callers(callee))]
        worth = dict.fromkeys(indirect, CALLEE) | dict.fromkeys((key, *graph.callers(key)), 1.0)
        return {other: value for other, value in worth.items() if other in slow}

    def _node_fit(self, node: str) -> _Fit:
        """A slow node delays both ends of each call that enters or leaves it."""
        graph, residents = self._graph, self._graph.workloads(node)
        ends = {
            end
            for caller in self.slow
            for callee in graph.targets(caller, "calls")
            if (caller in residents) != (callee in residents)
            for end in (caller, callee)
        }
        predicted = ends | {caller for end in ends for caller in graph.callers(end)}
        return _Fit(node, predicted & self.slow.keys(), len(ends & self._fast))


def _slow_workloads(items: list[Evidence]) -> dict[str, _Slow]:
    slow: dict[str, _Slow] = {}
    for item in items:
        if item.signal == "latency_high" and item.abnormal and item.series and item.timestamp:
            delay = float(item.value or 0) - (item.series.baseline or 0)
            delay *= 1000 if item.unit == "s" else 1
            if item.subject not in slow or delay > slow[item.subject].delay:
                slow[item.subject] = _Slow(delay, item)
    worst = sorted(slow, key=lambda key: (-slow[key].delay, key))[:MOST_SLOW]
    if not worst:
        return {}
    began = {key: at.timestamp() for key in worst if (at := slow[key].item.timestamp)}
    # Timeouts and retries inflate the largest delay, so the second is the better yardstick.
    large = max(slow[worst[:2][-1]].delay, slow[worst[0]].delay / 10)
    return {
        key: slow[key]
        for key in worst
        if slow[key].delay >= MINOR * large and abs(began[key] - began[worst[0]]) <= TOGETHER
    }
