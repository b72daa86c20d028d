"""Keeping and delivering a result. These run in `rca serve`, which alone has the addresses."""

from datetime import timedelta
from typing import TYPE_CHECKING

from temporalio import activity
from temporalio.exceptions import ApplicationError

from rca.runs import alert_contract as contract

if TYPE_CHECKING:  # every worker imports this module, and only the server needs an HTTP client
    from rca.runs.alert_contract import Results


class Delivery:
    def __init__(self, results: "Results") -> None:
        self._results = results

    @activity.defn(name=contract.KEEP)
    async def keep(self, result: contract.Result) -> list[contract.Channel]:
        return await self._results.keep(result)

    @activity.defn(name=contract.DELIVER)
    async def deliver(self, post: contract.Post) -> None:
        try:
            await self._results.deliver(post)
        except contract.DeliveryError as error:
            wait = timedelta(seconds=error.retry_after) if error.retry_after else None
            raise ApplicationError(
                str(error), non_retryable=error.final, next_retry_delay=wait
            ) from None
