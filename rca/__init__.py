"""The domain: sources, detection, reasoning and reports."""

__version__ = "0.1.0"
