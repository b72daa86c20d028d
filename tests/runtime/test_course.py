"""The order of the nodes and the loop, on a server that skips time."""

from rca.state import Detected, Evidence
from testbed import direct
from tests.runtime.harness import fake, instead_of, scheduled, started, vague
from workflows.nodes.collectors import PROBE

FIRST = [f"{number:02}" for number in range(1, 15)]
AGAIN = ["14b", "04", "05", "09", "10", "11", "12", "13", "14"]
LAST = ["15", "16", "17", "18", "19"]


async def test_sufficient_at_once(time_skipping):
    async with started(time_skipping.client, fake("slow_drive")) as run:
        state = await run.result()
    assert await scheduled(run) == FIRST + LAST
    assert (state.rca.verdict, state.workflow.iteration) == ("identified", 1)
    assert state.workflow.status == "completed"
    assert len(state.workflow.node_seconds) == 19


async def test_sufficient_on_round_two(time_skipping):
    async with started(time_skipping.client, fake("network_partition")) as run:
        state = await run.result()
    assert await scheduled(run) == FIRST + AGAIN + LAST
    assert (state.rca.verdict, state.workflow.iteration) == ("identified", 2)

    without_server = await direct.investigate_async(fake("network_partition"))
    assert without_server.model_dump(exclude={"workflow"}) == state.model_dump(exclude={"workflow"})


async def test_never_sufficient_ends_after_three_rounds(time_skipping):
    async def always_something(given):
        item = Evidence(id=f"EV-{len(given.events) + 900}", type="event", raw="more")
        return Detected(events=[*given.events, item])

    async with started(time_skipping.client, vague(), instead_of(PROBE, always_something)) as run:
        state = await run.result()
    assert await scheduled(run) == FIRST + AGAIN + AGAIN + LAST
    assert (state.rca.verdict, state.workflow.iteration) == ("inconclusive", 3)


async def test_a_round_that_brings_nothing_is_the_last(time_skipping):
    async with started(time_skipping.client, vague()) as run:
        state = await run.result()
    assert await scheduled(run) == [*FIRST, "14b", *LAST]
    assert (state.rca.verdict, state.workflow.iteration) == ("inconclusive", 1)
