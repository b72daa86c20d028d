"""Tell the kinds of input apart, and give each its source of evidence."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rca.catalog import Catalog
from rca.errors import InputError
from rca.parsing import parse_written
from rca.sources.fake import FakeSource, check_scenario
from rca.sources.fake.demo import this_minute
from rca.sources.files import alerts, incident_file
from rca.sources.files.archive import is_bundle, plain_name
from rca.sources.files.formats import words
from rca.sources.files.question import NO_QUESTION, Question, joined
from rca.sources.files.snapshot import SnapshotSource
from rca.sources.files.survey import Survey, survey
from rca.sources.files.times import Clock
from rca.state import SourceCoverage, fresh_ids
from rca.state.document import Document, made_id
from rca.state.raw import Raw, Scope, Source
from rca.units import counted


def read_input(path: Path, zone: str = "", question: Question = NO_QUESTION) -> list[Document]:
    """The incidents in a file, a folder or an archive. Bulk data is not read."""
    found = survey(path)
    if len(found.incidents) > 1 and not found.has_data:
        raise InputError(
            f"{path}: holds several incident files; give them one by one, or --together"
        )
    if len(found.incidents) == 1 and not found.words:
        documents = _documents(*found.incidents[0], zone)
    else:
        documents = [_joined([found], zone)]
    if not found.has_data and not is_bundle(path):
        return [identified(question.put_to(document), str(path)) for document in documents]
    return [_with_files(question.put_to(d), [path], found.listing, zone) for d in documents]


def read_together(paths: list[Path], zone: str = "", question: Question = NO_QUESTION) -> Document:
    """One incident from all of these. Its source is opened with the first path."""
    surveys = [survey(path) for path in paths]
    listing = "".join(found.listing for found in surveys)
    return _with_files(question.put_to(_joined(surveys, zone)), paths, listing, zone)


def _joined(surveys: list[Survey], zone: str) -> Document:
    written = [part for found in surveys for part in found.incidents]
    told = [words.to_document(*part, zone) for found in surveys for part in found.words]
    return joined([*(document for part in written for document in _documents(*part, zone)), *told])


def _with_files(document: Document, paths: list[Path], listing: str, zone: str) -> Document:
    document.zone, document.more_paths = zone, paths[1:]
    _identify(document, listing, plain_name(paths[0].resolve().name))
    return document


def identified(document: Document, name: str) -> Document:
    """An incident with no files of its own, with an id."""
    _identify(document)
    if _is_fake(document):
        check_scenario(document.incident.scenario, f"{name}: incident.scenario")
        document.incident.timestamp = document.incident.timestamp or this_minute()
    return document


def parse_documents(data: bytes, name: str, zone: str = "") -> list[Document]:
    """The incidents in JSON or YAML: an incident, an alert body, or a list of either."""
    return [identified(document, name) for document in _documents(data, name, zone)]


def open_source(
    path: Path | None, document: Document, seed: int = 0, catalog: Catalog | None = None
) -> Source:
    """The document's own items, with those of its snapshot or its fake scenario."""
    if path and holds_data(path, document):
        source = SnapshotSource(path, *document.more_paths, zone=document.zone)
        return _WithDocument(document, source)
    if _is_fake(document):
        return _WithDocument(document, FakeSource(document.incident.scenario, seed, catalog))
    return _WithDocument(document, None)


def holds_data(path: Path, document: Document) -> bool:
    """Whether a run has to read the path, which it need not if that is only the incident."""
    return bool(document.more_paths) or is_bundle(path) or survey(path).has_data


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
        items = [*self.document.evidence, *raw.given]
        ids = fresh_ids("EV", (item.id for item in items))
        raw.given = [item.model_copy(update={"id": item.id or next(ids)}) for item in items]
        raw.coverage.notes += self.document.notes
        if self.document.evidence:
            detail = counted(len(self.document.evidence), "evidence item")
            raw.coverage.sources.append(SourceCoverage(name="incident", detail=detail))
        return raw


def _documents(data: bytes, name: str, zone: str) -> list[Document]:
    if not data.strip():
        raise InputError(f"{name}: is empty")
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
