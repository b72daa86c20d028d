"""The workflows behind `rca serve`: investigate as a child, then hand the result over."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from temporalio import exceptions, workflow
from temporalio.common import RetryPolicy

with workflow.unsafe.imports_passed_through():
    from rca.reason.conclusion import unfinished
    from rca.runs import alert_contract as contract
    from rca.runs.alert_contract import Alerts, Group, Post, Posted, Result, Subject, alert_key
    from rca.runs.request import WORKFLOW, Request, start_options
    from rca.sources.files.alerts import Alert
    from rca.state import Incident, NodeFailure, Progress, State
    from workflows.policy import HEARTBEAT

ATTEMPT = timedelta(seconds=60)


class _Runs:
    def __init__(self) -> None:
        self.count = 0
        self._deliveries: list[asyncio.Task[None]] = []

    async def run(self, subject: Subject) -> None:
        self.count += 1
        info = workflow.info()
        result = Result(
            id=subject.id,
            workflow_id=info.workflow_id,
            state=await _investigate(subject, f"{info.workflow_id}-run{self.count}"),
            alert_keys=[alert_key(alert) for alert in subject.alerts],
        )
        queue = contract.server_queue(info.task_queue)
        # No limit on waiting or on attempts: the result outlasts a dead server or a full disk.
        channels = await workflow.execute_activity(
            contract.KEEP,
            result,
            result_type=list[contract.Channel],
            task_queue=queue,
            start_to_close_timeout=ATTEMPT,
            heartbeat_timeout=HEARTBEAT,
            summary="Keep the result",
        )
        posts = (Post(id=subject.id, channel=channel) for channel in channels)
        self._deliveries += [asyncio.create_task(_deliver(post, queue)) for post in posts]

    async def delivered(self) -> None:
        await asyncio.gather(*self._deliveries)


@workflow.defn(name=contract.ALERT_GROUP, failure_exception_types=[Exception])
class AlertGroup:
    """One incident's alerts. The server chooses them, and bounds their number and size."""

    def __init__(self) -> None:
        self._alerts: dict[str, Alert] = {}
        self._investigated = 0
        self._has_turn = False

    @workflow.signal(name=contract.GIVE_TURN)
    def give_turn(self) -> None:
        self._has_turn = True

    @workflow.signal(name=contract.ADD_ALERTS)
    def add(self, given: Alerts) -> None:
        for alert in given.alerts:
            if alert.status == "resolved" or alert_key(alert) not in self._alerts:
                self._alerts[alert_key(alert)] = alert

    @workflow.run
    async def run(self, group: Group) -> None:
        closes, runs = workflow.time() + group.window, _Runs()
        while self._has_news():
            pause = contract.gathering_pause(group.gather, runs.count, closes - workflow.time())
            if group.in_turn and workflow.patched("turns"):
                await self._await_turn(timedelta(seconds=max(pause, 0)) + contract.TURN_WAIT)
            elif pause > 0:
                await workflow.sleep(pause, summary="Gathering alerts")
            self._investigated = len(self._alerts)
            await runs.run(Subject(id=group.id, alerts=list(self._alerts.values())))

            if (left := closes - workflow.time()) > 0:
                with suppress(TimeoutError):
                    await workflow.wait_condition(
                        self._has_news, timeout=left, timeout_summary="Open to more alerts"
                    )
            if not self._has_news():
                await runs.delivered()

    async def _await_turn(self, at_most: timedelta) -> None:
        with suppress(TimeoutError):
            await workflow.wait_condition(
                lambda: self._has_turn,
                timeout=at_most,
                timeout_summary="Gathering alerts, then waiting for its turn",
            )
        self._has_turn = False

    def _has_news(self) -> bool:
        return len(self._alerts) > self._investigated


@workflow.defn(name=contract.POSTED_INCIDENT, failure_exception_types=[Exception])
class PostedIncident:
    """The server starts it with a delay, during which it costs the workers nothing."""

    @workflow.signal(name=contract.GIVE_TURN)
    def give_turn(self) -> None:
        """Nothing to do: the signal's arrival has ended the delay."""

    @workflow.run
    async def run(self, posted: Posted) -> None:
        runs = _Runs()
        await runs.run(Subject(id=posted.id, document=posted.document, live=posted.live))
        await runs.delivered()


async def _investigate(subject: Subject, workflow_id: str) -> State:
    """A state in any case: the team must also hear of a run that was terminated or timed out."""
    stand_in = State(
        incident=Incident(id=subject.id),
        workflow=Progress(workflow_id=workflow_id, started_at=workflow.now()),
    )
    try:
        request: Request = await workflow.execute_activity(
            contract.PREPARE,
            subject,
            result_type=Request,
            start_to_close_timeout=ATTEMPT,
            heartbeat_timeout=HEARTBEAT,
            retry_policy=RetryPolicy(maximum_attempts=3),
            summary="Prepare the investigation",
        )
        stand_in.incident = request.document.incident if request.document else stand_in.incident
        child = await workflow.start_child_workflow(
            WORKFLOW,
            request,
            id=workflow_id,
            result_type=State,
            **start_options(stand_in.incident, request.options),
        )
        stand_in.workflow.run_id = child.first_execution_run_id or ""
        state: State = await child
    except (exceptions.ActivityError, exceptions.ChildWorkflowError) as error:
        run = stand_in.workflow
        run.run_id, run.completed_at = run.run_id or str(workflow.uuid4()), workflow.now()
        if exceptions.is_cancelled_exception(error):
            run.status = "cancelled"
        else:
            run.status, run.failure = "failed", NodeFailure(node="unknown", error=str(error.cause))
        stand_in.rca = unfinished(stand_in)
        return stand_in
    return state


async def _deliver(post: Post, queue: str) -> None:
    with suppress(exceptions.ActivityError):
        await workflow.execute_activity(
            contract.DELIVER,
            post,
            task_queue=queue,
            start_to_close_timeout=ATTEMPT,
            heartbeat_timeout=HEARTBEAT,
            summary=f"Deliver to {post.channel}",
        )
