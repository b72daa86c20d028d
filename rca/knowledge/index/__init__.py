"""The index of passages: its backends and its embedding models."""
