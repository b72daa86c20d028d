"""Incidents whose causes the catalog lacks, many of them dressed as causes that it has."""

from pathlib import Path

import pytest

from testbed.direct import investigate

INCIDENTS = sorted((Path(__file__).parents[2] / "benchmarks/incidents/tuned").glob("*.json"))


@pytest.mark.parametrize("path", INCIDENTS, ids=lambda path: path.stem)
def test_the_rules_are_neither_sure_of_a_cause_nor_of_health(path):
    state = investigate(path)
    assert state.confidence.level != "HIGH"
    assert state.rca.verdict != "no_fault_found"
