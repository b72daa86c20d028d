from tests.objects.faults import fault, harmless


def change(shop, app="web", **values):
    shop.roll_out(app)
    shop.set_env(app, **values)
    shop.restart(app)


@fault(
    "suspect_service_address",
    "web",
    no_port=["cart"],
    scheme=["http://cart:7070"],
    empty=[""],
    named_port=["cart:grpc"],
    wildcard=["0.0.0.0:7070"],
    cluster_domain=["cart.shop.svc.cluster.locl:7070"],
    moved_outside=["cart.corp.example.com:7070"],
)
def address_changed(shop, value):
    change(shop, CART_ADDR=value)


@harmless(resolver=["dns:///cart:7070"], qualified=["cart.shop:7070"], reference=["$(PEER):7070"])
def address_respelt(shop, value):
    change(shop, CART_ADDR=value)


@harmless(usual=["cluster.local"], own=["k8s.example"])
def address_given_the_domain_of_the_others(shop, domain):
    shop.set_env("orders", DB_HOST=f"db.shop.svc.{domain}")
    change(shop, CART_ADDR=f"cart.shop.svc.{domain}:7070")


@fault("suspect_service_address", "web")
def address_unlike_the_others(shop):
    shop.set_env("web", ORDERS_ADDR="orders:9000", CART_ADDR="cart")
    shop.restart("web")


@harmless()
def address_has_long_been_unlike_the_others(shop):
    shop.set_env("web", ORDERS_ADDR="orders:9000", CART_ADDR="cart")


@harmless()
def port_moved_to_its_own_variable(shop):
    change(shop, CART_ADDR="cart", CART_PORT="7070")


@harmless()
def address_moved_to_a_secret(shop):
    change(shop, CART_ADDR="")
    shop.container("web")["env"][-1]["valueFrom"] = {"secretKeyRef": {"name": "s", "key": "k"}}
    shop.add("secrets", "s", data={"k": ""})


@harmless()
def public_name_of_a_service(shop):
    shop.service("web")["ports"][0]["port"] = 80
    change(shop, "orders", WEB_URL="http://shop.example.com")


@fault("wrong_service_address", "orders", name=["db.invalid"], number=["203.0.113.7"])
def reserved_address(shop, host):
    change(shop, "orders", DB_HOST=host)


@fault("suspect_service_address", "web")
def rollout_brings_a_dead_name(shop):
    change(shop, LEDGER_HOST="nowhere")


@harmless()
def rollout_keeps_a_dead_name(shop):
    shop.set_env("web", LEDGER_HOST="nowhere")
    change(shop, COLOUR="red")


@fault("wrong_service_address", "api-gateway", database=["DB_HOST"], shared=["CART_ADDR"])
def gateway_is_a_plain_client(shop, variable):
    shop.app("api-gateway", 80, **{variable: "nowhere:1"})
    shop.restart("api-gateway")
