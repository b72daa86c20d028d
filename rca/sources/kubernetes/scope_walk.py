"""The scope walk: from the alert's labels to owners, nodes, drives, callees and their clients."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress

from rca.connection import SourceError
from rca.kube.graph import Graph
from rca.kube.topology import add_topology
from rca.sources.attempt import Attempt, some
from rca.sources.extent import Extent, distinct
from rca.sources.kubernetes.api import KubernetesApi, field_is, path_of
from rca.sources.kubernetes.namespace_walk import MOST_NAMESPACES, NamespaceWalk, is_ready
from rca.sources.kubernetes.objects import names
from rca.sources.kubernetes.platform import platform_of
from rca.sources.request import ReadRequest
from rca.state import Target, Topology
from rca.state.raw import Object, Objects

MOST_PODS = 80
FEWEST_HOSTS, MOST_HOSTS = 16, 100  # unrelated nodes make up the fewest, to compare with
MOST_TOPOLOGY_BYTES = 400_000  # it goes through workflow history


def walk_scope(request: ReadRequest, attempt: Attempt) -> tuple[Extent, Topology]:
    target, system = request.scope.target, request.settings.kubernetes.system_namespaces
    with closing(KubernetesApi(request.settings.kubernetes, attempt)) as cluster:
        walk = NamespaceWalk(cluster, request, attempt)
        objects, version = walk.objects, ""
        with suppress(SourceError):
            version = cluster.json("/version").get("gitVersion", "")
        located = [] if target.namespace else _locate(cluster, attempt, target, objects, system)
        walk.follow_calls([*located, *request.extent.namespaces])
        walk.add_system_pods()
        walk.add_clients()
        found = walk.namespaces

    graph = Graph(request.scope.topology)
    add_topology(objects, graph)
    namespaces = found[:MOST_NAMESPACES]
    pods = _ranked_pods(request, objects, graph, namespaces)
    nodes = _ranked_nodes(request, objects, graph, [pod for pod in pods if _in(pod, namespaces)])
    near = set(nodes[:MOST_HOSTS])
    pods = [
        pod
        for pod in pods
        if _in(pod, namespaces) or _node(pod) in near or _is_dns(pod) or not is_ready(pod)
    ]
    addresses = [a for a, key in graph.aliases.items() if key.removeprefix("node//") in near]
    left_out = {
        "Namespaces furthest from the target": found[MOST_NAMESPACES:],
        "Hosts furthest from the target": nodes[MOST_HOSTS:],
        "The scope walk was incomplete": [gap.detail for gap in attempt.coverage().gaps],
    }
    extent = Extent(
        namespaces=namespaces,
        hosts=distinct([*request.extent.hosts, *nodes[:MOST_HOSTS], *addresses]),
        pods=distinct([*request.extent.pods, *map(_name, pods[:MOST_PODS])]),
        walked=bool(pods and nodes),
        platform=platform_of(objects, version),
        cut=[f"{what}: {some(rest)}" for what, rest in left_out.items() if rest],
    )
    return extent, _bounded(graph, nodes, pods)


def _locate(
    cluster: KubernetesApi, attempt: Attempt, target: Target, objects: Objects, system: list[str]
) -> list[str]:
    """The namespaces of a target that names none, the likeliest first."""
    nodes = Graph()
    add_topology({"nodes": objects.get("nodes", {})}, nodes)
    host = nodes.find(target.node or target.ip, "node")

    def weights(plural: str, field: str, value: str) -> Counter[str]:
        paths = [path_of("/api/v1", plural)] if value else []
        found = Counter[str]()
        for _, items in attempt.each(
            lambda path: cluster.items(path, field_is(field, value)), paths
        ):
            for item in items:
                found[item["metadata"]["namespace"]] += 1 if is_ready(item) else 100
        return found

    if not any((target.pod, target.service, target.node, target.ip)):
        warned = weights("events", "type", "Warning")
        return sorted(names(objects, "namespaces") - {*system}, key=lambda n: (-warned[n], n))
    found = (
        weights("pods", "metadata.name", target.pod)
        or weights("services", "metadata.name", target.service)
        or weights("pods", "spec.nodeName", host.name if host else "")
        or weights("pods", "status.podIP", target.ip)
    )
    return sorted(found, key=lambda name: (name in system, -found[name], name))


def _ranked_pods(
    request: ReadRequest, objects: Objects, graph: Graph, namespaces: list[str]
) -> list[Object]:
    """The target and its peers, the unready, what it calls, DNS, then the clients of all those."""
    target = request.scope.target
    named = (
        graph.find(name, kind, namespace=target.namespace)
        for kind, name in (("pod", target.pod or target.ip), ("service", target.service))
    )
    own = {key for entity in named if entity for key in graph.workloads(entity.key)}
    callees = set(own)
    while new := {callee for key in callees for callee in graph.targets(key, "calls")} - callees:
        callees |= new
    clients = {client for key in callees for client in graph.sources(key, "calls")}
    order = {name: place for place, name in enumerate(namespaces)}

    def rank(pod: Object) -> tuple[object, ...]:
        holders = set(graph.holders(f"pod/{pod['metadata']['namespace']}/{_name(pod)}"))
        return (
            _name(pod) not in request.extent.pods,
            not holders & own,
            is_ready(pod) or not (holders & callees or _in(pod, namespaces[:1])),
            not holders & callees,
            not _is_dns(pod),
            not holders & clients,
            is_ready(pod),
            _node(pod) != target.node,
            order.get(pod["metadata"]["namespace"], len(order)),
        )

    return sorted((pod for found in objects.get("pods", {}).values() for pod in found), key=rank)


def _ranked_nodes(
    request: ReadRequest, objects: Objects, graph: Graph, pods: list[Object]
) -> list[str]:
    named = (graph.find(name, "node") for name in request.extent.hosts)
    everyone = objects.get("nodes", {}).get("", [])
    control = "node-role.kubernetes.io/control-plane"
    related = distinct(
        [
            *(node.name for node in named if node),
            *map(_node, pods),
            *(_name(node) for node in everyone if control in node["metadata"].get("labels", ())),
        ]
    )
    return distinct([*related, *map(_name, everyone)])[: max(len(related), FEWEST_HOSTS)]


def _bounded(graph: Graph, nodes: list[str], pods: list[Object]) -> Topology:
    """As much of the graph as fits, from the target outwards."""
    keys = dict.fromkeys(f"node//{name}" for name in nodes)
    for pod in pods:
        key = f"pod/{pod['metadata']['namespace']}/{_name(pod)}"
        services = (s for holder in graph.holders(key) for s in graph.sources(holder, "selects"))
        keys |= dict.fromkeys((*graph.holders(key), *services, key, *graph.targets(key)))
    near = {f"node//{name}" for name in nodes}
    keys |= {
        key: None
        for key, entity in graph.entities.items()
        if entity.kind in ("workload", "service") or f"node//{entity.node}" in near
    }
    kept = list(keys)
    while (size := len((topology := graph.topology(kept)).model_dump_json())) > MOST_TOPOLOGY_BYTES:
        del kept[len(kept) * MOST_TOPOLOGY_BYTES // size - 1 :]
    return topology


def _name(item: Object) -> str:
    return str(item["metadata"]["name"])


def _node(pod: Object) -> str:
    return str(pod.get("spec", {}).get("nodeName", ""))


def _in(pod: Object, namespaces: Iterable[str]) -> bool:
    return pod["metadata"]["namespace"] in namespaces


def _is_dns(pod: Object) -> bool:
    return pod["metadata"].get("labels", {}).get("k8s-app") in ("kube-dns", "coredns")
