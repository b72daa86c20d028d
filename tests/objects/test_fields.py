from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rca.catalog import load_catalog
from rca.kube.addresses import Address, addresses
from rca.kube.cluster import latest_time
from rca.kube.fields import quantity
from rca.kube.names import Directory
from tests.objects.faults import FAULTS
from tests.objects.shop import Shop, findings_of


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2", 2),
        ("500m", 0.5),
        ("1.5Gi", 1.5 * 2**30),
        ("1G", 1e9),
        ("12e3", 12000),
        ("x", 0),
        ("NaN", 0),
        ("1e999", 0),
        ("", 0),
    ],
)
def test_quantities(text, value):
    assert quantity(text) == pytest.approx(value)


@pytest.mark.parametrize(
    ("values", "found"),
    [
        ({"DSN": "postgres://me:hunter2@db:5432/x?a=b"}, [Address("db", "5432")]),
        ({"URL": "jdbc:mysql://db:3306/x"}, [Address("db", "3306")]),
        ({"PEERS": "a:1,b:2"}, [Address("a", "1"), Address("b", "2")]),
        ({"DB_HOST": "db", "DB_PORT": "1"}, [Address("db", "1")]),
        ({"API_URL": "https://api"}, [Address("api", "443")]),
        ({"MODE": "fast", "AT": "12:30", "BIND_ADDR": "0.0.0.0:80", "A_HOST": "$(B)"}, []),
    ],
)
def test_addresses(values, found):
    assert [address for _, address in addresses(values)] == found


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("mailservcie", "mailservice"),
        ("mail-svc", "mailservice"),
        ("mailservice-old", "mailservice"),
        ("redis", "redis-mail"),
        ("assistant", ""),
        ("order", ""),
    ],
)
def test_a_slip_finds_the_one_name_that_is_meant(name, meant):
    names = ["mailservice", "redis-mail", "order-reader", "order-writer"]
    assert Directory(names).near(name) == meant


def places(value):
    """Every container and key within a value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@settings(max_examples=100)
@given(st.sampled_from(sorted(FAULTS)), st.randoms(use_true_random=False))
def test_fields_may_be_null_or_of_another_type(name, random):
    shop = Shop()
    FAULTS[name][0](shop)
    objects = deepcopy(shop.objects)
    items = [item for by_place in objects.values() for group in by_place.values() for item in group]
    fields = [place for item in items for place in places(item)]
    for holder, key in random.sample(fields, 40):
        holder[key] = random.choice([None, "", "x", 7, [], {}, [None], ["x"]])
    latest_time(objects)
    assert {finding.signal for finding in findings_of(objects)} <= {"", *load_catalog().signals}
