"""Whether a shell command only reads.

A tired engineer pastes what a report shows, and both a runbook and the model can supply a command.
So a command is trusted only if all of it parses and every program in it is on a list.
"""

from rca.text.commands.read_only import holds_command, only_reads

__all__ = ["holds_command", "only_reads"]
