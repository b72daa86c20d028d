"""Tell the kinds of input apart, and give each its source of evidence."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rca.catalog import Catalog
from rca.errors import InputError
from rca.parsing import parse_written, read_file
from rca.sources.fake import FakeSource, check_scenario
from rca.sources.fake.demo import this_minute
from rca.sources.files import alerts, incident_file
from rca.sources.files.archive import is_bundle
from rca.sources.files.snapshot import SnapshotSource, survey
from rca.sources.files.times import Clock
from rca.state import SourceCoverage, fresh_ids
from rca.state.document import Document, made_id
from rca.state.raw import Raw, Scope, Source


def read_input(path: Path, zone: str = "") -> list[Document]:
    """The incidents in a file, a snapshot folder or an archive. Bulk data is not read."""
    if not is_bundle(path):
        return parse_documents(read_file(path), str(path), zone)
    found = survey(path)
    documents = _documents(*found.incident, zone) if found.incident else [Document()]
    title = re.sub(r"(?i)(\.tar)?\.(tar|t?gz|t?xz|t?bz2|zip)$", "", path.resolve().name)
    for document in documents:
        _identify(document, found.listing, title)
    return documents


def parse_documents(data: bytes, name: str, zone: str = "") -> list[Document]:
    """The incidents in JSON or YAML: an incident, an alert body, or a list of either."""
    documents = _documents(data, name, zone)
    for document in documents:
        _identify(document)
        if _is_fake(document):
            check_scenario(document.incident.scenario, f"{name}: incident.scenario")
            document.incident.timestamp = document.incident.timestamp or this_minute()
    return documents


def open_source(
    path: Path | None, document: Document, seed: int = 0, catalog: Catalog | None = None
) -> Source:
    """The document's own items, with those of its snapshot or its fake scenario."""
    if path and is_bundle(path):
        return _WithDocument(document, SnapshotSource(path))
    if _is_fake(document):
        return _WithDocument(document, FakeSource(document.incident.scenario, seed, catalog))
    return _WithDocument(document, None)


@dataclass(frozen=True)
class _WithDocument:
    document: Document
    source: Source | None

    @property
    def answers_probes(self) -> bool:
        return bool(self.source and self.source.answers_probes)

    def collect(self, scope: Scope) -> Raw:
        raw = self.source.collect(scope) if self.source else Raw("incident")
        # Numbered now, or two items that say nearly the same would later be taken for one.
        items = self.document.evidence
        ids = fresh_ids("EV", (item.id for item in items))
        raw.given = [item.model_copy(update={"id": item.id or next(ids)}) for item in items]
        raw.coverage.notes += self.document.notes
        if raw.given:
            detail = f"{len(raw.given)} evidence item{'s' * (len(raw.given) > 1)}"
            raw.coverage.sources.append(SourceCoverage(name="incident", detail=detail))
        return raw


def _documents(data: bytes, name: str, zone: str) -> list[Document]:
    parsed = parse_written(data, name)
    parts: list[Any] = parsed[0] if len(parsed) == 1 and isinstance(parsed[0], list) else parsed
    documents = []
    for number, part in enumerate(parts):
        where = f"{name}[{number}]" if len(parts) > 1 else name
        if alerts.is_alert_body(part):
            clock = Clock(zone)
            for group in alerts.group_alerts(alerts.read_alerts(part, where, clock)):
                documents.append(alerts.to_document(group))
                documents[-1].notes += clock.notes
        else:
            documents.append(incident_file.to_document(part, where, zone))
    if not documents:
        raise InputError(f"{name}: holds no incident and no alert")
    return documents


def _identify(document: Document, listing: str = "", title: str = "") -> None:
    if not document.incident.id:
        content = document.model_dump_json(exclude={"notes"}, exclude_defaults=True)
        document.incident.id = made_id(document.incident, content + listing, title)


def _is_fake(document: Document) -> bool:
    return bool(document.incident.scenario) and not document.evidence
