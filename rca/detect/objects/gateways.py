"""Routes that send an application's requests somewhere else, or nowhere.

A route says whose requests it carries by its name and its path. The application that loses them is
blamed, as that is what its users see fail.
"""

import re
from collections.abc import Iterator

from rca.detect.objects.changes import is_rolled_out
from rca.detect.objects.inspection import Inspection
from rca.kube import routes
from rca.kube.addresses import LOOPBACK, configured, locate, resolve
from rca.kube.databases import engine
from rca.kube.finding import Finding
from rca.kube.names import gist
from rca.kube.resources import Service, Workload
from rca.kube.routes import Route
from rca.state import Entity

_GATEWAY = re.compile(r"(?i)gateway|ingress|\b(envoy|kong|traefik|haproxy|zuul|apisix)\b")


def is_gateway(workload: Workload) -> bool:
    images = (c.spec.text("image").rpartition("/")[2] for c in workload.containers)
    return bool(_GATEWAY.search(workload.name)) or (
        bool(workload.containers) and all(map(_GATEWAY.search, images))
    )


def fronts(cluster: Inspection, front: Service, back: Service) -> bool:
    """Whether the pods of one Service call those of the other, as a proxy would."""
    called = {key for w in front.backends for key in cluster.graph.targets(w.entity.key, "calls")}
    return any(workload.entity.key in called for workload in back.backends)


def check(cluster: Inspection) -> Iterator[Finding]:
    for table in filter(None, routes.declared(cluster)):
        source = table[0].source
        gateway = Entity(kind="route", name=source.name, namespace=source.namespace)
        yield from _Table(cluster, gateway, table).findings()
    for workload in cluster.workloads.values():
        if workload.desired and (table := routes_of(cluster, workload)):
            yield from _Table(cluster, workload.entity, table).findings()


def routes_of(cluster: Inspection, workload: Workload) -> list[Route]:
    table = list(routes.of_workload(cluster, workload))
    if is_gateway(workload):
        # Its routes may be built into its image, with only the backends set from outside.
        used = {route.variable for route in table}
        table += (
            Route(workload.resource, variable, "", address, variable)
            for variable, address in configured(cluster, workload)
            if variable not in used and _names_a_backend(cluster, workload, variable)
        )
    return table


def _names_a_backend(cluster: Inspection, gateway: Workload, variable: str) -> bool:
    """Whether a variable gives a route's backend. A gateway also calls registries and caches."""
    service = cluster.service_named(gateway.namespace, variable)
    if not service:
        return cluster.workload_named(gateway.namespace, variable) not in (None, gateway)
    if any(w.resource.kind == "statefulset" or engine(w) for w in service.backends):
        return False
    keys = {key for w in service.backends for key in cluster.graph.sources(w.entity.key, "calls")}
    entities = filter(None, map(cluster.graph.entities.get, keys))
    callers = filter(None, (cluster.workloads.get((e.namespace, e.name)) for e in entities))
    return not any(variable in dict(configured(cluster, w)) for w in callers if not is_gateway(w))


def _topic(route: Route) -> str:
    """The first part of a route's path that is not filler, such as `api` or `v1`."""
    return next(filter(gist, route.path.split("/")), "")


