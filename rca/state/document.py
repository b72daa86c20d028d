"""What the user gave for one incident."""

import hashlib
import re
import sys
from datetime import UTC
from pathlib import Path

from pydantic import Field

from rca.state import Environment, EvidenceLists, Incident, Target


class Document(EvidenceLists):
    """Checked and redacted, so it may enter workflow history."""

    incident: Incident = Incident()
    environment: Environment = Environment()
    target: Target = Target()
    notes: list[str] = []  # what reading it assumed or passed over
    # These two say how to read its files, so they stay in the process that holds the files.
    zone: str = Field("", exclude=True)  # of times with no offset; empty for this machine's
    more_paths: list[Path] = Field([], exclude=True)  # read together with its first path


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def made_id(incident: Incident, identity: str, title: str = "") -> str:
    """An id for an incident that has none: readable, and the same whenever `identity` is."""
    words = re.sub(r"\W+", "-", title or incident.alert_name or incident.scenario)[:48].strip("-")
    day = f"{incident.timestamp.astimezone(UTC):%Y%m%d}" if incident.timestamp else ""
    return "-".join(filter(None, (words or "incident", day, digest(identity))))


def safe_name(incident_id: str) -> str:
    """A folder name for the id. An id that has to be changed gets a hash, so that none collide."""
    encoding = sys.getfilesystemencoding()
    spellable = incident_id.encode(encoding, "replace").decode(encoding)
    name = re.sub(r"[^\w.-]+", "-", spellable).encode()[:120].decode(errors="ignore").strip(".-")
    return name if name and name == incident_id else f"{name or 'incident'}-{digest(incident_id)}"
