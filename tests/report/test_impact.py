"""Node 16, on whole investigations."""

import pytest

from testbed.scene import online, shop, storage


@pytest.mark.parametrize("with_objects", [True, False])
def test_a_service_that_uses_no_storage_has_no_erasure_sets(tmp_path, with_objects):
    scene = shop(mail=900, cart=900, web=900)
    scene.series |= storage().series
    if not with_objects:
        scene.files = {}
    impact = scene.investigate(tmp_path).impact
    assert impact.user_impact.startswith("Requests are slow (3 workloads")
    assert impact.erasure_sets == []


@pytest.mark.parametrize("drives", [8, 6])
def test_the_store_itself_has_its_headroom(tmp_path, drives):
    (found,) = online(storage(), drives).investigate(tmp_path).impact.erasure_sets
    assert found.drives_to_spare == drives - 5
