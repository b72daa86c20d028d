"""The routes of Ingresses, Gateway API and Istio objects, and nginx, Envoy and Spring gateways."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from rca.kube import ingresses
from rca.kube.addresses import Address, mounted_configs, parse_address, settings
from rca.kube.cluster import Cluster
from rca.kube.fields import Fields
from rca.kube.resources import Resource, Workload

_PLACEHOLDER = re.compile(r"\$\{([\w.-]+)(?::([^${}]*))?\}")
_SPRING_SETTING = re.compile(r"(?i)gateway\S{0,20}[._]routes[\[_](\d+)[\]_]*\.?(id|uri|predicates)")
_NGINX = re.compile(
    r"\blocation\s+(?:[=~^*]+\s*)?(?P<path>[^\s{]+)"
    r"|\b(?:proxy|grpc)_pass\s+(?P<target>[^;\s]+)"
    r"|\bupstream\s+(?P<group>[\w.-]+)\s*\{[^{}]{0,500}?\bserver\s+(?P<member>[^;\s]+)"
)


class Route(NamedTuple):
    source: Resource  # the object that holds it
    name: str
    path: str
    backend: Address
    variable: str = ""  # the setting that gives the backend


def declared(cluster: Cluster) -> Iterator[list[Route]]:
    """The routes of each routing object."""
    for ingress in cluster.all("ingresses").values():
        rules = [
            (host.partition(".")[0], path, backend)
            for host, path, backend in ingresses.paths(ingress)
        ]
        if len(rules) == 1 and not rules[0][0]:  # it is named after the one thing that it exposes
            rules = [(ingress.name.removesuffix("-ingress"), *rules[0][1:])]
        yield [
            Route(ingress, name, path, Address(backend.text("name"), backend.text("port.number")))
            for name, path, backend in (*rules, ("", "/", ingress["spec.defaultBackend.service"]))
            if backend.text("name")
        ]
    for route in cluster.all("httproutes").values():
        yield [
            Route(route, rule.text("name"), match.text("path.value"), _backend_ref(route, backend))
            for rule in route.each("spec.rules")
            for match in rule.each("matches") or [Fields(None)]
            for backend in rule.each("backendRefs")
            if backend.text("kind") in ("", "Service") and backend.number("weight", 1)
        ]
    for service in cluster.all("virtualservices").values():
        yield [
            Route(
                service,
                rule.text("name") or "".join(service.texts("spec.hosts")[:1]).partition(".")[0],
                match.text("uri.prefix") or match.text("uri.exact"),
                Address(target.text("destination.host"), target.text("destination.port.number")),
            )
            for rule in service.each("spec.http")
            for match in rule.each("match") or [Fields(None)]
            for target in rule.each("route")
        ]


def _backend_ref(route: Resource, backend: Fields) -> Address:
    namespace = backend.text("namespace") or route.namespace
    suffix = "" if namespace == route.namespace else f".{namespace}.svc"
    return Address(backend.text("name") + suffix, backend.text("port"))


def of_workload(cluster: Cluster, workload: Workload) -> Iterator[Route]:
    """The routes in a workload's settings and in the ConfigMaps that it mounts."""
    for container in workload.containers:
        variables = settings(cluster, workload.namespace, container)
        yield from _flat(
            workload.resource, [*container.spec.texts("args"), *_lines(variables)], variables
        )
        files = [(workload.resource, variables.get("SPRING_APPLICATION_JSON", ""))]
        for config in mounted_configs(cluster, workload, container):
            files += ((config, text) for _, text in sorted(config.table("data").items()))
        for source, text in files:
            if "_pass" in text:
                yield from _nginx(source, text)
            elif "routes" in text:
                properties = (line for line in text.splitlines() if not line.startswith("{"))
                yield from _flat(source, list(properties), variables)
                yield from _structured(source, text, variables)


def _lines(variables: dict[str, str]) -> list[str]:
    """One for each variable, and for each Java option inside one."""
    lines = (f"{name}={value}" for name, value in variables.items())
    return [part for line in lines for part in re.split(r"[\s=]-[D-](?=spring\.)", line)]


def _spring(source: Resource, route: Fields, variables: dict[str, str]) -> Iterator[Route]:
    uri = route.text("uri")
    filled = _PLACEHOLDER.sub(lambda match: variables.get(match[1]) or match[2] or "$", uri)
    path = re.search(r"/[\w/-]+", str(route.get("predicates")))
    placeholder = _PLACEHOLDER.search(uri)
    if backend := parse_address(filled):
        variable = placeholder[1] if placeholder else ""
        yield Route(source, route.text("id"), path[0] if path else "", backend, variable)


def _flat(source: Resource, lines: list[str], variables: dict[str, str]) -> Iterator[Route]:
    """Spring routes given one property at a time, as variables, arguments or a properties file."""
    routes: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for line in lines:
        key, _, value = line.partition("=")
        if match := _SPRING_SETTING.search(key):
            routes[match[1]].setdefault(match[2].lower(), value.strip())
    for _, route in sorted(routes.items()):
        yield from _spring(source, Fields(route), variables)


def _structured(source: Resource, text: str, variables: dict[str, str]) -> Iterator[Route]:
    try:
        mappings = list(_mappings(list(yaml.load_all(text, yaml.CSafeLoader))))
    except (yaml.YAMLError, ValueError):
        return  # a ConfigMap may hold any kind of file
    dotted = (
        f"{key}={value}"
        for m in mappings[:1]
        for key, value in m.data.items()
        if isinstance(value, str)
    )
    yield from _flat(source, list(dotted), variables)
    clusters = {
        mapping.text("cluster_name"): endpoint["endpoint.address.socket_address"]
        for mapping in mappings
        for group in mapping.each("endpoints")[:1]
        for endpoint in group.each("lb_endpoints")[:1]
    }
    for mapping in mappings:
        if mapping.text("uri") and (mapping.get("predicates") or mapping.text("id")):
            yield from _spring(source, mapping, variables)
        elif mapping["route"] and (socket := clusters.get(mapping.text("route.cluster"))):
            path = mapping.text("match.prefix") or mapping.text("match.path")
            backend = Address(socket.text("address"), socket.text("port_value"))
            yield Route(source, mapping.text("name"), path, backend, mapping.text("route.cluster"))


def _mappings(document: Any) -> Iterator[Fields]:
    """Each mapping once, however many YAML aliases refer to it."""
    seen, pending = set(), [document]
    while pending:
        value = pending.pop()
        if isinstance(value, dict | list) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, dict):
                yield Fields(value)
            pending += reversed(value.values() if isinstance(value, dict) else value)


def _nginx(source: Resource, text: str) -> Iterator[Route]:
    matches = list(_NGINX.finditer(re.sub(r"#.*", "", text)))
    groups = {match["group"]: match["member"] for match in matches if match["group"]}
    path = ""
    for match in matches:
        path = match["path"] or path
        backend = parse_address(match["target"] or "")
        if backend and backend.host in groups:
            member = parse_address(groups[backend.host])
            yield from [Route(source, "", path, member, backend.host)] if member else []
        elif backend:
            yield Route(source, "", path, backend)
