"""Images that cannot be pulled."""

from collections.abc import Iterator

from rca.detect.objects.inspection import Inspection
from rca.kube.finding import Finding
from rca.kube.resources import Container, Pod

_WAITING = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
_HUB = ("docker.io", "index.docker.io", "registry-1.docker.io")


def check(cluster: Inspection) -> Iterator[Finding]:
    for pod in cluster.live_pods:
        for container in pod.containers:
            if container.waiting in _WAITING:
                yield from _pull(cluster, pod, container)


def _pull(cluster: Inspection, pod: Pod, container: Container) -> Iterator[Finding]:
    image = container.spec.text("image") or container.status.text("image")
    registry, path = _split(image)
    events = (e.message for e in cluster.events(pod, "Failed", "InspectFailed"))
    messages = [container.status.text("state.waiting.message"), *(m for m in events if image in m)]
    said: set[str] = set()
    for message in messages:
        if said := cluster.signals("Failed", message).keys() - {"image_pull_failing"}:
            break
    absent = [
        name
        for secret in pod.each("spec.imagePullSecrets")
        if cluster.lacks("secrets", pod.namespace, name := secret.text("name"))
    ]
    if container.waiting == "InvalidImageName":
        said = {"image_not_found"}
    elif "image_refused" in said:
        # Registries give one answer for a private image and for one that does not exist.
        public = registry in _HUB and "/" not in path.removeprefix("library/")
        either = {"image_not_found", "image_unauthorized"}
        said = {"image_not_found"} if public else {"image_unauthorized"} if absent else either
    summaries = {"image_pull_failing": f"Pod {pod.name} cannot pull image {image}"}
    summaries |= {signal: f"Pod {pod.name}: {cluster.title(signal)}" for signal in sorted(said)}
    if absent and said <= {"image_unauthorized"}:
        summaries["pull_secret_missing"] = f"Pull secret {absent[0]} of {pod.name} does not exist"
    for signal, summary in summaries.items():
        yield pod.shows(
            signal,
            summary,
            raw=message,
            time=pod.created,
            image=image,
            registry=registry,
            gap=f"pull secret {absent[0]} does not exist" if absent else "",
            container=container.name,
        )


def _split(image: str) -> tuple[str, str]:
    """The registry and the path in it, by the container runtime's rule."""
    first, slash, rest = image.partition("/")
    named = slash and ("." in first or ":" in first or first == "localhost")
    return (first, rest) if named else (_HUB[0], image)
