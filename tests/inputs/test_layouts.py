"""A recorded cluster gives the same answers however a collector saved it."""

from dataclasses import replace

import pytest

from testbed import layouts
from testbed.datasets import questions
from testbed.direct import investigate

# Of the recording with a full disk, a drive with the wrong owner and a lost RoleBinding.
FAULTY = {
    layouts.dump_stream: ["shop/web", "storage/minio", "batch/worker"],
    layouts.support_bundle: ["shop/web", "storage/minio", "batch/worker"],
    layouts.sysdump: [],  # it has no application's log
    layouts.kind_logs: ["storage/minio", "batch/worker"],
}
HEALTHY = ["accounts/login", "docs/handbook"]


@pytest.mark.slow
@pytest.mark.parametrize("layout", FAULTY)
def test_faults_are_named_and_healthy_targets_are_cleared(shared, tmp_path, layout):
    asked = {}
    for question in questions("cluster-lab-dev"):
        if question.path.name == "c5c5dc2f5":
            target = question.input().document.target
            asked[f"{target.namespace}/{target.service}"] = question
    capture = layouts.saved(asked["shop/web"].path, layout, tmp_path)
    for about in (*FAULTY[layout], *HEALTHY):
        question = replace(asked[about], path=capture, asked={"about": about})
        state = investigate(question.input())
        assert question.grade(state) == "right", (about, state.rca.root_cause)
        assert not state.coverage.gaps
