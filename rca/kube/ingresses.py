"""The workloads that Ingresses expose, and the controllers that stand in front of them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rca.kube.cluster import Cluster
from rca.kube.fields import Fields
from rca.kube.graph import Graph
from rca.kube.resources import Resource, Workload
from rca.state import Entity

# A request as nginx gives it at the end of an error.
_REQUEST = re.compile(
    r'(, server: (?P<server>\S*))?, request: "\w+ (?P<path>/[^ ?"]*).*, host: "(?P<host>[^":]+)'
)
_ANY_HOST = "_"  # nginx's name for the server that takes the hosts which no rule names


class Exposed(NamedTuple):
    ingress: Resource
    url: str  # with no last slash, and `http` whatever the scheme
    workload: Workload


def paths(ingress: Resource) -> Iterator[tuple[str, str, Fields]]:
    """The host, path and backend Service of each path of each rule."""
    for rule in ingress.each("spec.rules"):
        for path in rule.each("http.paths"):
            yield rule.text("host"), path.text("path"), path["backend.service"]


def exposed(cluster: Cluster) -> Iterator[Exposed]:
    for ingress in cluster.all("ingresses").values():
        # The default backend takes the other paths of the rules' hosts, or of any with no rules.
        hosts = [rule.text("host") for rule in ingress.each("spec.rules")] or [""]
        defaults = ((host, "", ingress["spec.defaultBackend.service"]) for host in hosts)
        for host, path, backend in (*paths(ingress), *defaults):
            if service := cluster.services.get((ingress.namespace, backend.text("name"))):
                url = f"http://{host or _ANY_HOST}{path}".rstrip("/")
                yield from (Exposed(ingress, url, workload) for workload in service.backends)


def controllers_of(ingress: Resource, controllers: list[Workload]) -> list[Workload]:
    """A class is named after its controller. One that matches none may be a cloud's."""
    annotations = ingress.table("metadata.annotations")
    name = ingress.text("spec.ingressClassName") or annotations.get("kubernetes.io/ingress.class")
    words = set(re.findall(r"[a-z0-9]+", name or ""))
    return [c for c in controllers if words <= set(c.name.split("-"))]


def requested_workload(error: str, graph: Graph) -> Entity | None:
    """The workload whose request an ingress controller's error is about."""
    if not (request := _REQUEST.search(error)):
        return None
    host, server = request["host"], request["server"] or ""
    if server == _ANY_HOST:
        host = server
    elif server.startswith(("*", "~")):  # a wildcard, which ingress-nginx writes as a pattern
        host = "*." + host.partition(".")[2]
    parts = [f"http://{host}", *request["path"].split("/")[1:]]
    urls = ("/".join(parts[:length]) for length in range(len(parts), 0, -1))
    return next(filter(None, (graph.find(url, "workload") for url in urls)), None)
