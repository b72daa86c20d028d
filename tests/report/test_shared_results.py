"""The reports on the demo and on every made-up incident say nothing that is untrue."""

from pathlib import Path

import pytest

from rca.sources.fake.demo import demo_document
from testbed.claims import untruths
from testbed.direct import investigate

ROOT = Path(__file__).parents[2]


def untrue(inputs):
    found = {name: untruths(investigate(source())) for name, source in inputs}
    assert found
    return {name: problems for name, problems in found.items() if problems}


def test_the_demo():
    assert untruths(investigate(demo_document("slow_drive"))) == []


@pytest.mark.slow
def test_the_incident_files():
    paths = (*ROOT.glob("benchmarks/incidents/*/*.json"), ROOT / "examples/alertmanager.json")
    assert untrue((path.stem, path.resolve) for path in paths) == {}
