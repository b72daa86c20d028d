"""One thin activity for each node."""
