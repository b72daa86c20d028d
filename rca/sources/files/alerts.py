"""Alertmanager and Grafana webhook bodies."""

import ipaddress
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BeforeValidator, Field, ValidationError, ValidationInfo

from rca.errors import InputError
from rca.parsing import parse_written
from rca.secrets import redact_object
from rca.sources.files.times import Clock
from rca.state import Environment, Evidence, Incident, Model, Target
from rca.state.document import Document, digest, made_id

MAX_LISTED = 100  # alerts that become an item each; the rest of a storm are counted by name
MAX_TEXT = 1000  # characters kept of a label or an annotation

_WORKLOAD_LABELS = ("deployment", "statefulset", "daemonset", "workload")
# For each field, the labels that state it, best first. Prometheus renames a target's own label to
# `exported_*` when the scrape has one of the same name.
_TARGET_LABELS = {
    "namespace": ("exported_namespace", "namespace", "kubernetes_namespace"),
    "pod": ("exported_pod", "pod", "pod_name", "kubernetes_pod_name"),
    "node": ("exported_node", "node", "nodename", "kubernetes_node", "hostname", "host"),
    "service": (*_WORKLOAD_LABELS, "exported_service", "service", "app"),
    "component": ("component",),
    "drive": ("drive", "mountpoint"),
    "resource": ("persistentvolumeclaim", "persistentvolume", "job_name", "device"),
}
_ENVIRONMENT_LABELS = {
    "cluster": ("cluster", "cluster_name"),
    "region": ("region",),
    "site": ("site", "datacenter"),
    "environment": ("environment", "env"),
}
_HOST_EXPORTER = re.compile(r"(?:node|smartctl)[-_]exporter|^node$")
_OBJECT_EXPORTER = re.compile(r"kube-state-metrics|kubelet|cadvisor|blackbox")


def _time(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, str):
        return (info.context or Clock("UTC")).read(value) if value else None
    return value


def _without_nulls(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: data[key] for key in sorted(data) if data[key] is not None}
    return data


Texts = Annotated[dict[str, str], BeforeValidator(_without_nulls)]
Time = Annotated[AwareDatetime | None, BeforeValidator(_time)]


class Alert(Model):
    status: Annotated[
        Literal["firing", "resolved"], BeforeValidator(lambda status: str(status).strip().lower())
    ] = "firing"
    labels: Texts = Field(min_length=1)
    annotations: Texts = {}
    starts_at: Time = Field(None, alias="startsAt")
    ends_at: Time = Field(None, alias="endsAt")
    fingerprint: str = ""
    source: str = "alertmanager"

    @property
    def name(self) -> str:
        return self.labels.get("alertname", "")

    @property
    def text(self) -> str:
        parts = (self.annotations.get(key, "") for key in ("summary", "description", "message"))
        return " ".join(dict.fromkeys(filter(None, parts)))

    @property
    def environment(self) -> Environment:
        return Environment.model_validate(_stated(self.labels, _ENVIRONMENT_LABELS))

    @property
    def target(self) -> Target:
        """What the alert is about, which is not the exporter that was scraped to raise it."""
        labels, job = dict(self.labels), self.labels.get("job", "")
        if on_host := bool(_HOST_EXPORTER.search(job)) and self.name != "TargetDown":
            labels |= {"namespace": "", "pod": "", "service": ""}
        elif _OBJECT_EXPORTER.search(job) and self.name != "TargetDown":
            own = [k for k in ("pod", "service") if _OBJECT_EXPORTER.search(labels.get(k, ""))]
            if "pod" in own and "node" in labels:
                own.append("namespace")
            labels |= dict.fromkeys([*own, "instance"], "")
        target = Target.model_validate(_stated(labels, _TARGET_LABELS))
        host = re.sub(r":\d+$", "", labels.get("server") or labels.get("instance", "")).strip("[]")
        try:
            target.ip = str(ipaddress.ip_address(host))
        except ValueError:
            if on_host:
                target.node = target.node or host
            elif re.fullmatch(r"[\w.-]+", host):
                target.resource = target.resource or host
        return target


class _Body(Model):
    alerts: list[Annotated[Alert, BeforeValidator(_without_nulls)]]


def is_alert_body(data: Any) -> bool:
    return isinstance(data, dict) and "alerts" in data and "incident" not in data


def parse_alerts(data: bytes, name: str = "request body", zone: str = "") -> list[Alert]:
    """The alerts of a webhook body, redacted."""
    documents = parse_written(data, name)
    if len(documents) != 1 or not is_alert_body(documents[0]):
        raise InputError(f"{name}: alerts: missing; not an Alertmanager or Grafana webhook body")
    return read_alerts(documents[0], name, Clock(zone))


