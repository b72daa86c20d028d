"""Logs stored in OpenSearch."""
