"""What is broken, but not what the incident is about."""

import pytest

from rca.catalog import load_catalog
from rca.detect.objects import check_objects
from rca.reason.correlation import IN_PLACE
from tests.objects.shop import NOW, Shop, causes, diagnose
from tests.objects.test_topology import abnormal, graph_of


def broken_elsewhere(namespace):
    shop = Shop()
    shop.app("wiki", 80, namespace=namespace)
    shop.waiting("wiki", "ImagePullBackOff")
    return shop


def standings(shop, target):
    found = check_objects(shop.objects, graph_of(shop), NOW, load_catalog(), target)
    return {finding.standing for finding in found if finding.signal == "image_pull_failing"}


def test_a_fault_in_an_unrelated_namespace_is_context():
    assert standings(broken_elsewhere("docs"), "shop") == {"context"}


@pytest.mark.parametrize("target", ["", "docs", "unknown"])
def test_it_counts_unless_the_target_is_known_to_be_elsewhere(target):
    assert standings(broken_elsewhere("docs"), target) == {"abnormal"}


def test_it_counts_where_the_target_may_depend_on_it():
    assert standings(broken_elsewhere("mesh-system"), "shop") == {"abnormal"}
    shop = broken_elsewhere("docs")
    shop.set_env("cart", HELP_URL="http://wiki.docs.svc")
    assert standings(shop, "shop") == {"abnormal"}


def test_a_shared_namespace_with_no_link_to_the_target_is_unconfirmed():
    shop = broken_elsewhere("mesh-system")
    shop.warn("wiki", "Failed", 'Failed to pull image "x": not found')
    assert IN_PLACE in diagnose(shop)[0][0].missing_evidence
    shop.set_env("cart", HELP_URL="http://wiki.mesh-system.svc")
    assert IN_PLACE not in diagnose(shop)[0][0].missing_evidence


def test_it_ranks_after_a_lesser_finding_in_the_target():
    shop = broken_elsewhere("mesh-system")
    shop.crash("wiki", 137, "OOMKilled")
    shop.crash("cart")
    assert [name for _, name in causes(shop)] == ["cart", "wiki"]


@pytest.mark.parametrize(
    ("kind", "signal"),
    [("ClusterIP", "selector_misses_idle_pods"), ("LoadBalancer", "selector_misses_pods")],
)
def test_an_old_service_is_idle_unless_something_leads_to_it(kind, signal):
    shop = Shop()
    shop.app("archive", 80)
    shop.service("archive").update(selector={"app": "old"}, type=kind)
    assert [finding.signal for finding in abnormal(shop)] == [signal]


def test_an_idle_service_ranks_after_a_new_fault():
    shop = Shop()
    shop.app("archive", 80)
    shop.service("archive")["selector"] = {"app": "old"}
    shop.set_env("web", CART_ADDR="cart:1")
    shop.restart("web")
    assert causes(shop)[0] == ("wrong_service_address", "web")
