"""Measuring a run's symptoms again: once, or until recovery has held or the time is up."""

from datetime import timedelta

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, is_cancelled_exception

with workflow.unsafe.imports_passed_through():
    from rca.state import recheck
    from rca.state.recheck import Recheck, RecheckRequest
    from workflows.policy import HEARTBEAT

LOOK = timedelta(minutes=3)
PAUSE = 30  # seconds between looks, unless the watch or the hold is too short or too long for that
MOST_LOOKS = 200  # which bounds the history of a long watch


@workflow.defn(name=recheck.WORKFLOW, failure_exception_types=[Exception])
class Rechecking:
    def __init__(self) -> None:
        self._latest: Recheck | None = None

    @workflow.query(name=recheck.LATEST)
    def latest(self) -> Recheck | None:
        return self._latest

    @workflow.run
    async def run(self, request: RecheckRequest) -> Recheck:
        deadline = workflow.info().workflow_start_time + timedelta(seconds=request.watch)
        pause = max(min(PAUSE, request.hold / 2 or PAUSE), request.watch / MOST_LOOKS)
        clear_since, last_look = None, workflow.now()
        while True:
            result = await _look(request)
            now = workflow.now()
            # While no worker ran, nobody saw whether the recovery held.
            unbroken = now - last_look <= timedelta(seconds=pause) + LOOK
            if result.verdict != "recovered":
                clear_since = None
            elif not (clear_since and unbroken):
                clear_since = now
            self._latest, last_look = result, now
            result.clear_since = clear_since if request.watch else None
            if clear_since and (now - clear_since).total_seconds() >= request.hold:
                return result
            if now >= deadline:
                if clear_since:
                    result.verdict = "unknown"
                    result.detail = "The symptoms are gone, but the time ran out before that held"
                return result
            await workflow.sleep(min(timedelta(seconds=pause), deadline - now))


async def _look(request: RecheckRequest) -> Recheck:
    try:
        result: Recheck = await workflow.execute_activity(
            recheck.MEASURE,
            request,
            result_type=Recheck,
            start_to_close_timeout=LOOK,
            heartbeat_timeout=HEARTBEAT,
            retry_policy=RetryPolicy(maximum_attempts=3),
            summary="Measure the symptoms",
        )
    except ActivityError as error:
        if is_cancelled_exception(error):
            raise
        return Recheck(time=workflow.now(), verdict="unknown", detail=str(error.cause))
    return result
