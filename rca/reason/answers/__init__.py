"""Answers to the usual questions about a finished run, by rule and from its state alone."""

from rca.reason.answers.questions import answer
from rca.reason.answers.statements import Statement

__all__ = ["Statement", "answer"]
