"""The workflow's own course and the real activities, with no Temporal server."""

import asyncio
import inspect
from datetime import UTC, datetime
from pathlib import Path

from activities.agents import Agents
from activities.collectors import Collectors
from activities.retrieval import Retrieval
from activities.transforms import Transforms
from rca.catalog import load_catalog
from rca.runs.request import options_from
from rca.runs.workers import Input
from rca.settings import Settings
from rca.sources.files.reading import read_input
from rca.state import State
from rca.state.document import Document
from workflows.course import Course


class Direct(Course):
    def __init__(self, held, settings, catalog, options):
        super().__init__(None, options)
        owners = [kind(settings, catalog) for kind in (Agents, Retrieval, Transforms)]
        self._activities = {
            definition.name: getattr(owner, name)
            for owner in (Collectors(settings, catalog, held), *owners)
            for name, member in vars(type(owner)).items()
            if (definition := getattr(member, "__temporal_activity_definition", None))
        }

    async def execute(self, node, given):
        # Through JSON, as on Temporal, so that no node can change what another holds.
        written = self._activities[node.activity](_copy(given))
        return _copy(await written if inspect.isawaitable(written) else written)

    async def collect_live(self, scope):
        raise NotImplementedError("live sources need a Temporal server")

    async def wait_for_added(self, timeout):
        raise NotImplementedError("signals need a Temporal server")

    def now(self):
        return datetime.now(UTC)


def _copy(model):
    return type(model).model_validate_json(model.model_dump_json())


async def investigate_async(source, settings=None, catalog=None, options=None) -> State:
    """`source` is a path, a `Document` or an `Input`. An error in a node is raised."""
    settings = settings or Settings()
    if isinstance(source, Input):
        held = source
    elif isinstance(source, Document):
        held = Input(source)
    else:
        (document,) = read_input(Path(source), settings.timezone)
        held = Input(document, Path(source))
    catalog = catalog or load_catalog(*settings.catalog)
    course = Direct(held, settings, catalog, options or options_from(settings))
    await course.investigate()
    return course.state


def investigate(source, settings=None, catalog=None, options=None) -> State:
    return asyncio.run(investigate_async(source, settings, catalog, options))
