"""A search for a pattern's phrases must find every line that the pattern matches."""

import pytest

from rca.catalog import load_catalog
from rca.sources.opensearch.phrases import phrases


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"taking drive (?P<drive>\S+) offline", {"taking drive"}),
        (r"(?i)(Read|Write) quorum", {"read quorum", "write quorum"}),
        (r"[Dd]rives? not\s+found", {"drive not found", "drives not found"}),
        (r"nvme\d+: I/O \d+ QID \d+ timeout, aborting", {"timeout aborting"}),
        (r"pool\w+ is full", {"is full"}),
        (r"^java\.lang\.OutOfMemoryError\b", {"java.lang.outofmemoryerror"}),
        (r"timeout|alarm.*NOSPACE|\d+", {"timeout", "nospace"}),
        (r"\pL+ failed", {"failed"}),
    ],
)
def test_phrases_are_runs_of_whole_words(pattern, expected):
    assert phrases(pattern) == expected


def test_every_shipped_pattern_can_be_searched_for():
    signals = load_catalog().signals.values()
    assert [p for s in signals for p in (*s.logs, *s.cleared_by) if not phrases(p)] == []
