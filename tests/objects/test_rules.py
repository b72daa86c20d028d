"""Signals that a site declares on objects, and what loading them refuses."""

import json
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from pydantic import ValidationError

import rca
from rca.catalog import Signal, load_catalog
from rca.detect import detect
from rca.errors import InputError
from rca.state import Incident
from rca.state.raw import Raw, Scope
from tests.objects.shop import NOW, Shop, ago, conditions, findings_of
from tests.objects.site import certificate

SIGNAL = {"id": "odd", "title": "Odd", "category": "test", "entity": "workload"}
CERTIFICATES = {"kind": "Certificate", "apiVersion": "cert-manager.io/v1"}


def loaded(folder, **sections):
    (folder / "site.json").write_text(json.dumps(sections))
    return load_catalog(folder)


@pytest.fixture(scope="module")
def with_rule():
    """The shipped catalog and one more signal, without reading the files again."""
    shipped = load_catalog()

    def catalog(entity="workload", **rule):
        signal = Signal.model_validate(SIGNAL | {"entity": entity, "objects": [rule]})
        return replace(shipped, signals=shipped.signals | {"odd": signal})

    return catalog


def odd(objects, catalog):
    return [f for f in findings_of(objects, catalog=catalog) if f.signal == "odd"]


def unchecked(objects, catalog):
    scope = Scope(incident=Incident(timestamp=NOW))
    lines = detect(Raw("test", objects), scope, catalog).coverage.not_checked
    return [line for line in lines if line.startswith("Signal ")]


@pytest.mark.parametrize(
    ("kind", "name", "entity", "key"),
    [
        ("Pod", "cart-a-1", "pod", "pod/shop/cart-a-1"),
        ("Pod", "cart-a-1", "workload", "workload/shop/cart"),
        ("Pod", "cart-a-1", "node", "node//n2"),
        ("ReplicaSet", "cart-a", "workload", "workload/shop/cart"),
        ("Service", "cart", "service", "service/shop/cart"),
        ("Service", "cart", "workload", "workload/shop/cart"),
        ("ServiceAccount", "default", "workload", "workload/shop/default"),
        ("ServiceAccount", "default", "namespace", "namespace//shop"),
        ("Node", "n1", "cluster", "cluster//cluster"),
    ],
)
def test_a_finding_attaches_to_what_the_object_is_about(with_rule, kind, name, entity, key):
    catalog = with_rule(entity, kind=kind, when=f"object.metadata.name == '{name}'")
    assert [finding.entity.key for finding in odd(Shop().objects, catalog)] == [key]


def test_a_custom_resource_speaks_for_each_workload_that_it_owns(with_rule):
    shop = Shop()
    shop.objects["certificates"] = {"shop": [certificate("False", "tls")]}
    for app in ("cart", "db"):
        owner = {"kind": "Certificate", "name": "tls"}
        shop.get("deployments", app)["metadata"]["ownerReferences"] = [owner]
    found = odd(shop.objects, with_rule(**CERTIFICATES, when="true"))
    assert [f.facts["controller"] for f in found] == ["deployment/cart", "deployment/db"]


def test_a_kind_of_the_same_name_in_another_group_is_left_alone(with_rule):
    items = [certificate("False"), certificate("False", "other", group="knative.dev")]
    found = odd({"certificates": {"shop": items}}, with_rule(**CERTIFICATES, when="true"))
    assert [finding.entity.name for finding in found] == ["web"]


def test_times_and_facts(with_rule):
    shop = Shop()
    shop.restart("cart")
    catalog = with_rule(
        kind="Pod",
        when="now - timestamp(object.metadata.creationTimestamp) < duration('1h')",
        since="timestamp(object.metadata.creationTimestamp)",
        facts={"images": "object.spec.containers.map(c, c.image)", "zone": "object.spec.zone"},
        summary="{kind} {name} runs {images} in zone {zone}",
    )
    (found,) = odd(shop.objects, catalog)
    assert found.summary == "Pod cart-a-1 runs registry.test/cart:1 in zone unknown"
    assert found.time == datetime.fromisoformat(ago(300))
    assert "zone" not in found.facts


