"""Where slow requests spend the added time: inside a workload, or between caller and callee."""

from collections import defaultdict
from collections.abc import Iterator
from math import fsum
from statistics import median
from typing import NamedTuple

from rca.catalog import Catalog
from rca.detect.metrics.anomaly import LARGE, LINGERS
from rca.detect.metrics.origins import connected
from rca.detect.metrics.series import CHART_POINTS
from rca.detect.traces.evidence import Origin, finding, reading
from rca.detect.traces.forest import Node, Traces
from rca.detect.traces.rise import FEWEST_BEFORE, Rise, rise_in
from rca.detect.traces.waterfall import pair_of
from rca.state import Evidence, SeriesSummary
from rca.units import counted, quantity

CHARTED = 1800  # seconds before the onset
SLOW_SHARE = 0.2  # of the requests; any service has a few slow ones

Timings = dict[Node, float]  # seconds for each span, in time order
Place = tuple[str, str]  # a workload and one of its operations, or a caller and its callee


class Delay(NamedTuple):
    rise: Rise
    timings: Timings
    usual: float
    slow: float

    @property
    def cost(self) -> float:
        """The seconds that it added to all the traced requests."""
        return (self.slow - self.usual) * len(self.rise.affected)

    @property
    def figures(self) -> str:
        slow, usual = quantity(self.slow, "s"), quantity(self.usual, "s")
        worst = quantity(self.timings[self.slowest], "s")
        return f"a median of {slow} and at worst {worst}, up from {usual}, in {self.rise.tally}"

    @property
    def slowest(self) -> Node:
        rise = self.rise
        during = (node for node in self.timings if rise.onset <= node.span.start <= rise.last)
        return max(during, key=self.timings.__getitem__)


class Measured(NamedTuple):
    delays: dict[Place, Delay]
    steady: dict[Place, float]  # when each of the others was last timed


def delays(traces: Traces, catalog: Catalog, now: float) -> Iterator[Evidence | Origin]:
    request = median([entry.seconds for entry in traces.entries if not entry.parent] or [0])
    whole, inside, transit = (_measured(part, request, catalog, now) for part in _timings(traces))
    yield from _healthy(traces, catalog, "latency_high", whole, ends=1)
    yield from _healthy(traces, catalog, "slow_inside", inside, ends=1)
    yield from _healthy(traces, catalog, "slow_in_transit", transit, ends=2)
    graph, explained = traces.names.graph, set[str]()
    origins = [*_inside(traces, inside), *_in_transit(traces, transit)]
    # One fault slows much else a little, so only the costliest delay of an application counts.
    for _, workload, item, delay in sorted(origins, key=lambda origin: -origin[0]):
        if workload not in explained:
            explained |= connected(graph, {workload})
            item.traces = pair_of(traces, delay.rise.affected, delay.rise.usual)
            yield Origin(delay.rise.chance, workload, item)
    # If no part of a request became slower, it takes longer only because it asks for more.
    for key, (operation, delay) in _costliest(whole).items():
        if key in explained:
            said = f"Requests are slow ({traces.entity(key).label}, {operation}): {delay.figures}."
            yield _evidence(traces, "latency_high", key, said, delay)


def _healthy(
    traces: Traces, catalog: Catalog, signal: str, measured: Measured, ends: int
) -> Iterator[Evidence]:
    """`ends` is how many of a place's two parts are workloads."""
    slow = {key for place in measured.delays for key in place[:ends]}
    by_time = sorted(measured.steady.items(), key=lambda pair: pair[1])
    for key, last in {key: last for place, last in by_time for key in place[:ends]}.items():
        if key not in slow:
            said = f"{catalog.signals[signal].absence} ({traces.entity(key).label}), in traces."
            yield reading(traces, signal, key, said, last)


def _timings(traces: Traces) -> tuple[dict[Place, Timings], ...]:
    """Each request's whole time, its time outside calls, and each call's time on the way."""
    whole: defaultdict[Place, Timings] = defaultdict(dict)
    inside: defaultdict[Place, Timings] = defaultdict(dict)
    transit: defaultdict[Place, Timings] = defaultdict(dict)
    waits: defaultdict[Node, list[tuple[float, float]]] = defaultdict(list)
    for caller, callee in traces.calls:
        entry = caller.entry()
        # Only a span made for the one call times it. Durations are safe from clock skew.
        if caller is not entry and len(caller.children) == 1:
            transit[caller.workload, callee.workload][callee] = caller.seconds - callee.seconds
            waits[entry].append((caller.span.start, caller.span.end))
        else:
            waits[entry].append((callee.span.start, callee.span.end))
    for entry in traces.entries:
        place, seconds = (entry.workload, entry.span.name), entry.seconds
        whole[place][entry] = seconds
        inside[place][entry] = seconds - _covered(waits[entry]) if entry in waits else seconds
    return whole, inside, transit


