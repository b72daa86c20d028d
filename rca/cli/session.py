"""Run the inputs of one command, save the results and print them."""

import argparse
import asyncio
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from rca.cli import complain
from rca.cli.language import say
from rca.errors import InputError, RcaError
from rca.knowledge.ingest.confirmation import confirmation_of
from rca.report import terminal
from rca.report.progress import BatchProgress, RunProgress
from rca.runs.client import connect
from rca.runs.embedded import Server
from rca.runs.output import write_result
from rca.runs.runner import CARRY_ON, Runner
from rca.runs.store import Store
from rca.runs.workers import Input
from rca.settings import Settings
from rca.state import Options, Progress, State

MOST_WAITING = 64  # runs at once where each may wait for a person, and so uses no CPU


async def run_on(
    server: Server | None,
    inputs: Sequence[Input],
    options: Options,
    args: argparse.Namespace,
    settings: Settings,
) -> int:
    """`server` is the embedded one, which may still be starting."""
    # The worker's code and the catalog load while the server starts.
    workers = asyncio.get_running_loop().run_in_executor(None, args.workers, settings)
    try:
        async with connect(settings, server=server) as temporal:
            runner = Runner(temporal.client, settings, await workers)
            session = _Session(runner, options, settings, args.out, args.json)
            return await (session.one(*inputs) if len(inputs) == 1 else session.many(inputs))
    except asyncio.CancelledError:
        complain(f"interrupted; {CARRY_ON}")
        raise


class _Session:
    def __init__(
        self, runner: Runner, options: Options, settings: Settings, out: Path, as_json: bool
    ) -> None:
        self._runner = runner
        self._options = options
        self._settings = settings
        self._out = out
        self._as_json = as_json
        self._console = Console(stderr=as_json, soft_wrap=True)

    async def one(self, held: Input) -> int:
        told = False
        with RunProgress(Console(stderr=True, soft_wrap=True), say) as display:

            def watch(progress: Progress) -> None:
                nonlocal told
                display.update(progress)
                if progress.status == "waiting" and not told:
                    told = True
                    name = shlex.quote(held.document.incident.id)
                    complain(f"waiting for `rca add-evidence {name} FILE`; see `rca show {name}`")

            state = await self._runner.investigate(held, self._options, watch)
            display.update(state.workflow)
        folder, status = await self._keep(state)
        if not _refused(state):
            if self._as_json:
                print(state.model_dump_json(indent=2))
            else:
                terminal.show(state, self._console, folder)
        return status

    async def many(self, inputs: Sequence[Input]) -> int:
        at_once = self._settings.temporal.concurrency
        waiting = iter(inputs)

        async def lane() -> int:
            worst = 0
            for held in waiting:
                state = await self._runner.investigate(held, self._options)
                worst = max(worst, (await self._keep(state))[1])
                bar.advance()
                if not _refused(state):
                    terminal.show_line(state, self._console)
                    if self._as_json:
                        print(state.model_dump_json(), flush=True)
            return worst

        count = min(len(inputs), MOST_WAITING if self._options.wait_for_evidence else at_once)
        with BatchProgress(self._console, len(inputs), say) as bar:
            try:
                async with asyncio.TaskGroup() as group:
                    lanes = [group.create_task(lane()) for _ in range(count)]
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None
        print(say(f"Reports are in {self._out}"), file=sys.stderr)
        return max(lane.result() for lane in lanes)

    async def _keep(self, state: State) -> tuple[Path | None, int]:
        """Save and write a result, and say what went wrong. Gives its folder and exit status."""
        name, data_dir = state.incident.id, self._settings.data_dir
        problems, folder = _problems(state), None
        try:
            await asyncio.to_thread(Store(data_dir).save, state)
            state.confirmed = confirmation_of(data_dir, name)
        except RcaError as error:
            problems.append(error)
        if not _refused(state):
            try:
                folder = await asyncio.to_thread(write_result, state, self._out, data_dir)
            except RcaError as error:
                problems.append(RcaError(f"{error}; `rca show {shlex.quote(name)}` has the result"))
        for problem in problems:
            complain(problem)
        return folder, max((problem.exit_status for problem in problems), default=0)


def _refused(state: State) -> bool:
    return bool(state.workflow.failure and state.workflow.failure.bad_input)


def _problems(state: State) -> list[RcaError]:
    name, failure = state.incident.id, state.workflow.failure
    if failure and failure.bad_input:
        return [InputError(failure.error)]
    if failure:
        return [RcaError(f"{name}: {failure.node} failed: {failure.error}")]
    if state.workflow.status == "cancelled":
        return [RcaError(f"{name}: the run was cancelled")]
    sources = [source for source in state.coverage.sources if source.role == "evidence"]
    if state.options.live:  # the alert's own items say nothing of whether the cluster answered
        sources = [source for source in sources if source.name != "incident"]
    if state.rca.verdict == "inconclusive" and all(s.status == "failed" for s in sources):
        hint = "see `rca doctor`" if state.options.live else "give it a snapshot, or add --live"
        return [RcaError(f"{name}: no source gave any evidence; {hint}")]
    return []
