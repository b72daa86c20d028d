"""The course of an investigation: the order of the nodes, the loop and the error path.

It knows nothing of Temporal. A subclass says how a node runs and how time passes.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from rca.reason.conclusion import unfinished
from rca.reason.routing import MAX_ROUNDS, sufficient, wanted_probes
from rca.state import Detected, Evidence, NodeFailure, Options, Probe, State
from rca.state.document import Document
from rca.state.llm import Answers, ids_in_use
from rca.state.raw import Scope
from workflows.nodes import agents, collectors, lookups, retrieval, transforms
from workflows.nodes.node import In, Node, Out

Nodes = tuple[Node[Any, Any], ...]

OBSERVE: Nodes = (agents.SYMPTOMS, transforms.TIMELINE)
RESEARCH: Nodes = (retrieval.QUERIES, retrieval.RETRIEVE, retrieval.CLASSIFY)
WEIGH: Nodes = (
    agents.HYPOTHESES,
    transforms.MATRIX,
    retrieval.TARGETED_QUERIES,
    retrieval.TARGETED_RETRIEVE,
    agents.VALIDATION,
)
CONCLUDE: Nodes = (
    agents.CHAIN,
    transforms.IMPACT,
    transforms.CONFIDENCE,
    agents.REPORT,
    transforms.ACTIONS,
)
NODES: Nodes = (
    *(collectors.INPUT, collectors.NORMALIZE, collectors.EXTRACT),
    *(OBSERVE + RESEARCH + WEIGH),
    *(collectors.ROUTER, collectors.PROBE),
    *CONCLUDE,
)


class Course(ABC):
    def __init__(self, document: Document | None, options: Options) -> None:
        self.state = State(options=options)
        self.added: list[Evidence] = []  # from a person, and not yet collected
        self._document = document
        self._wait_until: datetime | None = None

    @abstractmethod
    async def execute(self, node: Node[In, Out], given: In) -> Out: ...

    @abstractmethod
    async def collect_live(self, scope: Scope) -> list[Detected]: ...

    @abstractmethod
    async def wait_for_added(self, timeout: timedelta) -> None:
        """Return when `added` has something in it, or when the time is up."""

    async def routed(self, decision: str) -> None:  # noqa: B027 (a subclass need not show it)
        """Hear what node 14 has decided, and why."""

    @abstractmethod
    def now(self) -> datetime: ...

    async def investigate(self) -> None:
        """Run every node. Whoever catches an error from this calls `stop`."""
        progress = self.state.workflow
        progress.started_at = self.now()
        await self._run(collectors.INPUT, document=self._document)
        if agents.has_free_text(self.state):
            await self._run(agents.FACTS)
        await self._run(collectors.NORMALIZE)
        await self._extract()

        progress.iteration = 1
        await self._run_all(OBSERVE)
        await self._look_up(lookups.BRIEF)
        await self._run_all(RESEARCH + WEIGH)
        while await self._wants_more() and await self._collect_more():
            progress.iteration += 1
            await self._run_all(OBSERVE + WEIGH)
        await self._run_all(CONCLUDE)

        if self.added:
            note = f"{len(self.added)} added item(s) came after the last round and were not read."
            self.state.coverage.notes.append(note)
        progress.status, progress.node, progress.completed_at = "completed", "", self.now()

    def stop(self, failure: NodeFailure | None) -> None:
        """End early, keeping all that was learned. With no failure, the run was cancelled."""
        progress = self.state.workflow
        progress.status = "failed" if failure else "cancelled"
        progress.failure, progress.completed_at = failure, self.now()
        self.state.rca = unfinished(self.state)

    async def _wants_more(self) -> bool:
        """Node 14."""
        with self._at(collectors.ROUTER):
            given = self.state.slice(collectors.ROUTER.reads)
            if given.workflow.iteration >= MAX_ROUNDS:
                more, why = False, "this was the last round"
            elif self.added:
                more, why = True, "a person has added evidence"
            elif self.state.llm.pending:
                more, why = True, "the model has asked for more"
            elif sufficient(given.hypotheses, given.evidence_matrix):
                more, why = False, "a hypothesis is supported and lacks no critical evidence"
            else:
                more, why = True, "no hypothesis is supported with all its critical evidence"
            await self.routed(f"{'collect more' if more else 'conclude'}, as {why}")
            return more

    async def _collect_more(self) -> bool:
        """Run the probes, and wait for a person if that was asked. True if anything is new."""
        known = {item.id for item in self.state.evidence}
        asked = await self._look_up(lookups.LOOKUP)

        def anything_new() -> bool:
            # That a lookup found nothing is news to the model too.
            return asked or any(item.id not in known for item in self.state.evidence)

        from_person = bool(self.added)
        await self._probe(wanted_probes(self.state.hypotheses, self.state.evidence_matrix))
        # If the probes use up the rounds, there is no later chance to wait.
        last_chance = self.state.workflow.iteration == MAX_ROUNDS - 1 and not from_person
        while (last_chance or not anything_new()) and await self._wait():
            last_chance = False
            await self._probe([])
        return anything_new()

    async def _wait(self) -> bool:
        """All the waits of a run share one deadline. True if a person has added something."""
        patience = timedelta(seconds=self.state.options.wait_for_evidence)
        self._wait_until = self._wait_until or self.now() + patience
        if (left := self._wait_until - self.now()) > timedelta(0):
            with self._at(collectors.ROUTER):
                self.state.workflow.status = "waiting"
                await self.wait_for_added(left)
                self.state.workflow.status = "running"
        return bool(self.added)

    async def _extract(self) -> None:
        parts = await self._live_parts(collectors.EXTRACT, [])
        await self._run(collectors.EXTRACT, document=self._document, live_parts=parts)

    async def _probe(self, probes: list[Probe]) -> None:
        parts = await self._live_parts(collectors.PROBE, probes) if probes else []
        added, self.added = self.added, []
        await self._run(
            collectors.PROBE, document=self._document, live_parts=parts, probes=probes, added=added
        )

    async def _look_up(self, node: Node[lookups.LookupIn, Answers]) -> bool:
        """Fetch what the model has asked for. True if it has asked for anything."""
        state = self.state
        if not (pending := state.llm.pending):
            return False
        taken = ids_in_use(state)
        with self._at(node):
            given = state.slice(node.reads, document=self._document, lookups=pending, taken=taken)
            (await self.execute(node, given)).add_to(state)
        return True

    async def _live_parts(self, node: Node[In, Out], probes: list[Probe]) -> list[Detected]:
        if not self.state.options.live:
            return []
        with self._at(node):
            return await self.collect_live(self.state.slice(Scope, probes=probes))

    async def _run_all(self, nodes: Nodes) -> None:
        for node in nodes:
            await self._run(node)

    async def _run(self, node: Node[In, Out], **extra: Any) -> None:
        with self._at(node):
            self.state.update(await self.execute(node, self.state.slice(node.reads, **extra)))

    @contextmanager
    def _at(self, node: Node[In, Out]) -> Iterator[None]:
        progress, began = self.state.workflow, self.now()
        progress.node = node.label
        yield
        seconds = progress.node_seconds.get(node.label, 0) + (self.now() - began).total_seconds()
        progress.node_seconds[node.label] = round(seconds, 4)
