"""Which pod or host a file came from, by where each collector puts it."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from rca.kube.cluster import Cluster, items_of
from rca.kube.fields import Fields
from rca.sources.files.content import origin_of
from rca.state import Target
from rca.state.raw import LogLine, LogStream, Objects

HOSTS_FOLDER = "_nodes"  # in place of a namespace: each host's journal, by unit

_LAYOUTS = [
    re.compile(r"(?:^|/)" + layout.replace("NAME", "[^/]+").replace("WORD", "[^/_]+") + "$")
    for layout in (
        # kubectl cluster-info dump
        r"(?P<namespace>NAME)/(?P<pod>NAME)/logs(?P<previous>\.previous)?\.txt",
        # must-gather
        r"(?P<namespace>NAME)/pods/(?P<pod>NAME)/(?P<container>NAME)/NAME/logs/"
        r"(?:(?P<previous>previous)|current|rotated/)[^/]*",
        # troubleshoot.sh
        r"pods/logs/(?P<namespace>NAME)/(?P<pod>NAME)/(?P<container>NAME?)(?P<previous>-previous)?\.log",
        # The kubelet's two folders, which `kind export logs` copies for each node
        r"(?:(?P<node>NAME)/)?pods/(?P<namespace>WORD)_(?P<pod>WORD)_WORD/(?P<container>NAME)/\d+\.log[^/]*",
        r"(?:(?P<node>NAME)/)?containers/(?P<pod>WORD)_(?P<namespace>WORD)_(?P<container>NAME)-[0-9a-f]{64}\.log",
    )
]
_PREVIOUS = re.compile(r"[-._]prev(?:ious)?\b")
_SEPARATOR = re.compile(r"[-._ ]")
_HOST_LOG = re.compile(r"(?i)dmesg|kern|journal|syslog|messages|kubelet|containerd|crio|serial")
# A failure to make a sandbox is the node's own, and a crash loop says less than the pod's own log.
_CANNOT_START = re.compile(r'failed to \\?"StartContainer\\?" for \S+ with (?!CrashLoopBackOff)')
_SYNCED_POD = (
    re.compile(r' pod="(?P<namespace>[\w-]+)/(?P<pod>[\w.-]+)"'),
    re.compile(r'\("(?P<pod>[a-z\d.-]+)_(?P<namespace>[a-z\d-]+)\('),  # before 1.21
)
_LOG_FOLDERS = ("log", "logs")  # as in /var/log/pods, where the folder is no node's name


def pod_log_at(path: PurePosixPath) -> LogStream | None:
    """The writer, if the path is one at which a collector saves a pod's log."""
    text = str(path)
    if "log" in text:
        for layout in _LAYOUTS:
            if found := layout.search(text):
                stated = found.groupdict("")
                node = stated.get("node", "")
                stream = LogStream(
                    container=stated.get("container", ""),
                    node="" if node in _LOG_FOLDERS else node,
                    previous=bool(stated.get("previous")),
                    origin=origin_of(path),
                )
                return placed(stream, stated["namespace"], stated["pod"])
    return None


def placed(stream: LogStream, namespace: str, pod: str) -> LogStream:
    if namespace == HOSTS_FOLDER:
        return stream._replace(node=pod)
    return stream._replace(namespace=namespace, pod=pod)


