"""Routes that send an application's requests somewhere else, or nowhere.

A route says whose requests it carries by its name and its path. The application that loses them is
blamed, as that is what its users see fail.
"""

import re
from collections.abc import Iterator

from rca.detect.finding import Finding
from rca.detect.objects import routes
from rca.detect.objects.addresses import configured, locate, resolve
from rca.detect.objects.cluster import RECENT, Inspection
from rca.detect.objects.names import gist
from rca.detect.objects.resources import Service, Workload
from rca.detect.objects.routes import Route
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
            if variable not in used and cluster.service_named(workload.namespace, variable)
        )
    return table


class _Table:
    """The routes of one gateway."""

    def __init__(self, cluster: Inspection, gateway: Entity, table: list[Route]) -> None:
        self._cluster, self._gateway, self._namespace = cluster, gateway, gateway.namespace
        self._routes = sorted(table, key=lambda route: (route.path, route.name, route.backend))
        self._leads = {r: resolve(cluster, self._namespace, r.backend.host) for r in table}
        self._reached = set(self._leads.values())
        # The Services that get their requests by a route in their own name.
        self._served = {lead for r, lead in self._leads.items() if lead in self._owners(r)}

    def findings(self) -> Iterator[Finding]:
        if self._cluster.collected("services", self._namespace):
            found = filter(None, map(self._judge, reversed(self._routes)))
            yield from {(f.entity.key, f.signal): f for f in found}.values()

    def _owners(self, route: Route) -> list[Service]:
        """The Services that a route's name and the first telling part of its path stand for."""
        hints = route.name, next(filter(gist, route.path.split("/")), "")
        return list(filter(None, (self._cluster.service_named(self._namespace, h) for h in hints)))

    def _judge(self, route: Route) -> Finding | None:
        cluster, lead, owners = self._cluster, self._leads[route], self._owners(route)
        if lead and lead.refuses(route.backend.port):
            owner = lead if lead in owners or not owners else owners[0]
            problem = f"but Service {lead.name} offers port {', '.join(lead.ports)}"
            return self._misroute("route_misdirected", route, owner, problem)
        onward = (w for w in (lead.backends if lead else ()) if w.entity != self._gateway)
        if lead in owners or any(map(is_gateway, onward)):
            return None
        stated = cluster.service_named(self._namespace, route.variable)
        unserved = [s for s in (*owners, stated) if s and s is not lead and s not in self._served]
        place = locate(cluster, self._namespace, route.backend.host)
        if place and cluster.lacks("services", *place):
            # A workload with no Service may be found through a service registry.
            registered = place in cluster.workloads and self._gateway.kind == "workload"
            return None if registered and not unserved else self._dead_end(route, unserved)
        if not unserved or (lead and set(lead.backends) & set(unserved[0].backends)):
            return None
        # A path may well be served under another name. It is a fault where the other routes go by
        # name, where the backend's own setting names the Service, or where the route is new.
        owner = unserved[0]
        by_name = len(self._served) >= max(2, len(self._routes) / 2)
        new = cluster.age(route.source.changed) < RECENT
        sure = by_name or bool(
            lead and (owner is stated or (new and not fronts(cluster, lead, owner)))
        )
        signal = "route_misdirected" if sure else "route_doubtful"
        return self._misroute(signal, route, owner, f"not to {owner.name}")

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
        if not owner.backends:
            return None
        return route.source.finding(
            signal,
            owner.backends[0].entity,
            f"{self._describe(route)}, {problem}",
            time=route.source.changed,
            gateway=self._gateway.name,
            backend=str(route.backend),
            routes=f"{route.source.kind}/{route.source.name}",
        )
