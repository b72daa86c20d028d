"""Fake incidents on an AIStor cluster, as the raw data that real sources would give."""

from rca.sources.fake.source import SCENARIOS, FakeSource, check_scenario

__all__ = ["SCENARIOS", "FakeSource", "check_scenario"]
