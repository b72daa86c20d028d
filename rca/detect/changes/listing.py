"""The changes of a namespace, a node or a whole cluster, with no incident to judge them by."""

from rca.catalog import load_catalog
from rca.detect.changes import find_changes, with_series
from rca.detect.naming import Names
from rca.detect.objects.inspection import Inspection
from rca.kube.graph import Graph
from rca.kube.topology import add_topology
from rca.secrets import known_secrets, redacted
from rca.state import Change, Entity, Model, Target, Window
from rca.state.raw import Raw


class ChangeList(Model):
    window: Window
    changes: list[Change]
    not_known: list[str] = []
    complete: bool = True  # every source answered in full


def list_changes(raw: Raw, target: Target, window: Window) -> ChangeList:
    graph = Graph()
    add_topology(raw.objects, graph)
    names = Names(graph)
    names.learn(raw.series)
    cluster = Inspection(raw.objects, graph, window.end, load_catalog())
    found = with_series(find_changes(cluster, window.start), raw.series, names)
    near = _near(graph, target)
    listed = ChangeList(
        window=window,
        changes=[
            change
            for change in found
            if change.time and change.time >= window.start and _concerns(change, target, near)
        ],
        not_known=[
            *(gap.detail for gap in raw.coverage.gaps),
            *raw.coverage.cut,
            *raw.coverage.not_checked,
        ],
        complete=not raw.coverage.gaps,
    )
    return redacted(listed, also=known_secrets(raw.objects))


def _near(graph: Graph, target: Target) -> set[str]:
    """A node and its pods; or a namespace, what is in it, and the nodes that it runs on."""
    if target.node:
        node = Entity(kind="node", name=target.node).key
        return {node, *graph.parts(node)}
    parts = graph.parts(Entity(kind="namespace", name=target.namespace).key)
    return {*parts, *(holder for part in parts for holder in graph.holders(part))}


def _concerns(change: Change, target: Target, near: set[str]) -> bool:
    if not (target.node or target.namespace):
        return True
    inside = bool(target.namespace) and change.namespace == target.namespace
    return inside or not near.isdisjoint(change.affects)
