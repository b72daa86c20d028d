"""The fixed menu of things that the model can ask for. Code runs each, and each only reads."""

from rca.lookups.answering import Answers, answer
from rca.lookups.live import read_live

__all__ = ["Answers", "answer", "read_live"]
