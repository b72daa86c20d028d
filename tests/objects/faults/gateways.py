import json

import yaml

from tests.objects.faults import fault, harmless
from tests.objects.shop import ago

SOUND = {"web": ("web", 8080), "cart": ("cart", 7070), "orders": ("orders", 9000)}


def ingress(shop, routes):
    paths = [
        {"path": f"/{path}", "backend": {"service": {"name": host, "port": {"number": port}}}}
        for path, (host, port) in routes.items()
    ]
    shop.add("ingresses", "edge", spec={"rules": [{"http": {"paths": paths}}]})


def http_route(shop, routes):
    rules = [
        {
            "matches": [{"path": {"value": f"/{path}"}}],
            "backendRefs": [{"name": host, "port": port}],
        }
        for path, (host, port) in routes.items()
    ]
    shop.add("httproutes", "edge", spec={"rules": rules})


def virtual_service(shop, routes):
    rules = [
        {
            "match": [{"uri": {"prefix": f"/{path}"}}],
            "route": [{"destination": {"host": host, "port": {"number": port}}}],
        }
        for path, (host, port) in routes.items()
    ]
    shop.add("virtualservices", "edge", spec={"hosts": ["*"], "http": rules})


def configure(shop, text):
    shop.app("edge", 80)
    shop.add("configmaps", "routes", data={"file": text})
    shop.mount("edge", configMap={"name": "routes"})


def nginx(shop, routes):
    blocks = (
        f"location /api/v1/{path}/ {{\n # proxy_pass http://old;\n proxy_pass http://{host}:{port};}}"
        for path, (host, port) in routes.items()
    )
    configure(shop, "\n".join(blocks))


def envoy(shop, routes):
    matches = [
        {"match": {"prefix": f"/{path}"}, "route": {"cluster": f"c{path}"}} for path in routes
    ]
    clusters = [
        {
            "cluster_name": f"c{path}",
            "endpoints": [{"lb_endpoints": [{"endpoint": {"address": to}}]}],
        }
        for path, (host, port) in routes.items()
        for to in [{"socket_address": {"address": host, "port_value": port}}]
    ]
    configure(shop, yaml.dump({"routes": matches, "clusters": clusters}))


def spring(shop, routes):
    listed = [
        {
            "id": path,
            "uri": f"http://${{{path.upper()}_HOST:{host}}}:{port}",
            "predicates": ["Path=/x"],
        }
        for path, (host, port) in routes.items()
    ]
    configure(shop, yaml.dump({"spring": {"cloud": {"gateway": {"routes": listed}}}}))


def spring_variables(shop, routes):
    shop.app("edge", 80)
    for number, (path, (host, port)) in enumerate(routes.items()):
        prefix = f"SPRING_CLOUD_GATEWAY_ROUTES_{number}"
        values = {"URI": f"http://{host}:{port}", "PREDICATES_0": f"Path=/{path}/**"}
        shop.set_env("edge", **{f"{prefix}_{key}": value for key, value in values.items()})


FORMS = (ingress, http_route, virtual_service, nginx, envoy, spring, spring_variables)
MISTAKES = {"other": ("cart", 7070), "missing": ("nowhere", 9000), "port": ("orders", 9001)}


@fault(
    "gateway_misroute",
    "orders",
    **{f"{form.__name__} {name}": [form, to] for form in FORMS for name, to in MISTAKES.items()},
)
def route(shop, form, backend):
    form(shop, SOUND | {"orders": backend})


@harmless(**{form.__name__: [form] for form in FORMS})
def sound_routes(shop, form):
    form(shop, SOUND | {"basket": ("cart", 7070)})


@fault("gateway_misroute", "orders")
def variable_overrides_the_file(shop):
    spring(shop, SOUND)
    shop.set_env("edge", ORDERS_HOST="orders-v2")


