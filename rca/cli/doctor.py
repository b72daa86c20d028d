"""`rca doctor`: check everything that an investigation depends on, and say what to fix."""

import argparse
import asyncio
import shutil
import textwrap
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from rca.cli.flags import add_catalog_flag
from rca.cli.live_flags import add_source_flags
from rca.cli.model_flags import add_model_flags
from rca.errors import RcaError
from rca.sources.registry import SOURCES
from rca.sources.source import LiveSource

if TYPE_CHECKING:
    from rca.catalog import Catalog
    from rca.settings import Settings

Check = tuple[str, Callable[[], Awaitable[str]]]


class Line(NamedTuple):
    status: Literal["ok", "off", "FAIL"]
    name: str
    text: str


def configure(parser: argparse.ArgumentParser) -> None:
    add_catalog_flag(parser)
    add_source_flags(parser)
    add_model_flags(parser)


async def run(args: argparse.Namespace, settings: "Settings") -> int:
    from rca.catalog import load_catalog
    from rca.knowledge.search import health as knowledge
    from rca.llm import health as llm

    catalog, thread = load_catalog(*settings.catalog), asyncio.to_thread
    groups = [
        _check("", ("Temporal", lambda: _temporal(settings))),
        *(_check_source(s, settings, catalog) for s in SOURCES if not s.stands_in_for),
        _check("", ("Knowledge", lambda: thread(knowledge.check, settings))),
        _check(
            "" if settings.llm.model else "rules only; --model names one",
            ("Model", lambda: llm.check(settings)),
        ),
    ]
    failed = False
    for group in [asyncio.create_task(group) for group in groups]:
        for line in await group:
            failed |= line.status == "FAIL"
            print(_shown(line), flush=True)
    return int(failed)


async def _check_source(source: LiveSource, settings: "Settings", catalog: "Catalog") -> list[Line]:
    checks = source.configured(settings.sources) and source.checks(settings.sources, catalog)
    if not checks:
        flags = [flag.option for flag in source.flags]
        return [Line("off", source.title, f"not configured; pass {flags[0]}")] if flags else []
    return await _check("", *((name, partial(asyncio.to_thread, c)) for name, c in checks.items()))


async def _check(off: str, *checks: Check) -> list[Line]:
    """Each check in turn, up to the first that fails. `off` says why there is nothing to check."""
    if off:
        return [Line("off", checks[0][0], off)]
    lines = []
    for name, check in checks:
        try:
            lines.append(Line("ok", name, await check()))
        except RcaError as error:
            return [*lines, Line("FAIL", name, str(error))]
    return lines


async def _temporal(settings: "Settings") -> str:
    from temporalio.api.enums.v1 import TaskQueueType
    from temporalio.api.taskqueue.v1 import TaskQueue
    from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest

    from rca.runs.client import connect

    temporal = settings.temporal
    async with connect(settings) as (client, _):
        if not temporal.address:
            return "the embedded server starts"
        asked = DescribeTaskQueueRequest(
            namespace=temporal.namespace,
            task_queue=TaskQueue(name=temporal.task_queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        workers = len((await client.workflow_service.describe_task_queue(asked)).pollers)
    return f"{temporal.address} has {workers} worker(s) on the task queue {temporal.task_queue}"


def _shown(line: Line) -> str:
    from rca.secrets import redact

    text = "".join(c if c.isprintable() else " " for c in redact(line.text))
    head = f"{line.status:<5} {line.name:<11} "
    return textwrap.fill(
        text,
        max(shutil.get_terminal_size((200, 0)).columns, 60),
        initial_indent=head,
        subsequent_indent=" " * len(head),
        break_long_words=False,
        break_on_hyphens=False,
    )
