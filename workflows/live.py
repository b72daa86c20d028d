"""Reading the live sources: a scope walk, then the three sources at the same time."""

import asyncio
from datetime import timedelta
from typing import TypeVar

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, CancelledError

with workflow.unsafe.imports_passed_through():
    from rca.detect import Detected
    from rca.sources.live.reach import Reach
    from rca.sources.raw import Scope
    from rca.state import Coverage, Model, SourceCoverage, Topology

WALK = "walk_scope"
# The name of each source in `coverage`, and the activity that reads it.
READERS = {
    "kubernetes": "read_kubernetes",
    "prometheus": "read_prometheus",
    "opensearch": "read_opensearch",
    "pod logs": "read_pod_logs",
}

# Seconds, retries included. At worst a run waits for the walk, a first read, pod logs in place of
# a dead log store, and two rounds of probes: 12 + 45 + 20 + 2 * 20, which is under two minutes.
WALK_SECONDS, READ_SECONDS, EXTRA_SECONDS = 12, 45, 20
ATTEMPTS = 3

Out = TypeVar("Out", bound=Model)


class ReadIn(Model):
    scope: Scope
    reach: Reach


class WalkOut(Model):
    reach: Reach
    topology: Topology = Topology()
    coverage: Coverage = Coverage()


async def collect_live(scope: Scope, so_far: Coverage) -> list[Detected]:
    """A first round reads everything; one with `scope.probes` reads only what they ask for.

    `so_far` names the sources that have already failed, which are not waited for again.
    """
    failed = {source.name for source in so_far.sources if source.status == "failed"}
    given = ReadIn(scope=scope, reach=Reach.of(scope.target))
    if scope.probes:
        given.reach = given.reach.within(scope.topology).probing(scope.probes)
        names = [name for name in ("kubernetes", "prometheus", "opensearch") if name not in failed]
        return await asyncio.gather(*(_read(name, given, EXTRA_SECONDS) for name in names))

    try:
        walked: WalkOut = await _execute(WALK, "scope walk", given, WalkOut, WALK_SECONDS)
    except ActivityError as error:
        # The read of the Kubernetes API below tries again, and reports it if it is down.
        note = f"The scope is the target alone, for the walk from it failed: {_cause(error)}"
        walked = WalkOut(reach=given.reach, coverage=Coverage(notes=[note]))
    given = ReadIn(scope=scope.model_copy(update={"topology": walked.topology}), reach=walked.reach)

    async def logs() -> list[Detected]:
        stored = await _read("opensearch", given, READ_SECONDS)
        if stored.coverage.read.get("log lines") or not walked.topology.entities:
            return [stored]
        return [stored, await _read("pod logs", given, EXTRA_SECONDS)]

    objects, series, lines = await asyncio.gather(
        _read("kubernetes", given, READ_SECONDS), _read("prometheus", given, READ_SECONDS), logs()
    )
    return [Detected(topology=walked.topology, coverage=walked.coverage), objects, series, *lines]


async def _read(source: str, given: ReadIn, seconds: float) -> Detected:
    try:
        return await _execute(READERS[source], source, given, Detected, seconds)
    except ActivityError as error:
        # What a source gave in the first round still stands when it fails a probe.
        status = "partial" if given.scope.probes else "failed"
        gap = SourceCoverage(name=source, status=status, detail=_cause(error))
        return Detected(coverage=Coverage(sources=[gap]))


async def _execute(activity: str, label: str, given: ReadIn, out: type[Out], seconds: float) -> Out:
    result: Out = await workflow.execute_activity(
        activity,
        given,
        result_type=out,
        summary=f"Live: {label}",
        schedule_to_close_timeout=timedelta(seconds=seconds),
        heartbeat_timeout=timedelta(seconds=10),
        retry_policy=RetryPolicy(
            initial_interval=timedelta(seconds=0.5), maximum_attempts=ATTEMPTS
        ),
    )
    return result


def _cause(error: ActivityError) -> str:
    if isinstance(error.cause, CancelledError):
        raise error  # the run is being cancelled; no source is at fault
    if isinstance(error.cause, ApplicationError):
        return error.cause.message
    return "it did not answer in time"
