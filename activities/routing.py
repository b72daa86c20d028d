"""Node 14. The workflow decides; this only puts the decision in the history, for Temporal's UI."""

from temporalio import activity

from workflows.nodes.collectors import ROUTER


class Routing:
    @activity.defn(name=ROUTER.activity)
    async def record(self, decision: str) -> str:
        return decision
