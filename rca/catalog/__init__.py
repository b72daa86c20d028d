"""Signals, failure modes and their runbooks, as data."""

from rca.catalog.load import Catalog, load_catalog
from rca.catalog.modes import FailureMode
from rca.catalog.signals import Reading, Signal

__all__ = ["Catalog", "FailureMode", "Reading", "Signal", "load_catalog"]
