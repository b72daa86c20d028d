"""Logs from the kubelets, for a site with no log store."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from rca.connection import SourceError
from rca.sources.attempt import Attempt, some
from rca.sources.files.snapshot_logs import read_log
from rca.sources.kubernetes.api import KubernetesApi, path_of
from rca.sources.kubernetes.scrubbing import scrubbed
from rca.sources.request import ReadRequest
from rca.state.raw import LogLine, LogStream, Object, Raw

MOST_LINES, MOST_BYTES = 3000, 1_000_000  # of one container
_PATIENCE = 4  # seconds: a dead node's kubelet never answers, and the other pods must get a turn


class _Log(LogStream):
    def __str__(self) -> str:
        return self.pod


def read_pod_logs(request: ReadRequest, attempt: Attempt) -> Raw:
    rank = {name: place for place, name in enumerate(request.extent.pods)}
    own = request.extent.namespaces
    with closing(KubernetesApi(request.settings.kubernetes, attempt)) as cluster:
        listed = attempt.each(
            cluster.pods,
            dict.fromkeys((*own, *request.settings.kubernetes.system_namespaces)),
        )
        pods = [pod for _, found in listed for pod in found if _name(pod) in rank]
        logs = [log for pod in sorted(pods, key=lambda p: rank[_name(p)]) for log in _logs(pod)]
        read = attempt.each(lambda log: _read(cluster, request, log), logs)
    if attempt.errors and not read:
        raise attempt.errors[0]
    if long := [log.pod for log, (_, whole) in read if not whole]:
        attempt.cut.append(f"Logs of {some(long)}: only {MOST_LINES:,} lines or 1 MB a container")
    others = (_name(pod) for namespace, found in listed if namespace in own for pod in found)
    if unread := [name for name in others if name not in rank]:
        attempt.cut.append(f"Logs of the pods furthest from the target: {some(unread)}")
    attempt.not_checked.append("Kernel and system logs: pod logs do not include them")
    lines = [line for _, (found, _) in read for line in found]
    return Raw(attempt.source, logs=scrubbed(lines, dict(listed)))


def _name(pod: Object) -> str:
    return str(pod["metadata"]["name"])


def _logs(pod: Object) -> Iterator[_Log]:
    """Each container's log, after that of its previous run if it had one."""
    namespace, status = pod["metadata"]["namespace"], pod.get("status", {})
    for container in (
        *status.get("initContainerStatuses", ()),
        *status.get("containerStatuses", ()),
    ):
        log = _Log(namespace, _name(pod), container["name"], pod["spec"].get("nodeName", ""))
        command = f"kubectl logs -n {namespace} {log.pod} -c {log.container}"
        if container.get("restartCount") or container.get("lastState"):
            yield log._replace(previous=True, origin=f"{command} --previous")
        if "waiting" not in container.get("state", {}):
            yield log._replace(origin=command)


def _read(cluster: KubernetesApi, request: ReadRequest, log: _Log) -> tuple[list[LogLine], bool]:
    """The lines in the window, and whether that is all of them."""
    window = request.window
    # The API can leave out the oldest lines or the newest, but cannot stop at a time.
    recent = datetime.now(UTC) - window.end < timedelta(minutes=5)
    try:
        data = cluster.get(
            f"{path_of('/api/v1', 'pods', log.namespace)}/{quote(log.pod, safe='')}/log",
            _PATIENCE,
            container=log.container,
            previous=log.previous and "true",
            timestamps="true",
            sinceTime=f"{window.start.astimezone(UTC):%FT%TZ}",
            tailLines=recent and MOST_LINES,
            limitBytes=MOST_BYTES,
        )
    except SourceError as error:
        if error.status in (400, 404):  # the container or the pod has gone since it was listed
            return [], True
        raise
    lines = list(read_log(io.BytesIO(data), LogStream(*log), Counter()))
    whole = len(data) < MOST_BYTES and not (recent and data.count(b"\n") >= MOST_LINES)
    return [line for line in lines if (line.time or 0) <= window.end.timestamp()], whole
