"""The domain: sources, detection, reasoning and reports."""
