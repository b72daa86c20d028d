"""The reference pages say what the code does."""

import re

from pydantic import BaseModel

from rca.cli import COMMANDS
from rca.settings import Settings
from tests.runtime.reference import PAGE, TABLE, table
from workflows.course import NODES


def test_the_node_reference_is_current():
    written = TABLE.search(PAGE.read_text())[0]
    assert written == table(), "run: python -m tests.runtime.reference"


def test_there_are_nineteen_numbered_nodes():
    assert [int(node.number) for node in NODES if node.number.isdigit()] == list(range(1, 20))


def names(section):
    for name, value in section:
        yield from names(value) if isinstance(value, BaseModel) else [name]


def test_every_setting_is_documented():
    quoted = set(re.findall(r"`(\w+)`", PAGE.with_name("configuration.md").read_text()))
    assert set(names(Settings())) - quoted == set()


def test_every_command_is_documented():
    page = PAGE.with_name("commands.md").read_text()
    assert [name for name in COMMANDS if f"`rca {name}" not in page] == []
