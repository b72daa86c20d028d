"""Trouble counts only if the walk from the target reaches it. The rest is listed as also seen."""

import pytest

from tests.objects.faults.cronjobs import add_cronjob, cronjob_kept_to_be_run_by_hand
from tests.objects.shop import Shop, abnormal, ago, causes, detected, diagnose

NO_IMAGE = ("wrong_image_reference", "wiki")


def broken_elsewhere(namespace="docs"):
    shop = Shop()
    shop.app("wiki", 80, namespace=namespace)
    shop.waiting("wiki", "ErrImagePull", 'Failed to pull image "x": not found')
    return shop


@pytest.mark.parametrize("namespace", ["docs", "mesh-system"])
def test_a_fault_in_another_namespace_is_only_also_seen(namespace):
    shop = broken_elsewhere(namespace)
    assert diagnose(shop) == ([], [])
    (seen,) = detected(shop).topology.elsewhere
    assert seen.description.startswith(f"{namespace}/wiki: ")


@pytest.mark.parametrize(
    "target", [{"namespace": ""}, {"namespace": "docs"}, {"namespace": "docs", "service": "wiki"}]
)
def test_it_counts_when_the_question_takes_it_in(target):
    assert causes(broken_elsewhere(), **target) == [NO_IMAGE]


def test_a_target_that_does_not_exist_is_given_no_other_fault():
    shop = broken_elsewhere()
    assert causes(shop, namespace="dosc") == []
    assert any(
        "did you mean docs" in s for s in detected(shop, namespace="dosc").coverage.not_checked
    )


def test_a_broken_dependency_counts_once_its_caller_suffers():
    shop = broken_elsewhere()
    shop.set_env("cart", HELP_URL="http://wiki.docs.svc")
    assert causes(shop) == []
    shop.log("cart", "ERROR GET http://wiki.docs.svc: connection refused", age=5, repeats=10)
    assert causes(shop) == [NO_IMAGE]
    assert detected(shop).topology.path["workload/docs/wiki"] == "workload/shop/cart"


def test_a_neighbour_that_the_target_does_not_call_is_not_its_cause():
    shop = Shop()
    shop.crash("cart", 137, "OOMKilled")
    assert causes(shop, namespace="shop", service="orders") == []
    assert causes(shop, namespace="shop", service="cart") == [("out_of_memory", "cart")]


def test_a_precise_fault_elsewhere_does_not_explain_a_bare_crash():
    shop = broken_elsewhere("mesh-system")
    shop.crash("cart")
    assert causes(shop) == [("crash_loop", "cart")]
    assert not any(hypothesis.status == "SUPPORTED" for hypothesis in diagnose(shop)[0])


def test_a_suspended_cronjob_counts_when_it_is_asked_about():
    shop = Shop()
    cronjob_kept_to_be_run_by_hand(shop)
    assert causes(shop, namespace="shop", service="backup") == [("suspended_cronjob", "backup")]


@pytest.mark.parametrize(
    ("schedule", "zone", "edited", "overdue"),
    [
        ("*/5 * * * *", "", False, True),
        ("*/5 9-17 * * *", "Etc/UTC", False, True),
        ("*/5 9-17 * * *", "Asia/Seoul", False, False),
        ("*/5 9-17 * * *", "", False, False),
        ("0 0 1 1 *", "", True, True),
        ("0 0 31 2 *", "", True, True),
        ("@every 5m", "No/Where", False, False),
    ],
)
def test_a_cronjob_is_overdue_by_its_own_schedule(schedule, zone, edited, overdue):
    shop = Shop()
    cronjob = add_cronjob(shop, [1500, 1200, 900], schedule, timeZone=zone)
    cronjob["metadata"]["managedFields"] = [{"time": ago(800)}] * edited
    assert [finding.signal for finding in abnormal(shop)] == ["cronjob_overdue"] * overdue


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
