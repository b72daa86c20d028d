"""Whether the index can be searched, for `rca doctor`."""

from rca.errors import RcaError
from rca.knowledge.index.store import NoIndex
from rca.knowledge.search.hybrid import Searcher
from rca.settings import Settings
from rca.settings.knowledge import NO_MODEL
from rca.state import MetadataFilter


def check(settings: Settings) -> str:
    """A line that says what answered. A fault is raised as an `RcaError` that names the cause."""
    searcher = Searcher(settings, patience=60)
    try:
        found = searcher.search(["drive offline"], MetadataFilter(), 1)
    except NoIndex:
        if settings.knowledge.opensearch.url:
            raise
        return "the built-in runbooks only; `rca index PATH` adds the site's own"
    held = f"{found.manifest.documents} documents in {searcher.store.name}"
    if not found.keywords_only:
        return f"{held}, searched by keywords and with {found.manifest.model}"
    if settings.knowledge.embedding.model == NO_MODEL:
        return f"{held}, searched by keywords"
    raise RcaError(f"{held}, but searched by keywords only: {found.keywords_only}")