class Writers:
    """Completes a stream from the capture's objects, and from what was asked about."""

    def __init__(self, objects: Objects, target: Target, log_paths: list[PurePosixPath]) -> None:
        self._objects = objects
        self._target = target
        self._pods = {
            (pod.text("metadata.namespace"), pod.text("metadata.name")): pod
            for pod in items_of(objects, "pods")
        }
        self._namespaces = {name: namespace for namespace, name in self._pods}
        self._nodes = {node.text("metadata.name") for node in items_of(objects, "nodes")}
        self._nodes |= {pod.text("spec.nodeName") for pod in self._pods.values()}
        self._log_names = {path.name for path in log_paths}
        self._last_runs: dict[PurePosixPath, int] = {}
        for path in log_paths:
            if stream := pod_log_at(path):
                self._nodes.add(stream.node)
                self._last_runs[path.parent] = max(_run(path), self._last_runs.get(path.parent, 0))
        self._nodes.discard("")

    def of_file(self, path: PurePosixPath) -> LogStream:
        """The pod or the node that the path names. Failing that, the stream names neither."""
        if stream := pod_log_at(path):
            earlier = _run(path) < self._last_runs.get(path.parent, 0)
            return self.completed(stream._replace(previous=stream.previous or earlier))
        stream = LogStream(previous=bool(_PREVIOUS.search(path.name)), origin=origin_of(path))
        for name in _names_in(path):
            if name in self._namespaces:
                pod = self._pods[self._namespaces[name], name]
                specs = (*pod.each("spec.containers"), *pod.each("spec.initContainers"))
                own = (spec.text("name") for spec in specs)
                rest = str(path).rpartition(name)[2]
                container = max((c for c in own if c in rest), key=len, default="")
                return self.completed(stream._replace(pod=name, container=container))
            if name in self._nodes:
                return stream._replace(node=name)
        return stream

    def of_log(self, path: PurePosixPath, from_host: bool) -> LogStream:
        """A log that names no writer is the target's, unless another is named after it."""
        stream, target = self.of_file(path), self._target
        if from_host or (not stream.pod and _HOST_LOG.search(path.name)):
            return LogStream(node=stream.node or self._only_node(), origin=stream.origin)
        if stream.pod or stream.node or self._pods or self._last_runs:
            return stream
        name = target.pod or target.service
        if not name or (name not in path.name and any(name in other for other in self._log_names)):
            name = path.name.partition(".")[0]
        return stream._replace(namespace=target.namespace, pod=name, node=target.node)

    def reassigned(self, lines: list[LogLine]) -> list[LogLine]:
        """With no pod objects, a pod takes the kubelet's lines on why it cannot start."""
        if self._pods:
            return lines
        return [_to_its_pod(line) if "Error syncing pod" in line.text else line for line in lines]

    def host_of(self, path: PurePosixPath) -> str:
        return self.of_file(path).node or self._only_node()

    def _only_node(self) -> str:
        """For a file that names no host: the capture's only node, or else the one asked about."""
        if len(self._nodes) == 1:
            return next(iter(self._nodes))
        return self._target.node

    def completed(self, stream: LogStream) -> LogStream:
        """With the namespace and the node of its pod."""
        if not stream.pod:
            return stream
        namespace = stream.namespace or self._namespaces.get(stream.pod, self._target.namespace)
        pod = self._pods.get((namespace, stream.pod))
        node = pod.text("spec.nodeName") if pod else stream.node
        return stream._replace(namespace=namespace, node=node)

    def workload(self, namespace: str, pod: str) -> str:
        found = self._cluster.pods.get((namespace, pod))
        return found.workload.name if found else ""

    @cached_property
    def _cluster(self) -> Cluster:
        return Cluster(self._objects)

    def started(self, stream: LogStream) -> float | None:
        """When the container's run began."""
        pod = self._pods.get((stream.namespace, stream.pod)) or Fields({})
        for status in (
            *pod.each("status.containerStatuses"),
            *pod.each("status.initContainerStatuses"),
        ):
            if stream.container == status.text("name"):
                state = status["lastState" if stream.previous else "state"]
                time = state.time("running.startedAt") or state.time("terminated.startedAt")
                return time.timestamp() if time else None
        return None


def _to_its_pod(line: LogLine) -> LogLine:
    if not line.stream.pod and _CANNOT_START.search(line.text):
        for form in _SYNCED_POD:
            if found := form.search(line.text):
                return line._replace(stream=placed(line.stream, found["namespace"], found["pod"]))
    return line


def _run(path: PurePosixPath) -> int:
    """The kubelet numbers a container's logs by its restarts."""
    number = path.name.partition(".")[0]
    return int(number) if number.isascii() and number.isdigit() else 0


def _names_in(path: PurePosixPath) -> Iterator[str]:
    """Every run of words in the file's name, the longest first, and then in its folders' names."""
    for part in reversed(path.parts):
        cuts = [match.start() for match in _SEPARATOR.finditer(part)][:40]
        starts, ends = [0, *(cut + 1 for cut in cuts)], [*cuts, len(part)]
        runs = (part[start:end] for start in starts for end in ends if start < end)
        yield from sorted(runs, key=len, reverse=True)