def _covered(intervals: list[tuple[float, float]]) -> float:
    """Calls made side by side are waited for once."""
    total, reached = 0.0, 0.0
    for start, end in sorted(intervals):
        if end > reached:
            total, reached = total + end - max(start, reached), end
    return total


def _measured(
    found: dict[Place, Timings], request: float, catalog: Catalog, now: float
) -> Measured:
    """`request` is how many seconds a whole request typically takes."""
    limits, measured = catalog.thresholds, Measured({}, {})
    times = catalog.signals["latency_high"].test.rises or 2
    enough = {place: own for place, own in found.items() if len(own) > FEWEST_BEFORE}
    for place, timings in enough.items():
        nodes, seconds = list(timings), list(timings.values())
        opening = max(median(seconds[: max(len(seconds) // 5, FEWEST_BEFORE)]), 0)
        limit = max(times * opening, opening + limits["least_delay"])
        rise = rise_in(nodes, {node for node in nodes if timings[node] >= limit}, now)
        if rise and len(rise.affected) >= SLOW_SHARE * rise.since:
            usual, slow = (median(timings[n] for n in part) for part in (rise.usual, rise.affected))
            looked = 1 if slow - usual >= LARGE * request else len(enough)
            if rise.lasting and rise.chance * looked < limits["false_alarm_chance"]:
                measured.delays[place] = Delay(rise, timings, max(usual, 0), slow)
        elif nodes[-1].span.start >= now - LINGERS:
            measured.steady[place] = nodes[-1].span.start
    return measured


def _costliest(measured: Measured) -> dict[str, tuple[str, Delay]]:
    ranked = sorted(measured.delays.items(), key=lambda pair: pair[1].cost)
    return {key: (operation, delay) for (key, operation), delay in ranked}


def _inside(traces: Traces, inside: Measured) -> Iterator[tuple[float, str, Evidence, Delay]]:
    for key, (operation, delay) in _costliest(inside).items():
        said = (
            f"Requests spend longer inside {traces.entity(key).label}, in {operation}, apart "
            f"from its calls to other services: {delay.figures}."
        )
        item = _evidence(traces, "slow_inside", key, said, delay)
        item.facts = {"operation": operation, "delay": quantity(delay.slow - delay.usual, "s")}
        cost = fsum(other.cost for (own, _), other in inside.delays.items() if own == key)
        yield cost, key, item, delay


def _in_transit(traces: Traces, transit: Measured) -> Iterator[tuple[float, str, Evidence, Delay]]:
    """A slow link has two ends. The one to blame has its other links slow too."""
    graph = traces.names.graph
    links: defaultdict[str, list[Place]] = defaultdict(list)
    for link in (*transit.delays, *transit.steady):
        caller, callee = link
        # The callee comes first, so that it takes the blame where nothing tells the two apart.
        for end in (
            callee,
            caller,
            *sorted(_only_host(traces, caller) ^ _only_host(traces, callee)),
        ):
            links[end].append(link)
    for key, own in links.items():
        slow = [link for link in own if link in transit.delays]
        on_node = key.startswith("node/")
        ends = [set(link) & graph.workloads(key) for link in slow]
        if not slow or (on_node and set.intersection(*ends)):
            continue
        worst = max(slow, key=lambda link: transit.delays[link].cost)
        delay = transit.delays[worst]
        caller, callee = (traces.entity(end).name for end in worst)
        said = (
            f"Calls lose time between caller and callee on {len(slow)} of "
            f"{counted(len(own), 'link')} of {traces.entity(key).label}. From {caller} to "
            f"{callee} they lose {delay.figures}."
        )
        signal = "node_latency_origin" if on_node else "slow_in_transit"
        item = _evidence(traces, signal, key, said, delay)
        item.facts = {"delay": quantity(delay.slow - delay.usual, "s")}
        cost = fsum(transit.delays[link].cost for link in slow) * len(slow) / len(own)
        yield cost, worst[1], item, delay


def _only_host(traces: Traces, workload: str) -> set[str]:
    hosts = traces.names.graph.hosts(workload)
    return hosts if len(hosts) == 1 else set()


def _evidence(traces: Traces, signal: str, key: str, summary: str, delay: Delay) -> Evidence:
    item = finding(traces, signal, key, summary, delay.rise)
    item.value, item.unit = round(delay.slow, 6), "s"
    nodes = [node for node in delay.timings if node.span.start >= delay.rise.onset - CHARTED]
    slowest = delay.slowest
    shown = {*nodes[:: -(len(nodes) // -CHART_POINTS)], delay.rise.affected[0], slowest}
    item.series = SeriesSummary(
        baseline=round(delay.usual, 6),
        peak=round(delay.timings[slowest], 6),
        trace=[
            (round(node.span.start), round(max(delay.timings[node], 0), 6))
            for node in nodes
            if node in shown
        ],
    )
    return item
