import json

from hypothesis import given
from hypothesis import strategies as st

from rca.sources.history.differences import Difference, differences, field_name, reverted

words = st.sampled_from(["a", "b", "c", "d.yaml", "e/f"])


def named(fields):
    item = st.fixed_dictionaries({"name": words}, optional=fields)
    return st.lists(item, min_size=1, max_size=4, unique_by=lambda item: item["name"])


containers = named(
    {"image": words, "args": st.lists(words, min_size=1), "env": named({"value": words})}
)
manifests = st.fixed_dictionaries(
    {
        "spec": st.fixed_dictionaries(
            {"containers": containers}, optional={"replicas": st.integers()}
        )
    },
    optional={"data": st.dictionaries(words, st.text(), min_size=1)},
)


@given(manifests, manifests)
def test_stored_differences_lead_back_to_the_old_object(old, new):
    stored = json.dumps([difference.as_json() for difference in differences(old, new)])
    untouched = json.dumps(new)
    restored = reverted(new, map(Difference.from_json, json.loads(stored)))
    assert list(differences(old, restored)) == []
    assert json.dumps(new) == untouched


@given(manifests, manifests)
def test_the_same_fields_differ_in_both_directions(old, new):
    def count(one, other):
        return len(list(differences(one, other)))

    assert count(old, new) == count(new, old)


def test_a_variable_is_found_by_name_wherever_it_moved():
    old = {"containers": [{"name": "a", "env": [{"name": "X", "value": "1"}, {"name": "Y"}]}]}
    new = {"containers": [{"name": "a", "env": [{"name": "Y"}, {"name": "X", "value": "2"}]}]}
    (found,) = differences(old, new)
    assert (field_name(found.path), found.before, found.after) == ("containers[0].env[X]", "1", "2")


def test_a_quantity_that_the_server_rewrote_is_no_change():
    assert not list(differences({"limits": {"cpu": 0.5}}, {"limits": {"cpu": "500m"}}))
    assert list(differences({"data": {"cpu": "0.5"}}, {"data": {"cpu": "500m"}}))
