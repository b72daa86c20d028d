"""`rca catalog`, and the examples in its manual."""

import json
import os

import pytest

from rca.catalog import load_catalog
from rca.catalog.cases import read_tests
from rca.catalog.load import SHIPPED, SHIPPED_TESTS
from rca.cli import main
from rca.errors import InputError
from tests.objects.site import write_examples

FAILING = """
tests:
  - name: wrong
    objects:
      - {kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: Unknown}]}}
    fires: [node_silent, node_disk_pressure]
    silent: [node_not_ready]
    entity: n2
    says: on fire
  - {name: slip, logs: [{text: x}], silent: [node_silnet]}
"""


@pytest.fixture
def rca(capsys, monkeypatch):
    monkeypatch.setattr(os, "umask", lambda _: 0)  # it would outlast the test

    def run(*args):
        status = main(None, ["catalog", *map(str, args)])
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return write_examples(tmp_path_factory.mktemp("site"))


def test_the_shipped_cases_pass(rca):
    status, said = rca("test")
    assert status == 0, said


def test_each_shipped_check_on_objects_has_a_case_that_fires_and_one_that_does_not():
    tests = [test for path in SHIPPED.rglob(SHIPPED_TESTS) for test in read_tests(path)]
    checks = {signal.id for signal in load_catalog().signals.values() if signal.objects}
    assert checks <= {id_ for test in tests for id_ in test.fires}
    assert checks <= {id_ for test in tests for id_ in test.silent}


def test_the_examples_in_the_manual_pass(rca, examples):
    assert rca("test", examples) == (0, "5 passed, 0 failed\n")


def test_each_difference_is_named(rca, tmp_path):
    (tmp_path / "site.yaml").write_text(FAILING)
    status, said = rca("test", tmp_path)
    assert status == 1
    assert said.splitlines() == [
        f"FAILED {tmp_path / 'site.yaml'}: wrong",
        "  node_not_ready fired: Node n1 is not Ready: Unknown",
        "  node_silent fired on n1, not on n2",
        "  node_disk_pressure did not fire",
        "  nothing says “on fire”: The kubelet on n1 has stopped reporting to the API server",
        f"FAILED {tmp_path / 'site.yaml'}: slip",
        "  node_silnet is no signal, failure mode or kind of error",
        "0 passed, 2 failed",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{name: a, logs: [{text: x}]}", "say what fires or what stays silent"),
        ("{name: a, silent: [node_silent]}", "give it objects, logs or series"),
        ("{name: a, objects: [{kind: Pod}], silent: [x]}", "needs a kind and a metadata.name"),
    ],
)
def test_a_case_that_could_not_fail_is_refused(tmp_path, text, cause):
    (tmp_path / "site.yaml").write_text(f"tests: [{text}]")
    with pytest.raises(InputError, match=cause):
        read_tests(tmp_path / "site.yaml")


def test_the_list_has_the_sites_entries_and_values(rca, examples, monkeypatch):
    monkeypatch.setenv("RCA_CATALOG", json.dumps([str(examples)]))
    assert rca("list", "certificate_not", "--only", "signals") == (
        0,
        "Signals (1)\n  certificate_not_ready  workload  objects  A certificate is not ready\n",
    )
    entry = json.loads(rca("list", "clock_error", "--json")[1])
    assert (entry["section"], entry["value"], entry["unit"]) == ("thresholds", 120, "seconds")
    assert rca("list", "no such words")[0] == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_cases_read_the_same_however_they_were_saved(tmp_path, encoding):
    clean = SHIPPED / "kubernetes" / "workloads.test.yaml"
    text = clean.read_text().replace("\n", "\r\n").replace("  ", "\xa0 ")
    (tmp_path / "site.yaml").write_bytes(text.encode(encoding))
    assert read_tests(tmp_path / "site.yaml") == read_tests(clean)
