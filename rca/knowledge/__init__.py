"""Runbooks and past incidents: indexing, hybrid search, and what a match means."""
