"""Reading the live sources: a scope walk, then the sources at the same time."""

import asyncio
from datetime import timedelta
from typing import TypeVar

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, CancelledError

with workflow.unsafe.imports_passed_through():
    from rca.errors import InputError
    from rca.sources import registry
    from rca.sources.extent import Extent
    from rca.sources.source import LiveSource
    from rca.state import Coverage, Detected, Model, SourceCoverage, Topology
    from rca.state.raw import Scope

from workflows.policy import HEARTBEAT

WALK = "walk_scope"
# Histories from before the registry read these sources with no marker. Any other source is read
# behind a patch marker, so that adding one does not break the runs that are open.
_UNMARKED = ("kubernetes", "prometheus", "opensearch", "pod logs")

# Seconds, retries included. At worst a run waits for a walk and a first read, for pod logs in place
# of a dead log store, and for two rounds of probes: 10 + 40 + 15 + 2 * (10 + 15), or 115 in all.
WALK_SECONDS, READ_SECONDS, EXTRA_SECONDS = 10, 40, 15
DETECT_SECONDS = 60
ATTEMPTS = 3

Out = TypeVar("Out", bound=Model)


class ReadIn(Model):
    scope: Scope
    reach: Extent
    seconds: float  # for all attempts together


class WalkOut(Model):
    reach: Extent
    topology: Topology


async def collect_live(scope: Scope, so_far: Coverage) -> list[Detected]:
    """A first round reads everything; one with `scope.probes` reads only what they ask for.

    `so_far` names the sources that have already failed, which are not waited for again. What the
    walk learns of the cluster is filled into the blanks of `scope.environment`.
    """
    failed = {source.name for source in so_far.sources if source.status == "failed"}
    walked = WalkOut(reach=Extent.of(scope.target).probing(scope.probes), topology=scope.topology)
    notes = []
    try:
        if "kubernetes" not in failed:
            start = ReadIn(scope=scope, reach=walked.reach, seconds=WALK_SECONDS)
            walked = await _execute(WALK, "scope walk", start, WalkOut)
    except ActivityError as error:
        # The other sources go on. The read of the API below tries again, and reports if it is down.
        notes = [f"The scope is the target alone, as the walk from it failed: {_cause(error)}"]
    scope.environment = walked.reach.filling(scope.environment)
    scope = scope.model_copy(update={"topology": walked.topology})

    sources = [s for s in registry.SOURCES if s.name in _UNMARKED or workflow.patched(s.activity)]
    main = [source for source in sources if not source.stands_in_for]

    async def read(source: LiveSource, seconds: float) -> Detected:
        return await _read(source, ReadIn(scope=scope, reach=walked.reach, seconds=seconds))

    if scope.probes:
        alive = [source for source in main if source.name not in failed]
        return await asyncio.gather(*(read(source, EXTRA_SECONDS) for source in alive))

    async def read_or_stand_in(source: LiveSource) -> list[Detected]:
        part = await read(source, READ_SECONDS)
        if part.coverage.read.get("log lines") or not (walked.reach.walked and walked.reach.pods):
            return [part]
        stand_ins = (other for other in sources if other.stands_in_for == source.name)
        return [part, *[await read(other, EXTRA_SECONDS) for other in stand_ins]]

    parts = [part for some in await asyncio.gather(*map(read_or_stand_in, main)) for part in some]
    of_api = parts[0].coverage
    if all(source.status != "failed" for source in of_api.sources):
        of_api.notes += notes
    return parts


async def _read(source: LiveSource, given: ReadIn) -> Detected:
    try:
        return await _execute(source.activity, source.name, given, Detected)
    except ActivityError as error:
        # What a source gave in the first round still stands when it fails a probe.
        status = "partial" if given.scope.probes else "failed"
        gap = SourceCoverage(name=source.name, status=status, detail=_cause(error))
        return Detected(coverage=Coverage(sources=[gap]))


async def _execute(activity: str, label: str, given: ReadIn, out: type[Out]) -> Out:
    result: Out = await workflow.execute_activity(
        activity,
        given,
        result_type=out,
        summary=f"Live: {label}",
        start_to_close_timeout=timedelta(seconds=given.seconds + DETECT_SECONDS),
        heartbeat_timeout=HEARTBEAT,
        retry_policy=RetryPolicy(
            initial_interval=timedelta(seconds=0.3),
            maximum_attempts=ATTEMPTS,
            non_retryable_error_types=[InputError.__name__],
        ),
    )
    return result


def _cause(error: ActivityError) -> str:
    """Why a source failed. A cancelled run, or a bad input, is no fault of a source's."""
    match error.cause:
        case CancelledError() | ApplicationError(type=InputError.__name__):
            raise error
        case ApplicationError(message=message):
            return message
    return "the worker that was reading it stopped answering"
