"""Incidents whose causes the catalog lacks, many of them dressed as causes that it has."""

from pathlib import Path

import pytest

from testbed.direct import investigate

INCIDENTS = sorted((Path(__file__).parents[2] / "benchmarks/incidents/tuned").glob("*.json"))
# What failed in an incident, short of why, where its evidence shows that. Model-labelled.
WHAT_FAILED = {
    "call_unanswered": "d03",
    "certificate_expired": "d11 e09",
    "cilium_node_unreachable": "e05",
    "connections_exhausted": "c03",
    "credentials_refused": "e06",
    "data_corrupt": "e08",
    "disk_full": "c04",
    "dns_unanswered": "d13 e01",
    "dns_upstream_failure": "c02",
    "drive_missing": "c11",
    "host_out_of_memory": "c08 d06",
    "host_unreachable": "c10 d05 d12",
    "hung_drive": "c01 d02 e02",
    "node_reboot": "c07 e04",
    "privilege_missing": "d07",
    "server_disk_limit": "d08 e10",
    "slow_drive": "e13",
    "volume_source_missing": "c12",
}


@pytest.mark.parametrize("path", INCIDENTS, ids=lambda path: path.stem)
def test_the_rules_say_what_failed_or_that_they_do_not_know(path):
    state = investigate(path)
    true = [cause for cause, incidents in WHAT_FAILED.items() if path.stem in incidents]
    named = [state.hypotheses[0].cause] if state.rca.verdict == "identified" else []
    assert named in ([], true)
    assert state.rca.verdict != "no_fault_found"
    assert state.confidence.level != "HIGH"
