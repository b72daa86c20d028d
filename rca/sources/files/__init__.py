"""Incident files, alert bodies and snapshots."""
