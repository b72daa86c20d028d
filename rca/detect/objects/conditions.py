"""What any object says is wrong with it, custom resources included, in its status."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from rca.detect.objects import nodes
from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.resources import Resource
from rca.state import Entity

# Kinds that have a check of their own, or no status that tells of a fault.
_JUDGED = {
    *("pods", "nodes", "events", "deployments", "replicasets", "statefulsets", "daemonsets"),
    *("jobs", "cronjobs", "poddisruptionbudgets", "persistentvolumeclaims", "directpvdrives"),
    *("directpvvolumes", "configmaps", "secrets", "services", "endpoints", "endpointslices"),
}
_WELL = re.compile(r"Ready|Available|Healthy|Synced|Accepted|Programmed|ResolvedRefs|ScalingActive")
_UNWELL = re.compile(r"Degraded|Failed|Stalled|\w*(Failure|Remaining)")
_ON_PURPOSE = ("ScalingDisabled", "Suspended", "Paused")


def check(cluster: Inspection) -> Iterator[Finding]:
    for plural in sorted(cluster.kinds - _JUDGED):
        for resource in cluster.all(plural).values():
            complaints = [*_conditions(cluster, resource), *_error_fields(resource.get("status"))]
            if complaints and (entity := _concerns(cluster, resource)):
                said = "; ".join(dict.fromkeys(text for text, _ in complaints))
                yield resource.finding(
                    "object_unwell",
                    entity,
                    f"{resource.text('kind') or resource.kind} {resource.name} reports a fault",
                    raw=said,
                    time=min(filter(None, (time for _, time in complaints)), default=None),
                )


def _conditions(cluster: Inspection, resource: Resource) -> Iterator[tuple[str, datetime | None]]:
    # A Gateway API route has conditions for each Gateway that it is attached to.
    of_parents = (
        c for parent in resource.each("status.parents") for c in parent.each("conditions")
    )
    for condition in (*resource.each("status.conditions"), *of_parents):
        pattern = _UNWELL if condition.text("status") == "True" else _WELL
        since = condition.time("lastTransitionTime")
        if (
            pattern.fullmatch(condition.text("type"))
            and condition.text("status") != "Unknown"
            and condition.text("message")
            and condition.text("reason") not in _ON_PURPOSE
            and cluster.age(since) > cluster.grace / 2
        ):
            yield condition.text("message"), since


def _error_fields(status: Any, depth: int = 4) -> Iterator[tuple[str, None]]:
    for key, value in status.items() if isinstance(status, dict) and depth else ():
        if key in ("error", "errorMessage", "failureMessage") and isinstance(value, str) and value:
            yield value, None
        yield from _error_fields(value, depth - 1)


def _concerns(cluster: Inspection, resource: Resource) -> Entity | None:
    """The node, workload or namespace whose health it bears on."""
    namespace, name = resource.namespace, resource.name
    if resource.kind == "namespace":
        return Entity(kind="namespace", name=name)
    if not namespace:
        node = resource.text("spec.nodeName") or name
        return nodes.entity(node) if ("", node) in cluster.all("nodes") else None
    return next((workload.entity for workload in cluster.served_by(resource)), None)
