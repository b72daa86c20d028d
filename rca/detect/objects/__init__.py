"""Kubernetes API objects, turned into a topology and findings."""

from collections.abc import Callable, Iterable
from datetime import datetime

from rca.catalog import Catalog
from rca.detect.objects import (
    admission,
    bystanders,
    changes,
    claims,
    components,
    containers,
    directpv,
    dns,
    environment,
    gateways,
    images,
    nodes,
    pods,
    policies,
    probes,
    references,
    scheduling,
    services,
    sidecars,
    spelling,
    warnings,
    workloads,
)
from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.graph import Graph
from rca.state.raw import Objects

CHECKS: tuple[Callable[[Inspection], Iterable[Finding]], ...] = (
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
    changes.check,
    services.check,
    environment.check,
    spelling.check,
    gateways.check,
    dns.check,
    policies.check,
    directpv.check,
)


def check_objects(
    objects: Objects, graph: Graph, now: datetime, catalog: Catalog, namespace: str = ""
) -> list[Finding]:
    """What the objects show at `now`, as it bears on `namespace` if one is given.

    `add_topology` has been called on `graph`.
    """
    cluster = Inspection(objects, graph, now, catalog)
    found = [finding for check in CHECKS for finding in check(cluster)]
    found = [*found, *warnings.remaining(cluster, found)]
    return list(bystanders.set_aside(cluster, found, namespace))
