"""Nodes 01, 02 and 03, and Additional Evidence Collection."""

from temporalio import activity

from activities.lookups import look_up
from rca.catalog import Catalog
from rca.detect import detect, merge
from rca.errors import RcaError
from rca.runs.addition import detect_added
from rca.runs.workers import Input
from rca.settings import Settings
from rca.sources.files.normalize import normalize
from rca.sources.files.reading import open_source
from rca.state import Detected, Probe
from rca.state.document import Document
from rca.state.llm import Answers
from rca.state.raw import Scope, Source
from workflows.nodes import collectors as nodes
from workflows.nodes.lookups import LOOKUP, LookupIn


class Collectors:
    def __init__(self, settings: Settings, catalog: Catalog, held: Input | None = None) -> None:
        self._settings = settings
        self._catalog = catalog
        self._held = held

    @activity.defn(name=nodes.INPUT.activity)
    async def incident(self, given: nodes.InputIn) -> nodes.Stated:
        stated = self._input(given.document).document
        return nodes.Stated(
            incident=stated.incident, environment=stated.environment, target=stated.target
        )

    @activity.defn(name=nodes.NORMALIZE.activity)
    async def normalize(self, given: nodes.Stated) -> nodes.Stated:
        incident, environment, target = normalize(given.incident, given.environment, given.target)
        return nodes.Stated(incident=incident, environment=environment, target=target)

    # These read files, so they run in threads and leave the event loop free to heartbeat.

    @activity.defn(name=nodes.EXTRACT.activity)
    def extract(self, given: nodes.ExtractIn) -> Detected:
        return self._merged(given, self._read(given, self._source(given), []))

    @activity.defn(name=nodes.PROBE.activity)
    def probe(self, given: nodes.ProbeIn) -> Detected:
        source = self._source(given)
        worth_asking = given.probes and source.answers_probes
        parts = [self._read(given, source, given.probes)] if worth_asking else []
        if given.added:
            taken = {item.id for item in given.evidence}
            parts.append(detect_added(given.added, taken, _scope(given, []), self._catalog))
        return self._merged(given, *parts)

    @activity.defn(name=LOOKUP.activity)
    def look_up(self, given: LookupIn) -> Answers:
        return look_up(given, self._source(given), self._settings, self._catalog)

    def _input(self, inline: Document | None) -> Input:
        if inline:
            return Input(inline)
        if not self._held:
            raise RcaError("the request has no document, and this worker holds no input")
        return self._held

    def _source(self, given: nodes.ExtractIn | LookupIn) -> Source:
        document, path = self._input(given.document)
        return open_source(path, document, given.options.seed, self._catalog)

    def _read(self, given: nodes.ExtractIn, source: Source, probes: list[Probe]) -> Detected:
        scope = _scope(given, probes)
        return detect(source.collect(scope), scope, self._catalog, alone=not given.options.live)

    def _merged(self, given: nodes.ExtractIn, *parts: Detected) -> Detected:
        return merge(self._catalog, given, *parts, *given.live_parts)


def _scope(given: nodes.ExtractIn, probes: list[Probe]) -> Scope:
    return Scope(
        incident=given.incident,
        environment=given.environment,
        target=given.target,
        topology=given.topology,
        probes=probes,
    )
