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
from rca.detect.objects.names import alike, gist
from rca.detect.objects.resources import Service, Workload
from rca.detect.objects.routes import Route
from rca.state import Entity

_GATEWAY = re.compile(r"(?i)gateway|ingress|\b(envoy|kong|traefik|haproxy|zuul|apisix)\b")


def is_gateway(workload: Workload) -> bool:
    images = (c.spec.text("image").rpartition("/")[2] for c in workload.containers)
    return bool(_GATEWAY.search(workload.name)) or (
        bool(workload.containers) and all(map(_GATEWAY.search, images))
    )


def check(cluster: Inspection) -> Iterator[Finding]:
    for table in routes.declared(cluster):
        if table:
            source = table[0].source
            gateway = Entity(kind="route", name=source.name, namespace=source.namespace)
            yield from _table(cluster, gateway, table)
    for workload in cluster.workloads.values():
        if not workload.desired:
            continue
        table = list(routes.of_workload(cluster, workload))
        if is_gateway(workload):
            # Its routes may be built into its image, with only the backends set from outside.
            used = {route.variable for route in table}
            table += (
                Route(workload.resource, variable, "", address, variable)
                for variable, address in configured(cluster, workload)
                if variable not in used and cluster.directory(workload.namespace).named_by(variable)
            )
        yield from _table(cluster, workload.entity, table)


def _table(cluster: Inspection, gateway: Entity, table: list[Route]) -> Iterator[Finding]:
    namespace = gateway.namespace
    if not table or not cluster.collected("services", namespace):
        return
    leads = {route: resolve(cluster, namespace, route.backend.host) for route in table}
    owners = {route: _owners(cluster, namespace, route) for route in table}
    sound = {lead for route, lead in leads.items() if lead in owners[route]}
    blamed = set()
    for route in sorted(table, key=lambda route: (route.path, route.name, route.backend)):
        lead = leads[route]
        place = locate(cluster, namespace, route.backend.host)
        dead = lead is None and place is not None and cluster.lacks("services", *place)
        if lead and lead.refuses(route.backend.port):
            owner = lead if lead in owners[route] or not owners[route] else owners[route][0]
            problem = f"but Service {lead.name} offers port {', '.join(lead.ports)}"
            yield from _misroute("route_misdirected", gateway, route, owner, problem)
            continue
        if lead and (lead in owners[route] or any(map(is_gateway, lead.backends))):
            continue
        if dead and place and (bare := cluster.workloads.get(place)) and not bare.services:
            continue  # the route is right, and may find the pods through a service registry
        hinted = [*owners[route], *_named(cluster, namespace, route.variable)]
        if dead and not hinted:
            listed = cluster.within("services", namespace)
            near = (s.name for s in listed if alike(s.name, route.backend.host))
            hinted = [cluster.services[namespace, name] for name in near]
            hinted = [service for service in hinted if service not in leads.values()]
        owner = next((s for s in hinted if s not in sound and s is not lead), None)
        if (
            owner
            and owner not in blamed
            and not (lead and set(lead.backends) & set(owner.backends))
        ):
            blamed.add(owner)
            # A path may well be served under another name. It is a fault where the backend is
            # missing, the gateway's other routes go by name, or the route is new.
            by_name = len(sound) >= max(2, len(table) / 2)
            new = (
                lead
                and cluster.age(route.source.changed) < RECENT
                and not _fronts(cluster, lead, owner)
            )
            signal = "route_misdirected" if dead or (lead and by_name) or new else "route_doubtful"
            problem = "which does not exist" if dead else f"not to {owner.name}"
            yield from _misroute(signal, gateway, route, owner, problem)
        elif dead and gateway.kind == "route":
            yield route.source.finding(
                "route_backend_missing",
                gateway,
                f"{_describe(gateway, route)}, which does not exist",
                time=route.source.changed,
                backend=route.backend.host,
                route_kind=route.source.kind,
            )


def _named(cluster: Inspection, namespace: str, hint: str) -> list[Service]:
    service = cluster.services.get((namespace, cluster.directory(namespace).named_by(hint)))
    return [service] if service else []


def _owners(cluster: Inspection, namespace: str, route: Route) -> list[Service]:
    """The Services that a route's name and the first telling part of its path stand for."""
    segment = next(filter(gist, route.path.split("/")), "")
    return [*_named(cluster, namespace, route.name), *_named(cluster, namespace, segment)]


def _fronts(cluster: Inspection, front: Service, back: Service) -> bool:
    called = {key for w in front.backends for key in cluster.graph.targets(w.entity.key, "calls")}
    return any(workload.entity.key in called for workload in back.backends)


def _describe(gateway: Entity, route: Route) -> str:
    return f"{gateway.name} sends {route.path or route.name or 'requests'} to {route.backend}"


def _misroute(
    signal: str, gateway: Entity, route: Route, owner: Service, problem: str
) -> Iterator[Finding]:
    for workload in owner.backends[:1]:
        yield route.source.finding(
            signal,
            workload.entity,
            f"{_describe(gateway, route)}, {problem}",
            time=route.source.changed,
            gateway=gateway.name,
            backend=str(route.backend),
            routes=f"{route.source.kind}/{route.source.name}",
        )
