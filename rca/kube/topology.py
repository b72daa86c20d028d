"""The entities that the objects describe, and how they depend on each other."""

from rca.kube import directpv, ingresses
from rca.kube.addresses import configured, locate, mentioned_hosts, resolve
from rca.kube.cluster import Cluster
from rca.kube.databases import hidden_clients
from rca.kube.graph import Graph
from rca.kube.resources import Pod, Service, Workload
from rca.kube.selectors import meant_for
from rca.state import Edge, Entity
from rca.state.raw import Objects


def add_topology(objects: Objects, graph: Graph) -> None:
    cluster = Cluster(objects)
    for node in cluster.all("nodes").values():
        addresses = (address.text("address") for address in node.each("status.addresses"))
        graph.add(Entity(kind="node", name=node.name), *filter(None, addresses))
    for namespace in cluster.all("namespaces").values():
        graph.add(Entity(kind="namespace", name=namespace.name))
    for workload in cluster.workloads.values():
        graph.add(_described(cluster, workload))
    for pod in cluster.pods.values():
        _add_pod(pod, graph)
    # A broken Service still belongs to the workload that it was meant for.
    strays = meant_for(cluster)
    behind = {s: [strays[s]] if s in strays else s.backends for s in cluster.services.values()}
    for service, backends in behind.items():
        graph.add(service.entity, *_service_names(service))
        for workload in backends:
            graph.link(Edge(service.entity.key, "selects", workload.entity.key))
    for _, url, workload in ingresses.exposed(cluster):
        graph.add(workload.entity, url)
    for caller in cluster.workloads.values():
        hosts = [address.host for _, address in configured(cluster, caller)]
        for host in dict.fromkeys([*hosts, *mentioned_hosts(cluster, caller)]):
            if called := resolve(cluster, caller.namespace, host):
                for callee in behind[called]:
                    graph.link(Edge(caller.entity.key, "calls", callee.entity.key))
    for client, database in hidden_clients(cluster):
        graph.link(Edge(client.entity.key, "calls", database.entity.key))
    directpv.add_drives(cluster, graph)


def _described(cluster: Cluster, workload: Workload) -> Entity:
    main = [container.spec for container in workload.containers if not container.init][:1]
    image = "".join(spec.text("image") for spec in main).rpartition("/")[2]
    ports = {port.number("containerPort") for spec in main for port in spec.each("ports")}
    facts = {"image": image.partition("@")[0].partition(":")[0], "ports": sorted(ports)}
    outside = {
        int(address.port)
        for _, address in configured(cluster, workload)
        if address.port.isdecimal()
        and not locate(cluster, workload.namespace, address.host)
        and address.host not in cluster.service_at
    }
    return workload.entity.model_copy(update=facts | {"outside_ports": sorted(outside)})


def _add_pod(pod: Pod, graph: Graph) -> None:
    names = []
    # A finished pod's address may be another's by now, and a host-network pod's is its node's.
    if pod.phase not in ("Succeeded", "Failed") and not pod.get("spec.hostNetwork"):
        names += [pod.text("status.podIP"), *(ip.text("ip") for ip in pod.each("status.podIPs"))]
    if subdomain := pod.text("spec.subdomain"):
        names += _dns_names(f"{pod.text('spec.hostname') or pod.name}.{subdomain}", pod.namespace)
    graph.add(pod.entity, *filter(None, names))
    for claim in pod.claims.values():
        volume = graph.add(Entity(kind="volume", name=claim, namespace=pod.namespace))
        graph.link(Edge(pod.entity.key, "mounts", volume.key))


def _service_names(service: Service) -> list[str]:
    ips = {service.text("spec.clusterIP"), *service.texts("spec.clusterIPs")} - {"", "None"}
    return [*sorted(ips), *_dns_names(service.name, service.namespace)]


def _dns_names(name: str, namespace: str) -> list[str]:
    qualified = f"{name}.{namespace}"
    short = [name] if "." in name else []  # a bare name is found without an alias
    return [*short, qualified, f"{qualified}.svc", f"{qualified}.svc.cluster.local"]
