"""The walk from the target, along the edges that show trouble."""

import re
from collections import deque
from collections.abc import Iterator

from rca.detect.path.trouble import BROKERS, LOOKUPS, Trouble
from rca.state import CLUSTER, Evidence
from rca.state.evidence import Apart
from rca.state.topology import kind_of

_NEEDS_DNS = (*LOOKUPS, "lookup_failed", "resolver_silent")
_AGENT_MISSED = ("node_not_ready", "cilium_agent_down", "cilium_agent_unreachable")
_OF_THE_MACHINE = ("hardware", "os", "storage", "network")
_SYSTEM = re.compile(r"-system/|/openshift-")
_CONTROL_PLANE = ("etcd", "control_plane")


class Walk:
    """Steps go from one workload, node or drive to the next; pods go with their workload."""

    def __init__(self, trouble: Trouble) -> None:
        self._trouble = trouble
        self._graph = graph = trouble.graph
        self._roots = dict.fromkeys(trouble.asked, "")
        # A question about a whole namespace is also one about the nodes that it runs on.
        whole = [
            key for key in trouble.asked if not graph.target.keys().isdisjoint(graph.holders(key))
        ]
        self._hosts = {
            host for key in whole if kind_of(key) == "workload" for host in graph.hosts(key)
        }
        self._hosts.update(host for key in self._roots for host in trouble.losing_packets(key))
        on_hosts = (item for host in self._hosts for item in trouble.of(host))
        new = any(item.signal and item.timestamp and not item.ended for item in on_hosts)
        # A drive or volume that its pods mount is a part of the target, as they are.
        pods = (
            pod for key in self._roots if kind_of(key) == "workload" for pod in graph.parts(key)
        )
        self._mounted = {key for pod in pods for key in graph.targets(pod, "mounts")}
        self._ailing = new or any(map(trouble.of, (*self._roots, *self._mounted)))
        self._accused: set[str] = set()
        self._linked = self._spread(self._roots, linked_only=True) if self._ailing else self._roots
        self.path = self._spread(self._linked, linked_only=False)

    def place_of(self, item: Evidence) -> Apart:
        owners = self._trouble.owners(item)
        if item.change:
            # Another client of a server may be what overloads it, or what changed its data.
            near = [*owners, *(key for own in owners for key in self._graph.targets(own, "calls"))]
            return "" if any(key in self.path for key in near) else "place"
        if not item.abnormal:
            return "" if item.given or any(key in self.path for key in owners) else "place"
        if self._ailing and any(key in self._linked for key in owners):
            return ""
        # Two minor findings on the target may together make a fault, unless its requests go well.
        if any(key in self._roots and not self._trouble.serves_well(key) for key in owners):
            return ""
        if item.given:  # a person thought that it has to do with the incident
            return ""
        return "unlinked" if self._ailing and any(key in self.path for key in owners) else "place"

    def _spread(self, start: dict[str, str], linked_only: bool) -> dict[str, str]:
        path, pending = dict(start), deque(start)
        while pending:
            key = pending.popleft()
            for following, linked in self._steps(key, path[key]):
                if (linked or not linked_only) and following not in path:
                    path[following] = key
                    pending.append(following)
        return path

    def _on_machine(self, key: str) -> list[str]:
        """A node's drives."""
        parts = self._graph.parts(key) if kind_of(key) == "node" else []
        return [part for part in parts if kind_of(part) == "drive"]

    def _steps(self, key: str, before: str) -> Iterator[tuple[str, bool]]:
        """What it depends on, and whether its trouble may come from there."""
        if kind_of(key) == "workload":
            yield from self._from_workload(key, before)
        elif kind_of(key) == "node":
            yield from self._from_node(key, before)
        for item in self._trouble.of(key):
            if (writer := self._graph.owner(item.writer)) != key:
                if writer in self._trouble.running("ingress") and not item.accuses:
                    yield writer, True  # requests fail before they arrive
                continue
            for named in filter(None, (item.accuses, item.subject)):
                if (owner := self._graph.owner(named)) != key and kind_of(owner) == "workload":
                    kind = self._trouble.catalog.kind_of(item)
                    if not kind or kind.locus == "call" or kind.layer == "storage":
                        self._accused.add(owner)
                    yield owner, True
        yield CLUSTER.key, kind_of(key) == "node" and bool(self._trouble.of(key))

    def _from_node(self, node: str, before: str) -> Iterator[tuple[str, bool]]:
        graph = self._graph
        stores = before in self._trouble.running("minio")
        for drive in self._on_machine(node):
            # A drive that another pod mounts is no concern of the rest of the node.
            if stores or not graph.sources(drive, "mounts"):
                yield drive, stores or bool(self._trouble.of(node))
        unready = any(item.signal in _AGENT_MISSED for item in self._trouble.of(node))
        yield from ((agent, unready) for agent in self._trouble.agents_on(node))
        if any(item.signal == "scheduler_stopped" for item in self._trouble.of(node)):
            yield from ((key, True) for key in self._of_the_system("etcd"))

    def _from_workload(self, workload: str, before: str) -> Iterator[tuple[str, bool]]:
        graph, trouble = self._graph, self._trouble
        if graph.entities[workload].program == "node_agent" and before:
            return  # it runs on every node, and only this one is on the path
        own, errors = trouble.of(workload), trouble.errors_of(workload)
        kinds = [kind for item in errors if (kind := trouble.catalog.kind_of(item))]
        shows = {item.signal for item in own} | {kind.id for kind in kinds}
        # An error that says exactly what is wrong needs no explanation from elsewhere.
        exact = any(kind.says_why and not kind.generic for kind in kinds)
        explained = exact and all(kind.locus != "call" for kind in kinds)
        # Trouble that any fault could give, as opposed to an image that cannot be pulled.
        vague = not explained and (bool(errors) or any(map(trouble.catalog.is_symptom, own)))
        blamed = bool(own) or workload in self._accused
        # Of a workload in between that has no logs or metrics, we cannot say that it is well.
        unmeasured = not own and bool(before) and not trouble.serves_well(workload)
        addressed = any(item.accuses or item.facts.get("address") for item in errors)

        for callee in graph.targets(workload, "calls"):
            coincides = vague and trouble.began_together(workload, callee)
            yield callee, coincides or unmeasured or (vague and not addressed)
        of_machine = any(kind.locus == "own" and kind.layer in _OF_THE_MACHINE for kind in kinds)
        beneath = blamed and (not explained or of_machine)
        yield from (
            (host, beneath or host in self._hosts) for host in sorted(graph.hosts(workload))
        )
        for host in sorted(graph.hosts(workload)) if trouble.cut_off(workload) else ():
            yield from ((agent, True) for agent in trouble.agents_on(host))
        for pod in graph.parts(workload):
            for mounted in graph.targets(pod, "mounts"):
                yield mounted, blamed or mounted in self._mounted
        yield from ((namespace, blamed) for namespace in graph.holders(workload))
        yield from self._to_the_platform(shows, unexplained=vague and not errors)
        if vague and graph.entities[workload].program == "control_plane":
            yield from ((key, True) for key in self._of_the_system("etcd"))
        yield from ((key, True) for error in errors for key in trouble.stopped_consumers(error))
        if vague and all(trouble.catalog.is_symptom(i) for i in own if i.type == "event"):
            yield from ((key, True) for key in self._unlisted_dependencies(workload))

    def _to_the_platform(self, shows: set[str], unexplained: bool) -> Iterator[tuple[str, bool]]:
        """What every workload needs, though no setting of its own says so."""
        trouble = self._trouble
        for dns in trouble.running("cluster_dns"):
            down = any(item.signal == "cluster_dns_down" for item in trouble.of(dns))
            yield dns, not shows.isdisjoint(_NEEDS_DNS) or (down and unexplained)
        if "webhook_call_failed" in shows:
            yield from ((key, True) for key in self._showing("webhook_backend_down"))
        if "pod_unscheduled" in shows:
            yield from ((node.key, True) for node in self._graph.of_kind("node"))
        for program in _CONTROL_PLANE:
            yield from ((key, False) for key in self._of_the_system(program))

    def _of_the_system(self, program: str) -> Iterator[str]:
        """The cluster's own, as opposed to an etcd that an application runs."""
        return (key for key in self._trouble.running(program) if _SYSTEM.search(key))

    def _unlisted_dependencies(self, workload: str) -> Iterator[str]:
        """Neighbours that went down at the same moment, and that it may need in ways we cannot see.

        Its addresses may be in a Secret, which is never read, or a broker may stand in between.
        """
        graph, trouble = self._graph, self._trouble
        callees = graph.targets(workload, "calls")
        brokers = (key for key in callees if graph.entities[key].program in BROKERS)
        others = [client for broker in brokers for client in graph.sources(broker, "calls")]
        for namespace in graph.holders(workload) if not callees else ():
            others += (key for key in graph.parts(namespace) if graph.sources(key, "selects"))
        for other in dict.fromkeys(others):
            down = other != workload and trouble.outages(other)
            if (
                down
                and other not in graph.callers(workload)
                and trouble.began_together(workload, other)
            ):
                yield other

    def _showing(self, signal: str) -> list[str]:
        workloads = (workload.key for workload in self._graph.of_kind("workload"))
        return [key for key in workloads if any(i.signal == signal for i in self._trouble.of(key))]
