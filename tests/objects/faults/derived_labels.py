"""Cilium's policies that select by the labels that Cilium derives for each pod."""

from tests.objects.faults import fault, harmless

NAMESPACE, ACCOUNT = "io.kubernetes.pod.namespace", "io.cilium.k8s.policy.serviceaccount"
CART = {"app": "cart"}
SHUT = {"ingress": [{"fromEndpoints": [{"matchLabels": {"app": "other"}}]}]}


def among(*namespaces):
    expression = {"key": NAMESPACE, "operator": "In", "values": list(namespaces)}
    return {"matchLabels": CART, "matchExpressions": [expression]}


@fault(
    "network_policy_blocks_callers",
    "cart",
    its_account=[{"matchLabels": CART | {ACCOUNT: "default"}}],
    its_namespace=[among("shop")],
)
def cluster_wide_policy_shuts(shop, selector):
    shop.add("ciliumclusterwidenetworkpolicies", "c", spec={"endpointSelector": selector, **SHUT})
    shop.log("web", "dial tcp 10.96.0.2:7070: i/o timeout")


@harmless(
    another_account=[{"matchLabels": CART | {f"k8s:{ACCOUNT}": "backup"}}],
    another_namespace=[among("sandbox")],
    another_tier=[{"matchLabels": CART | {"io.cilium.k8s.namespace.labels.tier": "locked"}}],
    own_label_like_a_derived_one=[{"matchLabels": {"io.kompose.service": "other"}}],
    a_cluster_that_may_be_another=[{"matchLabels": {"io.cilium.k8s.policy.cluster": "far"}}],
)
def cluster_wide_policy_selects_others(shop, selector):
    shop.add("ciliumclusterwidenetworkpolicies", "c", spec={"endpointSelector": selector, **SHUT})


@harmless()
def a_policy_with_no_default_deny_still_allows(shop):
    allowing = {"enableDefaultDeny": {"ingress": False}, "ingress": [{"fromEndpoints": [{}]}]}
    for name, rules in (("shuts", SHUT), ("allows", allowing)):
        spec = {"endpointSelector": {"matchLabels": CART}, **rules}
        shop.add("ciliumnetworkpolicies", name, spec=spec)
