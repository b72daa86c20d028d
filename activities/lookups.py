"""What the model asks for, fetched from the run's own input or from the live sources."""

from rca.catalog import Catalog
from rca.lookups import answer, reader
from rca.settings import Settings
from rca.state.llm import Answers
from rca.state.raw import Scope, Source
from workflows.nodes.lookups import LookupIn


def look_up(given: LookupIn, source: Source, settings: Settings, catalog: Catalog) -> Answers:
    scope = Scope(
        incident=given.incident,
        environment=given.environment,
        target=given.target,
        topology=given.topology,
    )
    read = reader(None if given.options.live else source, scope, settings, catalog)
    return answer(given.lookups, read, scope, given.taken, settings, catalog)
