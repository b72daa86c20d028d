"""Evidence that a person adds to a run: items as in an incident file, or a command's output."""

from collections.abc import Collection
from pathlib import Path

from rca.catalog import Catalog
from rca.detect import detect
from rca.errors import InputError
from rca.parsing import text_of
from rca.runs.request import INLINE_LIMIT, Addition
from rca.secrets import redact
from rca.sources.files.reading import parse_documents
from rca.state import Coverage, Detected, Evidence, fresh_ids
from rca.state.raw import Raw, Scope
from rca.units import counted

SOURCE = "added by hand"
OUTPUT = "command output"  # the name of an item whose `raw` is a whole text
QUOTED = 2000  # characters of such a text that the report shows


def read_addition(data: bytes, name: str, entity: str, zone: str) -> Addition:
    """With `entity`, the data is text about it; without, JSON or YAML with evidence items."""
    addition = _from_text(data, name, entity) if entity else _from_items(data, name, zone)
    if not addition.evidence:
        raise InputError(f"{name}: holds no evidence")
    if len(addition.model_dump_json(exclude_defaults=True).encode()) > INLINE_LIMIT:
        raise InputError(f"{name}: over {INLINE_LIMIT // 1024} KB; add the part that matters")
    return addition


def _from_text(data: bytes, name: str, entity: str) -> Addition:
    text = redact(text_of(data)).strip()
    item = Evidence(type="log", name=OUTPUT, entity=entity, raw=text, origin=Path(name).name)
    return Addition(logs=[item] if text else [])


def _from_items(data: bytes, name: str, zone: str) -> Addition:
    try:
        documents = parse_documents(data, name, zone)
    except InputError as error:
        if Path(name).suffix.lower() in (".json", ".yaml", ".yml"):
            raise
        raise InputError(f"{error}; for plain text, say what it is about with --entity") from None
    return Addition(
        events=[item for document in documents for item in document.events],
        logs=[item for document in documents for item in document.logs],
        metrics=[item for document in documents for item in document.metrics],
    )


def detect_added(
    added: list[Evidence], taken: Collection[str], scope: Scope, catalog: Catalog
) -> Detected:
    """Judge the items. One whose id the run already uses gets a new one."""
    used, spare = set(taken), fresh_ids("EV", {*taken, *(item.id for item in added)})
    for item in added:
        item.id = item.id if item.id and item.id not in used else next(spare)
        used.add(item.id)

    texts = {item.id: item for item in added if item.name == OUTPUT}
    lines = [
        text.model_copy(update={"id": "", "raw": line})
        for text in texts.values()
        for line in text.raw.splitlines()
    ]
    # A table of counters says "error" on healthy lines too, so a text is judged only by the lines
    # in which the catalog finds a signal.
    given = [item.model_copy(update={"raw": ""}) if item.id in texts else item for item in added]
    found = detect(Raw(source=SOURCE, given=given + lines), scope, catalog)
    found.logs = [item for item in found.logs if item.id or item.signal]
    for item in found.logs:
        if text := texts.get(item.id):
            item.raw, item.summary = text.raw[:QUOTED], f"{text.origin}, about {text.entity}."
    found.coverage = Coverage(notes=[f"{counted(len(added), 'item')} {SOURCE}."])
    return found
