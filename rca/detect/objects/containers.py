"""Containers that exit, or cannot be started."""

from collections.abc import Iterator

from rca.detect.objects.inspection import Inspection
from rca.kube.fields import quantity
from rca.kube.finding import Finding
from rca.kube.resources import Container, Pod

# The runtime's own init process runs inside the limit, and needs about this much.
_LEAST_MEMORY = 12 * 2**20
_CANNOT_START = ("CreateContainerError", "CreateContainerConfigError", "RunContainerError")
_DATA_VOLUMES = ("persistentVolumeClaim", "hostPath", "emptyDir", "nfs", "ephemeral", "csi")


def check(cluster: Inspection) -> Iterator[Finding]:
    for pod in cluster.live_pods:
        for container in pod.containers:
            yield from _memory(cluster, pod, container)
            if cluster.failing(container):
                yield _crash(pod, container)
                yield from _volumes(pod, container)
            if container.waiting in _CANNOT_START or (
                cluster.failing(container) and container.ended.text("reason") == "StartError"
            ):
                yield _start_failure(cluster, pod, container)


def _crash(pod: Pod, container: Container) -> Finding:
    ended = container.ended
    how = f"code {ended.number('exitCode')} ({ended.text('reason')})" if ended else "an error"
    return pod.shows(
        "init_container_failing" if container.init else "container_crashing",
        f"Container {container.name} of pod {pod.name} exited with {how} and has been restarted "
        f"{container.restarts} times",
        raw=ended.text("message"),
        time=pod.condition("Ready").time("lastTransitionTime") or ended.time("finishedAt"),
        container=container.name,
    )


def _start_failure(cluster: Inspection, pod: Pod, container: Container) -> Finding:
    messages = (
        container.ended.text("message"),
        container.status.text("state.waiting.message"),
        *(event.message for event in cluster.events(pod, "Failed") if event.names(container.name)),
    )
    return pod.shows(
        "container_cannot_start",
        f"The runtime cannot start container {container.name} of pod {pod.name}",
        raw=next(filter(None, messages), ""),
        time=pod.created,
        container=container.name,
    )


def _memory(cluster: Inspection, pod: Pod, container: Container) -> Iterator[Finding]:
    limit = container.spec.text("resources.limits.memory")
    finished = container.ended.time("finishedAt")
    subject = f"Container {container.name} of pod {pod.name}"
    stuck = cluster.failing(container) or container.waiting == "ContainerCreating"
    if container.ended.text("reason") == "OOMKilled" and (
        stuck or cluster.age(finished) < cluster.current
    ):
        signal = "container_oom_killed" if limit else "container_oom_killed_unlimited"
        summary = f"{subject} was OOM-killed; its memory limit is {limit or 'not set'}"
        yield pod.shows(signal, summary, time=finished, container=container.name, limit=limit)
    elif stuck and limit:
        events = cluster.events(pod, "Failed", "FailedCreatePodSandBox")
        texts = [container.ended.text("message"), *(event.message for event in events)]
        killed = [t for t in texts if "container_oom_killed" in cluster.signals("Failed", t)]
        if killed or (quantity(limit) < _LEAST_MEMORY and cluster.troubled(pod)):
            yield pod.shows(
                "container_oom_killed",
                f"{subject} cannot start within its memory limit of {limit}",
                raw=killed[0] if killed else "",
                time=pod.created,
                container=container.name,
                limit=limit,
            )


def _volumes(pod: Pod, container: Container) -> Iterator[Finding]:
    """What a failing container keeps its data on, to set beside file errors in its log."""
    kinds = {
        volume.text("name"): kind
        for volume in pod.each("spec.volumes")
        for kind in _DATA_VOLUMES
        if kind in volume.data
    }
    user = container.spec.text("securityContext.runAsUser") or pod.text(
        "spec.securityContext.runAsUser"
    )
    for mount in sorted(container.spec.each("volumeMounts"), key=lambda m: m.text("mountPath")):
        if kind := kinds.get(mount.text("name")):
            path, read_only = mount.text("mountPath"), mount.get("readOnly")
            yield pod.shows(
                "fails_with_read_only_volume" if read_only else "fails_with_volume",
                f"Container {container.name} of pod {pod.name} runs as "
                f"{f'user {user}' if user else 'the user of its image'} and mounts a {kind} volume "
                f"{'read-only ' if read_only else ''}at {path}",
                container=container.name,
                path=path,
            )
