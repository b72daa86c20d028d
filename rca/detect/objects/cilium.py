"""Cilium's network policies, restated as Kubernetes NetworkPolicies.

Whatever a NetworkPolicy cannot say (entities, addresses, DNS names) is taken to allow the traffic,
so a policy is never blamed for more than it surely forbids.
"""

from collections.abc import Iterator

from rca.detect.objects.fields import Fields
from rca.detect.objects.resources import Resource
from rca.sources.raw import Object

_NAMESPACE = "io.kubernetes.pod.namespace"
_SIDES = {"ingress": "from", "egress": "to"}


def restated(policy: Resource) -> Iterator[Resource]:
    for spec in filter(None, (policy["spec"], *policy.each("specs"))):
        if spec.get("endpointSelector") is None:
            continue  # it is about hosts
        labels = _selector(spec["endpointSelector"])["matchLabels"]
        namespace = labels.get(_NAMESPACE, policy.namespace)
        governed = [
            direction
            for direction in _SIDES
            if spec.get(direction) and spec.get(f"enableDefaultDeny.{direction}") is not False
        ]
        rules = {
            direction: [_rule(rule, side, policy) for rule in spec.each(direction)]
            for direction, side in _SIDES.items()
        }
        body = {
            "podSelector": _pods(spec["endpointSelector"]),
            "policyTypes": [direction.title() for direction in governed] or ["None"],
            **rules,
        }
        yield Resource(policy.kind, namespace, {"metadata": policy.get("metadata"), "spec": body})


def _selector(selector: Fields) -> Object:
    """Without the `k8s:` or `any:` that names a label's source."""
    labels = {key.rpartition(":")[2]: v for key, v in selector.table("matchLabels").items()}
    expressions = [
        expression.data | {"key": expression.text("key").rpartition(":")[2]}
        for expression in selector.each("matchExpressions")
    ]
    return {"matchLabels": labels, "matchExpressions": expressions}


def _pods(selector: Fields) -> Object:
    """The part of a selector that is about a pod's own labels."""
    whole = _selector(selector)
    return {
        "matchLabels": {k: v for k, v in whole["matchLabels"].items() if not k.startswith("io.")},
        "matchExpressions": [e for e in whole["matchExpressions"] if e["key"][:3] != "io."],
    }


def _rule(rule: Fields, side: str, policy: Resource) -> Object:
    ports = [
        {"port": int(port) if port.isdecimal() else port, "endPort": entry.get("endPort")}
        for group in rule.each("toPorts")
        for entry in group.each("ports")
        if (port := entry.text("port")) != "0"
    ]
    endpoints = rule.get(f"{side}Endpoints")
    peers: list[Object] = []
    for selector in map(Fields, endpoints if isinstance(endpoints, list) else ()):
        peer = {"podSelector": _pods(selector)}
        if not policy.namespace or peer["podSelector"] != _selector(selector):
            peer["namespaceSelector"] = {}
        peers.append(peer)
    return {side: peers, "ports": ports}
