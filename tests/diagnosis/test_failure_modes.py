"""Each failure mode fires on its own fault, and is not blamed for its nearest neighbour's."""

from functools import cache

import pytest

from rca.catalog.load import SHIPPED
from rca.parsing import read_data
from testbed.faults import FAULTS


@pytest.fixture(scope="module")
def diagnosed(tmp_path_factory):
    return cache(lambda mode: FAULTS[mode][0]().investigate(tmp_path_factory.mktemp("scene")))


def causes(state):
    return [(h.cause, h.entity.name) for h in state.hypotheses if h.id in state.rca.hypothesis_ids]


def test_every_mode_has_a_scene():
    files = map(read_data, SHIPPED.glob("*.yaml"))
    assert {mode["id"] for file in files for mode in file.get("failure_modes", ())} == set(FAULTS)


@pytest.mark.parametrize("mode", FAULTS)
def test_it_fires(diagnosed, mode):
    state = diagnosed(mode)
    assert causes(state) == [(mode, FAULTS[mode][1])]
    said = [state.rca.root_cause, state.rca.summary, *(action.action for action in state.actions)]
    assert not [text for text in said if "<" in text or "{" in text]


@pytest.mark.parametrize("mode", FAULTS)
def test_it_is_silent_on_its_nearest_neighbour(diagnosed, mode):
    assert mode not in dict(causes(diagnosed(FAULTS[mode][2])))


@pytest.mark.parametrize("mode", FAULTS)
def test_the_chain_starts_at_the_cause_and_every_step_cites_evidence(diagnosed, mode):
    state = diagnosed(mode)
    assert state.causal_chain[0].cause == state.rca.root_cause
    known = {item.id for item in state.evidence}
    assert all(step.evidence_ids and known >= set(step.evidence_ids) for step in state.causal_chain)
