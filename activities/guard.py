"""What the worker does around every activity: heartbeats, turns, and errors fit to record."""

import asyncio
from contextlib import nullcontext
from typing import Any

from temporalio import activity, exceptions
from temporalio.worker import (
    ActivityInboundInterceptor,
    ActivityOutboundInterceptor,
    ExecuteActivityInput,
    Interceptor,
)

from rca.errors import RcaError
from rca.secrets import redact
from workflows.nodes.collectors import EXTRACT, PROBE

BEAT_SECONDS = 2
# Detection is pure Python. More threads of it are no faster, and starve the heartbeats of the GIL.
DETECTING = (EXTRACT.activity, PROBE.activity)
DETECTING_AT_ONCE = 2


class Guard(Interceptor):
    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(DETECTING_AT_ONCE)

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Guarded(next, self._turns)


class _Guarded(ActivityInboundInterceptor):
    def __init__(self, next: ActivityInboundInterceptor, turns: asyncio.Semaphore) -> None:
        super().__init__(next)
        self._turns = turns

    def init(self, outbound: ActivityOutboundInterceptor) -> None:
        # For an activity in a thread, `activity.heartbeat` waits on the event loop, and so would
        # deadlock when called from it.
        self._outbound = outbound
        super().init(outbound)

    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        beating = asyncio.create_task(self._beat())
        try:
            async with self._turns if activity.info().activity_type in DETECTING else nullcontext():
                return await self.next.execute_activity(input)
        except exceptions.FailureError:
            raise
        except Exception as error:
            # History keeps an error's text and its causes, and either may quote a password.
            kind = type(error).__name__
            text = str(error) if isinstance(error, RcaError) else f"{kind}: {error}"
            safe = exceptions.ApplicationError(" ".join(redact(text).split())[:1000], type=kind)
            raise safe.with_traceback(error.__traceback__) from None
        finally:
            beating.cancel()

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            self._outbound.heartbeat()
