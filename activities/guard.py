"""What the worker does around every activity: heartbeats, and errors that are safe to record."""

import asyncio
from typing import Any

from temporalio import exceptions
from temporalio.worker import (
    ActivityInboundInterceptor,
    ActivityOutboundInterceptor,
    ExecuteActivityInput,
    Interceptor,
)

from rca.errors import RcaError
from rca.secrets import redact

BEAT_SECONDS = 2


class Guard(Interceptor):
    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Guarded(next)


class _Guarded(ActivityInboundInterceptor):
    def init(self, outbound: ActivityOutboundInterceptor) -> None:
        # For an activity in a thread, `activity.heartbeat` waits on the event loop, and so would
        # deadlock when called from it.
        self._outbound = outbound
        super().init(outbound)

    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        beating = asyncio.create_task(self._beat())
        try:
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
