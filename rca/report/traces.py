"""The geometry of the service graph and of a pair of traces. The template draws them."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from rca.kube.graph import Graph
from rca.state import Evidence, State
from rca.state.traces import Waterfall

FEW, MOST_SERVICES = 12, 20
LONGEST_NAME = 28  # characters
CHARACTER, PADDING, HEIGHT, ROW, GUTTER = 7, 10, 26, 36, 48  # pixels

_OWN = ("workload/", "pod/")


@dataclass(frozen=True)
class Box:
    name: str
    label: str
    role: str  # `culprit`, `affected` or empty
    x: int
    y: int
    width: int


@dataclass(frozen=True)
class ServiceGraph:
    boxes: list[Box]
    arrows: list[tuple[str, bool]]  # an SVG path, and whether it leads to the culprit
    width: int
    height: int
    left_out: int


@dataclass(frozen=True)
class Comparison:
    item: Evidence
    affected: Waterfall
    usual: Waterfall | None
    seconds: float  # the scale that both share


def comparison(state: State) -> Comparison | None:
    """The traces that the first hypothesis rests on."""
    cited = state.hypotheses[0].supporting_evidence if _has_culprit(state) else []
    for item in state.evidence:
        if item.traces and item.id in cited:
            affected, usual = item.traces.affected, item.traces.usual
            bars = affected.bars + (usual.bars if usual else [])
            longest = max(bar.start + bar.waited + bar.duration for bar in bars)
            return Comparison(item, affected, usual, longest or 1)
    return None


def service_graph(state: State) -> ServiceGraph | None:
    """The calls around the first hypothesis's workload; none if it has no part in any."""
    if not _has_culprit(state):
        return None
    graph, best = Graph(state.topology), state.hypotheses[0]
    culprits = graph.workloads(best.entity.key)
    calls = [(e.source, e.target) for e in graph.edges if e.relation == "calls"]
    is_service = best.entity.kind in ("workload", "pod", "service")
    if not is_service or not any(culprits.intersection(call) for call in calls):
        return None
    troubled = (item.subject for item in state.evidence if item.abnormal and item.signal)
    affected = {w for key in troubled if key.startswith(_OWN) for w in graph.workloads(key)}
    upstream = culprits.union(*map(graph.callers, culprits))
    walked = set(pairwise(key for key in best.path if key.startswith("workload/"))) & set(calls)
    route = walked or {(caller, callee) for caller, callee in calls if callee in upstream}
    near = upstream | {callee for caller, callee in calls if caller in upstream}
    ranked = sorted(
        near, key=lambda k: (k not in culprits, k not in upstream, k not in affected, k)
    )
    # In a large application, the services that have no part in the fault would only hide it.
    involved = upstream | affected | {callee for caller, callee in calls if caller in culprits}
    shown = {key for key in ranked[:MOST_SERVICES] if key in involved or len(near) <= FEW}
    calls = [call for call in calls if shown.issuperset(call)]
    roles = dict.fromkeys(affected, "affected") | dict.fromkeys(culprits, "culprit")
    boxes = _placed(_columns(shown, calls), graph, roles)
    return ServiceGraph(
        list(boxes.values()),
        # The path is drawn last, so that it lies on top.
        sorted(((_arrow(boxes[a], boxes[b]), (a, b) in route) for a, b in calls), key=_on_route),
        max(box.x + box.width for box in boxes.values()),
        max(box.y for box in boxes.values()) + HEIGHT,
        len(near) - len(shown),
    )


def _on_route(arrow: tuple[str, bool]) -> bool:
    return arrow[1]


def _has_culprit(state: State) -> bool:
    found = bool(state.hypotheses) and state.rca.verdict != "no_fault_found"
    return found and state.hypotheses[0].status != "CONTRADICTED"


def _columns(keys: set[str], calls: list[tuple[str, str]]) -> list[list[str]]:
    """Each service stands to the right of its callers, and as near their height as it can."""
    callers: defaultdict[str, set[str]] = defaultdict(set)
    for caller, callee in calls:
        callers[callee].add(caller)
    columns: list[list[str]] = []
    heights: dict[str, float] = {}
    while left := sorted(keys - heights.keys()):
        # Where services call each other in a circle, one of them must come first.
        column = [key for key in left if callers[key] <= heights.keys()] or [
            min(left, key=lambda key: len(callers[key] - heights.keys()))
        ]
        column.sort(key=lambda key: fmean([heights.get(other, 0) for other in callers[key]] or [0]))
        heights |= {key: row - len(column) / 2 for row, key in enumerate(column)}
        columns.append(column)
    return columns


def _placed(columns: list[list[str]], graph: Graph, roles: dict[str, str]) -> dict[str, Box]:
    boxes, x, tallest = {}, 0, max(map(len, columns))
    for place, column in enumerate(columns):
        entities = [graph.entities[key] for key in column]
        longest = min(max(len(entity.name) for entity in entities), LONGEST_NAME)
        width = longest * CHARACTER + 2 * PADDING
        # Alternate columns are set half a row lower, so that a long arrow passes between boxes.
        top = (tallest - len(column)) // 2 * ROW + place % 2 * ROW // 2
        for row, entity in enumerate(entities):
            name = entity.name if len(entity.name) <= longest else f"{entity.name[: longest - 1]}…"
            role = roles.get(entity.key, "")
            boxes[entity.key] = Box(name, entity.label, role, x, top + row * ROW, width)
        x += width + GUTTER
    return boxes


def _arrow(caller: Box, callee: Box) -> str:
    x1, y1 = caller.x + caller.width, caller.y + HEIGHT // 2
    x2, y2 = callee.x, callee.y + HEIGHT // 2
    bend = GUTTER // 2
    return f"M{x1} {y1}C{x1 + bend} {y1} {x2 - bend - 6} {y2} {x2 - 6} {y2}h6m-5 -3l5 3l-5 3"
