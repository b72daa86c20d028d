"""An error gets its kind whatever program wrote it, and a routine line gets none."""

from pathlib import Path

import pytest

from rca.catalog import load_catalog
from rca.catalog.patterns import Patterns
from rca.parsing import read_data

EXAMPLES = read_data(Path(__file__).with_name("errors.yaml"))


def kind_of(text):
    found = Patterns(load_catalog()).kind(text)
    return found and found[0].id


def test_every_kind_has_an_example():
    assert set(EXAMPLES) == set(load_catalog().error_kinds)


@pytest.mark.parametrize("kind", EXAMPLES)
def test_an_error_gets_its_kind(kind):
    assert {text: kind_of(text) for text in EXAMPLES[kind]} == dict.fromkeys(EXAMPLES[kind], kind)


@pytest.mark.parametrize(
    "line",
    [
        "database system is ready to accept connections",
        "Server startup complete; 3 plugins started.",
        "Loaded configuration from /etc/app/config.yaml",
        "Memory high watermark set to 9830 MiB (10307921510 bytes) of 24576 MiB total",
        "Disk free limit set to 50MB",
        "InnoDB: Completed initialization of buffer pool",
        "user 'mailer' authenticated and granted access to vhost '/'",
        "using a read timeout of 30s",
    ],
)
def test_a_routine_line_says_nothing_of_why_anything_fails(line):
    kind = load_catalog().error_kinds.get(kind_of(line))
    assert not kind or kind.generic
