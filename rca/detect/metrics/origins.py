"""Where a slowdown or a run of failing requests begins, when no object is broken.

Whatever delays a workload delays all that call it. If its packets are what is delayed, the
services that it calls also measure slower requests, though by less. So each slow workload, and each
node, predicts which others are slow, and the origin is the one that accounts for the most.
"""

from collections.abc import Iterator
from math import fsum
from typing import NamedTuple, TypeVar

from rca.catalog import Catalog
from rca.kube.graph import Graph
from rca.state import Entity, Evidence
from rca.units import counted

MINOR = 0.03  # of the large delays; less than this is not part of the same slowdown
TOGETHER = 90  # seconds within which the parts of one slowdown begin
CALLEE = 0.7  # how well a caller accounts for a slow callee, against the reverse
MOST_SLOW = 200
MOST_ORIGINS = 10

# Signs on the workload itself, each worth this much of one explained workload.
_CPU_SIGNS = {"cpu_at_limit": 1.0, "cpu_throttled": 1.0, "cpu_high": 1.0}
_OWN_SIGNS = _CPU_SIGNS | {"traffic_low": 0.1, "success_low": 0.1}
_FAILING = ("errors_high", "success_low")
_LOCATED_BY_SPANS = ("slow_inside", "slow_in_transit", "node_latency_origin")
_FAILURE_LOCATED_BY_SPANS = ("fails_inside", "stops_short")

Value = TypeVar("Value")


class _Slow(NamedTuple):
    delay: float
    began: float
    item: Evidence


class _Fit(NamedTuple):
    place: str
    explains: set[str]
    misses: int  # workloads that it predicts to be slow, and that are not


def slowdown_origins(items: list[Evidence], graph: Graph, catalog: Catalog) -> Iterator[Evidence]:
    """One for each group of slow workloads that calls, or a shared node, tie together."""
    signs = {(item.subject, item.signal) for item in items if item.abnormal}
    slow = _slow_workloads(items, catalog)
    fast = {item.subject for item in items if item.signal == "latency_high"} - slow.keys()
    # Where most requests fail, their time is that of a timeout, and the error says more.
    errors = (item for item in items if item.abnormal and item.signal == "errors_high")
    slow = _without(slow, {item.subject for item in errors if _failing_share(item) >= 0.5})
    # Spans measure where the time goes, which metrics can only suggest.
    for key in {key for key, signal in signs if signal in _LOCATED_BY_SPANS}:
        slow = _without(slow, connected(graph, {key, *graph.workloads(key)}))
    # Requests that fail take other paths, which shifts latencies a little all around.
    failing = {key for key, signal in signs if signal in _FAILURE_LOCATED_BY_SPANS}
    slight = {key for key, one in slow.items() if one.item.reliability != "HIGH"}
    slow = _without(slow, slight & connected(graph, failing))
    for _ in range(MOST_ORIGINS):
        if not slow:
            return
        slowdown = _Slowdown(_one_slowdown(slow), fast, signs, graph)
        workload = slowdown.best_workload()
        fit = slowdown.better_node(workload) or workload
        measured = slow[workload.place].item
        agreed = len(fit.explains) > 1 or any((fit.place, sign) in signs for sign in _CPU_SIGNS)
        if not agreed and measured.reliability != "HIGH":
            slow = _without(slow, fit.explains)  # nothing bears it out, so it stays a symptom
            continue
        entity = graph.entities[fit.place]
        yield _origin(
            measured,
            "latency_origin" if fit is workload else "node_latency_origin",
            entity,
            f"The slowdown begins at {entity.label}: along the call graph it accounts for "
            f"{len(fit.explains)} of {counted(len(slowdown.slow), 'slow workload')}.",
        )
        slow = _without(slow, connected(graph, fit.explains))


def failure_origins(items: list[Evidence], graph: Graph) -> Iterator[Evidence]:
    """The deepest workload whose requests fail, where those of its callers fail too."""
    failing = {i.subject: i for i in items if i.abnormal and i.signal in _FAILING}
    for key in {i.subject for i in items if i.abnormal and i.signal in _FAILURE_LOCATED_BY_SPANS}:
        failing = _without(failing, connected(graph, {key}))
    # What has failed since before the data begins does not explain a caller that was well then.
    always = {key for key, item in failing.items() if not item.timestamp}
    victims = {
        key: graph.callers(key) & (always if key in always else failing.keys())
        for key in sorted(failing)[:MOST_SLOW]
    }
    while victims:
        key = max(victims, key=lambda key: (len(victims[key]), _failing_share(failing[key])))
        if not victims[key]:
            return
        entity = graph.entities[key]
        yield _origin(
            failing[key],
            "errors_origin",
            entity,
            f"The failures begin at {entity.label}: requests also fail at "
            f"{len(victims[key])} of the workloads that depend on it.",
        )
        victims = _without(victims, connected(graph, {key}))


def _failing_share(item: Evidence) -> float:
    """Zero if only a count is known."""
    share = float(item.value or 0) / (100 if item.unit == "%" else 1)
    if item.unit not in ("%", "ratio"):
        return 0
    return 1 - share if item.signal == "success_low" else share


def _origin(measured: Evidence, signal: str, entity: Entity, summary: str) -> Evidence:
    where = {"subject": entity.key, "entity": entity.label}
    said = {"signal": signal, "name": signal, "summary": summary}
    return measured.model_copy(update={"id": "", "series": None, "traces": None} | where | said)


def connected(graph: Graph, keys: set[str]) -> set[str]:
    """These workloads and all that calls connect them to, in either direction."""
    found, pending = set(keys), list(keys)
    while pending:
        key = pending.pop()
        new = {*graph.targets(key, "calls"), *graph.sources(key, "calls")} - found
        found |= new
        pending += new
    return found


def _without(found: dict[str, Value], keys: set[str]) -> dict[str, Value]:
    return {key: value for key, value in found.items() if key not in keys}


class _Slowdown:
    def __init__(
        self, slow: dict[str, _Slow], fast: set[str], signs: set[tuple[str, str]], graph: Graph
    ) -> None:
        self.slow = slow
        self._fast, self._signs, self._graph = fast, signs, graph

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


def _slow_workloads(items: list[Evidence], catalog: Catalog) -> dict[str, _Slow]:
    seconds = {rule.unit: rule.scale for rule in catalog.metric_names if rule.unit}
    slow: dict[str, _Slow] = {}
    for item in items:
        if item.signal == "latency_high" and item.abnormal and item.series and item.timestamp:
            added = float(item.value or 0) - (item.series.baseline or 0)
            delay = added * seconds.get(item.unit, 1)
            if item.subject not in slow or delay > slow[item.subject].delay:
                slow[item.subject] = _Slow(delay, item.timestamp.timestamp(), item)
    return slow


def _one_slowdown(slow: dict[str, _Slow]) -> dict[str, _Slow]:
    """The slowest workload, and those whose delay began with its own and is not trifling."""
    worst = sorted(slow, key=lambda key: (-slow[key].delay, key))[:MOST_SLOW]
    slowest = slow[worst[0]]
    # Timeouts and retries inflate the largest delay, so the second is the better yardstick.
    large = max(slow[worst[:2][-1]].delay, slowest.delay / 10)
    return {
        key: slow[key]
        for key in worst
        if slow[key].delay >= MINOR * large
        and abs(slow[key].began - slowest.began) <= TOGETHER + slowest.item.lag
    }
