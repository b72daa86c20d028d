"""A site's rule on a custom resource, against a real API server."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from testbed.kubernetes import kubernetes
from tests.objects.site import certificate, write_examples

pytestmark = pytest.mark.slow

STARTER = Path(__file__).parents[2] / "starter.py"
CAUSE = "Certificate web of tls/web is not valid (Expired)"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with kubernetes(tmp_path_factory.mktemp("custom")) as server:
        server.define("cert-manager.io", "v1", "Certificate", "certificates", "Namespaced")
        server.create(certificate("False", namespace="tls"), certificate("True", "api", "tls"))
        yield server


def rca(folder, *args):
    site = {"RCA_CATALOG": json.dumps([str(write_examples(folder / "site"))])}
    command = [sys.executable, STARTER, *map(str, args)]
    done = subprocess.run(
        command, env=os.environ | site, cwd=folder, capture_output=True, text=True, timeout=120
    )
    assert done.stdout, done.stderr
    return done.stdout


def investigated(folder, *args):
    return json.loads(rca(folder, "investigate", *args, "--json", "--out", folder / "out"))


def test_it_is_the_cause_live_in_a_snapshot_and_in_a_scan(server, tmp_path):
    live = "--kubeconfig", server.admin, "-n", "tls"
    assert CAUSE in investigated(tmp_path, "--live", *live)["rca"]["root_cause"]
    rca(tmp_path, "snapshot", *live, tmp_path / "saved")
    assert CAUSE in investigated(tmp_path, tmp_path / "saved")["rca"]["root_cause"]
    assert CAUSE in rca(tmp_path, "scan", "--kubeconfig", server.admin, "--json")


def test_a_kind_that_the_role_does_not_grant_is_not_checked(server, tmp_path):
    coverage = investigated(tmp_path, "--live", "--kubeconfig", server.reader(), "-n", "tls")[
        "coverage"
    ]
    refused = "Certificate (cert-manager.io/v1): the role does not grant list on this kind"
    assert refused in coverage["not_checked"]
    assert {source["status"] for source in coverage["sources"]} == {"ok"}
