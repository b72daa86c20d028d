"""The evidence of trouble, by the workload, node or drive that it belongs to."""

from collections import defaultdict

from rca.catalog import Catalog
from rca.kube.graph import Graph
from rca.state import Evidence
from rca.state.topology import kind_of

LOOKUPS = ("name_not_found", "dns_unanswered")  # errors that never reached the host they name
_UNANSWERED = ("connect_timeout", "dns_unanswered")
_DENIALS = ("policy_drops", "policy_drops_heavy")  # these hit only the pods that a policy selects
BROKERS = ("rabbitmq", "kafka", "nats", "mqtt", "beanstalkd", "redis")
_UNCONSUMED = ("nobody_listens", "quota_reached", "server_memory_limit", "server_disk_limit")


class Trouble:
    def __init__(self, items: list[Evidence], graph: Graph, catalog: Catalog) -> None:
        self.graph = graph
        self.catalog = catalog
        self._running: defaultdict[str, list[str]] = defaultdict(list)
        for workload in graph.of_kind("workload"):
            self._running[workload.program].append(workload.key)
        # The workloads, nodes and drives that the question is about.
        self.asked = dict.fromkeys(map(graph.owner, graph.target))
        for key in graph.target:
            inner = {"namespace": "workload", "node": "drive"}.get(kind_of(key))
            self.asked |= dict.fromkeys(p for p in graph.parts(key) if kind_of(p) == inner)
        self._items: defaultdict[str, list[Evidence]] = defaultdict(list)
        for item in items:
            for owner in self.owners(item):
                self._items[owner].append(item)

    def owners(self, item: Evidence) -> list[str]:
        """Whose trouble it is. A drive that MinIO lost is MinIO's, not that of all on its node."""
        graph = self.graph
        if item.change:
            return [graph.owner(key) for key in item.change.affects]
        kind = kind_of(item.subject)
        if kind in ("service", "volume"):
            return [item.subject, *sorted(graph.workloads(item.subject))]
        if kind == "route":
            return [item.subject, *graph.holders(item.subject)]
        owners = [graph.owner(item.observer)] if item.observer else []
        if kind in ("node", "drive", "cluster") and not item.observer:
            owners = list(self.running(_program_of(item)))
        # A cut link, or what a node's agent says of it, concerns everything that runs there.
        shared = kind in ("workload", "pod") or "link" in item.facts
        shared |= kind == "node" and graph.owner(item.observer) in self.running("node_agent")
        if shared or not owners or item.subject in self.asked:
            owners.insert(0, graph.owner(item.subject))
        # That its callers cannot reach it is a symptom of the target, whatever its own log says.
        error, accused = self.catalog.kind_of(item), graph.owner(item.accuses)
        if accused in self.asked and error and error.locus == "call" and error.id not in LOOKUPS:
            owners.append(accused)
        return list(dict.fromkeys(owners))

    def running(self, program: str) -> list[str]:
        return self._running.get(program, [])

    def agents_on(self, node: str) -> list[str]:
        """The workloads that give a node its network."""
        return [agent for agent in self.running("node_agent") if node in self.graph.hosts(agent)]

    def cut_off(self, owner: str) -> list[Evidence]:
        """The errors that say that packets to or from it get no answer."""
        return [item for item in self.of(owner) if item.facts.get("error_kind") in _UNANSWERED]

    def losing_packets(self, owner: str) -> list[str]:
        """A workload's nodes that have a fault in their network, which all their pods share.

        Such a fault may cost only a few calls, so it counts unless the workload is seen to serve
        well with no call unanswered.
        """
        unanswered = any(i.facts.get("error_kind") in _UNANSWERED for i in self.all_of(owner))
        if kind_of(owner) != "workload" or (self.serves_well(owner) and not unanswered):
            return []
        signals = self.catalog.signals
        return [
            host
            for host in self.graph.hosts(owner)
            for item in self.of(host)
            if item.signal in signals and signals[item.signal].category == "network"
            if item.timestamp and not item.ended and item.signal not in _DENIALS
        ]

    def all_of(self, owner: str) -> list[Evidence]:
        return self._items.get(owner, [])

    def of(self, owner: str) -> list[Evidence]:
        """What is by itself a sign that it is in trouble."""
        return [item for item in self.all_of(owner) if self.catalog.alarming(item)]

    def errors_of(self, owner: str) -> list[Evidence]:
        """The errors that it wrote itself."""
        return [i for i in self.of(owner) if i.error and self.graph.owner(i.writer) == owner]

    def began_together(self, victim: str, other: str) -> bool:
        """The other began to fail, or was changed, about when the victim began to."""
        began = min((item.timestamp for item in self.of(victim) if item.timestamp), default=None)
        events = (i for i in self.all_of(other) if i.change or self.catalog.alarming(i))
        slack = self.catalog.thresholds["clock_error"]
        return any(
            -3 * slack
            <= (item.timestamp - began).total_seconds()
            <= slack * (1 if item.change else 3)
            for item in events
            if began and item.timestamp
        )

    def stopped_consumers(self, error: Evidence) -> list[str]:
        """For an error that a broker is full or has no consumer: its clients that were down."""
        graph, broker = self.graph, self.graph.entities.get(self.graph.owner(error.accuses))
        if (
            not broker
            or broker.program not in BROKERS
            or error.facts.get("error_kind") not in _UNCONSUMED
        ):
            return []
        writer = graph.owner(error.writer)
        clients = [key for key in graph.sources(broker.key, "calls") if key != writer]
        # One broker serves many teams, and a queue's two ends are mostly in one namespace.
        near = [key for key in clients if graph.holders(key) == graph.holders(writer)]
        return [
            client
            for client in near or clients
            if any(_no_later(item, error) for item in self.outages(client))
        ]

    def outages(self, owner: str) -> list[Evidence]:
        """What shows that its pods are down now, as opposed to up and failing requests."""
        events = (item for item in self.of(owner) if item.type == "event" and not item.ended)
        return list(filter(self.catalog.is_symptom, events))

    def serves_well(self, owner: str) -> bool:
        """Its requests were measured, and nothing is wrong with it."""
        measured = (i for i in self.all_of(owner) if i.signal == "errors_high")
        return any(item.standing == "normal" for item in measured) and not self.of(owner)


def _no_later(item: Evidence, other: Evidence) -> bool:
    return not item.timestamp or not other.timestamp or item.timestamp <= other.timestamp


def _program_of(item: Evidence) -> str:
    """A program's metrics and signals are named after it."""
    if item.signal.startswith("erasure_set"):
        return "minio"
    return (item.signal if item.name == "up" else item.name).partition("_")[0] or "none"
