"""The Kubernetes object model, and the graph of entities that it describes."""
