"""Where `rca confirm` records an incident's true cause, and reading that back."""

import re
from pathlib import Path
from typing import NamedTuple

from rca.state.document import safe_name

_SECTIONS = re.compile(
    r"^## Root cause\n(.*?)(?:^## Resolution\n(.*))?\Z", re.MULTILINE | re.DOTALL
)


class Confirmation(NamedTuple):
    cause: str
    fix: str


def confirmation_path(data_dir: Path, incident_id: str) -> Path:
    return data_dir / "incidents" / f"{safe_name(incident_id)}.md"


def confirmation_of(data_dir: Path, incident_id: str) -> Confirmation | None:
    path = confirmation_path(data_dir, incident_id)
    found = _SECTIONS.search(path.read_text("utf-8", "replace")) if path.exists() else None
    return Confirmation(found[1].strip(), (found[2] or "").strip()) if found else None
