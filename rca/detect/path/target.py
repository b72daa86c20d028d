"""The entities that a question is about, and what its alert complains of."""

from difflib import get_close_matches

from rca.catalog import Catalog
from rca.catalog.patterns import matches
from rca.kube.graph import Graph
from rca.state import Entity, Target
from rca.state.raw import Scope


def aim(graph: Graph, scope: Scope, catalog: Catalog, has_pods: bool) -> list[str]:
    """Record the question in the graph. Returns a line for each name that nothing has.

    Without API objects we cannot tell what the target depends on, so no evidence is set aside.
    """
    alert, target = scope.incident.alert_name, scope.target
    graph.complaints |= {c.id: None for c in catalog.complaints.values() if matches(c.words, alert)}
    if not has_pods:
        return []
    found = [*_workloads(graph, target), *_machines(graph, target)]
    name = target.pod or target.service or (target.node if graph.of_kind("node") else "")
    whole = graph.find(target.namespace, "namespace") if target.namespace else None
    if whole and not (target.pod or target.service) and not any(e.namespace for e in found):
        found.append(whole)
    unknown = []
    if not found and (name or target.namespace):
        # It stands in the graph with nothing known of it, so no other trouble is taken for its own.
        kind = "workload" if name else "namespace"
        place = target.namespace if name else ""
        others = sorted({e.name for e in graph.entities.values() if e.kind != "pod"})
        found = [graph.add(Entity(kind=kind, name=name or target.namespace, namespace=place))]
        near = get_close_matches(found[0].name, others, 1)
        hint = f"; did you mean {near[0]}?" if near else ""
        unknown = [f"{found[0].label}: nothing of that name is in what was read{hint}"]
    graph.target |= dict.fromkeys(entity.key for entity in found)
    return unknown


def _workloads(graph: Graph, target: Target) -> list[Entity]:
    """The narrowest that is named: an alert's `service` label may be that of its exporter."""
    names = (target.pod, target.resource.rpartition("/")[2], target.service, target.component)
    for name in filter(None, names):
        kinds = ("pod", "workload", "service", "volume")
        found = graph.find(name, *kinds, namespace=target.namespace)
        if not found:  # a pod that has been replaced, or one of a Job's
            owners = (name.rsplit("-", cuts)[0] for cuts in (1, 2) if name == target.pod)
            known = (graph.find(owner, "workload", namespace=target.namespace) for owner in owners)
            found = next(filter(None, known), None)
        if found:
            return [found, *(graph.entities[key] for key in sorted(graph.workloads(found.key)))]
    # People call an application by what it runs, or by the first part of its workloads' names.
    name = target.service or target.component
    return [
        workload
        for workload in graph.of_kind("workload")
        if name
        and target.namespace in ("", workload.namespace)
        and (workload.program == name.lower() or f"-{name}-" in f"-{workload.name}-")
    ]


def _machines(graph: Graph, target: Target) -> list[Entity]:
    named = (graph.find(name, "node", "pod") for name in (target.node, target.ip) if name)
    if not (node := next(filter(None, named), None)):
        return []
    drive = graph.find(f"{node.name}:{target.drive.removeprefix('/dev/')}", "drive")
    return [node, drive] if drive and target.drive else [node]
