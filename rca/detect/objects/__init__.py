"""Kubernetes API objects, turned into findings."""

from collections.abc import Callable, Iterable

from rca.detect.objects import (
    admission,
    claims,
    components,
    conditions,
    containers,
    cronjobs,
    dns,
    environment,
    gateways,
    images,
    nodes,
    past,
    pods,
    policies,
    probes,
    references,
    rules,
    scheduling,
    services,
    sidecars,
    spelling,
    warnings,
    workloads,
)
from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding

CHECKS: tuple[Callable[[Inspection], Iterable[Finding]], ...] = (
    rules.check,
    nodes.check,
    components.check,
    admission.check,
    scheduling.check,
    claims.check,
    images.check,
    references.check,
    containers.check,
    sidecars.check,
    probes.check,
    pods.check,
    workloads.check,
    cronjobs.check,
    services.check,
    environment.check,
    spelling.check,
    gateways.check,
    dns.check,
    policies.check,
    conditions.check,
    past.check,
)


def check_objects(cluster: Inspection) -> list[Finding]:
    found = [finding for check in CHECKS for finding in check(cluster)]
    return [*found, *warnings.remaining(cluster, found)]
