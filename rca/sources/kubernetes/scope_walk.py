"""The scope walk: from the alert's labels to owners, nodes, volumes, drives, callees and peers."""

from collections import Counter
from collections.abc import Iterable
from contextlib import closing

from rca.kube.addresses import configured
from rca.kube.cluster import Cluster
from rca.kube.graph import Graph
from rca.kube.topology import add_topology
from rca.sources.attempt import Attempt, some
from rca.sources.extent import Extent, distinct
from rca.sources.kubernetes.api import KubernetesApi, field_is, path_of
from rca.sources.kubernetes.objects import Listing, existing, fetch, listings, names, served
from rca.sources.request import ReadRequest
from rca.state import Target, Topology
from rca.state.raw import Object, Objects

MOST_NAMESPACES, MOST_PODS = 8, 60
FEWEST_HOSTS, MOST_HOSTS = 16, 100  # unrelated nodes make up the fewest, to compare with
MOST_TOPOLOGY_BYTES = 400_000  # it goes through workflow history

_OF_TOPOLOGY = (
    "nodes namespaces directpvdrives directpvvolumes pods services configmaps"
    " persistentvolumeclaims deployments replicasets statefulsets daemonsets jobs"
)


def walk_scope(request: ReadRequest, attempt: Attempt) -> tuple[Extent, Topology]:
    target, system = request.scope.target, request.settings.kubernetes.system_namespaces
    with closing(KubernetesApi(request.settings.kubernetes, attempt)) as cluster:
        kinds = [kind for kind in served(cluster) if kind.plural in _OF_TOPOLOGY.split()]
        objects = fetch(cluster, attempt, [Listing(kind) for kind in kinds if not kind.namespaced])
        found = request.extent.namespaces
        if not target.namespace:
            found = distinct([*_locate(cluster, attempt, target, objects, system), *found])

        def add(wanted: list[Listing]) -> None:
            for plural, by_namespace in fetch(cluster, attempt, wanted).items():
                objects.setdefault(plural, {}).update(by_namespace)

        add(listings(kinds, found[:MOST_NAMESPACES]))
        called = [name for name in _called(objects) if name not in (*found, *system)]
        add(listings(kinds, called[: max(MOST_NAMESPACES - len(found), 0)]))
        found = found + called
        agents = [name for name in existing(system, objects) if name not in found]
        add(listings([kind for kind in kinds if kind.plural == "pods"], agents))

    graph = Graph(request.scope.topology)
    add_topology(objects, graph)
    namespaces = found[:MOST_NAMESPACES]
    pods = _ranked_pods(request, objects, graph, namespaces)
    nodes = _ranked_nodes(request, objects, graph, [pod for pod in pods if _in(pod, namespaces)])
    near = set(nodes[:MOST_HOSTS])
    pods = [pod for pod in pods if _in(pod, namespaces) or _node(pod) in near or not _ready(pod)]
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
                found[item["metadata"]["namespace"]] += 1 if _ready(item) else 100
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


def _called(objects: Objects) -> list[str]:
    """The namespaces that the workloads' settings name, as in `minio.storage.svc`."""
    index, known = Cluster(objects), names(objects, "namespaces")
    hosts = {a.host for w in index.workloads.values() for _, a in configured(index, w)}
    last = (host.partition(".svc")[0].rpartition(".") for host in sorted(hosts))
    return distinct([name for service, _, name in last if service and name in known])


def _ranked_pods(
    request: ReadRequest, objects: Objects, graph: Graph, namespaces: list[str]
) -> list[Object]:
    """The target, its peers, what it calls and what shares its node; the unready first in each."""
    target = request.scope.target
    named = (
        graph.find(name, kind, namespace=target.namespace)
        for kind, name in (("pod", target.pod or target.ip), ("service", target.service))
    )
    own = {key for entity in named if entity for key in graph.workloads(entity.key)}
    callees = {callee for key in own for callee in graph.targets(key, "calls")}

    def rank(pod: Object) -> tuple[object, ...]:
        holders = set(graph.holders(f"pod/{pod['metadata']['namespace']}/{_name(pod)}"))
        return (
            _name(pod) not in request.extent.pods,
            not holders & own,
            _ready(pod),
            not holders & callees,
            _node(pod) != target.node,
            not _in(pod, namespaces),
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


def _ready(item: Object) -> bool:
    status = item.get("status", {})
    unready = (c["type"] == "Ready" and c["status"] != "True" for c in status.get("conditions", ()))
    return status.get("phase") == "Succeeded" or not (
        status.get("phase") == "Pending" or any(unready)
    )
