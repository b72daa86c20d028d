"""Pods that the record puts back, and when their trouble is said to have ended."""

from datetime import datetime

import pytest

from rca.sources.history.failures import RECOVERED_AT, restore_pods
from rca.sources.history.store import Spell

READY = {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}
FAILING = {
    "phase": "Running",
    "containerStatuses": [{"name": "app", "lastState": {"terminated": {"exitCode": 1}}}],
}


def pod(name, status, workload="api"):
    owner = {"kind": "StatefulSet", "name": workload}
    metadata = {"name": name, "namespace": "shop", "ownerReferences": [owner]}
    return {"metadata": metadata, "status": status}


@pytest.mark.parametrize(
    ("later", "today", "end"),
    [
        ([], [READY], 1100),
        ([(1110, 1500, "api")], [READY], 1500),  # its replacement failed too
        ([(1110, None, "api")], [READY], None),
        ([(9000, 9100, "api")], [READY], 1100),  # another incident
        ([(1110, None, "other")], [READY], 1100),
        ([], [], None),  # it was scaled to zero
        ([], [READY, FAILING], None),
    ],
)
def test_trouble_ends_with_the_last_failure_if_the_workload_is_well_now(later, today, end):
    objects = {"pods": {"shop": [pod(f"api-{n + 5}", status) for n, status in enumerate(today)]}}
    spells = [Spell(900, 1100, pod("api-0", FAILING))]
    spells += (Spell(since, until, pod(f"{app}-1", FAILING, app)) for since, until, app in later)
    restore_pods(objects, spells, moment=1000)
    *present, restored = objects["pods"]["shop"]
    assert (len(present), restored["metadata"]["name"]) == (len(today), "api-0")
    stated = restored.get(RECOVERED_AT)
    assert (stated and datetime.fromisoformat(stated).timestamp()) == end
