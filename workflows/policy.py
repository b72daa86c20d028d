"""Timeouts and retries. Temporal's own defaults would retry for ever and wait for ever."""

from datetime import timedelta
from typing import Any

from temporalio.common import RetryPolicy

from rca.errors import InputError
from rca.state import Options
from workflows.nodes.node import Node

# Workers beat for every activity, so this is how long a dead one holds up a run.
HEARTBEAT = timedelta(seconds=12)
# How long the collectors wait for the process that holds their input to come back.
FILES_WAIT = timedelta(minutes=10)
# The activity bounds each request itself, and falls back to its rules before the attempts end.
MODEL_ATTEMPT = timedelta(hours=1)

# Temporal refuses a payload over 2 MiB. The rest is room for the run's own record.
PAYLOAD_LIMIT = 2_000_000


def activity_options(node: Node[Any, Any], options: Options, files_queue: str) -> dict[str, Any]:
    """Keyword arguments for running a node. `files_queue` is empty where it is the run's own."""
    with_model = node.kind == "agent" and options.model
    chosen = {
        "summary": node.label,
        "start_to_close_timeout": MODEL_ATTEMPT if with_model else timedelta(seconds=node.timeout),
        "heartbeat_timeout": HEARTBEAT,
        "retry_policy": RetryPolicy(
            maximum_attempts=node.retries + 1,
            non_retryable_error_types=[InputError.__name__],
        ),
    }
    # On the run's own queue, whoever runs the workflow also runs the node. A limit there would
    # only fail a run that is taken up again after a pause.
    if node.kind == "collector" and files_queue:
        return chosen | {"task_queue": files_queue, "schedule_to_start_timeout": FILES_WAIT}
    return chosen
