"""The Kubernetes API: objects and pod logs."""
