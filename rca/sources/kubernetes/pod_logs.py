"""Logs from the kubelets, for a site with no log store."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import Any

from rca.connection import SourceError
from rca.sources.attempt import Attempt, some
from rca.sources.files.snapshot_logs import read_log
from rca.sources.kubernetes.api import KubernetesApi
from rca.sources.kubernetes.scrubbing import scrubbed
from rca.sources.request import ReadRequest
from rca.state.raw import LogLine, LogStream, Object, Raw

MOST_LINES, MOST_BYTES = 3000, 1_000_000  # the newest, of one container
SLICE_BYTES = 300_000  # of each earlier part of a log that is longer
LEAD_UP = timedelta(minutes=5)  # before the incident
_PATIENCE = 4  # seconds: a dead node's kubelet never answers, and the other pods must get a turn


class _Log(LogStream):
    def __str__(self) -> str:
        return self.pod


def read_pod_logs(request: ReadRequest, attempt: Attempt) -> Raw:
    rank = {name: place for place, name in enumerate(request.extent.pods)}
    own = request.extent.namespaces
    with closing(KubernetesApi(request.settings.kubernetes, attempt)) as cluster:
        namespaces = dict.fromkeys((*own, *request.settings.kubernetes.system_namespaces))
        listed = dict(attempt.each(cluster.pods, namespaces))
        configs = dict(attempt.each(cluster.config_maps, namespaces))
        pods = [pod for found in listed.values() for pod in found if _name(pod) in rank]
        lines = logs_of(cluster, request, attempt, sorted(pods, key=lambda p: rank[_name(p)]))
    if attempt.errors and not lines:
        raise attempt.errors[0]
    others = (_name(pod) for namespace in own for pod in listed.get(namespace, ()))
    if unread := [name for name in others if name not in rank]:
        attempt.cut.append(f"Logs of the pods furthest from the target: {some(unread)}")
    return Raw(attempt.source, logs=scrubbed(lines, {"pods": listed, "configmaps": configs}))


def logs_of(
    cluster: KubernetesApi, request: ReadRequest, attempt: Attempt, pods: list[Object]
) -> list[LogLine]:
    logs = [log for pod in pods for log in _logs(pod)]
    read = attempt.each(lambda log: _read(cluster, request, log), logs)
    if long := [log.pod for log, (_, whole) in read if not whole]:
        attempt.cut.append(
            f"Logs of {some(long)}: only the window's start, the incident and the newest lines"
        )
    attempt.not_checked.append("Kernel and system logs: pod logs do not include them")
    return [line for _, (found, _) in read for line in found]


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
    """The lines up to the window's end, and whether none within the window is missing.

    The newest lines are taken whatever their age: a quiet program's old lines tell a new error from
    a chronic one. For a busy program, a slice from the start of the window does that.
    """

    def fetch(**query: Any) -> tuple[list[LogLine], bool]:
        data, cut = cluster.log(log, _PATIENCE, MOST_BYTES, timestamps="true", **query)
        full = data.count(b"\n") >= MOST_LINES if "tailLines" in query else len(data) >= SLICE_BYTES
        if full and "limitBytes" in query:
            data = data.rpartition(b"\n")[0]  # the limit falls in the middle of a line
        return list(read_log(io.BytesIO(data), LogStream(*log), Counter())), not (cut or full)

    window = request.window
    try:
        # With `limitBytes` the API would cut the newest lines off, so the limit is applied here.
        lines, whole = fetch(tailLines=MOST_LINES)
        whole = whole or _began(lines) <= window.start.timestamp()
        for since in (max(request.moment - LEAD_UP, window.start), window.start):
            if not whole and since.timestamp() < (known := _began(lines)):
                stamp = f"{since.astimezone(UTC):%FT%TZ}"
                part, _ = fetch(sinceTime=stamp, limitBytes=SLICE_BYTES)
                lines = [line for line in part if (line.time or 0) < known] + lines
    except SourceError as error:
        if error.status in (400, 404):  # the container or the pod has gone since it was listed
            return [], True
        raise
    # A window that ends now takes in what was written while it was being read.
    ongoing = datetime.now(UTC) - window.end < timedelta(minutes=1)
    return [line for line in lines if ongoing or (line.time or 0) <= window.end.timestamp()], whole


def _began(lines: list[LogLine]) -> float:
    return next((line.time for line in lines if line.time), float("inf"))
