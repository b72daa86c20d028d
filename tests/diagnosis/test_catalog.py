"""A site's own catalog files."""

import re
from pathlib import Path

import pytest

from rca.catalog import load_catalog
from rca.errors import InputError
from testbed.scene import storage

MANUAL = Path(__file__).parents[2] / "docs/failure-modes.md"
EXAMPLE = re.search(r"```yaml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)[1]


def site(tmp_path, text):
    (tmp_path / "site.yaml").write_text(text)
    return load_catalog(tmp_path / "site.yaml")


def test_the_manuals_example_adds_a_cause(tmp_path):
    scene = storage().log("alder", "Error: kms: dial tcp vault-2:7373: connection refused")
    scene.counter("minio_cluster_kms_request_failure", 0, 4)
    assert scene.investigate(tmp_path / "case").rca.verdict != "identified"
    state = scene.investigate(tmp_path / "case", catalog=site(tmp_path, EXAMPLE))
    assert state.rca.root_cause.startswith("The key server on vault-2 is down")
    assert state.actions[0].command == "curl -k https://vault-2:7373/v1/status"


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("[kms_unreachable]", "[kms_gone]", "key_server_down: unknown signal kms_gone"),
        ("[kms_errors @any]", "[kms_errors @all]", r"supports\[0\]: unknown scope @all"),
        ("$s3_failing", "$s4", r"unknown group \$s4"),
        ("(?P<host>", "(?<=x", r"logs\[0\]: not an RE2 pattern"),
        ("supports:", "suports:", "suports"),
        ("layer: application", "layer: app", r"failure_modes\[0\].layer"),
        ("failure_modes:", "groups: {s3_failing: $s3_failing}\nfailure_modes:", "contains itself"),
    ],
)
def test_a_mistake_is_named(tmp_path, right, wrong, message):
    with pytest.raises(InputError, match=message):
        site(tmp_path, EXAMPLE.replace(right, wrong))


def test_every_shipped_mode_has_a_whole_runbook():
    for mode in load_catalog().modes.values():
        assert all(f"## {part}" in mode.runbook for part in ("Meaning", "Impact", "Diagnosis")), (
            mode.id
        )
        assert "## Mitigation" in mode.runbook, mode.id
