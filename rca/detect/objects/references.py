"""Secrets and ConfigMaps that a pod needs and that are not there."""

from collections.abc import Iterator

from rca.detect.objects.inspection import Inspection
from rca.kube.fields import Fields
from rca.kube.finding import Finding
from rca.kube.resources import Pod

_SIGNALS = {"secret": "secret_missing", "configMap": "configmap_missing"}
_TITLES = {"secret": "Secret", "configMap": "ConfigMap"}


def check(cluster: Inspection) -> Iterator[Finding]:
    """A running container has already read its Secrets and ConfigMaps, so skip those."""
    for pod in cluster.live_pods:
        waits = {container.waiting for container in pod.containers}
        if "CreateContainerConfigError" in waits or (
            waits & {"ContainerCreating", "PodInitializing"} and cluster.troubled(pod)
        ):
            yield from _listed(cluster, pod)
            yield from _reported(cluster, pod)


def _listed(cluster: Inspection, pod: Pod) -> Iterator[Finding]:
    for kind, name, key in sorted(set(_references(pod))):
        plural = f"{kind.lower()}s"
        source = cluster.all(plural).get((pod.namespace, name))
        keys = {*source.table("data"), *source.table("binaryData")} if source else set()
        if cluster.lacks(plural, pod.namespace, name):
            problem = "does not exist"
        elif key and keys and key not in keys:  # a list of Secrets may come without their keys
            problem = f"has no key {key}"
        else:
            continue
        summary = f"Pod {pod.name} needs {_TITLES[kind]} {name}, which {problem}"
        yield pod.shows(
            _SIGNALS[kind],
            summary,
            time=pod.created,
            source=name,
            gap=f"key {key}" if source else "",
        )


def _references(pod: Pod) -> Iterator[tuple[str, str, str]]:
    """The kind, name and key, if any, of everything that the pod cannot start without."""
    for kind in _SIGNALS:
        found: list[Fields] = []
        for container in pod.containers:
            found += (source[f"{kind}Ref"] for source in container.spec.each("envFrom"))
            found += (
                variable[f"valueFrom.{kind}KeyRef"] for variable in container.spec.each("env")
            )
        # A projected volume is left out: every pod has one, for the cluster's own certificate.
        found += (volume[kind] for volume in pod.each("spec.volumes"))
        for reference in found:
            name = reference.text("name") or reference.text("secretName")
            if name and not reference.get("optional"):
                yield kind, name, reference.text("key")


def _reported(cluster: Inspection, pod: Pod) -> Iterator[Finding]:
    """What the kubelet reports as missing; Secrets and ConfigMaps may not have been listed."""
    messages = [container.status.text("state.waiting.message") for container in pod.containers]
    if "CreateContainerConfigError" in {container.waiting for container in pod.containers}:
        messages += (event.message for event in cluster.events(pod, "Failed")[:1])
    elif not any(
        container.status["state.terminated"] or container.started for container in pod.containers
    ):
        messages += (event.message for event in cluster.events(pod, "FailedMount")[:2])
    kinds = {signal: kind for kind, signal in _SIGNALS.items()}
    for message in dict.fromkeys(messages):
        for signal, facts in cluster.signals("Failed", message).items():
            if signal in kinds:
                source = facts["source"]
                summary = f"Pod {pod.name} cannot read {_TITLES[kinds[signal]]} {source}"
                yield pod.shows(signal, summary, raw=message, time=pod.created, **facts)
