"""Which fields of an index hold what, as each log shipper names them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import orjson

from rca.settings.sources import LogRole
from rca.sources.clusters import LABELS
from rca.state.raw import LogStream


class Shape(NamedTuple):
    name: str
    namespace: str
    pod: str
    container: str
    node: str


def _otel(name: str, template: str) -> Shape:
    return Shape(name, *map(template.format, Shape._fields[1:]))


def _kubernetes(name: str, fields: str) -> Shape:
    return Shape(name, *(f"kubernetes.{field}" for field in fields.split()))


POD_SHAPES = (
    _kubernetes("Fluent Bit or Fluentd", "namespace_name pod_name container_name host"),
    _kubernetes("Vector", "pod_namespace pod_name container_name pod_node_name"),
    _kubernetes("Filebeat", "namespace pod.name container.name node.name"),
    _otel("OpenTelemetry", "resource.k8s.{}.name"),
    _otel("Data Prepper", "resource.attributes.k8s@{}@name"),
    _otel("Data Prepper", "resource.attributes.k8s.{}.name"),
)
# A host's journal has a node and, in the place of a container, the program that wrote the line.
JOURNAL_SHAPES = (
    Shape("journal", "", "", "SYSLOG_IDENTIFIER", "_HOSTNAME"),
    Shape("journal", "", "", "SYSLOG_IDENTIFIER", "HOSTNAME"),
    Shape("journal", "", "", "SYSLOG_IDENTIFIER", "host"),
    Shape("journal", "", "", "log.syslog.appname", "host.hostname"),
    Shape("journal", "", "", "syslog.identifier", "host.hostname"),
)
TIMES = ("@timestamp", "timestamp", "time")
TEXTS = ("log", "message", "body", "MESSAGE", "msg", "event", "error.message")
# A shipper that takes a JSON line apart leaves its cause in one of these, beside the message.
DETAILS = (
    *("error", "err", "error.message", "exception", "exception.message"),
    *("stack_trace", "stacktrace", "error.stack_trace", "exc_info"),
)
CLUSTERS = (
    *LABELS,
    *("kubernetes.cluster", "kubernetes.cluster_name", "orchestrator.cluster.name"),
    *("resource.k8s.cluster.name", "resource.attributes.k8s@cluster@name"),
    "resource.attributes.k8s.cluster.name",
)
# What Fluent Bit and Fluentd add to a line's own fields.
_ENVELOPE = ("kubernetes", "docker", "@timestamp", "time", "stream", "_p", "logtag", "tag")
LEVELS = ("severity.text", "severityText", "log.level", "level")

Mapping = dict[str, dict[str, Any]]  # a field's full name, to its type and sub-fields


class Field(NamedTuple):
    path: str
    keyword: str  # the path that holds its whole value, for filters and counts; "" if none does


@dataclass(frozen=True)
class Layout:
    shipper: str
    time: str
    texts: tuple[str, ...]
    details: tuple[str, ...]
    searchable: tuple[str, ...]  # those of `texts` and `details` that are indexed word by word
    clusters: tuple[str, ...]  # keyword fields that may name the cluster
    namespace: Field | None
    pod: Field | None
    container: Field | None
    node: Field | None

    def __str__(self) -> str:
        return f"{self.shipper} logs"

    @property
    def writer(self) -> str:
        """The keyword field that tells writers apart, if there is one."""
        field = self.pod or self.node
        return field.keyword if field else ""

    @property
    def merges(self) -> bool:
        """Whether a JSON line's fields are stored at the top of the document, in its place."""
        return self.shipper == POD_SHAPES[0].name

    @property
    def fetched(self) -> dict[str, list[str]]:
        """The `_source` filter."""
        if self.merges:
            return {"excludes": ["kubernetes.labels", "kubernetes.annotations"]}
        writer = (f.path for f in (self.namespace, self.pod, self.container, self.node) if f)
        return {"includes": [*self.texts, *self.details, *LEVELS, *writer]}

    def stream(self, document: dict[str, Any], origin: str) -> LogStream:
        fields = (self.namespace, self.pod, self.container, self.node)
        namespace, pod, container, node = (value(document, f.path) if f else "" for f in fields)
        return LogStream(namespace, pod, container, node, origin=origin)

    def telling_field(self, document: dict[str, Any]) -> str:
        """The field that tells this line from others: many errors may share one message."""
        return next((path for path in (*self.details, *self.texts) if value(document, path)), "")

    def text(self, document: dict[str, Any]) -> str:
        """The line. Where the shipper took it apart, its level and error are put back."""
        path = next((path for path in self.texts if value(document, path)), "")
        text = value(document, path).rstrip("\r\n")
        if path == "log" or text.startswith("{"):
            return text
        if self.merges:
            fields = {k: v for k, v in document.items() if k not in (*_ENVELOPE, *LABELS)}
            if fields.keys() - {path.partition(".")[0], *LEVELS}:
                return orjson.dumps(fields).decode()
        causes = (value(document, field) for field in self.details if field != path)
        text = ": ".join(filter(None, (text, *causes)))
        level = next(filter(None, (value(document, field) for field in LEVELS)), "")
        if level.lower() in text.lower():
            return text
        return orjson.dumps({"level": level, "message": text}).decode()


