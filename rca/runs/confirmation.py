"""Recording an incident's real cause, for `rca confirm` and the server's pages."""

from pathlib import Path

from rca.catalog import load_catalog
from rca.errors import RcaError
from rca.knowledge.ingest.confirmation import confirmation_path
from rca.knowledge.ingest.incidents import incident_document
from rca.settings import Settings
from rca.state import State


def record_cause(settings: Settings, state: State, cause: str, fix: str) -> tuple[str, Path]:
    """Gives the cause as a sentence, and the document about it, which the caller indexes."""
    sentence, document = incident_document(load_catalog(*settings.catalog), state, cause, fix)
    path = confirmation_path(settings.data_dir, state.incident.id)
    try:
        path.parent.mkdir(exist_ok=True)
        draft = path.with_name(f".{path.name}")
        draft.touch(0o600)
        draft.write_text(document, "utf-8", "replace")
        draft.replace(path)
    except OSError as error:
        raise RcaError(f"{path}: {error.strerror}") from error
    return sentence, path
