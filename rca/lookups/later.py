"""Lookups for a run that has ended, from its snapshot or from the live sources."""

from pathlib import Path

from rca.catalog import Catalog
from rca.lookups.answering import answer, reader
from rca.settings import Settings
from rca.sources.files.snapshot import SnapshotSource
from rca.state import State
from rca.state.llm import Answers, Lookup, ids_in_use
from rca.state.raw import Scope


def look_up_later(
    state: State, lookups: list[Lookup], path: Path | None, settings: Settings, catalog: Catalog
) -> Answers:
    """With no `path`, the live sources are read: callers allow that only for a live run."""
    scope = state.slice(Scope, probes=[])
    read = reader(
        SnapshotSource(path, zone=settings.timezone) if path else None, scope, settings, catalog
    )
    return answer(lookups, read, scope, ids_in_use(state), settings, catalog)
