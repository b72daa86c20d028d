"""Each fault gives its own cause and no other, so every mode is silent on all its neighbours."""

import json
import random
import re

import pytest

from rca.catalog import load_catalog
from rca.catalog.load import SHIPPED
from rca.parsing import read_data
from tests.objects.faults import FAULTS
from tests.objects.shop import Shop, answers, causes, diagnose


def broken(*names):
    shop = Shop()
    for name in names:
        FAULTS[name][0](shop)
    return shop


@pytest.mark.parametrize("name", FAULTS)
def test_the_cause_is_found_and_nothing_else(name):
    hypotheses, symptoms = diagnose(broken(name))
    found = answers(hypotheses)
    assert [(cause.cause, cause.entity.name) for cause in found] == FAULTS[name][1]
    assert not any(re.search(r"<\w+>", cause.description) for cause in found)
    if not found:
        assert [symptom.description for symptom in symptoms if symptom.severity != "LOW"] == []


def test_a_healthy_cluster_has_no_symptom():
    assert diagnose(Shop()) == ([], [])


def test_every_mode_has_a_fault():
    files = [read_data(path) for path in (SHIPPED / "kubernetes").glob("*.yaml")]
    shipped = {mode["id"] for file in files for mode in file.get("failure_modes", ())}
    assert shipped <= load_catalog().modes.keys()
    tested = {mode for _, found in FAULTS.values() for mode, _ in found}
    cases = (case for file in files for case in file.get("tests", ()))
    assert shipped - tested - {id_ for case in cases for id_ in case.get("fires", ())} == set()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("oom_killed", "secret_absent whole"),
        ("selector value", "sidecar_takes_the_port declared"),
        ("image_absent containerd", "claim_size"),
    ],
)
def test_two_faults_are_reported_as_two(one, other):
    assert sorted(causes(broken(one, other))) == sorted(FAULTS[one][1] + FAULTS[other][1])


def test_a_refusal_that_fits_two_causes_supports_both():
    shop = Shop()
    shop.waiting("cart", "ErrImagePull", 'Failed to pull image "x": pull access denied')
    supported = {h.cause for h in diagnose(shop)[0] if h.status == "SUPPORTED"}
    assert supported >= {"wrong_image_reference", "missing_pull_credentials"}


@pytest.mark.parametrize("name", list(FAULTS)[::4])
def test_names_and_the_order_of_lists_do_not_matter(name):
    new = {"web": "zulu", "cart": "mike", "orders": "alpha", "n1": "rack9", "n2": "rack1"}

    def rename(text):
        return re.sub(r"(?i)(?<![a-z])(web|cart|orders|n1|n2)(?![a-z])", swap, text)

    def swap(match):
        word = new[match[0].lower()] if match[0].lower() in new else match[0]
        return word.upper() if match[0].isupper() else word

    shop = broken(name)
    shop.objects = json.loads(rename(json.dumps(shop.objects)))
    for places in shop.objects.values():
        for items in places.values():
            random.Random(0).shuffle(items)
    shop.logs = [
        line._replace(
            text=rename(line.text), stream=line.stream._replace(pod=rename(line.stream.pod))
        )
        for line in shop.logs
    ]
    shop.series = [s._replace(labels=json.loads(rename(json.dumps(s.labels)))) for s in shop.series]
    assert causes(shop) == [(mode, rename(entity)) for mode, entity in FAULTS[name][1]]
