"""Addresses that name the right host, or none, in a form that their program is unlikely to take.

Whether a program needs a port or a scheme cannot be seen from outside. Its other addresses and its
previous revision show what it is used to.
"""

import re
from collections import Counter
from collections.abc import Iterator

from rca.detect.objects.changes import is_settled, previous_settings
from rca.detect.objects.gateways import is_gateway
from rca.detect.objects.inspection import Inspection
from rca.kube.addresses import (
    HOLDS_ADDRESS,
    Address,
    addresses,
    configured,
    parse_address,
    resolve,
    settings,
)
from rca.kube.finding import Finding
from rca.kube.resources import Workload

_HOST_AND_PORT = re.compile(r"[\w.-]+:\d+")
_USUAL_DOMAINS = ("cluster.local", "clusterset.local")


def check(cluster: Inspection) -> Iterator[Finding]:
    domains = Counter(
        _domain(address)
        for workload in cluster.workloads.values()
        for _, address in configured(cluster, workload)
    )
    for workload in cluster.workloads.values():
        if workload.pods and not is_gateway(workload) and not is_settled(cluster, workload):
            before = previous_settings(cluster, workload)
            yield from _misspelt(cluster, workload, before)
            yield from _foreign_domains(cluster, workload, before, domains)


def _domain(address: Address) -> str:
    return address.host.partition(".svc.")[2]


def _foreign_domains(
    cluster: Inspection, workload: Workload, before: dict[str, str], domains: Counter[str]
) -> Iterator[Finding]:
    """No object states the cluster's domain, so compare a changed address with the others."""
    known = {_domain(address) for _, address in addresses(before)}
    for variable, address in configured(cluster, workload):
        domain = _domain(address)
        if not domain or domain in (*known, *_USUAL_DOMAINS) or domains[domain] > 1:
            continue
        if variable in before or domains.keys() - {"", domain}:
            yield workload.shows(
                "address_odd",
                f"{variable} of {workload.name} ends in svc.{domain}, as no other address does",
                variable=variable,
                address=str(address),
            )


def _misspelt(cluster: Inspection, workload: Workload, before: dict[str, str]) -> Iterator[Finding]:
    for container in workload.containers:
        values = settings(cluster, workload.namespace, container)
        unread = {v.text("name") for v in container.spec.each("env") if v["valueFrom"]}
        for variable, value in sorted(values.items()):
            named = HOLDS_ADDRESS.search(variable)
            if not named or variable in unread or before.get(variable) == value:
                continue
            if f"{variable[: named.start()]}PORT" in values:
                continue
            service = cluster.service_named(workload.namespace, variable)
            alike = [v for k, v in values.items() if k != variable and k.endswith(named[0])]
            usual = [before[variable]] if variable in before else alike if service else []
            if not usual or not all(map(_HOST_AND_PORT.fullmatch, usual)):
                continue
            if flaw := _flaw(cluster, workload.namespace, value):
                address = str(parse_address(value) or "no address")
                yield workload.shows(
                    "address_odd",
                    f"{variable} of {workload.name} {flaw}, where host:port is usual for it",
                    variable=variable,
                    address=address,
                )


def _flaw(cluster: Inspection, namespace: str, value: str) -> str:
    """The value itself is never quoted: it may hold a password."""
    if not value:
        return "is empty"
    if re.fullmatch(r"[\w.-]+:[a-z]*|0\.0\.0\.0:\d+|:\d+", value):
        return "lacks a usable host or port"
    address = parse_address(value)
    service = resolve(cluster, namespace, address.host) if address else None
    if not address or not service:
        return ""
    if not address.port and not {"80", "443"} & set(service.ports):
        return f"has no port, though Service {service.name} offers {', '.join(service.ports)}"
    return "begins with a scheme" if value.startswith(("http://", "https://")) else ""
