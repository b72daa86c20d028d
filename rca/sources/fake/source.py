"""The source of fake incidents."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from rca.catalog import Catalog, load_catalog
from rca.errors import InputError
from rca.sources.fake.cluster import HOSTS, FakeCluster, build_cluster
from rca.sources.fake.logs import build_logs
from rca.sources.fake.objects import build_objects
from rca.sources.fake.series import build_series
from rca.state import SourceCoverage
from rca.state.raw import Raw, Scope

# Each scenario, and the alert that it raises. Neither alert names the victim.
SCENARIOS = {"slow_drive": "MinIODriveLatencyHigh", "network_partition": "MinIONodeOffline"}

_TCP = "node_netstat_"
_UNDATED = 1_790_590_800.0  # 2026-09-28T10:20Z, for an incident with no time


def check_scenario(scenario: str, where: str = "scenario") -> None:
    if scenario not in SCENARIOS:
        known = " or ".join(SCENARIOS)
        raise InputError(f"{where}: unknown scenario {scenario[:60]!r}; use {known}")


@dataclass(frozen=True)
class FakeSource:
    scenario: str
    seed: int = 0
    catalog: Catalog | None = None  # says what a probe reads; by default the shipped one
    hosts: Sequence[str] = HOSTS

    answers_probes = True

    def cluster(self, scope: Scope) -> FakeCluster:
        """The cluster and its fault: the answer that an investigation should reach."""
        check_scenario(self.scenario)
        now = scope.incident.timestamp.timestamp() if scope.incident.timestamp else _UNDATED
        return build_cluster(self.scenario, Random(self.seed), now, scope.target, self.hosts)

    def collect(self, scope: Scope) -> Raw:
        cluster, random = self.cluster(scope), Random(f"data {self.seed}")
        objects, series = build_objects(cluster), build_series(cluster, random)
        logs = build_logs(cluster, random)
        if host := cluster.cut_off:
            # A silent host may be cut off or its process dead. What tells the two apart is held
            # back until a probe asks for it, as a live source holds back its costly queries.
            signals = (self.catalog or load_catalog()).signals
            asked = [(signals[p.signal], p.entity) for p in scope.probes if p.signal in signals]
            if not any(r.metric.startswith(_TCP) for signal, _ in asked for r in signal.metrics):
                series = [one for one in series if not one.name.startswith(_TCP)]
            in_logs = {name for s in signals.values() if s.logs for name in (s.id, s.mirror)}
            if not any(s.id in in_logs and host.name in (on.name, on.node) for s, on in asked):
                logs = [line for line in logs if line.stream.pod != host.pod]
        raw = Raw("synthetic", objects, series, logs, origin="fake Kubernetes API")
        detail = f"a fake incident, seed {self.seed}; no real system was read"
        raw.coverage.sources = [SourceCoverage(name=raw.source, detail=detail)]
        count = sum(len(items) for listed in objects.values() for items in listed.values())
        raw.coverage.read = {"objects": count, "series": len(series), "log lines": len(logs)}
        return raw
