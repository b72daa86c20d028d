"""A memory for the Kubernetes API, which keeps no history of its own."""
