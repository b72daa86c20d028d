"""Where `rca confirm` records an incident's true cause, and reading that back."""

import re
from pathlib import Path

from rca.errors import RcaError
from rca.parsing import text_of
from rca.state import State
from rca.state.confirmation import Confirmation
from rca.state.document import safe_name

# A person may edit the file, and add sections of their own.
_SECTION = re.compile(r"^## (Root cause|Resolution)[ \t]*\n(.*?)(?=^## |\Z)", re.M | re.S)


def confirmation_path(data_dir: Path, incident_id: str) -> Path:
    return data_dir / "incidents" / f"{safe_name(incident_id)}.md"


def confirmation_of(data_dir: Path, incident_id: str) -> Confirmation | None:
    path = confirmation_path(data_dir, incident_id)
    try:
        text = text_of(path.read_bytes()).replace("\r\n", "\n")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise RcaError(f"{path}: {error.strerror}") from error
    sections = {name: body.strip() for name, body in _SECTION.findall(text)}
    cause = sections.get("Root cause")
    return Confirmation(cause=cause, fix=sections.get("Resolution", "")) if cause else None


def with_confirmation(state: State, data_dir: Path) -> State:
    """The file is the only record, so that editing or deleting it changes every revision."""
    return state.model_copy(update={"confirmed": confirmation_of(data_dir, state.incident.id)})


def is_corrected(state: State) -> bool:
    """A person confirmed a cause, in other words than the run's own."""
    if not state.confirmed:
        return False
    causes = (h.description for h in state.hypotheses if h.id in state.rca.hypothesis_ids)
    confirmed = state.confirmed.cause.rstrip(".")
    return not any(confirmed in said for said in (state.rca.root_cause, *causes))
