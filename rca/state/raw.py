"""The four raw forms that sources give: API objects, series, log lines and spans."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from rca.state import Coverage, Environment, Evidence, Incident, Model, Probe, Target, Topology

Object = dict[str, Any]

# Plural kind, then namespace ("" for cluster-scoped kinds). A missing key means "not collected";
# an empty list means "none exist".
Objects = dict[str, dict[str, list[Object]]]

# The labels that say which entity a series is about. A source that aggregates keeps them.
IDENTITY_LABELS = (
    *("node", "nodename", "kubernetes_node", "host", "hostname", "server", "instance", "job"),
    *("namespace", "pod", "container", "service", "workload", "deployment", "statefulset", "app"),
    *("drive", "drive_index", "set_index", "pool_index", "device", "mountpoint"),
    *("source_workload", "source_workload_namespace", "dst_deployment", "dst_namespace"),
    *("destination_workload", "destination_workload_namespace", "persistentvolumeclaim"),
    *("source", "source_app", "source_pod", "source_namespace", "exported_namespace"),
    *("destination", "destination_app", "destination_pod", "destination_namespace", "exported_pod"),
)

# `<metric>:rate` is a counter that the server has already turned into a per-second rate.
RATE_SUFFIX = ":rate"


class Series(NamedTuple):
    """Finite samples in time order, in Unix seconds."""

    name: str
    labels: dict[str, str]
    times: list[float]
    values: list[float]
    origin: str = ""


class LogStream(NamedTuple):
    """Who wrote a log. A host's journal has a `node` and, as `container`, the unit."""

    namespace: str = ""
    pod: str = ""
    container: str = ""
    node: str = ""
    previous: bool = False
    origin: str = ""


class LogLine(NamedTuple):
    """A line without the runtime's time prefix. It may stand for `repeats` alike, up to `until`."""

    stream: LogStream
    time: float | None
    text: str
    repeats: int = 1
    until: float | None = None


class Process(NamedTuple):
    """Who recorded a span."""

    service: str
    namespace: str = ""
    pod: str = ""
    node: str = ""
    origin: str = ""
    cluster: str = ""


class Span(NamedTuple):
    """One operation of a traced request. Times are Unix seconds, on its own host's clock."""

    trace_id: str
    id: str
    parent_id: str  # empty at the root
    process: Process
    name: str
    start: float
    end: float
    kind: str = ""  # server, client, producer, consumer or internal, if it says
    error: str = ""  # why it failed; empty if it did not
    peer: str = ""  # what a client span called, such as a database that records no spans


@dataclass
class Raw:
    source: str
    objects: Objects = field(default_factory=dict)
    series: list[Series] = field(default_factory=list)
    logs: Iterable[LogLine] = ()  # read once, as a stream
    spans: list[Span] = field(default_factory=list)
    given: list[Evidence] = field(default_factory=list)  # items that the user wrote
    coverage: Coverage = field(default_factory=Coverage)  # read after `logs`, which may add to it
    origin: str = ""  # where the objects came from


class Scope(Model):
    """What to collect."""

    incident: Incident
    environment: Environment = Environment()
    target: Target = Target()
    topology: Topology = Topology()  # what is known so far
    probes: list[Probe] = []  # to fetch as well as what a first round fetches


class Source(Protocol):
    @property
    def answers_probes(self) -> bool:
        """Whether asking again can bring more than the first reading did."""

    def collect(self, scope: Scope) -> Raw: ...
