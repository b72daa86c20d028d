from tests.objects.faults import fault, harmless


@fault(
    "service_selector_mismatch",
    "cart",
    value=[{"app": "cart_v1"}],
    key=[{"application": "cart"}],
    extra=[{"app": "cart", "env": "prod"}],
    borrowed=[{"app": "orders"}],
)
def selector(shop, labels):
    shop.service("cart")["selector"] = labels


@fault("service_selector_mismatch", "cart")
def selector_of_a_service_with_another_name(shop):
    shop.get("services", "cart")["metadata"]["name"] = "basket"
    shop.set_env("web", CART_ADDR="basket:7070")
    shop.service("basket")["selector"] = {"app": "cart-v2"}


@harmless(leftover=["flags", {"app": "flags"}], role=["db", {"app": "db", "role": "follower"}])
def service_selects_nothing(shop, name, labels):
    shop.pod("db")["metadata"]["labels"] = {"app": "db", "role": "leader"}
    shop.add("services", f"{name}-read", spec={"selector": labels, "ports": [{"port": 3306}]})


@fault("service_wrong_port", "cart", number=[7071], name=["rpc"])
def target_port(shop, target):
    shop.service("cart")["ports"][0]["targetPort"] = target


@fault("service_wrong_port", "web")
def target_port_of_an_uncalled_service(shop):
    shop.service("web")["ports"][0]["targetPort"] = 8081
    shop.unreachable("web")


@fault("service_wrong_port", "cart")
def port_that_every_caller_uses_is_gone(shop):
    shop.set_env("orders", CART_ADDR="cart:7070")
    shop.service("cart")["ports"][0]["port"] = 7000


@harmless()
def metrics_port_not_declared(shop):
    shop.service("cart")["ports"].append({"port": 9090})


@fault("service_wrong_protocol", "cart")
def udp_for_tcp(shop):
    shop.service("cart")["ports"][0]["protocol"] = "UDP"


@harmless()
def udp_beside_tcp(shop):
    shop.service("cart")["ports"].append({"port": 7070, "protocol": "UDP"})


@fault(
    "wrong_service_address",
    "web",
    port=["cart:7071"],
    slip=["crat:7070"],
    nonsense=["nowhere:1"],
    other_service=["orders:9000"],
    other_namespace=["cart.staging.svc.cluster.local:7070"],
    loopback=["localhost:7070"],
)
def address(shop, value):
    shop.set_env("web", CART_ADDR=value)
    shop.restart("web")


@harmless()
def address_has_long_been_wrong(shop):
    shop.set_env("web", CART_ADDR="cart:7071")


@harmless()
def database_is_managed_for_one_client(shop):
    shop.set_env("cart", DB_HOST="db.example.com", DB_PORT="3306")
    shop.restart("cart")


@fault("wrong_service_address", "web")
def address_in_a_configmap(shop):
    shop.add("configmaps", "peers", data={"BACKEND_HOST": "orders-v2", "BACKEND_PORT": "9000"})
    shop.container("web")["envFrom"] = [{"configMapRef": {"name": "peers"}}]
    shop.restart("web")


@fault("wrong_service_address", "web")
def address_that_the_last_revision_had_right(shop):
    shop.set_env("web", UPSTREAM="cart:7070")
    shop.roll_out("web")
    shop.set_env("web", UPSTREAM="192.0.2.9:7070")
    shop.restart("web")


@fault("wrong_service_address", "web")
def address_that_another_caller_has_right(shop):
    shop.set_env("orders", UPSTREAM="cart:7070")
    shop.set_env("web", UPSTREAM="10.9.9.9:7070")
    shop.restart("web")


@harmless(
    optional_feature=["CHAT_ADDR", "assistant:80"],
    outside=["PAY_URL", "https://pay.example.com/v1"],
    managed=["CART_ADDR", "cart.example.com:7070"],
    qualified=["CART_ADDR", "dns:///cart.shop.svc.cluster.local:7070"],
    listens=["LISTEN_ADDR", "localhost:7070"],
)
def address_is_no_fault(shop, variable, value):
    shop.set_env("web", **{variable: value})
    shop.log("web", "dial tcp: lookup orders on 10.96.0.10:53: no such host")


@fault("suspect_service_address", "web")
def dead_address_in_use(shop):
    shop.set_env("web", CHAT_ADDR="assistant:80")
    shop.log("web", "dial tcp: lookup assistant on 10.96.0.10:53: no such host")


@fault("suspect_service_address", "web")
def address_unset(shop):
    shop.crash("web", 2)
    shop.log("web", 'panic: environment variable "CART_ADDR" not set')


@fault(
    "pod_dns_misconfigured",
    "web",
    own_server=[{"dnsPolicy": "None", "dnsConfig": {"nameservers": ["192.0.2.53"]}}],
    nodes_resolver=[{"dnsPolicy": "Default"}],
)
def dns_settings(shop, settings):
    shop.spec("web").update(settings)


@harmless(
    cluster_server=["web", {"dnsPolicy": "None", "dnsConfig": {"nameservers": ["10.96.0.10"]}}],
    calls_nothing=["cart", {"dnsPolicy": "Default"}],
)
def dns_settings_that_work(shop, app, settings):
    shop.spec(app).update(settings)


@fault("dns_unreachable", "web")
def lookups_time_out(shop):
    shop.crash("web")
    shop.log(
        "web", "lookup cart on 10.96.0.10:53: read udp 10.1.0.1:4000->10.96.0.10:53: i/o timeout"
    )


