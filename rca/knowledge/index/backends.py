"""Open the backend that the settings name."""

from rca.knowledge.index.store import Store
from rca.settings import Settings


def open_store(settings: Settings) -> Store:
    if settings.knowledge.opensearch.url:
        from rca.knowledge.index.opensearch import OpenSearchStore

        return OpenSearchStore(settings.knowledge.opensearch)

    from rca.knowledge.index.embedded import EmbeddedStore

    return EmbeddedStore(settings.data_dir / "knowledge.db")