@pytest.mark.parametrize("status", [{}, None, {"conditions": []}, {"conditions": None}])
def test_an_absent_field_is_silent_and_no_error(with_rule, status):
    objects = {"certificates": {"shop": [certificate("False") | {"status": status}]}}
    catalog = with_rule(
        **CERTIFICATES, each="object.status.conditions", when="item.status == 'False'"
    )
    assert (odd(objects, catalog), unchecked(objects, catalog)) == ([], [])


@pytest.mark.parametrize(
    ("when", "cause"),
    [
        ("object.metadata.name > 3", "No matching overloads"),
        ("object.metadata.name", "neither true nor false"),
        ("[1,2,3,4,5,6,7,8,9].all(a, " * 9 + "true" + ")" * 9, "Iteration budget exceeded"),
    ],
)
def test_a_rule_that_cannot_be_applied_is_reported_once(with_rule, when, cause):
    (line,) = unchecked(Shop().objects, with_rule(kind="Pod", when=when))
    assert line.startswith("Signal odd on Pod cart-a-1: ")
    assert cause in line


def test_an_error_does_not_quote_the_object(with_rule):
    item = certificate("False") | {"spec": {"token": "hunter2", "serial": 2**70}}
    (line,) = unchecked(
        {"certificates": {"shop": [item]}}, with_rule(**CERTIFICATES, when="has(object.spec)")
    )
    assert "hunter2" not in line


def test_a_kind_that_was_not_read_is_not_checked(with_rule):
    assert unchecked(Shop().objects, with_rule(**CERTIFICATES, when="true")) == [
        "Signal odd: no Certificate objects were read"
    ]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"when": "object.a =="}, "not a CEL expression: 1:12: Syntax error"),
        ({"when": "obj.a"}, "undeclared reference to 'obj"),
        ({"when": "1 + 1"}, "gives int, where true or false is needed"),
        ({"when": "item.ready"}, "item has a value only with `each`"),
        ({"kind": "Deploymnt"}, "give its apiVersion"),
        ({"kind": "Secret"}, "Secrets are never read"),
        ({"apiVersion": "../v1"}, "should match pattern"),
        ({"summary": "{name.__class__}"}, "a summary may hold only"),
    ],
)
def test_a_bad_rule_is_refused(with_rule, rule, cause):
    with pytest.raises(ValidationError, match=re.escape(cause)):
        with_rule(**{"kind": "Pod", "when": "true"} | rule)


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ({"signals": [SIGNAL]}, "odd: nothing can emit"),
        ({"signals": [SIGNAL | {"metrics": [{"metric": "up"}]}]}, "odd: nothing can emit"),
        ({"symptoms": ["odd"]}, "symptoms: unknown signal odd"),
    ],
)
def test_what_could_never_take_effect_is_refused(tmp_path, sections, cause):
    with pytest.raises(InputError, match=f"site.json: {cause}"):
        loaded(tmp_path, **sections)


def test_a_shipped_signal_that_is_reworded_still_fires(tmp_path):
    ids = {"node_disk_pressure", "pod_not_ready"}
    catalog = loaded(tmp_path, signals=[SIGNAL | {"id": id_, "entity": "node"} for id_ in ids])
    shop = Shop()
    shop.unready("cart")
    shop.node("n1")["status"]["conditions"] += conditions(DiskPressure="True")
    assert ids <= {finding.signal for finding in findings_of(shop.objects, catalog=catalog)}


def test_every_shipped_signal_has_a_source_or_is_named_in_code():
    code = "".join(path.read_text("utf-8") for path in Path(rca.__file__).parent.rglob("*.py"))
    named = set(re.findall(r'"(\w+)"', code))
    signals = load_catalog().signals.values()
    named |= {f"{name}_hint" for name in named} | {signal.mirror for signal in signals}
    assert [s.id for s in signals if not s.has_source and s.id not in named] == []
