"""The scope walk and the live sources. Each reduces what it reads, so no bulk data is recorded."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError

from rca.catalog import Catalog
from rca.connection import SourceError
from rca.detect import detect
from rca.secrets import redact
from rca.settings import Settings
from rca.sources import registry
from rca.sources.attempt import Attempt
from rca.sources.request import ReadRequest
from rca.state import Detected
from workflows import live

Result = TypeVar("Result")


class Live:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings = settings.sources
        self._catalog = catalog

    @activity.defn(name=live.WALK)
    async def walk(self, given: live.ReadIn) -> live.WalkOut:
        reach, topology = await self._attempt("kubernetes", given, registry.walk)
        return live.WalkOut(reach=reach, topology=topology)

    @activity.defn(name=live.READERS["kubernetes"])
    async def kubernetes(self, given: live.ReadIn) -> Detected:
        return await self._read("kubernetes", given)

    @activity.defn(name=live.READERS["prometheus"])
    async def prometheus(self, given: live.ReadIn) -> Detected:
        return await self._read("prometheus", given)

    @activity.defn(name=live.READERS["opensearch"])
    async def opensearch(self, given: live.ReadIn) -> Detected:
        return await self._read("opensearch", given)

    @activity.defn(name=live.READERS["pod logs"])
    async def pod_logs(self, given: live.ReadIn) -> Detected:
        return await self._read("pod logs", given)

    async def _read(self, source: str, given: live.ReadIn) -> Detected:
        raw = await self._attempt(source, given, registry.read)
        return await asyncio.to_thread(detect, raw, given.scope, self._catalog)

    async def _attempt(
        self, source: str, given: live.ReadIn, read: Callable[[ReadRequest, Attempt], Result]
    ) -> Result:
        """One attempt, such that all of them together take less than `given.seconds`.

        The time is kept here, not by Temporal, whose limit would count a wait for a free worker
        and so call a healthy source dead in a storm of alerts.
        """
        attempt = activity.info().attempt
        seconds = 0.8 * given.seconds / attempt
        request = ReadRequest(self._settings, self._catalog, given.scope, given.reach)
        visit = Attempt(source, seconds)

        def can_retry() -> bool:
            return attempt < live.ATTEMPTS and visit.seconds_left > seconds / 2

        try:
            # A reply that trickles, or a credential plugin that hangs, trips no request's timeout.
            result = await asyncio.wait_for(asyncio.to_thread(read, request, visit), seconds + 1)
            if can_retry() and (passing := [error for error in visit.errors if error.transient]):
                raise passing[0]
            return result
        except TimeoutError:
            raise ApplicationError("it did not answer in time", non_retryable=True) from None
        except SourceError as error:
            final = not (error.transient and can_retry())
            raise ApplicationError(redact(str(error)), non_retryable=final) from None
        finally:
            visit.end()
