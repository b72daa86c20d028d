"""Consult the model from inside an activity, so that no fault of the model's fails the node."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from datetime import timedelta

from temporalio import activity
from temporalio.exceptions import ApplicationError

from rca.llm.consultation import Consultation
from rca.llm.endpoint import Endpoint
from rca.llm.faults import ModelFault
from rca.llm.masking import Mask, host_names
from rca.state import NodeUse
from workflows.nodes.agents import AgentIn, AgentOut

_PATIENCE = 0.9  # of the attempt's time: the rest is for handing back the rule part


@asynccontextmanager
async def consulting(
    endpoint: Endpoint, label: str, given: AgentIn, out: AgentOut, hosts: Iterable[str] = ()
) -> AsyncIterator[Consultation]:
    """Run the block, and write its account to `out`.

    A fault that may pass is raised for Temporal to retry. After the last attempt it ends the block
    quietly, so that `out` still holds the rule part.
    """
    info = activity.info() if activity.in_activity() else None
    earlier = next((use for use in given.llm.nodes if use.node == label), None)
    before = earlier or NodeUse(node=label, model=given.options.model)
    use = before.model_copy()
    if info and info.heartbeat_details:  # what the failed attempts spent
        use = NodeUse.model_validate(info.heartbeat_details[0] | {"about": before.about})
    mask, learned = None, set[str]()
    if given.options.mask_names:
        learned = {*given.llm.hosts, *hosts}
        mask = Mask(given.workflow.workflow_id, host_names(given.topology, given.target) | learned)
    unavailable = given.llm.unavailable
    limit = info and info.start_to_close_timeout
    try:
        async with asyncio.timeout(limit.total_seconds() * _PATIENCE if limit else None):
            yield Consultation(endpoint, use, mask, unavailable)
    except TimeoutError:
        use.error = unavailable = "the model was busy with other calls for too long"
    except ModelFault as fault:
        if info and info.attempt < fault.attempts:
            activity.heartbeat(use.model_dump())
            delay = timedelta(seconds=fault.wait) if fault.wait else None
            raise ApplicationError(str(fault), type="ModelFault", next_retry_delay=delay) from None
        use.error = str(fault)
        unavailable = use.error if fault.lasting else unavailable
    uses = {u.node: u for u in given.llm.nodes} | ({label: use} if use.calls or use.error else {})
    account = {"nodes": list(uses.values()), "unavailable": unavailable, "hosts": sorted(learned)}
    out.llm = given.llm.model_copy(update=account)
