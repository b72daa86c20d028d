"""Prometheus, the Kubernetes API and OpenSearch. They fetch, and never judge."""