def add_coredns(shop):
    shop.app("coredns", 53, namespace="kube-system", labels={"k8s-app": "kube-dns"})
    shop.spec("coredns")["dnsPolicy"] = "Default"


@fault("cluster_dns_unavailable", "coredns")
def coredns_crashes(shop):
    add_coredns(shop)
    shop.crash("coredns")
    lookups_time_out(shop)


@fault("dns_forwarding_loop", "coredns")
def coredns_loops(shop):
    coredns_crashes(shop)
    shop.log("coredns", '[FATAL] plugin/loop: Loop (127.0.0.1:5 -> :53) detected for zone "."')


@fault("dns_upstream_failure", "coredns")
def coredns_upstream_silent(shop):
    add_coredns(shop)
    shop.log(
        "coredns", "[ERROR] plugin/errors: 2 pay.example.com. A: read udp: i/o timeout", repeats=5
    )
    shop.log("web", "lookup pay.example.com on 10.96.0.10:53: server misbehaving", repeats=5)


def only(app):
    return {"matchLabels": {"app": app}}


@harmless()
def policy_with_no_sign_of_enforcement(shop):
    shop.add("networkpolicies", "deny", spec={"podSelector": only("cart")})


@fault(
    "network_policy_blocks_callers",
    "cart",
    everyone=[[]],
    other_peer=[[{"from": [{"podSelector": only("orders")}]}]],
    other_port=[[{"ports": [{"port": 80}]}]],
)
def ingress_policy(shop, rules):
    shop.add("networkpolicies", "p", spec={"podSelector": only("cart"), "ingress": rules})
    shop.log("web", "dial tcp 10.96.0.2:7070: i/o timeout")


@harmless(
    open=[[{}]], caller=[[{"from": [{"podSelector": only("web")}], "ports": [{"port": 7070}]}]]
)
def ingress_policy_that_allows(shop, rules):
    ingress_policy(shop, rules)


def cilium_policy(shop, caller):
    rule = {"fromEndpoints": [{"matchLabels": {"k8s:app": caller}}]}
    shop.add(
        "ciliumnetworkpolicies", "c", spec={"endpointSelector": only("cart"), "ingress": [rule]}
    )


@fault("network_policy_blocks_callers", "cart")
def cilium_policy_forbids(shop):
    cilium_policy(shop, "orders")
    shop.log("web", "dial tcp 10.96.0.2:7070: i/o timeout")


@harmless()
def cilium_policy_allows_what_another_denies(shop):
    ingress_policy(shop, [])
    cilium_policy(shop, "web")


def ports(*numbers):
    return {"toPorts": [{"ports": [{"port": str(number)} for number in numbers]}]}


def web_in(namespace):
    labels = {"app": "web", "k8s:io.kubernetes.pod.namespace": namespace}
    return {"fromEndpoints": [{"matchLabels": labels}]}


def denying(*rules):
    return [{"ingress": [{"fromEntities": ["all"]}], "ingressDeny": list(rules)}]


@fault(
    "network_policy_blocks_callers",
    "cart",
    empty_rule=[{"ingress": [{}]}],
    only_the_world=[{"ingress": [{"fromEntities": ["world"]}]}],
    another_namespace=[{"ingress": [web_in("staging")]}],
    caller_denied=denying(web_in("shop")),
    port_denied=denying(ports(7070)),
    cluster_denied=denying({"fromEntities": ["cluster"]}),
    deny_rule_alone=[{"ingressDeny": [{"fromEntities": ["world"]}]}],
    denied_by_name_only=[{"enableDefaultDeny": {"ingress": False}, "ingressDeny": [ports(7070)]}],
)
def cilium_rules(shop, spec):
    shop.add("ciliumnetworkpolicies", "c", spec={"endpointSelector": only("cart"), **spec})
    shop.log("web", "dial tcp 10.96.0.2:7070: i/o timeout")


@harmless(
    own_namespace=[{"ingress": [web_in("shop")]}],
    namesake_denied=denying(web_in("staging")),
    other_port_denied=denying(ports(9090)),
    world_denied=denying({"fromEntities": ["world"]}),
    range_denied=denying({"fromCIDR": ["192.0.2.0/24"]}),
    ping_denied=denying({"icmps": [{"fields": [{"type": 8}]}]}),
    account_denied=denying(
        {"fromEndpoints": [{"matchLabels": {"io.cilium.k8s.policy.serviceaccount": "batch"}}]}
    ),
)
def cilium_rules_that_allow(shop, spec):
    cilium_rules(shop, spec)


@fault("network_policy_blocks_calls", "web")
def cilium_denies_dns(shop):
    spec = {"egress": [{"toEntities": ["all"]}], "egressDeny": [ports(53)]}
    shop.add("ciliumnetworkpolicies", "c", spec={"endpointSelector": only("web"), **spec})
    lookups_time_out(shop)


@fault("flows_denied_by_policy", "web")
def agent_reports_a_denied_call(shop):
    shop.app("cilium", 9879, labels={"k8s-app": "cilium"})
    drop = "shop/web-a-1:40112 (ID:7001) <> pay.example:443 (world) Policy denied DROPPED (SYN)"
    shop.log("cilium", drop, repeats=10)
    shop.crash("web")
    shop.log("web", "ERROR dial tcp 192.0.2.40:443: i/o timeout")


@fault("network_policy_blocks_calls", "web")
def egress_policy_forgets_dns(shop):
    rules = [{"to": [{"podSelector": {}}], "ports": [{"port": 7000, "endPort": 9000}]}]
    shop.add("networkpolicies", "p", spec={"podSelector": only("web"), "egress": rules})
    lookups_time_out(shop)
