"""Every labelled data set scores no lower than docs/benchmarks.md says."""

import json

import pytest

from testbed.claims import untruths
from testbed.datasets import SETS, questions
from testbed.direct import investigate
from testbed.scoring import is_right

pytestmark = pytest.mark.slow

# The published figures count these as missed. Any other miss lowers them.
MISSED = {
    *("nz-0ed757", "nz-1b8674", "nz-4aa56e", "nz-4b7c26", "nz-63e54a", "nz-d1477b", "nz-d32be7"),
    *("cob-5e08d4", "cob-ac99d2", "cob-e722d6"),
}


@pytest.mark.parametrize("name", SETS)
def test_no_answer_is_lost_and_every_report_is_true(shared, name):
    missed, untrue = {}, {}
    for question in questions(name):
        state = investigate(question.input())
        if (grade := question.grade(state)) != "right" and question.id not in MISSED:
            missed[question.id] = grade, state.rca.root_cause
        if found := untruths(state):
            untrue[question.id] = found
    assert (missed, untrue) == ({}, {})


def test_every_field_report_is_diagnosed(shared):
    labels = json.loads((shared / "data/field-reports.labels.json").read_bytes())
    folder = shared / "data/field-reports"
    right = {i: is_right(investigate(folder / label["file"]), label) for i, label in labels.items()}
    assert right == dict.fromkeys(labels, True)
