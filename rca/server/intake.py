"""Taking alerts and incidents in. Whatever returns from here, Temporal has."""

import asyncio
import logging
from collections.abc import AsyncIterator, Coroutine, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from pydantic import Field

from rca.errors import InputError
from rca.runs import alert_contract as contract
from rca.runs.request import INLINE_LIMIT
from rca.server.bodies import TooLargeError
from rca.server.ledger import Ledger, Ref, severity_rank
from rca.server.metrics import Metrics
from rca.server.results import Results
from rca.server.temporal_client import PATIENCE, Link, UnavailableError
from rca.settings.server import ServerSettings
from rca.sources.files.alerts import Alert
from rca.state import Model
from rca.state.document import Document

log = logging.getLogger(__name__)

MAX_ALERT_BYTES = 100_000
CALLS_AT_ONCE = 16  # for one request, which may be about a thousand workloads

T = TypeVar("T")


class Started(Model):
    investigations: list[str] = Field(description="Ids, for `/investigations/{id}`")


class Receipt(Started):
    accepted: int = Field(0, description="New alerts, now in an investigation")
    repeated: int = 0
    resolved: int = 0
    ignored: int = 0


class Intake:
    def __init__(
        self,
        settings: ServerSettings,
        ledger: Ledger,
        link: Link,
        results: Results,
        metrics: Metrics,
    ) -> None:
        self._settings, self._ledger, self._link, self._metrics = settings, ledger, link, metrics
        self._results = results
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def alerts(self, alerts: Sequence[Alert]) -> Receipt:
        for n, alert in enumerate(alerts):
            if not alert.starts_at:
                raise InputError(f"alerts[{n}].startsAt: missing; it tells a repeat from a new one")
            if len(alert.model_dump_json().encode()) > MAX_ALERT_BYTES:
                raise TooLargeError(f"alerts[{n}]: over the limit of {MAX_ALERT_BYTES} bytes")
        wanted = [alert for alert in alerts if not self._is_ignored(alert)]
        firing = [alert for alert in wanted if alert.status == "firing"]
        resolved = [alert for alert in wanted if alert.status == "resolved"]

        ids, accepted = await self._fire(firing)
        await _all(
            self._link.signal(ref, contract.ADD_ALERTS, contract.Alerts(alerts=held))
            for ref, held in self._ledger.holders(resolved).items()
        )
        self._ledger.resolve(resolved)

        outcomes = {
            "accepted": accepted,
            "repeated": len(firing) - accepted,
            "resolved": len(resolved),
            "ignored": len(alerts) - len(wanted),
        }
        for outcome, number in outcomes.items():
            self._metrics.alerts.labels(outcome).inc(number)
        receipt = Receipt(investigations=sorted(ids), **outcomes)
        if accepted or resolved:
            log.info("alerts received", extra=receipt.model_dump())
        return receipt

    def _is_ignored(self, alert: Alert) -> bool:
        severities = map(str.lower, self._settings.ignore_severities)
        severity = alert.labels.get("severity", "").lower()
        return alert.name in self._settings.ignore_alerts or severity in severities

    async def _fire(self, alerts: Sequence[Alert]) -> tuple[set[str], int]:
        routing = self._ledger.route(alerts)
        accepted = routing.accepted
        await _all(map(self.run_again, routing.unread))
        # More than once only if a workflow ends between the two steps: its alerts get a new one.
        while routing.pending:
            await _all(self._offer(ref.id) for ref in routing.pending)
            routing = self._ledger.route(alerts)
        return routing.investigations, accepted

    async def _offer(self, id_: str) -> None:
        """One call at a time, which takes the alerts of every request that has been waiting.

        So the slower Temporal is, the fewer calls it gets.
        """
        async with self._alone(id_):
            ref = self._ledger.ref(id_)
            if alerts := self._ledger.offered(ref):
                await self._note(ref, await self._send_alerts(ref, alerts), alerts)

    async def run_again(self, id_: str) -> None:
        """Start a new run of an investigation that has none, on what it was first given."""
        async with self._alone(id_):
            if self._ledger.is_running(ref := self._ledger.ref(id_)):
                return
            ref = ref.successor()
            if alerts := self._ledger.evidence(id_):
                await self._send_alerts(ref, alerts)
            elif posted := self._ledger.posted(id_):
                await self._send_incident(ref, posted)
            else:
                raise InputError("What this investigation was given is not kept. Post it again.")
            self._ledger.restarted(ref, alerts)

    @asynccontextmanager
    async def _alone(self, id_: str) -> AsyncIterator[None]:
        lock = self._locks.setdefault(id_, asyncio.Lock())
        try:
            async with asyncio.timeout(PATIENCE):
                await lock.acquire()
        except TimeoutError:
            raise UnavailableError(f"Temporal is unavailable: busy for {PATIENCE} s") from None
        try:
            yield
        finally:
            lock.release()

    async def _send_alerts(self, ref: Ref, alerts: list[Alert]) -> bool:
        gather, window = self._settings.gather, self._settings.window
        return await self._link.start(
            contract.ALERT_GROUP,
            contract.Group(id=ref.id, gather=gather, window=window, in_turn=True),
            ref,
            start_signal=contract.ADD_ALERTS,
            start_signal_args=[contract.Alerts(alerts=alerts)],
        )

    async def _send_incident(self, ref: Ref, posted: contract.Posted) -> bool:
        return await self._link.start(
            contract.POSTED_INCIDENT, posted, ref, start_delay=contract.TURN_WAIT
        )

    async def incidents(self, documents: Sequence[Document], live: bool | None) -> Started:
        for document in documents:
            if len(document.model_dump_json().encode()) > INLINE_LIMIT:
                raise TooLargeError(
                    f"{document.incident.id}: over the limit of {INLINE_LIMIT // 1024} KB for a "
                    "posted incident; `rca investigate` takes larger ones"
                )
        # The first that Temporal takes start at once, so the gravest are sent first.
        order = sorted(enumerate(documents), key=lambda d: severity_rank(d[1].incident.severity))
        ids = await _all(self._post(document, live) for _, document in order)
        places = (place for place, _ in order)
        started = Started(investigations=[id_ for _, id_ in sorted(zip(places, ids, strict=True))])
        log.info("incidents received", extra=started.model_dump())
        return started

    async def _post(self, document: Document, live: bool | None) -> str:
        if live is None:
            live = not (document.evidence or document.incident.scenario)
        while True:
            ref = self._ledger.route_posted(document, live)
            posted = contract.Posted(id=ref.id, document=document, live=live)
            if await self._note(ref, await self._send_incident(ref, posted)):
                return ref.id

    async def _note(self, ref: Ref, took: bool, alerts: Sequence[Alert] = ()) -> bool:
        if took:
            self._ledger.taken(ref, alerts)
        else:
            await self._results.workflow_ended(ref)
        return took


async def _all(calls: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Several at once. The first failure ends the rest, so that a 503 does not wait for them."""
    slots, tasks = asyncio.Semaphore(CALLS_AT_ONCE), []
    try:
        async with asyncio.TaskGroup() as group:
            for call in calls:
                tasks.append(group.create_task(call))
                tasks[-1].add_done_callback(lambda _: slots.release())
                await slots.acquire()
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    return [task.result() for task in tasks]