class _Table:
    """The routes of one gateway."""

    def __init__(self, cluster: Inspection, gateway: Entity, table: list[Route]) -> None:
        self._cluster, self._gateway, self._namespace = cluster, gateway, gateway.namespace
        self._routes = sorted(table, key=lambda route: (route.path, route.name, route.backend))
        self._leads = {r: resolve(cluster, self._namespace, r.backend.host) for r in table}
        self._reached = set(self._leads.values())
        # The Services that have a route named after them which also leads to them.
        self._served = {lead for r, lead in self._leads.items() if lead in self._owners(r)}
        self._by_path = {r: cluster.service_named(self._namespace, _topic(r)) for r in table}
        self._on_path = {
            lead for r, lead in self._leads.items() if lead and lead is self._by_path[r]
        }
        self._off_path = [
            r for r in table if _topic(r) and self._leads[r] not in {None, *self._on_path}
        ]
        self._hosts = {route.backend.host.partition(".")[0] for route in table}
        own = cluster.workloads.get((gateway.namespace, gateway.name))
        self._workload = own if gateway.kind == "workload" else None

    def findings(self) -> Iterator[Finding]:
        if self._cluster.collected("services", self._namespace):
            found = filter(None, map(self._judge, reversed(self._routes)))
            yield from {(f.entity.key, f.signal): f for f in found}.values()

    def _owners(self, route: Route) -> list[Service]:
        """The Services that a route's name and the first telling part of its path stand for."""
        hints = route.name, _topic(route)
        return list(filter(None, (self._cluster.service_named(self._namespace, h) for h in hints)))

    def _judge(self, route: Route) -> Finding | None:
        cluster, lead, owners = self._cluster, self._leads[route], self._owners(route)
        if lead and lead.refuses(route.backend.port):
            owner = lead if lead in owners or not owners else owners[0]
            problem = f"but Service {lead.name} offers port {', '.join(lead.ports)}"
            return self._misroute("route_misdirected", route, owner, problem)
        onward = (w for w in (lead.backends if lead else ()) if w.entity != self._gateway)
        if any(map(is_gateway, onward)) or self._stays_in_the_pod(route):
            return None
        if lead and lead in owners:
            return self._wrong_path(route, lead)
        if not owners and (stray := self._unregistered(route)):
            return stray
        stated = cluster.service_named(self._namespace, route.variable)
        unserved = [s for s in (*owners, stated) if s and s is not lead and s not in self._served]
        place = locate(cluster, self._namespace, route.backend.host)
        if route.backend.host in LOOPBACK or (place and cluster.lacks("services", *place)):
            # A workload with no Service may be found through a service registry.
            registered = place in cluster.workloads and self._gateway.kind == "workload"
            return None if registered and not unserved else self._dead_end(route, unserved)
        if not unserved or (lead and set(lead.backends) & set(unserved[0].backends)):
            return None
        # A path may well be served under another name. It is a fault where the other routes go by
        # name, where the backend's own setting names the Service, or where the route is new.
        owner = unserved[0]
        by_name = len(self._served) >= max(2, len(self._routes) / 2)
        new = self._is_new(route)
        sure = by_name or bool(
            lead and (owner is stated or (new and not fronts(cluster, lead, owner)))
        )
        signal = "route_misdirected" if sure else "route_doubtful"
        return self._misroute(signal, route, owner, f"not to {owner.name}")

    def _is_new(self, route: Route) -> bool:
        own = self._workload if self._workload and route.source is self._workload.resource else None
        edited = self._cluster.age(route.source.changed) < self._cluster.recent
        return edited or bool(own and is_rolled_out(self._cluster, own))

    def _stays_in_the_pod(self, route: Route) -> bool:
        own = self._workload
        if not own or route.backend.host not in LOOPBACK:
            return False
        return len(own.containers) > 1 or bool(own.port(route.backend.port))

    def _wrong_path(self, route: Route, lead: Service) -> Finding | None:
        """Its name and backend agree, but its path is another's, or is not the one expected."""
        if not _topic(route) or not self._is_new(route):
            return None
        if other := self._by_path[route]:
            if other in self._on_path or fronts(self._cluster, lead, other):
                return None
            return self._misroute("route_odd", route, other, f"not to {other.name}")
        slip = self._cluster.service_near(self._namespace, _topic(route)) is lead
        alone = self._off_path == [route] and len(self._on_path) > 2
        if lead in self._on_path or not (slip or alone):
            return None
        return self._misroute("route_odd", route, lead, "and no route has a path in its name")

    def _unregistered(self, route: Route) -> Finding | None:
        """A route in the name of an application that a registry finds, as it has no Service."""
        hints = route.name, _topic(route), route.variable
        named = (self._cluster.workload_named(self._namespace, hint) for hint in hints)
        owner = next(filter(None, named), None)
        if not owner or not self._workload or owner is self._workload or not self._is_new(route):
            return None
        if owner.services or not owner.serving or owner.name in self._hosts:
            return None
        return self._blame("route_odd", route, owner, f"not to {owner.name}")

    def _dead_end(self, route: Route, unserved: list[Service]) -> Finding | None:
        near = self._cluster.service_near(self._namespace, route.backend.host)
        if owner := next(iter(unserved), None if near in self._reached else near):
            return self._misroute("route_misdirected", route, owner, "which does not exist")
        if self._gateway.kind != "route":
            return None  # a gateway's file often lists applications that are not installed
        return route.source.finding(
            "route_backend_missing",
            self._gateway,
            f"{self._describe(route)}, which does not exist",
            time=route.source.changed,
            backend=route.backend.host,
            route_kind=route.source.kind,
        )

    def _describe(self, route: Route) -> str:
        what = route.path or route.name or "requests"
        return f"{self._gateway.name} sends {what} to {route.backend}"

    def _misroute(self, signal: str, route: Route, owner: Service, problem: str) -> Finding | None:
        return self._blame(signal, route, owner.backends[0], problem) if owner.backends else None

    def _blame(self, signal: str, route: Route, owner: Workload, problem: str) -> Finding:
        return route.source.finding(
            signal,
            owner.entity,
            f"{self._describe(route)}, {problem}",
            time=route.source.changed,
            gateway=self._gateway.name,
            backend=str(route.backend),
            routes=f"{route.source.kind}/{route.source.name}",
        )
