"""Series, log lines and objects to evidence. Detection judges; it never fetches."""

from rca.detect.reduce import detect, merge

__all__ = ["detect", "merge"]
