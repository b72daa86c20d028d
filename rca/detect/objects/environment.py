"""Addresses in a workload's environment that do not lead to the service they are for.

Optional features often point at services that were never installed, so a dead address is a fault
only when something says where it should lead: the variable's name, the same variable in another
workload or in the previous revision, or a Service whose name is one slip away.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rca.detect.objects.changes import is_rolled_out, is_settled, previous_settings
from rca.detect.objects.gateways import fronts, is_gateway, routes_of
from rca.detect.objects.inspection import Inspection
from rca.kube.addresses import LOOPBACK, Address, addresses, configured, locate, resolve
from rca.kube.databases import engine
from rca.kube.finding import Finding
from rca.kube.names import gist, words
from rca.kube.resources import Service, Workload

# Names and addresses that are reserved, or that only the cluster's own DNS could know.
_NOWHERE = re.compile(r"\.invalid$|\.svc\.|^(192\.0\.2|198\.51\.100|203\.0\.113)\.\d+$")


class Setting(NamedTuple):
    workload: Workload
    variable: str
    address: Address
    service: Service | None  # where it leads
    named: Service | None  # the Service that the variable is named after
    settled: bool  # the workload has been running well with it for a long time

    @property
    def works(self) -> bool:
        return self.service is not None and not self.service.refuses(self.address.port)

    def shows(self, signal: str, problem: str) -> Finding:
        return self.workload.shows(
            "address_doubtful" if self.settled and signal.endswith(("_wrong", "_odd")) else signal,
            f"{self.workload.name} has {self.variable}={self.address}, {problem}",
            variable=self.variable,
            address=str(self.address),
        )


def check(cluster: Inspection) -> Iterator[Finding]:
    found = [
        setting
        for workload in cluster.workloads.values()
        if workload.desired and cluster.collected("services", workload.namespace)
        for setting in _settings(cluster, workload)
    ]
    callers = defaultdict(list)
    agreed = defaultdict(set)
    for setting in found:
        callers[setting.service].append(setting)
        if setting.service and setting.works:
            agreed[setting.workload.namespace, setting.variable].add(setting.service)
    for setting in found:
        workload, service = setting.workload, setting.service
        elsewhere = agreed[workload.namespace, setting.variable]
        if service is None:
            yield from _dead(cluster, setting, elsewhere)
        elif setting.works:
            yield from _misdirected(cluster, setting, service, elsewhere)
        else:
            yield _wrong_port(setting, service, callers[service])


def _settings(cluster: Inspection, workload: Workload) -> Iterator[Setting]:
    """Its addresses, except those of routes: a wrong route is blamed on what loses its requests."""
    pairs, namespace = configured(cluster, workload), workload.namespace
    routed = {route.backend.host for route in routes_of(cluster, workload)} if pairs else ()
    settled = is_settled(cluster, workload)
    for variable, address in pairs:
        if address.host not in routed:
            service = resolve(cluster, namespace, address.host)
            named = cluster.service_named(namespace, variable)
            yield Setting(workload, variable, address, service, named, settled)


def _previous(cluster: Inspection, setting: Setting) -> Service | None:
    """Where the variable led before a recent rollout."""
    for variable, address in addresses(previous_settings(cluster, setting.workload)):
        if variable == setting.variable:
            return resolve(cluster, setting.workload.namespace, address.host)
    return None


def _is_new(cluster: Inspection, setting: Setting) -> bool:
    """The address was set by a recent rollout."""
    before = addresses(previous_settings(cluster, setting.workload))
    known = any(address.host == setting.address.host for _, address in before)
    return is_rolled_out(cluster, setting.workload) and not known


def _wrong_port(setting: Setting, service: Service, callers: list[Setting]) -> Finding:
    offers = f"but Service {service.name} offers port {', '.join(service.ports)}"
    unanimous = len({caller.address.port for caller in callers}) == 1
    if unanimous and len({caller.workload for caller in callers}) > 1 and service.backends:
        return service.finding(
            "service_port_unexpected",
            service.backends[0].entity,
            f"Every caller of {service.name} uses port {setting.address.port}, {offers}",
            service=service.name,
            port=setting.address.port,
        )
    database = any((known := engine(w)) and not known.cache for w in service.backends)
    return setting.shows("database_port_wrong" if database else "address_wrong", offers)


def _misdirected(
    cluster: Inspection, setting: Setting, service: Service, elsewhere: set[Service]
) -> Iterator[Finding]:
    """It works, but the variable is named after one Service and leads to another's pods."""
    named = setting.named
    if not named or not service.backends or set(named.backends) & set(service.backends):
        return
    if service.namespace != named.namespace or any(map(is_gateway, service.backends)):
        return
    if gist(setting.variable) in gist(service.name) or setting.workload in named.backends:
        return
    # A proxy in front of the named Service is the right place to go.
    if named not in elsewhere and fronts(cluster, service, named):
        yield setting.shows("address_doubtful", f"though it is named after {named.name}")
    else:
        yield setting.shows("address_wrong", f"which is not {named.name}, the Service it names")


def _dead(cluster: Inspection, setting: Setting, elsewhere: set[Service]) -> Iterator[Finding]:
    workload, (host, port) = setting.workload, setting.address
    place = locate(cluster, workload.namespace, host)
    if host in LOOPBACK:
        if not port or workload.port(port) or len(workload.containers) > 1:
            return
        certain, problem = True, "where nothing in its pod listens"
    elif place and (cluster.lacks("services", *place) or cluster.lacks("namespaces", "", place[0])):
        if (owner := cluster.workloads.get(place)) and not owner.services:
            yield owner.shows(
                "service_missing",
                f"{workload.name} calls {setting.address}, and {owner.name} has no Service",
                service=host,
            )
            return
        certain, problem = True, "a name that no Service has"
    elif _NOWHERE.search(host) and not place:
        certain, problem = True, "which cannot lead anywhere"
    elif cluster.graph.find(host):
        return
    else:
        certain, problem = False, "which is not known in the cluster"
    meant = _meant(cluster, setting, elsewhere)
    if meant and workload not in meant.backends:
        problem += f"; Service {meant.name} serves port {', '.join(meant.ports)}"
        signal = "address_wrong" if certain else _outside(setting, meant, elsewhere)
        yield setting.shows(signal, problem)
    elif certain and host not in LOOPBACK:
        yield setting.shows("address_odd" if _is_new(cluster, setting) else "address_dead", problem)


def _outside(setting: Setting, meant: Service, elsewhere: set[Service]) -> str:
    """An outside address may be a managed service, or the public name of one in the cluster."""
    port = setting.address.port
    if port in ("80", "443") and not setting.address.numeric:
        return "address_doubtful"
    if meant in elsewhere:
        return "address_doubtful" if any(map(engine, meant.backends)) else "address_wrong"
    return "address_odd" if port in meant.ports else "address_doubtful"


def _meant(cluster: Inspection, setting: Setting, elsewhere: set[Service]) -> Service | None:
    """The Service that an address which leads nowhere was meant for."""
    namespace, (host, port) = setting.workload.namespace, setting.address
    meant = setting.named or _previous(cluster, setting)
    meant = meant or min(elsewhere, key=lambda service: service.name, default=None)
    if meant:
        return meant
    # A similar name counts only if a second name, or the port, points to the same Service.
    by_host = cluster.service_near(namespace, host.partition(".")[0])
    by_variable = cluster.service_near(namespace, "".join(words(setting.variable)[:1]))
    if by_host and (by_host is by_variable or not port):
        return by_host
    return next((near for near in (by_host, by_variable) if near and port in near.ports), None)