def read_alerts(body: dict[str, Any], name: str, clock: Clock) -> list[Alert]:
    try:
        alerts = _Body.model_validate(body, context=clock).alerts
    except ValidationError as error:
        raise InputError.from_validation(name, error) from None
    for n, alert in enumerate(alerts):
        alert.source = "grafana" if "orgId" in body else "alertmanager"
        alert.fingerprint = alert.fingerprint or digest(str(sorted(alert.labels.items())))
        alerts[n] = alert = Alert.model_validate(redact_object(alert.model_dump()))
        for texts in (alert.labels, alert.annotations):
            texts.update({key: text[:MAX_TEXT] for key, text in texts.items()})
    return alerts


def group_alerts(alerts: Iterable[Alert]) -> list[list[Alert]]:
    """One group for each cluster and namespace. Alerts on hosts join a cluster's only group."""
    clusters: dict[str, dict[str, list[Alert]]] = defaultdict(lambda: defaultdict(list))
    for alert in alerts:
        clusters[alert.environment.cluster][alert.target.namespace].append(alert)
    groups: list[list[Alert]] = []
    for by_namespace in clusters.values():
        if len(by_namespace) == 2 and "" in by_namespace:
            groups.append([alert for group in by_namespace.values() for alert in group])
        else:
            groups += by_namespace.values()
    return groups


def to_document(alerts: Sequence[Alert]) -> Document:
    """One incident for these alerts. It is named after the first that fired and still fires."""
    never = datetime.max.replace(tzinfo=UTC)
    ordered = sorted(alerts, key=lambda a: (a.starts_at or never, a.name, a.fingerprint))
    current = [alert for alert in ordered if alert.status == "firing"] or ordered
    first = current[0]
    incident = Incident(
        timestamp=first.starts_at,
        severity=first.labels.get("severity", ""),
        alert_name=first.name,
        status=first.status,
        source=first.source,
        description=first.text,
        labels={
            k: v for k, v in first.labels.items() if all(a.labels.get(k) == v for a in current)
        },
    )
    began = first.starts_at.timestamp() if first.starts_at else ""
    incident.id = made_id(incident, f"{first.fingerprint} {began}")
    return Document(
        incident=incident,
        environment=Environment.model_validate(_agreed(alert.environment for alert in current)),
        target=Target.model_validate(_agreed(alert.target for alert in current)),
        events=_events(ordered),
    )


def _stated(labels: dict[str, str], fields: dict[str, tuple[str, ...]]) -> dict[str, str]:
    return {f: next(filter(None, map(labels.get, names)), "") for f, names in fields.items()}


def _agreed(models: Iterable[Model]) -> dict[str, str]:
    """The fields that have one value among those that state any."""
    stated = defaultdict(set)
    for model in models:
        for field, value in model:
            if value:
                stated[field].add(value)
    return {field: values.pop() for field, values in stated.items() if len(values) == 1}


def _events(alerts: list[Alert]) -> list[Evidence]:
    """The first alert of each name is listed before the second of any."""
    seen: Counter[str] = Counter()
    turns = []
    for alert in alerts:
        seen[alert.name] += 1
        turns.append(seen[alert.name])
    listed = set(sorted(range(len(alerts)), key=turns.__getitem__)[:MAX_LISTED])
    events, rest = [], defaultdict(list)
    for place, alert in enumerate(alerts):
        if place in listed:
            events.append(_as_evidence(alert))
        else:
            rest[alert.name if len(seen) <= MAX_LISTED else "other alerts"].append(alert)
    for name, others in rest.items():
        entities = ", ".join(dict.fromkeys(_as_evidence(alert).entity for alert in others[:50]))
        text = f"{len(others)} more alerts, on {entities}"[:MAX_TEXT]
        first = others[0]
        events.append(
            Evidence(
                type="event",
                source=first.source,
                timestamp=first.starts_at,
                name=name,
                raw=text,
                count=len(others),
            )
        )
    return events


def _as_evidence(alert: Alert) -> Evidence:
    target = alert.target
    places = (target.pod, target.node, target.service, target.resource, target.ip, target.namespace)
    return Evidence(
        type="event",
        source=alert.source,
        timestamp=alert.starts_at,
        last_seen=alert.ends_at if alert.status == "resolved" else None,
        entity=next(filter(None, places), ""),
        name=alert.name,
        value=alert.status,
        raw=alert.text,
        origin=f"alert {alert.fingerprint}",
        facts={field: value for field, value in target if value},
    )
