"""Faults in front of the target, whose own pods stay ready and log no error."""

import pytest

from tests.diagnosis.test_walk import Answer, serve
from tests.objects.shop import Shop, ago

CONTROLLER = "ingress-nginx-controller"


def exposed(ingress_class="nginx"):
    shop = serve(Shop(), "web")
    shop.app("files", 9000)
    shop.app(CONTROLLER, 443, namespace="edge")
    paths = [
        {"path": path, "backend": {"service": {"name": name, "port": {"name": "http"}}}}
        for path, name in (("/", "web"), ("/files/", "files"))
    ]
    rules = [{"host": "shop.example.com", "http": {"paths": paths}}]
    shop.add("ingresses", "shop", spec={"ingressClassName": ingress_class, "rules": rules})
    return shop


def test_a_working_controller_is_no_fault():
    assert Answer(exposed()).verdict == "no_fault_found"


@pytest.mark.parametrize(("ingress_class", "blamed"), [("nginx", 1), (None, 1), ("alb", 0)])
def test_a_dead_controller_is_the_cause_for_what_it_serves(ingress_class, blamed):
    shop = exposed(ingress_class)
    shop.crash(CONTROLLER)
    shop.log(CONTROLLER, "[emerg] bind() to 0.0.0.0:443 failed (98: Address already in use)", 0)
    assert [entity for _, entity in Answer(shop).causes] == [CONTROLLER] * blamed


def test_a_dead_controller_is_the_cause_for_a_default_backend():
    shop = exposed()
    shop.get("ingresses", "shop")["spec"] = {"defaultBackend": {"service": {"name": "web"}}}
    shop.crash(CONTROLLER)
    shop.log(CONTROLLER, "[emerg] bind() to 0.0.0.0:443 failed (98: Address already in use)", 0)
    assert [entity for _, entity in Answer(shop).causes] == [CONTROLLER]


def too_large(server, host, path):
    return (
        "[error] 33#33: *71 client intended to send too large body: 5242880 bytes, "
        f'client: 192.0.2.9, server: {server}, request: "PUT {path} HTTP/2.0", host: "{host}"'
    )


@pytest.mark.parametrize(
    ("rule", "server", "blamed"),
    [
        (None, "_", True),
        ("*.example.com", "*.example.com", True),
        ("*.example.com", r"~^(?<subdomain>[\w-]+)\.example\.com$", True),
        # Another team's Ingress names the host, so the request never reached this rule.
        (None, "wiki.example.com", False),
        ("*.example.com", "wiki.example.com", False),
    ],
)
def test_a_rule_for_many_hosts_gets_the_requests_that_nginx_gave_it(rule, server, blamed):
    shop = exposed()
    shop.get("ingresses", "shop")["spec"]["rules"][0]["host"] = rule
    error = too_large(server, "wiki.example.com", "/upload")
    answer = Answer(serve(shop, CONTROLLER, error, status=413))
    assert answer.causes == [("body_over_proxy_limit", CONTROLLER)] * blamed


@pytest.mark.parametrize(
    ("host", "path", "blamed"),
    [
        ("shop.example.com", "/upload?n=1", True),
        ("shop.example.com", "/files/a.zip", False),
        ("wiki.example.com", "/upload", False),
    ],
)
def test_a_controllers_error_concerns_the_workload_that_the_request_was_for(host, path, blamed):
    answer = Answer(serve(exposed(), CONTROLLER, too_large(host, host, path), status=413))
    assert answer.causes == [("body_over_proxy_limit", CONTROLLER)] * blamed
    assert (answer.verdict == "no_fault_found") != blamed


@pytest.mark.parametrize("accepted", ["True", "False"])
def test_a_route_that_its_gateway_refuses_is_the_fault_of_its_backend(accepted):
    shop = serve(Shop(), "web")
    said = "No listener allows routes from this namespace"
    condition = {"type": "Accepted", "status": accepted, "message": said}
    condition["lastTransitionTime"] = ago(300)
    spec = {"rules": [{"backendRefs": [{"name": "web", "port": 8080}]}]}
    shop.add("httproutes", "public", spec=spec, status={"parents": [{"conditions": [condition]}]})
    assert (said in Answer(shop).sentence) == (accepted == "False")
