"""The fixed menu of things that the model can ask for. Code runs each, and each only reads."""

from rca.lookups.answering import answer, reader

__all__ = ["answer", "reader"]
