"""What the investigation workflow is called and what it is given. Safe in workflow code."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any

from rca.state import Detected, EvidenceLists, Incident, Model, Options
from rca.state.document import Document

if TYPE_CHECKING:
    from rca.settings import Settings

# Histories and other programs record these names, so they do not change.
WORKFLOW = "investigation"
ADD_EVIDENCE = "add_evidence"  # signal: an `Addition`
STATE = "state"  # query: the `State` so far
PROGRESS = "progress"  # query: its `Progress` alone, cheap enough to poll
OUTLINE = "outline"  # memo: `State.outline()`

INLINE_LIMIT = 256 * 1024  # bytes of a document or an addition that may enter history
STATED_LIMIT = 512 * 1024  # bytes of the incident, environment and target, which many nodes read


class Addition(EvidenceLists):
    """Evidence that a person fetched, with its secrets removed."""


class Revision(Model):
    """What a finished run found, and more evidence. A run that has this reads no source."""

    found: Detected
    addition: Addition


class Request(Model):
    """One of `document` and `files_queue` is set."""

    document: Document | None = None  # up to INLINE_LIMIT
    files_queue: str = ""  # where the process that holds the input serves the collectors
    options: Options = Options()
    revision: Revision | None = None


def options_from(settings: "Settings", **choices: Any) -> Options:
    llm = settings.llm
    return Options(
        model=llm.model,
        language=settings.language,
        timezone=settings.timezone,
        mask_names=llm.mask_names,
        **choices,
    )


def start_options(incident: Incident, options: Options) -> dict[str, Any]:
    """Keyword arguments for starting the workflow, from a client or as a child."""
    title = " ".join(filter(None, (incident.id, incident.alert_name)))
    return {
        "static_summary": as_code(title or "incident", 60),
        # Ends a run that no worker ever comes back for.
        "execution_timeout": timedelta(days=1, seconds=options.wait_for_evidence),
    }


def as_code(text: str, limit: int = 300) -> str:
    """Temporal's UI renders Markdown, in which a code span keeps an alert's text as text."""
    return f"`{' '.join(text.replace('`', ' ').split())[:limit]}`"
