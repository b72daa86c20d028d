"""Which series to fetch: the metrics that exist, for the entities in reach, within a limit."""

import re
from collections import defaultdict
from typing import NamedTuple

from rca.catalog.metric_names import rules_for
from rca.sources.attempt import Attempt, some
from rca.sources.prometheus.api import Prometheus
from rca.sources.prometheus.promql import Need, needs, one_of
from rca.sources.request import ReadRequest
from rca.state.raw import IDENTITY_LABELS

MOST_SERIES = 4000  # of one metric, after the server has aggregated it
MOST_REQUEST_METRICS = 200
MOST_UNFAMILIAR_METRICS, MOST_UNFAMILIAR_SERIES = 60, 2000

EVERYWHERE = ""

# Detection joins a drive's and a machine's names with these.
_JOINS = ("node_filesystem_avail_bytes", "node_uname_info", "node_disk_info", "smartctl_device")
# Reboots, restarts and new versions are read from these, with all their labels.
_CHANGES = (
    *("node_boot_time_seconds", "kube_node_info", "minio_software_version_info"),
    *("minio_node_process_starttime_seconds", "minio_process_start_time_seconds"),
    "minio_system_process_start_time_seconds",
)

# Istio, Hubble and Linkerd say who calls whom. These are counters of many labels.
_MESH = re.compile(
    r"(istio_|hubble_http_)(requests_total|request_duration_[a-z]+_(sum|count))"
    r"|istio_tcp_connections_opened_total|response_total|response_latency_ms_(sum|count)"
)
# What is kept of a request counter's labels: whose it is, and how the requests ended.
_REQUEST_LABELS = (
    *IDENTITY_LABELS,
    *("code", "status", "status_code", "status_class", "response_code", "http_status"),
    *("http_status_code", "http_response_status_code", "grpc_code", "grpc_status"),
    *("grpc_response_status", "rpc_grpc_status_code", "rcode", "result", "outcome"),
    *("classification", "direction", "le"),
)

# Quantities, as the catalog's rules for metric names call them.
_OF_REQUESTS = ("latency", "errors", "success", "traffic")
_OF_LOAD = ("cpu", "memory", "throttling", "retransmits")
_COUNTER = ("_total", "_sum", "_count", "_bucket")
# The exporters' own housekeeping, and families that the catalog's signals already cover.
_NOT_TELLING = re.compile(
    r"^(go_|promhttp_|prometheus_|kube_|container_)|^node_cpu_.*(hertz|total)$|_distribution$"
    r"|^process_(?!cpu_seconds|resident_memory)"
)


class Fetch(NamedTuple):
    need: Need
    scope: str  # the label matcher that keeps it to the entities in reach
    series: int  # at the time of the incident, before any aggregation
    jobs: frozenset[str]

    def __str__(self) -> str:
        return self.need.metric


