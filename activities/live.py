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
from rca.sources import reading
from rca.sources.attempt import Attempt
from rca.sources.registry import SOURCES
from rca.sources.request import ReadRequest
from rca.sources.source import LiveSource
from rca.state import Detected
from workflows import live

Result = TypeVar("Result")


class Live:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings = settings.sources
        self._catalog = catalog

    @activity.defn(name=live.WALK)
    async def walk(self, given: live.ReadIn) -> live.WalkOut:
        extent, topology = await self._attempt("kubernetes", given, reading.walk)
        return live.WalkOut(reach=extent, topology=topology)

    async def read(self, source: LiveSource, given: live.ReadIn) -> Detected:
        raw = await self._attempt(source.name, given, reading.read)
        return await asyncio.to_thread(detect, raw, given.scope, self._catalog)

    async def _attempt(
        self, source: str, given: live.ReadIn, read: Callable[[ReadRequest, Attempt], Result]
    ) -> Result:
        """One attempt, such that all of them together take less than `given.seconds`.

        The time is kept here, not by Temporal, whose limit would count a wait for a free worker
        and so call a healthy source dead in a storm of alerts.
        """
        number = activity.info().attempt
        seconds = 0.8 * given.seconds / number
        request = ReadRequest(self._settings, self._catalog, given.scope, given.reach)
        attempt = Attempt(source, seconds)

        def can_retry() -> bool:
            return number < live.ATTEMPTS and attempt.seconds_left > seconds / 2

        try:
            # A reply that trickles, or a credential plugin that hangs, trips no request's timeout.
            result = await asyncio.wait_for(asyncio.to_thread(read, request, attempt), seconds + 1)
            if can_retry() and (passing := [error for error in attempt.errors if error.transient]):
                raise passing[0]
            return result
        except TimeoutError:
            raise ApplicationError("it did not answer in time", non_retryable=True) from None
        except SourceError as error:
            final = not (error.transient and can_retry())
            raise ApplicationError(redact(str(error)), non_retryable=final) from None
        finally:
            attempt.end()


def _add_reader(source: LiveSource) -> None:
    """Give `Live` an activity for the source, which the worker finds as it finds the others."""

    # Temporal takes a first parameter for the instance only if it has no annotation.
    async def read(self, given: live.ReadIn) -> Detected:  # type: ignore[no-untyped-def]
        return await Live.read(self, source, given)

    setattr(Live, source.activity, activity.defn(name=source.activity)(read))


for _source in SOURCES:
    _add_reader(_source)
