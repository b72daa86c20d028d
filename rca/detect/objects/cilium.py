"""Cilium's network policies, restated as Kubernetes NetworkPolicies with deny rules added.

What cannot be restated or evaluated (addresses, hosts, the cluster's name) is taken to allow the
traffic, so a policy is never blamed for more than it surely forbids.
"""

from collections.abc import Iterator

from rca.kube.cluster import Cluster
from rca.kube.fields import Fields
from rca.kube.resources import Resource, Workload
from rca.state.raw import Object

SIDES = {"ingress": "from", "egress": "to"}

# Labels that Cilium derives for each pod. A selector may use them like the pod's own.
_NAMESPACE = "io.kubernetes.pod.namespace"
_ACCOUNT = "io.cilium.k8s.policy.serviceaccount"
_OF_NAMESPACE = "io.cilium.k8s.namespace.labels."
_DERIVED = "io.cilium.k8s."

_NO_POD: Object = {"podSelector": {"matchLabels": {"reserved:world": ""}}}


def derived_labels(cluster: Cluster, workload: Workload) -> dict[str, str]:
    spec = workload.pods[0] if workload.pods else workload.template
    namespace = cluster.all("namespaces").get(("", workload.namespace))
    of_namespace = {"kubernetes.io/metadata.name": workload.namespace}
    of_namespace |= namespace.labels if namespace else {}
    return {
        _NAMESPACE: workload.namespace,
        _ACCOUNT: spec.text("spec.serviceAccountName") or "default",
        **{_OF_NAMESPACE + key: value for key, value in of_namespace.items()},
    }


def restated(cluster: Cluster, policy: Resource) -> Iterator[Resource]:
    for spec in filter(None, (policy["spec"], *policy.each("specs"))):
        if spec.get("endpointSelector") is None:
            continue  # it is about hosts
        subject = _Selector(cluster, spec["endpointSelector"])
        # A selector that lost a key takes in too many pods: it may allow for them, but not forbid.
        governed = [
            direction.title()
            for direction in SIDES
            if subject.exact
            and (spec.get(direction) or spec.get(f"{direction}Deny"))
            and spec.get(f"enableDefaultDeny.{direction}") is not False
        ]
        body: Object = {"podSelector": subject.known, "policyTypes": governed or ["None"]}
        for direction, side in SIDES.items():
            # Empty rules are dropped: unlike a NetworkPolicy's, they match nothing.
            body[direction] = [_rule(cluster, rule, side, policy) for rule in spec.each(direction)]
            body[f"{direction}Deny"] = [
                _rule(cluster, rule, side, policy)
                for rule in spec.each(f"{direction}Deny")
                if subject.exact and _is_plain(cluster, rule, side)
            ]
        data = {"metadata": policy.get("metadata"), "spec": body}
        yield Resource(policy.kind, policy.namespace, data)


class _Selector:
    """An endpoint selector, without the `k8s:` or `any:` that names a label's source."""

    def __init__(self, cluster: Cluster, selector: Fields) -> None:
        labels = {key.rpartition(":")[2]: v for key, v in selector.table("matchLabels").items()}
        expressions = [
            expression.data | {"key": expression.text("key").rpartition(":")[2]}
            for expression in selector.each("matchExpressions")
        ]
        keys = {*labels, *(expression["key"] for expression in expressions)}
        unknown = {key for key in keys if key.startswith(_DERIVED) and key != _ACCOUNT}
        if cluster.all("namespaces"):
            unknown = {key for key in unknown if not key.startswith(_OF_NAMESPACE)}
        self.exact = not unknown
        self.names_namespaces = any(key.startswith((_NAMESPACE, _OF_NAMESPACE)) for key in keys)
        self.known: Object = {
            "matchLabels": {key: value for key, value in labels.items() if key not in unknown},
            "matchExpressions": [e for e in expressions if e["key"] not in unknown],
        }


def _is_plain(cluster: Cluster, rule: Fields, side: str) -> bool:
    """Restating it loses no condition."""
    entities = rule.texts(f"{side}Entities")
    return (
        all(rule.data.values())
        and rule.data.keys() <= {f"{side}Endpoints", f"{side}Entities", "toPorts"}
        and (not entities or not {"all", "cluster"}.isdisjoint(entities))
        and all(selector.exact for selector in _endpoints(cluster, rule, side))
    )


def _endpoints(cluster: Cluster, rule: Fields, side: str) -> list[_Selector]:
    """Empty selectors included: one of those is every pod."""
    listed = rule.get(f"{side}Endpoints")
    return [_Selector(cluster, Fields(item)) for item in listed] if isinstance(listed, list) else []


def _rule(cluster: Cluster, rule: Fields, side: str, policy: Resource) -> Object:
    ports = [
        {"port": int(port) if port.isdecimal() else port, "endPort": entry.get("endPort")}
        for group in rule.each("toPorts")
        for entry in group.each("ports")
        if (port := entry.text("port")) != "0"
    ]
    peers = [_peer(selector, policy) for selector in _endpoints(cluster, rule, side)]
    outside = rule.get("toFQDNs") or rule.texts(f"{side}Entities") == ["world"]
    return {side: peers or ([_NO_POD] if outside else []), "ports": ports}


def _peer(selector: _Selector, policy: Resource) -> Object:
    """A namespaced policy means the pods of its own namespace, unless the selector names others."""
    anywhere = selector.names_namespaces or not policy.namespace
    return {"podSelector": selector.known} | ({"namespaceSelector": {}} if anywhere else {})
