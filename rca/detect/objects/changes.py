"""What was changed lately: a workload's template, or a ConfigMap that it reads."""

from collections.abc import Iterator

from rca.detect.objects.inspection import GRACE, RECENT, Inspection
from rca.kube.addresses import mounted_configs, settings
from rca.kube.fields import Fields
from rca.kube.finding import Finding
from rca.kube.resources import Resource, Workload, containers_of


def check(cluster: Inspection) -> Iterator[Finding]:
    for workload in cluster.workloads.values():
        yield from _rollout(cluster, workload)
        yield from _configuration(cluster, workload)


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
    return len(history) > 1 and cluster.age(history[-1].created) <= RECENT


def is_settled(cluster: Inspection, workload: Workload) -> bool:
    """It has been running well as it is for a long time."""
    times = (workload.resource.changed, *(pod.created for pod in workload.pods))
    return min(map(cluster.age, times)) > RECENT and not any(map(cluster.troubled, workload.pods))


def _rollout(cluster: Inspection, workload: Workload) -> Iterator[Finding]:
    history = revisions(workload)
    if len(history) < 2:
        return
    old, new = history[-2:]
    unfinished = old.number("spec.replicas") > 0
    changes = list(_differences(old["spec.template.spec"], new["spec.template.spec"]))
    if changes and (unfinished or cluster.age(new.created) < RECENT):
        change = "; ".join(changes[:4])
        summary = f"The latest rollout of {workload.name} changed {change}"
        yield workload.shows("rolled_out", summary, time=new.created, change=change)


def _differences(old: Fields, new: Fields) -> Iterator[str]:
    """Of variables only the names are given: a value may be a secret."""
    before = {container.name: container.spec for container in containers_of(old)}
    for container in containers_of(new):
        was, now = before.get(container.name), container.spec
        if was is None:
            yield f"the containers, adding {container.name}"
            continue
        for key in _changed(was, now):
            if key == "image":
                yield f"the image from {was.text('image')} to {now.text('image')}"
            elif key == "env":
                values = (
                    Fields({v.text("name"): v.data for v in c.each("env")}) for c in (was, now)
                )
                yield from (f"variable {name}" for name in _changed(*values))
            else:
                yield f"{key} of container {container.name}"
    yield from (key for key in _changed(old, new) if key not in ("containers", "initContainers"))


def _changed(old: Fields, new: Fields) -> list[str]:
    return sorted(key for key in old.data | new.data if old.data.get(key) != new.data.get(key))


def _configuration(cluster: Inspection, workload: Workload) -> Iterator[Finding]:
    read: dict[str, Resource] = {}
    for container in workload.containers:
        read |= {config.name: config for config in mounted_configs(cluster, workload, container)}
        names = [source.text("configMapRef.name") for source in container.spec.each("envFrom")]
        names += (v.text("valueFrom.configMapKeyRef.name") for v in container.spec.each("env"))
        for name in names:
            if config := cluster.all("configmaps").get((workload.namespace, name)):
                read[name] = config
    for name, config in sorted(read.items()):
        age = cluster.age(config.changed)
        if config.changed and age < min(RECENT, cluster.age(config.created) - GRACE):
            summary = f"ConfigMap {name}, which {workload.name} reads, was edited {age:.0f} s ago"
            yield workload.shows("config_edited", summary, time=config.changed, source=name)
