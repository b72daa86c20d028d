"""The investigation as a Temporal workflow: each node of the course is an activity."""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

from temporalio import exceptions, workflow
from temporalio.common import RawValue

with workflow.unsafe.imports_passed_through():
    from rca.errors import InputError, RcaError
    from rca.runs.request import ADD_EVIDENCE, OUTLINE, PROGRESS, STATE, WORKFLOW, Addition, Request
    from rca.state import Detected, Model, NodeFailure, Progress, State
    from rca.state.raw import Scope
    from workflows import live
    from workflows.nodes.collectors import EXTRACT, ROUTER
    from workflows.nodes.node import In, Node, Out
    from workflows.policy import HEARTBEAT, PAYLOAD_LIMIT, activity_options

from workflows.course import Course
from workflows.details import details


# By default Temporal retries an error in workflow code for ever, and the run looks stuck.
@workflow.defn(name=WORKFLOW, failure_exception_types=[Exception])
class Investigation(Course):
    @workflow.init
    def __init__(self, request: Request) -> None:
        super().__init__(request.document, request.options)
        info = workflow.info()
        self.state.workflow = Progress(workflow_id=info.workflow_id, run_id=info.run_id)
        self._files_queue = "" if request.files_queue == info.task_queue else request.files_queue
        self._written: dict[type[Model], int] = {}  # bytes of the last result of each kind
        self._revision = request.revision

    @workflow.run
    async def run(self, request: Request) -> State:
        try:
            await self.investigate()
        except (Exception, asyncio.CancelledError) as error:
            cancelled = exceptions.is_cancelled_exception(error)
            self.stop(None if cancelled else _failure(self.state.workflow.node, error))
            if cancelled:
                self._publish()
                raise
        self._publish()
        return self.state

    @workflow.signal(name=ADD_EVIDENCE)
    def add_evidence(self, addition: Addition) -> None:
        self.added += addition.evidence

    @workflow.query(name=STATE)
    def state_so_far(self) -> State:
        return self.state

    @workflow.query(name=PROGRESS)
    def progress(self) -> Progress:
        return self.state.workflow

    async def execute(self, node: Node[In, Out], given: In) -> Out:
        if node is EXTRACT:  # the incident has its id now, and this node may take a while
            self._publish()
        workflow.set_current_details(details(self.state))
        converter = workflow.payload_converter()
        payload = converter.to_payload(given)
        _check_size("its input", len(payload.data))
        options = activity_options(node, self.state.options, self._files_queue)
        options["summary"] = self._label(node.label)
        result: RawValue = await workflow.execute_activity(
            node.activity, RawValue(payload), result_type=RawValue, **options
        )
        # Refused here, while the state that the run must return still fits.
        self._written[node.writes] = len(result.payload.data)
        _check_size("the state", sum(self._written.values()))
        return converter.from_payload(result.payload, node.writes)

    async def routed(self, decision: str) -> None:
        # A local activity would be quicker, but the UI's timeline does not show its summary.
        if workflow.patched("node-14"):
            await workflow.execute_activity(
                ROUTER.activity,
                decision,
                start_to_close_timeout=HEARTBEAT,
                summary=f"{self._label(ROUTER.label)}: {decision}",
            )

    async def _extract(self) -> None:
        if not self._revision:
            return await super()._extract()
        self.state.update(self._revision.found)
        self.added += self._revision.addition.evidence
        self._publish()
        return await self._probe([])

    async def collect_live(self, scope: Scope) -> list[Detected]:
        self._publish()
        parts = await live.collect_live(scope, self.state.coverage)
        self.state.environment = scope.environment  # now with the version, CNI and storage
        return parts

    async def wait_for_added(self, timeout: timedelta) -> None:
        self._publish()
        with suppress(TimeoutError):
            await workflow.wait_condition(
                lambda: bool(self.added), timeout=timeout, timeout_summary="Waiting for evidence"
            )

    def now(self) -> datetime:
        return workflow.now()

    def _label(self, node: str) -> str:
        iteration = self.state.workflow.iteration
        return f"{node}, round {iteration}" if iteration else node

    def _publish(self) -> None:
        """For Temporal's UI, and for `rca list` on other machines."""
        workflow.set_current_details(details(self.state))
        outline = self.state.outline().model_dump(mode="json", exclude_defaults=True)
        workflow.upsert_memo({OUTLINE: outline})


def _check_size(what: str, size: int) -> None:
    if size > PAYLOAD_LIMIT:
        raise RcaError(f"{what} is {size / 1e6:.1f} MB, and Temporal carries at most 2 MB")


def _failure(node: str, error: BaseException) -> NodeFailure:
    cause = error.cause if isinstance(error, exceptions.ActivityError) else error
    match cause:
        case exceptions.ApplicationError():
            bad_input = cause.type == InputError.__name__
            return NodeFailure(node=node, error=cause.message, bad_input=bad_input)
        case exceptions.TimeoutError(type=exceptions.TimeoutType.SCHEDULE_TO_START):
            text = "the command that holds the input has gone; run it again"
        case exceptions.TimeoutError(type=exceptions.TimeoutType.HEARTBEAT):
            text = "its worker stopped answering on the last attempt"
        case exceptions.TimeoutError():
            text = "it ran out of time on the last attempt"
        case RcaError():
            text = str(cause)
        case _:
            text = f"{type(cause).__name__}: {' '.join(str(cause).split())[:500]}"
    return NodeFailure(node=node, error=text)
