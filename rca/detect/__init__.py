"""Series, log lines and objects to evidence. Detection judges; it never fetches."""

from rca.detect.reduce import detect, merge
from rca.state import Detected

__all__ = ["Detected", "detect", "merge"]
