from tests.objects.faults import fault, harmless
from tests.objects.shop import ago

REFUSED = "dial tcp 10.1.0.2:7071: connect: connection refused"
GIBBERISH = 'Get "http://10.1.0.2:7070/": malformed HTTP response "\\x00\\x00"'
HTTP = {"httpGet": {"port": 7070}}


def killed(shop, app, probe, failure, lived=35, first=280):
    shop.container(app)["livenessProbe"] = probe
    shop.crash(app, 137, lived=lived)
    if failure:
        shop.warn(app, "Unhealthy", f"Liveness probe failed: {failure}", first=first)
        shop.warn(app, "Killing", "Container app failed liveness probe", kind="Normal", first=first)
        shop.warn(app, "Unhealthy", f"Readiness probe failed: {REFUSED}")


def unready(shop, app, probe, failure):
    shop.container(app)["readinessProbe"] = probe
    shop.unready(app)
    if failure:
        shop.warn(app, "Unhealthy", f"Readiness probe failed: {failure}")


@fault("liveness_wrong_port", "cart", events=[REFUSED], no_events=[""])
def liveness_port(shop, failure):
    killed(shop, "cart", {"grpc": {"port": 7071}}, failure)


@fault("liveness_wrong_port", "cart")
def liveness_port_behind_a_mesh_proxy(shop):
    killed(shop, "cart", {"grpc": {"port": 7071}}, "HTTP probe failed with statuscode: 500")
    relayed = {"httpGet": {"path": "/app-health/app/livez", "port": 15020}}
    container = shop.container("cart") | {"livenessProbe": relayed}
    shop.pod("cart")["spec"] = shop.spec("cart") | {"containers": [container]}


@fault(
    "liveness_wrong_protocol",
    "cart",
    malformed=[GIBBERISH],
    rejected=["HTTP probe failed with statuscode: 400"],
    no_events=[""],
)
def liveness_http_on_grpc(shop, failure):
    killed(shop, "cart", HTTP, failure)


@fault("liveness_wrong_protocol", "web")
def liveness_grpc_on_http(shop):
    killed(shop, "web", {"grpc": {"port": 8080}}, "timeout: failed to connect service")


@fault("liveness_too_strict", "cart", events=[REFUSED], no_events=[""])
def liveness_hasty(shop, failure):
    probe = {"grpc": {"port": 7070}, "periodSeconds": 1, "failureThreshold": 1}
    killed(shop, "cart", probe, failure, lived=5)


def hasty_probe_answered(shop, status):
    probe = {"httpGet": {"port": 8080}, "periodSeconds": 2}
    killed(shop, "web", probe, f"HTTP probe failed with statuscode: {status}", lived=6)


fault("failing_health_check", "web", error=[500])(hasty_probe_answered)
fault("killed_while_starting", "web", not_yet=[503])(hasty_probe_answered)


@fault("killed_while_starting", "cart")
def liveness_shorter_than_a_slow_start(shop):
    killed(shop, "cart", {"grpc": {"port": 7070}, "initialDelaySeconds": 20}, REFUSED, lived=45)


@fault("failing_health_check", "cart", hangs=[900, 280], passed_before=[5, 60])
def liveness_fails_after_a_good_start(shop, lived, first):
    probe = {"grpc": {"port": 7070}, "periodSeconds": 2}
    killed(shop, "cart", probe, "health rpc did not complete within 1s", lived, first)


@fault(
    "readiness_wrong_port", "cart", events=[7071, REFUSED], no_events=[7071, ""], named=["x", ""]
)
def readiness_port(shop, port, failure):
    unready(shop, "cart", {"tcpSocket": {"port": port}}, failure)


@fault("readiness_wrong_protocol", "cart", events=[GIBBERISH], no_events=[""])
def readiness_http_on_grpc(shop, failure):
    unready(shop, "cart", HTTP, failure)


@fault("probe_wrong_path", "web")
def readiness_path(shop):
    unready(
        shop,
        "web",
        {"httpGet": {"port": 8080, "path": "/x"}},
        "HTTP probe failed with statuscode: 404",
    )


@fault("failing_health_check", "web")
def undeclared_management_port_says_unwell(shop):
    unready(shop, "web", {"httpGet": {"port": 8081}}, "HTTP probe failed with statuscode: 503")


@harmless()
def probes_failed_only_at_the_start(shop):
    for role in ("Liveness", "Readiness"):
        shop.warn("cart", "Unhealthy", f"{role} probe failed: {REFUSED}")


@harmless()
def still_within_its_readiness_delay(shop):
    unready(shop, "cart", {"grpc": {"port": 7070}, "initialDelaySeconds": 60}, "")
    shop.pod("cart")["metadata"]["creationTimestamp"] = ago(70)
