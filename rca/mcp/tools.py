"""The tools. A docstring here is what the agent reads, and no tool changes the cluster."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated

from pydantic import AwareDatetime, Field

from rca.catalog import Catalog, load_catalog
from rca.detect.given import is_alert
from rca.errors import InputError
from rca.knowledge.ingest.confirmation import with_confirmation
from rca.knowledge.search.retrieve import Retriever
from rca.lookups.later import look_up_later
from rca.mcp import digest
from rca.mcp.digest import Part
from rca.reason.answers import answer
from rca.reason.scan.reading import scan_capture, scan_cluster
from rca.runs.changes import changes_in
from rca.runs.client import connect
from rca.runs.lookup import find, known_runs
from rca.runs.recheck import recheck_run
from rca.runs.request import INLINE_LIMIT, options_from
from rca.runs.runner import Runner
from rca.runs.store import Store
from rca.runs.workers import Input, MakeWorkers, Workers
from rca.secrets import redact
from rca.settings import Settings
from rca.sources.files.formats import words
from rca.sources.files.question import Question, target_of
from rca.sources.files.reading import holds_data, identified, parse_documents, read_input
from rca.state import MetadataFilter, Model, State, Target
from rca.state.document import Document
from rca.state.llm import Lookup, LookupKind

Id = Annotated[
    str, Field(min_length=1, max_length=300, description="An investigation's, or a run's")
]
About = Annotated[str, Field(max_length=600, description="NAMESPACE, NAMESPACE/NAME or node/NAME")]
At = Annotated[AwareDatetime | None, Field(description="When it went wrong, with a UTC offset")]
Snapshot = Annotated[str, Field(description="An incident file, or a snapshot folder or archive")]
Words = Annotated[str, Field(max_length=1000)]

MOST_AT_ONCE = 5  # incidents that one call investigates


class Tools:
    def __init__(
        self,
        settings: Settings,
        make_workers: MakeWorkers,
        of_server: Callable[[str], Awaitable[State | None]] | None = None,
    ) -> None:
        """`of_server` finds a result by the id that `rca serve` gave its investigation."""
        self._settings = settings
        self._make_workers = make_workers
        self._of_server = of_server
        self._turns = asyncio.Semaphore(settings.temporal.concurrency)
        self._paths: dict[str, Path] = {}  # by run, for lookups
        self.all: list[Callable[..., Awaitable[str]]] = [
            *(self.investigate, self.scan, self.changes, self.recheck),
            *(self.list_results, self.get_result, self.open_item),
            *(self.ask, self.look_up, self.search_runbooks),
        ]

    async def investigate(
        self,
        about: About = "",
        at: At = None,
        text: Annotated[str, Field(max_length=20_000, description="The problem in words")] = "",
        incident: Annotated[
            str,
            Field(max_length=INLINE_LIMIT, description="An incident or alert body, JSON or YAML"),
        ] = "",
        path: Snapshot = "",
    ) -> str:
        """Find what broke, why, how far it reaches and what to do. Takes seconds to minutes.

        It reads the live cluster, unless what it is given brings its own evidence."""
        zone = self._settings.timezone
        told = words.to_document(text, "text", datetime.now(UTC), zone) if text.strip() else None
        question = Question(target_of(about) if about else None, at, told)
        inputs = await asyncio.to_thread(self._inputs, question, incident, path)
        if len(inputs) > MOST_AT_ONCE:
            raise InputError(f"it holds {len(inputs)} incidents; give at most {MOST_AT_ONCE}")
        states = [
            await self._run(held, live=not path and (_is_bare(held) or not incident))
            for held in inputs
        ]
        if len(states) == 1:
            return digest.of_result(states[0])
        return digest.fitted([], [Part("Results; see get_result", list(map(_line, states)))])

    async def scan(self, namespace: Words = "", path: Snapshot = "") -> str:
        """List every separate fault in the cluster or one namespace, and what is about to break."""
        names = [namespace] if namespace else []
        read = partial(scan_capture, [_existing(path)]) if path else scan_cluster
        async with self._turns:
            return digest.of_scan(await asyncio.to_thread(read, names, self._settings))

    async def changes(
        self,
        namespace: Words = "",
        node: Words = "",
        minutes: Annotated[float, Field(gt=0, le=30 * 24 * 60)] = 60,
        path: Snapshot = "",
    ) -> str:
        """List what was changed lately in the cluster, a namespace or a node, and the way back."""
        if namespace and node:
            raise InputError("give either namespace or node, not both")
        target = Target(namespace=namespace.strip(), node=node.strip())
        snapshot = _existing(path) if path else None
        async with self._turns:
            listed = await asyncio.to_thread(
                changes_in, self._settings, target, minutes * 60, snapshot
            )
        return digest.of_changes(listed)

    async def recheck(
        self, id: Id, path: Annotated[str, Field(description="A later snapshot")] = ""
    ) -> str:
        """Measure an investigation's symptoms again, to see whether they have gone."""
        state, snapshot = await self._state(id), _existing(path) if path else None
        if not (snapshot or state.options.live):
            raise InputError("this run did not read a live cluster, so it needs a later snapshot")
        workers = await asyncio.to_thread(lambda: self._workers)
        async with self._turns:
            result = await recheck_run(self._settings, workers, state, snapshot=snapshot)
        return digest.of_recheck(result)

    async def list_results(self, limit: Annotated[int, Field(ge=1, le=50)] = 10) -> str:
        """List earlier investigations, newest first."""
        runs, problem = await known_runs(self._settings, limit)
        head = [f"Some may be missing: {problem}"] if problem else []
        return digest.fitted(head, [Part("Results", list(map(_line, runs)))]) or "There are none."

    async def get_result(self, id: Id) -> str:
        """The verdict of an earlier investigation, with ids to go deeper."""
        return digest.of_result(await self._state(id))

    async def open_item(
        self, id: Id, item: Annotated[str, Field(description="Such as EV-003, HYP-001 or RAG-002")]
    ) -> str:
        """One piece of evidence, hypothesis, symptom, step, action or runbook passage, in full."""
        state = await self._state(id)
        parts: tuple[Model, ...] = (
            *(*state.evidence, *state.hypotheses, *state.symptoms, *state.causal_chain),
            *(*state.actions, *state.rag.targeted_results, *state.rag.initial_results),
        )
        for part in parts:
            if vars(part)["id"].lower() == item.strip().lower():
                drawn = {"series": {"peer_trace"}}  # it is for charts
                return part.model_dump_json(exclude_defaults=True, exclude=drawn)
        raise InputError(f"{state.incident.id} has no item {item}")

    async def ask(self, id: Id, question: Words) -> str:
        """Ask a result why a cause was not chosen, what is known of an entity, what changed or
        what was not checked. Rules answer, from the stored run."""
        said = answer(await self._state(id), question, self._catalog)
        return digest.fitted([], [Part("Answer", list(map(digest.of_statement, said)))])

    async def look_up(
        self,
        id: Id,
        kind: LookupKind,
        name: Annotated[
            str,
            Field(
                max_length=300,
                description="object: Kind/name, or Kind to list them. log: a pod, workload or"
                " node. series: a metric. changes: an object's name. runbooks: words",
            ),
        ],
        namespace: Words = "",
        phrase: Annotated[str, Field(max_length=200, description="Keep only what holds it")] = "",
        around: Annotated[AwareDatetime | None, Field(description="For a log")] = None,
        path: Annotated[str, Field(description="The snapshot, for a run made elsewhere")] = "",
    ) -> str:
        """Read more than an investigation kept, from its snapshot or its cluster."""
        state = await self._state(id)
        snapshot = _existing(path) if path else self._paths.get(state.workflow.run_id)
        if not snapshot and not state.options.live:
            raise InputError(
                "this run did not read a live cluster, and its snapshot is not at hand"
            )
        asked = [Lookup(kind=kind, name=name, namespace=namespace, phrase=phrase, around=around)]
        found = await asyncio.to_thread(
            look_up_later, state, asked, snapshot, self._settings, self._catalog
        )
        # They are not kept with the run, so their ids would lead nowhere.
        lines = [digest.of_evidence(item, 2400).partition(" ")[2] for item in found.evidence]
        lines += (f"{passage.title}: {passage.content}" for passage in found.passages)
        return digest.fitted([found.lookups[0].outcome], [Part("Found", lines)])

    async def search_runbooks(self, query: Annotated[Words, Field(min_length=1)]) -> str:
        """Search the site's runbooks, its past incidents and the built-in runbooks."""
        passages, sources = await asyncio.to_thread(
            self._retriever.initial, [redact(query)], MetadataFilter()
        )
        head = [f"Index: {source.detail}" for source in sources]
        lines = [
            digest.cited(f"{p.title} > {p.section} ({p.source}): {p.content}", [], 900)
            for p in passages
        ]
        return digest.fitted(head, [Part("Passages", lines or ["Nothing matches."])])

    @cached_property
    def _catalog(self) -> Catalog:
        return load_catalog(*self._settings.catalog)

    @cached_property
    def _retriever(self) -> Retriever:
        return Retriever(self._settings, self._catalog)

    @cached_property
    def _workers(self) -> Workers:
        return self._make_workers(self._settings)

    async def _state(self, id_: str) -> State:
        known = self._of_server and await self._of_server(id_)
        if known:
            return with_confirmation(known, self._settings.data_dir)
        return await find(self._settings, id_)

    def _inputs(self, question: Question, incident: str, path: str) -> list[Input]:
        zone = self._settings.timezone
        if path and incident:
            raise InputError("give either path or incident, not both")
        if path:
            documents = read_input(file := _existing(path), zone, question)
            return [Input(d, file if holds_data(file, documents[0]) else None) for d in documents]
        if incident:
            documents = parse_documents(incident.encode(), "incident", zone)
            return [Input(question.put_to(document)) for document in documents]
        if not (question.about or question.words):
            raise InputError("nothing to investigate: say what it is about")
        document = question.put_to(Document())
        now = datetime.now(UTC).replace(microsecond=0)
        document.incident.timestamp = document.incident.timestamp or now
        return [Input(identified(document, "about"))]

    async def _run(self, held: Input, live: bool) -> State:
        workers = await asyncio.to_thread(lambda: self._workers)
        async with self._turns, connect(self._settings) as temporal:
            runner = Runner(temporal.client, self._settings, workers)
            state = await runner.investigate(held, options_from(self._settings, live=live))
        await asyncio.to_thread(Store(self._settings.data_dir).save, state)
        if (failure := state.workflow.failure) and failure.bad_input:
            raise InputError(failure.error)
        if held.path:
            self._paths[state.workflow.run_id] = held.path
        return with_confirmation(state, self._settings.data_dir)


def _is_bare(held: Input) -> bool:
    """An alert has no evidence but the cluster's."""
    observed = any(not is_alert(item) for item in held.document.evidence)
    return not (observed or held.document.incident.scenario)


def _existing(path: str) -> Path:
    """A pipe could be the protocol's own stream."""
    found = Path(path).expanduser()
    if not (found.is_file() or found.is_dir()):
        raise InputError(f"{path}: no such file or folder")
    return found


def _line(state: State) -> str:
    run = state.workflow
    began = f"{run.started_at:%F %T %Z}" if run.started_at else ""
    outcome = f"{state.rca.verdict}: {state.rca.root_cause}" if run.ended else run.status
    if state.confirmed:
        outcome = f"confirmed: {state.confirmed.cause}"
    return digest.cited(f"{state.incident.id} ({began}) {outcome}", [])