def wanted_fields(custom: dict[LogRole, str]) -> list[str]:
    known = (field for shape in (*POD_SHAPES, *JOURNAL_SHAPES) for field in shape[1:] if field)
    return list(dict.fromkeys((*custom.values(), *TIMES, *TEXTS, *DETAILS, *CLUSTERS, *known)))


def layouts(mapping: Mapping, custom: dict[LogRole, str]) -> list[Layout]:
    """Every way in which logs are stored in one index."""
    times = [custom["time"]] if custom.get("time") in mapping else TIMES
    time = next((t for t in times if mapping.get(t, {}).get("type", "").startswith("date")), "")
    texts = tuple(t for t in dict.fromkeys((custom.get("text", ""), *TEXTS)) if t in mapping)
    if not time or not texts:
        return []
    details = tuple(path for path in DETAILS if path in mapping)
    by_word = [p for p, form in mapping.items() if form.get("type") in ("text", "match_only_text")]
    searchable = tuple(path for path in dict.fromkeys((*texts, *details)) if path in by_word)
    clusters = tuple(f.keyword for p in CLUSTERS if (f := _field(mapping, p)) and f.keyword)

    shapes = [s for s in POD_SHAPES if s.namespace in mapping and s.pod in mapping]
    shapes += [s for s in JOURNAL_SHAPES if s.node in mapping and s.container in mapping][:1]
    named = {role: path for role, path in custom.items() if role in Shape._fields}
    if named.values() & mapping.keys():
        base = next((s for s in shapes if s.pod), Shape("", "", "", "", ""))
        own = base._replace(name="custom", **named)
        if own.pod in mapping or own.node in mapping:
            shapes = [own, *(s for s in shapes if s != base and s.node != own.node)]
    return [
        Layout(
            shape.name,
            time,
            texts,
            details,
            searchable,
            clusters,
            *(_field(mapping, p) for p in shape[1:]),
        )
        for shape in shapes
    ]


def _field(mapping: Mapping, path: str) -> Field | None:
    if path not in mapping:
        return None
    forms = {path: mapping[path]}
    forms |= {f"{path}.{name}": sub for name, sub in mapping[path].get("fields", {}).items()}
    keywords = (p for p, form in forms.items() if form.get("type", "").endswith("keyword"))
    return Field(path, next(keywords, ""))


def value(document: Any, path: str) -> str:
    """The text at a path whose dots may be nesting, part of a key, or both."""
    if not isinstance(document, dict):
        return ""
    if (found := document.get(path)) is not None and not isinstance(found, dict):
        return " ".join(map(str, found)) if isinstance(found, list) else str(found)
    for key, inner in document.items():
        if path.startswith(f"{key}.") and (text := value(inner, path[len(key) + 1 :])):
            return text
    return ""
