"""Real programs for the tests."""

import os
from pathlib import Path

import pytest

from rca.errors import RcaError
from rca.programs import install

quick = False  # `pytest` without `--all`: no program but Temporal is fetched or started


def slow(what):
    if quick:
        pytest.skip(f"needs {what}; `pytest --all` runs it")


def missing(reason):
    """Skip, except in CI, where a skipped test would hide that nothing was checked."""
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def need(*specs) -> Path:
    """The prefix of these conda-forge packages, installed into the user's cache if need be."""
    if not specs[0].startswith("temporal"):
        slow(specs[0])
    try:
        return install(*specs)
    except RcaError as error:
        missing(str(error))
