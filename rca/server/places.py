"""What an alert is about: a storage cluster, a workload, a node, or failing those, itself."""

import re

from rca.kube.pod_names import without_suffix
from rca.server.grouping import Place
from rca.sources.files.alerts import Alert
from rca.state import Target
from rca.state.document import Document

_STORAGE = re.compile(r"(?i)minio|aistor")
_TENANT_POOL = re.compile(r"-(?:pool|ss)-\d+$")  # the StatefulSets that MinIO's operator makes
_WORKLOAD_LABELS = ("deployment", "statefulset", "daemonset", "workload", "cronjob")


def place_of(alert: Alert) -> Place:
    target, cluster, job = alert.target, alert.environment.cluster, alert.labels.get("job", "")

    def phrase(kind: str, *names: str) -> str:
        return f"{kind} {'/'.join(filter(None, (cluster, *names)))}".strip()

    node = phrase("node", target.node) if target.node else ""
    workload = _workload(alert.labels, target)
    if any(map(_STORAGE.search, (alert.name, job, workload))) or _TENANT_POOL.search(workload):
        # The operator allows one tenant in a namespace.
        subject = phrase("storage cluster", target.namespace or alert.labels.get("tenant") or job)
    elif workload:
        subject = phrase("workload", target.namespace, workload)
    elif target.namespace and target.resource:
        subject = phrase("resource", target.namespace, target.resource)
    elif node:
        subject = node
    elif host := target.ip or target.resource:
        subject = node = phrase("node", host)
    else:
        subject = phrase("alert", target.namespace, job, alert.name)
    return Place(subject, node, alert.starts_at.timestamp() if alert.starts_at else 0)


def about_incident(document: Document) -> str:
    """Where a posted incident says that it is, in the words used for alerts."""
    target, cluster = document.target, document.environment.cluster
    for kind, names in (
        ("pod", (target.namespace, target.pod)),
        ("workload", (target.namespace, target.service)),
        ("resource", (target.namespace, target.resource)),
        ("node", (target.node or target.ip,)),
        ("namespace", (target.namespace,)),
    ):
        if names[-1]:
            return f"{kind} {'/'.join(filter(None, (cluster, *names)))}"
    return ""


def _workload(labels: dict[str, str], target: Target) -> str:
    stated = next(filter(None, map(labels.get, _WORKLOAD_LABELS)), "")
    # On a host's alert, `service` is whatever was scraped there.
    service = target.service if target.namespace or not target.node else ""
    return stated or without_suffix(labels.get("job_name") or target.pod) or service
