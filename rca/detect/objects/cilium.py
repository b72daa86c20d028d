"""Cilium's network policies, restated as Kubernetes NetworkPolicies with deny rules added.

What cannot be restated (addresses, hosts, service accounts) is taken to allow the traffic, so a
policy is never blamed for more than it surely forbids.
"""

from collections.abc import Iterator

from rca.kube.fields import Fields
from rca.kube.resources import Resource
from rca.state.raw import Object

NAME_LABEL = "kubernetes.io/metadata.name"  # every namespace has it
SIDES = {"ingress": "from", "egress": "to"}

_NAMESPACE = "io.kubernetes.pod.namespace"
_NO_POD: Object = {"podSelector": {"matchLabels": {"reserved:world": ""}}}


def restated(policy: Resource) -> Iterator[Resource]:
    for spec in filter(None, (policy["spec"], *policy.each("specs"))):
        if spec.get("endpointSelector") is None:
            continue  # it is about hosts
        subject = spec["endpointSelector"]
        namespace = _selector(subject)["matchLabels"].get(_NAMESPACE, policy.namespace)
        governed = [
            direction.title()
            for direction in SIDES
            if (spec.get(direction) or spec.get(f"{direction}Deny"))
            and spec.get(f"enableDefaultDeny.{direction}") is not False
        ]
        body: Object = {"podSelector": _pods(subject), "policyTypes": governed or ["None"]}
        for direction, side in SIDES.items():
            # Empty rules are dropped: unlike a NetworkPolicy's, they match nothing.
            body[direction] = [_rule(rule, side, policy) for rule in spec.each(direction)]
            body[f"{direction}Deny"] = [
                _rule(rule, side, policy)
                for rule in spec.each(f"{direction}Deny")
                if _is_exact(subject) and _is_plain(rule, side)
            ]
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


def _is_exact(selector: Fields) -> bool:
    """It speaks only of a pod's labels and its namespace's name."""
    whole = _selector(selector)
    whole["matchLabels"].pop(_NAMESPACE, None)
    return whole == _pods(selector)


def _is_plain(rule: Fields, side: str) -> bool:
    """Restating it loses no condition."""
    entities = rule.texts(f"{side}Entities")
    return (
        all(rule.data.values())
        and rule.data.keys() <= {f"{side}Endpoints", f"{side}Entities", "toPorts"}
        and (not entities or not {"all", "cluster"}.isdisjoint(entities))
        and all(map(_is_exact, _endpoints(rule, side)))
    )


def _endpoints(rule: Fields, side: str) -> list[Fields]:
    """Empty selectors included: one of those is every pod."""
    listed = rule.get(f"{side}Endpoints")
    return [Fields(item) for item in listed] if isinstance(listed, list) else []


def _rule(rule: Fields, side: str, policy: Resource) -> Object:
    ports = [
        {"port": int(port) if port.isdecimal() else port, "endPort": entry.get("endPort")}
        for group in rule.each("toPorts")
        for entry in group.each("ports")
        if (port := entry.text("port")) != "0"
    ]
    peers = [_peer(selector, policy) for selector in _endpoints(rule, side)]
    outside = rule.get("toFQDNs") or rule.texts(f"{side}Entities") == ["world"]
    return {side: peers or ([_NO_POD] if outside else []), "ports": ports}


def _peer(selector: Fields, policy: Resource) -> Object:
    peer: Object = {"podSelector": _pods(selector)}
    if namespace := _selector(selector)["matchLabels"].get(_NAMESPACE):
        peer["namespaceSelector"] = {"matchLabels": {NAME_LABEL: namespace}}
    elif not policy.namespace or not _is_exact(selector):
        peer["namespaceSelector"] = {}
    return peer
