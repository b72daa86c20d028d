"""The changes in recorded clusters, through the commands."""

import json

import pytest

from rca.runs.changes import changes_in
from rca.settings import Settings
from rca.state import Target
from testbed.command import Command
from testbed.datasets import unpacked

pytestmark = pytest.mark.slow


def test_each_labelled_change_that_a_capture_can_show_is_listed(shared):
    folder = unpacked("cluster-lab-dev") / "cluster-lab-dev"
    asked = json.loads((folder / "questions.json").read_text()).values()
    listed, shown = {}, 0
    for question in asked:
        change, capture = question["truth"].get("change"), question["input"]
        if not change or change["field"] == "(deleted)":  # only the record keeps a deletion
            continue
        if capture not in listed:
            listed[capture] = changes_in(Settings(), Target(), 3600, folder / capture).changes
        own = [found for found in listed[capture] if found.object == change["object"]]
        assert own, change
        if change["field"].endswith(("image", "replicas", "]")) and "data" not in change["field"]:
            values = [None if v is None else str(v) for v in (change["before"], change["after"])]
            assert [change["field"], *values] in [[c.field, c.before, c.after] for c in own]
        shown += 1
    assert shown > 15


def test_a_later_snapshot_shows_that_the_rollback_worked(shared, tmp_path):
    broken, mended = (unpacked("trials") / "trials" / name for name in ("t07", "t08"))
    with Command(tmp_path, RCA_KNOWLEDGE__EMBEDDING__MODEL="none") as rca:
        assert "from 2Gi to 128Mi" in rca("changes", broken, "-n", "search").stdout
        assert rca("investigate", broken).returncode == 0
        refused = rca("recheck")
        assert (refused.returncode, "--snapshot" in refused.stderr) == (2, True)
        assert rca("recheck", "--snapshot", broken).returncode == 3
        done = rca("recheck", "--snapshot", mended)
        assert (done.returncode, "Gone: " in done.stdout) == (0, True), done
