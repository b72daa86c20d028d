"""Whether a workload was rolled out lately, for checks that trust what has long run well."""

from rca.detect.objects.inspection import Inspection
from rca.kube.addresses import settings
from rca.kube.resources import Resource, Workload, containers_of


def revisions(workload: Workload) -> list[Resource]:
    """A Deployment's ReplicaSets, oldest first. A rollback renumbers an old one."""

    def number(child: Resource) -> int:
        text = child.table("metadata.annotations").get("deployment.kubernetes.io/revision", "")
        return int(text) if text.isdecimal() else 0

    return sorted((c for c in workload.children if c.kind == "replicaset"), key=number)


def previous_settings(cluster: Inspection, workload: Workload) -> dict[str, str]:
    """Its environment before a recent rollout; empty if there was none."""
    if not is_rolled_out(cluster, workload):
        return {}
    containers = containers_of(revisions(workload)[-2]["spec.template.spec"])
    found = (settings(cluster, workload.namespace, container) for container in containers)
    return {name: value for values in found for name, value in values.items()}


def is_rolled_out(cluster: Inspection, workload: Workload) -> bool:
    history = revisions(workload)
    return len(history) > 1 and cluster.age(history[-1].created) <= cluster.recent


def is_settled(cluster: Inspection, workload: Workload) -> bool:
    """It has been running well as it is for a long time."""
    times = (workload.resource.changed, *(pod.created for pod in workload.pods))
    return min(map(cluster.age, times)) > cluster.recent and not any(
        map(cluster.troubled, workload.pods)
    )
