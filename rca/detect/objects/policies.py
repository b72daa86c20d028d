"""NetworkPolicies that forbid traffic that a workload needs.

Not every network plugin enforces them, so these findings say only what the policies would do.
"""

from collections import defaultdict
from collections.abc import Iterator

from rca.detect.finding import Finding
from rca.detect.objects.cilium import restated
from rca.detect.objects.cluster import Inspection
from rca.detect.objects.fields import Fields, selects
from rca.detect.objects.resources import Resource, Workload

_PEERS = {"ingress": "from", "egress": "to"}


def check(cluster: Inspection) -> Iterator[Finding]:
    # By namespace and one label that each requires, so that no workload is tried against them all.
    placed: defaultdict[tuple[str, ...], list[Resource]] = defaultdict(list)
    for policy in _policies(cluster):
        label = min(policy.table("spec.podSelector.matchLabels").items(), default=())
        placed[policy.namespace, *label].append(policy)
    by_key = {workload.entity.key: workload for workload in cluster.workloads.values()}
    for key, workload in by_key.items() if placed else ():
        around = [
            policy
            for namespace in (workload.namespace, "")
            for label in (*sorted(_labels(workload).items()), ())
            for policy in placed.get((namespace, *label), ())
        ]
        if not any(pod.phase == "Running" for pod in workload.pods):
            continue
        callers = [by_key[k] for k in sorted(cluster.graph.sources(key, "calls")) if k in by_key]
        callees = [by_key[k] for k in sorted(cluster.graph.targets(key, "calls")) if k in by_key]
        if policies := _applying(around, workload, "ingress"):
            rules = [rule for policy in policies for rule in policy.each("spec.ingress")]
            shut = [
                c.name for c in callers if not _allows(cluster, policies, "ingress", c, workload)
            ]
            if shut or (workload.services and not rules and not _open(policies, "ingress")):
                what = f"traffic from {', '.join(shut[:5]) or 'anywhere'} to {workload.name}"
                yield _finding("ingress_denied", policies, workload, what)
        if policies := _applying(around, workload, "egress"):
            shut = [c.name for c in callees if not _allows(cluster, policies, "egress", c, c)]
            rules = [rule for policy in policies for rule in policy.each("spec.egress")]
            if not _open(policies, "egress") and not any(_covers(rule, {"53"}) for rule in rules):
                shut.append("DNS")
            if shut:
                what = f"traffic from {workload.name} to {', '.join(shut[:5])}"
                yield _finding("egress_denied", policies, workload, what)


def _policies(cluster: Inspection) -> Iterator[Resource]:
    yield from cluster.all("networkpolicies").values()
    for plural in ("ciliumnetworkpolicies", "ciliumclusterwidenetworkpolicies"):
        for policy in cluster.all(plural).values():
            yield from restated(policy)


def _finding(signal: str, policies: list[Resource], workload: Workload, what: str) -> Finding:
    policy = policies[0]
    summary = f"Network policy {', '.join(p.name for p in policies[:5])} allows no {what}"
    name = f"{policy.kind}/{policy.name}"
    return policy.finding(signal, workload.entity, summary, time=policy.changed, policy=name)


def _labels(workload: Workload) -> dict[str, str]:
    return workload.pods[0].labels if workload.pods else workload.template.table("metadata.labels")


def _applying(policies: list[Resource], workload: Workload, direction: str) -> list[Resource]:
    def governs(policy: Resource) -> bool:
        if types := policy.texts("spec.policyTypes"):
            return direction.title() in types
        return direction == "ingress" or bool(policy.get("spec.egress"))

    return [
        policy
        for policy in policies
        if governs(policy) and selects(policy["spec.podSelector"], _labels(workload))
    ]


def _open(policies: list[Resource], direction: str) -> bool:
    """An empty rule allows everything."""
    lists = (policy.get(f"spec.{direction}") for policy in policies)
    return any(isinstance(rules, list) and {} in rules for rules in lists)


def _allows(
    cluster: Inspection, policies: list[Resource], direction: str, peer: Workload, server: Workload
) -> bool:
    ports = {target for service in server.services for _, target in service.targets}
    ports |= {server.port(p).text(field) for p in ports for field in ("name", "containerPort")}
    return _open(policies, direction) or any(
        _covers(rule, ports - {""})
        and (not peers or any(_admits(cluster, policy, entry, peer) for entry in peers))
        for policy in policies
        for rule in policy.each(f"spec.{direction}")
        for peers in [rule.each(_PEERS[direction])]
    )


def _covers(rule: Fields, ports: set[str]) -> bool:
    def within(entry: Fields) -> bool:
        low, high = entry.number("port"), entry.number("endPort")
        ranged = any(port.isdecimal() and low <= int(port) <= high for port in ports)
        return ranged or entry.text("port") in {"", *ports}

    return not ports or not rule.each("ports") or any(map(within, rule.each("ports")))


def _admits(cluster: Inspection, policy: Resource, entry: Fields, peer: Workload) -> bool:
    if entry["ipBlock"]:
        return True  # whether it covers pod addresses is up to the network plugin
    if entry.get("namespaceSelector") is None:
        reached = peer.namespace == policy.namespace
    else:
        namespace = cluster.all("namespaces").get(("", peer.namespace))
        reached = namespace is None or selects(entry["namespaceSelector"], namespace.labels)
    return reached and selects(entry["podSelector"], _labels(peer))