class Planner:
    def __init__(self, server: Prometheus, attempt: Attempt, request: ReadRequest) -> None:
        self._server, self._attempt, self._request = server, attempt, request
        extent = request.extent
        system = request.settings.kubernetes.system_namespaces
        self.in_namespaces = _scope("namespace", extent.namespaces)
        self._called = [  # as Istio labels a call, and as Hubble does
            *_scope("destination_workload_namespace", extent.namespaces),
            *_scope("destination_namespace", extent.namespaces),
        ]
        self._pods = [", ".join((*self.in_namespaces, pods)) for pods in _scope("pod", extent.pods)]
        self._instances = _scope("instance", extent.hosts, "(:[0-9]+)?")
        self._hosts = _scope("node", extent.hosts) + self._instances
        self._shared = _scope("namespace", [*system, ""])
        scopes = [*self.in_namespaces, *self._called, *self._pods, *self._hosts]
        self._names = {EVERYWHERE: server.names()}
        self._names |= attempt.each(server.names, scopes)
        self._names[self._shared[0]] = self._names[EVERYWHERE]

    def plan(self) -> list[Fetch]:
        existing = self._names[EVERYWHERE]
        plain = _JOINS if self._request.probing else (*_JOINS, *_CHANGES)
        wanted = {metric: Need(metric) for metric in plain} | needs(self._request.signals)
        wanted.pop("up", None)  # fetched last, for the targets that the rest came from
        unfamiliar: list[Need] = []
        if not self._request.probing:
            known = needs(self._request.catalog.signals.values()).keys()
            for metric in filter(_MESH.fullmatch, existing - known):
                wanted[metric] = Need(
                    metric, False, rate=True, combine="sum", labels=_REQUEST_LABELS
                )
            requests, unfamiliar = self._unfamiliar(existing - known - wanted.keys())
            wanted |= {need.metric: need for need in requests[:MOST_REQUEST_METRICS]}
            unfamiliar += requests[MOST_REQUEST_METRICS:]
        present = [need for need in wanted.values() if need.metric in existing]
        sized = self._sized([*present, *unfamiliar[:MOST_UNFAMILIAR_METRICS]])

        fitted = self._attempt.each(self._fitted, [f for f in sized if f.need.metric in wanted])
        plan = [fetch for _, fetch in fitted if fetch]
        room = MOST_UNFAMILIAR_SERIES
        for fetch in sized:
            if fetch.need.metric not in wanted and fetch.series <= room:
                room -= fetch.series
                plan.append(fetch)
        planned = {fetch.need.metric for fetch in plan}
        if left := [need.metric for need in unfamiliar if need.metric not in planned]:
            self._attempt.cut.append(f"Metrics that the catalog does not know: {some(left)}")
        return plan

    def watched_targets(self) -> list[Fetch]:
        """`up` for the hosts' daemons that a signal asks about. They may give no other series."""
        need = needs(self._request.signals).get("up")
        return [Fetch(need, scope, 0, frozenset()) for scope in self._instances] if need else []

    def _unfamiliar(self, names: set[str]) -> tuple[list[Need], list[Need]]:
        """The request metrics of the workloads in reach; and their others, with their hosts'."""
        own = self._names_in(self.in_namespaces or self._pods)
        if service := self._request.scope.target.service:
            own |= {name for name in names if name.startswith(f"{service.replace('-', '_')}_")}
        of_hosts = {name for name in self._names_in(self._hosts) - own if name.startswith("node_")}
        requests, of_load, others = [], [], []
        for name in sorted(names & (own | of_hosts)):
            measures = self._measures(name, "node" if name in of_hosts else "workload")
            # A histogram's mean takes two series, and its buckets dozens.
            buckets = name.endswith("_bucket")
            needless = buckets and (measures != "latency" or f"{name[:-7]}_sum" in names)
            if needless or measures == "nothing" or _NOT_TELLING.search(name):
                continue
            if measures in _OF_REQUESTS:
                summed = Need(name, False, rate=True, combine="sum", labels=_REQUEST_LABELS)
                requests.append(summed if name.endswith(_COUNTER) else Need(name, False))
            elif measures in _OF_LOAD:
                of_load.append(Need(name, of_hosts=name in of_hosts))
            elif name not in of_hosts:
                others.append(Need(name, of_hosts=False))
        # A counter with no telling name may still count outcomes, as `syncs_total{result}` does.
        others.sort(
            key=lambda need: (need.metric.startswith("minio_"), not need.metric.endswith("_total"))
        )
        return requests, of_load + others

    def _measures(self, metric: str, kind: str) -> str:
        rules = rules_for(metric, self._request.catalog.metric_names)
        return next((r.measures for r in rules if r.measures and r.entity in ("", kind)), "")

    def _names_in(self, scopes: list[str]) -> set[str]:
        return {name for scope in scopes for name in self._names.get(scope, ())}

    def _scopes(self, need: Need) -> list[str]:
        """The ways to select its series, best first: those that would find some."""
        if not need.of_hosts:
            own = [*self._called, *self.in_namespaces, *self._pods]
            if need.metric not in self._names_in(own):
                own = self._shared if self.in_namespaces else [*self._hosts, EVERYWHERE]
        elif self._request.extent.walked:
            own = [*self.in_namespaces, *self._hosts, EVERYWHERE]
        else:
            own = [*self.in_namespaces, EVERYWHERE, *self._hosts]
        return [scope for scope in own if need.metric in self._names.get(scope, ())]

    def _sized(self, wanted: list[Need]) -> list[Fetch]:
        """Count the series of many metrics in one query for each scope."""
        scope_of = {need: self._scopes(need)[0] for need in wanted}

        def count(scope: str) -> list[tuple[str, str, int]]:
            names = one_of("__name__", (n.metric for n in wanted if scope_of[n] == scope))
            query = f"count by (__name__, job) ({{{self._server.within(names, scope)}}})"
            rows = self._server.at(self._request.moment, query)
            return [
                (row["metric"]["__name__"], row["metric"].get("job", ""), int(row["value"][1]))
                for row in rows
            ]

        counted = dict(self._attempt.each(count, dict.fromkeys(scope_of.values())))
        jobs: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for metric, job, series in (row for rows in counted.values() for row in rows):
            jobs[metric][job] = series
        return [
            Fetch(need, scope, sum(jobs[need.metric].values()), frozenset(jobs[need.metric]))
            for need, scope in scope_of.items()
            if scope in counted
        ]

    def _fitted(self, fetch: Fetch) -> Fetch | None:
        """The fetch, in the widest scope whose aggregated series are within the limit."""
        if fetch.series <= MOST_SERIES:
            return fetch
        need = fetch.need
        for scope in self._scopes(need):
            rows = self._server.at(
                self._request.moment,
                f"count({need.grouped(need.selector(self._server.within(scope)))})",
            )
            if sum(int(row["value"][1]) for row in rows) <= MOST_SERIES:
                if scope != fetch.scope:
                    self._attempt.cut.append(f"{need}: too large, so read only near the target")
                return fetch._replace(scope=scope)
        self._attempt.gap(f"more than {MOST_SERIES:,} series; name a node or a pod", need.metric)
        return None


def _scope(label: str, values: list[str], suffix: str = "") -> list[str]:
    """A matcher for these values, or none if there are no values."""
    return [one_of(label, values, suffix)] if values else []