@fault("gateway_misroute", "orders", other=["cart"], missing=["nowhere"])
def variable_overrides_a_built_in_route(shop, host):
    shop.app("api-gateway", 80, ORDERS_SERVICE_HOST=host)


@harmless()
def path_served_by_the_front_end(shop):
    ingress(shop, {"orders": ("web", 8080), "cart": ("web", 8080)})


@harmless()
def file_lists_an_application_that_is_not_installed(shop):
    spring(shop, SOUND | {"admin": ("admin-orders", 80)})


@harmless()
def wrong_file_is_not_mounted(shop):
    route(shop, spring, MISTAKES["other"])
    shop.container("edge")["volumeMounts"] = []


@harmless(not_yaml=["routes: {{ ["], aliases=["routes: &a [*a, *a]"])
def odd_file(shop, text):
    configure(shop, text)


@fault("route_without_backend", "edge")
def ingress_to_nothing(shop):
    ingress(shop, SOUND | {"blog": ("blog", 80)})


def new_table(shop, **routes):
    """Routes by id, each a path and a host, that a rollout has just set."""
    shop.app("stock", 7000)
    shop.app("edge", 80)
    shop.roll_out("edge")
    table = {name: (name, name) for name in ("web", "cart", "stock", "orders")} | routes
    for number, (name, (path, host)) in enumerate(table.items()):
        values = {"ID": name, "URI": f"lb://{host}", "PREDICATES_0": f"Path=/api/{path}/**"}
        prefix = f"SPRING_CLOUD_GATEWAY_ROUTES_{number}"
        shop.set_env("edge", **{f"{prefix}_{key}": value for key, value in values.items()})


@fault("gateway_misroute", "orders", slip=["orders-old"], unrelated=["nothing"])
def route_path(shop, path):
    new_table(shop, orders=(path, "orders"))


@harmless(
    none=[{}],
    second=[{"basket": ("basket", "cart")}],
    several=[{"orders": ("buy", "orders"), "cart": ("basket", "cart")}],
)
def paths_under_other_names(shop, routes):
    new_table(shop, **routes)


@fault("gateway_misroute", "billing")
def route_of_an_application_with_no_service(shop, host="cart"):
    shop.app("billing", 7100)
    shop.remove("services", "billing")
    new_table(shop, billing=("billing", host))


@harmless()
def route_through_a_registry(shop):
    route_of_an_application_with_no_service(shop, "billing")


@fault("gateway_misroute", "orders")
def route_to_loopback(shop):
    nginx(shop, SOUND | {"orders": ("127.0.0.1", 9)})


@harmless()
def route_to_a_container_of_the_same_pod(shop):
    nginx(shop, SOUND | {"orders": ("localhost", 9000)})
    shop.spec("edge")["containers"].append({"name": "adapter"})


@fault("gateway_misroute", "orders", options=["JAVA_OPTS"], json=["SPRING_APPLICATION_JSON"])
def route_inside_one_variable(shop, variable, host="nowhere"):
    prefix = "spring.cloud.gateway.routes[0]"
    values = {f"{prefix}.id": "orders", f"{prefix}.uri": f"lb://{host}"}
    options = " ".join(f"-D{key}={value}" for key, value in values.items())
    shop.app("edge", 80, **{variable: json.dumps(values) if "JSON" in variable else options})


@harmless(options=["JAVA_OPTS"], json=["SPRING_APPLICATION_JSON"])
def sound_route_inside_one_variable(shop, variable):
    route_inside_one_variable(shop, variable, "orders")


@fault("gateway_misroute", "orders")
def ingress_named_after_another_application(shop, host="cart", port=7070):
    ingress(shop, {"": (host, port)})
    shop.get("ingresses", "edge")["metadata"] |= {"name": "orders", "creationTimestamp": ago(300)}


@harmless(own=["orders", 9000], front_end=["web", 8080])
def ingress_named_after_its_application(shop, host, port):
    ingress_named_after_another_application(shop, host, port)
