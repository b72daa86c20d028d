"""Handing a result to `rca serve`, which keeps it and tells the channels."""

from typing import TYPE_CHECKING

from temporalio import activity

from rca.runs import alert_contract as contract

if TYPE_CHECKING:  # every worker imports this module, and only the server needs an HTTP client
    from rca.runs.alert_contract import Results


class Delivery:
    def __init__(self, results: "Results") -> None:
        self._results = results

    @activity.defn(name=contract.KEEP)
    async def keep(self, result: contract.Result) -> list[contract.Channel]:
        """Gives the channels that the workflow is to post to: none, for the server has an outbox.

        A history that recorded some goes on to `deliver`.
        """
        await self._results.keep(result)
        return []

    @activity.defn(name=contract.DELIVER)
    async def deliver(self, post: contract.Post) -> None:
        await self._results.announce(post.id)
