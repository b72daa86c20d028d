"""NetworkPolicies that forbid traffic that a workload needs.

Not every network plugin enforces them, so these findings say only what the policies would do.
"""

from collections import defaultdict
from collections.abc import Iterator

from rca.detect.objects.cilium import SIDES, derived_labels, restated
from rca.detect.objects.inspection import Inspection
from rca.kube.fields import Fields, selects
from rca.kube.finding import Finding
from rca.kube.resources import Resource, Workload

NAME_LABEL = "kubernetes.io/metadata.name"  # every namespace has it


def check(cluster: Inspection) -> Iterator[Finding]:
    # By namespace and one label that each requires, so that no workload is tried against them all.
    placed: defaultdict[tuple[str, ...], list[Resource]] = defaultdict(list)
    for policy in _policies(cluster):
        label = min(policy.table("spec.podSelector.matchLabels").items(), default=())
        placed[policy.namespace, *label].append(policy)
    by_key = {workload.entity.key: workload for workload in cluster.workloads.values()}
    for key, workload in by_key.items() if placed else ():
        labels = _labels(cluster, workload)
        around = [
            policy
            for namespace in (workload.namespace, "")
            for label in (*sorted(labels.items()), ())
            for policy in placed.get((namespace, *label), ())
        ]
        if not any(pod.phase == "Running" for pod in workload.pods):
            continue
        callers = [by_key[k] for k in sorted(cluster.graph.sources(key, "calls")) if k in by_key]
        callees = [by_key[k] for k in sorted(cluster.graph.targets(key, "calls")) if k in by_key]
        selecting = [p for p in around if selects(p["spec.podSelector"], labels)]
        yield from _ingress(_Rules(cluster, selecting, "ingress"), workload, callers)
        yield from _egress(_Rules(cluster, selecting, "egress"), workload, callees)


def _policies(cluster: Inspection) -> Iterator[Resource]:
    yield from cluster.all("networkpolicies").values()
    for plural in ("ciliumnetworkpolicies", "ciliumclusterwidenetworkpolicies"):
        for policy in cluster.all(plural).values():
            yield from restated(cluster, policy)


class _Rules:
    """What the policies that select one workload say of one direction."""

    def __init__(self, cluster: Inspection, policies: list[Resource], direction: str) -> None:
        self._cluster = cluster
        self._side = SIDES[direction]
        self._governing = [policy for policy in policies if _governs(policy, direction)]
        # A Cilium policy's rules allow even where it leaves default deny to another policy.
        allowing = [p for p in policies if p in self._governing or p.kind.startswith("cilium")]
        self._allowed = [(p, rule) for p in allowing for rule in p.each(f"spec.{direction}")]
        self._denied = [(p, rule) for p in policies for rule in p.each(f"spec.{direction}Deny")]
        lists = (policy.get(f"spec.{direction}") for policy in self._governing)
        # An empty rule allows everything.
        self._open = not self._governing or any(isinstance(r, list) and {} in r for r in lists)

    def against_all(self) -> list[Resource]:
        return [] if self._open or self._allowed else self._governing

    def against(self, peer: Workload | None, ports: set[str]) -> list[Resource]:
        """The policies that forbid this traffic. With no peer given, whoever the peer is."""

        def applies(policy: Resource, rule: Fields, if_unknown: bool) -> bool:
            entries = rule.each(self._side)
            at_port = _covers(rule, ports) if ports else if_unknown or not rule.each("ports")
            if not (entries and peer):
                return at_port and (if_unknown or not entries)
            return at_port and any(_admits(self._cluster, policy, e, peer) for e in entries)

        if denying := [policy for policy, rule in self._denied if applies(policy, rule, False)]:
            return denying
        allowed = self._open or any(applies(*pair, True) for pair in self._allowed)
        return [] if allowed else self._governing

    def against_calls(self, peer: Workload, server: Workload) -> list[Resource]:
        """The policies that leave none of the server's ports open."""
        targets = sorted({target for service in server.services for _, target in service.targets})
        spellings = (
            {port, *map(server.port(port).text, ("name", "containerPort"))} - {""}
            for port in targets or [""]
        )
        found = [self.against(peer, ports) for ports in spellings]
        return found[0] if all(found) else []


def _ingress(rules: _Rules, workload: Workload, callers: list[Workload]) -> Iterator[Finding]:
    shut = {c.name: found for c in callers if (found := rules.against_calls(c, workload))}
    if not shut and workload.services and (found := rules.against_all()):
        shut = {"anywhere": found}
    if shut:
        yield _finding("ingress_denied", workload, shut, f"from {{}} to {workload.name}")


def _egress(rules: _Rules, workload: Workload, callees: list[Workload]) -> Iterator[Finding]:
    shut = {c.name: found for c in callees if (found := rules.against_calls(c, c))}
    if found := rules.against(None, {"53"}):
        shut["DNS"] = found
    if shut:
        yield _finding("egress_denied", workload, shut, f"from {workload.name} to {{}}")


def _finding(
    signal: str, workload: Workload, shut: dict[str, list[Resource]], route: str
) -> Finding:
    policies = {policy.name: policy for found in shut.values() for policy in found}
    policy = next(iter(policies.values()))
    what = route.replace("{}", ", ".join(list(shut)[:5]))
    summary = f"Network policy {', '.join(list(policies)[:5])} allows no traffic {what}"
    name = f"{policy.kind}/{policy.name}"
    return policy.finding(signal, workload.entity, summary, time=policy.changed, policy=name)


def _labels(cluster: Inspection, workload: Workload) -> dict[str, str]:
    own = workload.pods[0].labels if workload.pods else workload.template.table("metadata.labels")
    return own | derived_labels(cluster, workload)


def _governs(policy: Resource, direction: str) -> bool:
    """Whether it forbids all that no policy allows."""
    if types := policy.texts("spec.policyTypes"):
        return direction.title() in types
    return direction == "ingress" or bool(policy.get("spec.egress"))


def _covers(rule: Fields, ports: set[str]) -> bool:
    def within(entry: Fields) -> bool:
        low, high = entry.number("port"), entry.number("endPort")
        ranged = any(port.isdecimal() and low <= int(port) <= high for port in ports)
        return ranged or entry.text("port") in {"", *ports}

    return not rule.each("ports") or any(map(within, rule.each("ports")))


def _admits(cluster: Inspection, policy: Resource, entry: Fields, peer: Workload) -> bool:
    if entry["ipBlock"]:
        return True  # whether it covers pod addresses is up to the network plugin
    if entry.get("namespaceSelector") is None:
        reached = peer.namespace == policy.namespace
    elif name := entry.table("namespaceSelector.matchLabels").get(NAME_LABEL):
        reached = peer.namespace == name
    else:
        namespace = cluster.all("namespaces").get(("", peer.namespace))
        reached = namespace is None or selects(entry["namespaceSelector"], namespace.labels)
    return reached and selects(entry["podSelector"], _labels(cluster, peer))
