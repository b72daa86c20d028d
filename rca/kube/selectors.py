"""Which workload a Service was meant for, when its selector misses the pods."""

from rca.kube.cluster import Cluster
from rca.kube.names import Directory
from rca.kube.resources import Service, Workload


def meant_for(cluster: Cluster) -> dict[Service, Workload]:
    """For each Service that misses its pods, their workload. An orphaned Service is left out."""
    unexposed: dict[str, list[str]] = {namespace: [] for namespace, _ in cluster.services}
    for workload in cluster.workloads.values():
        if workload.pods and not workload.services:
            unexposed.setdefault(workload.namespace, []).append(workload.name)
    directories = {namespace: Directory(names) for namespace, names in unexposed.items()}
    found = {}
    for service in cluster.services.values():
        namesake = cluster.workloads.get((service.namespace, service.name))
        if not service.selector or namesake in service.backends:
            continue
        if service.backends:
            # Its selector was copied from another Service, which is named after the pods it finds.
            borrowed = all(w.name in {s.name for s in w.services} for w in service.backends)
            meant = namesake if borrowed and namesake and not namesake.services else None
        else:
            meant = namesake or _resembled(cluster, service, directories[service.namespace])
        if meant and not _by_role(service, meant):
            found[service] = meant
    return found


def _resembled(cluster: Cluster, service: Service, unexposed: Directory) -> Workload | None:
    """The workload with no Service that it nearly names, if that has its port."""
    for hint in (service.name, *sorted(service.selector.values())):
        workload = cluster.workloads.get((service.namespace, unexposed.near(hint)))
        if workload and any(workload.port(target) for _, target in service.targets):
            return workload
    return None


def _by_role(service: Service, workload: Workload) -> bool:
    """It selects by a label that pods take on as they run, such as the leader's."""
    template = workload.template.table("metadata.labels")
    unmatched = {key for key, value in service.selector.items() if template.get(key) != value}
    unmatched -= {"pod-template-hash", "controller-revision-hash"}
    return bool(unmatched) and all(
        any(pod.labels.get(key) != template.get(key) for pod in workload.pods) for key in unmatched
    )
