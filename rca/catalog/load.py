"""Read the shipped catalog files and a site's own."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from rca.catalog.errors import Complaint, ErrorKind, Program
from rca.catalog.metric_names import NameRule
from rca.catalog.modes import FailureMode
from rca.catalog.signals import Entry, Name, Pattern, Signal
from rca.catalog.terms import terms
from rca.catalog.thresholds import Threshold
from rca.errors import InputError
from rca.parsing import read_data
from rca.state import Evidence, Level, Model

SHIPPED = Path(__file__).parent / "data"
SHIPPED_TESTS = "*.test.yaml"  # these hold only test cases, so no investigation waits for them

File = TypeVar("File", bound=Model)


class Groups(Model):
    groups: dict[str, str] = {}


class CatalogFile(Entry, Groups):
    signals: list[Signal] = []
    failure_modes: list[FailureMode] = []
    thresholds: list[Threshold] = []
    metric_names: list[NameRule] = []
    error_kinds: list[ErrorKind] = []
    programs: list[Program] = []
    complaints: list[Complaint] = []
    trouble: list[Pattern] = []
    symptoms: list[Name] = []
    cosmetic_changes: list[Pattern] = []
    tests: list[Any] = []  # `rca.catalog.cases` reads these


@dataclass(frozen=True, eq=False)
class Catalog:
    signals: dict[str, Signal]
    modes: dict[str, FailureMode]
    thresholds: dict[str, float]
    threshold_entries: dict[str, Threshold]  # the same, each with its unit and its rule
    metric_names: list[NameRule]  # the first that matches counts, so a site's come first
    error_kinds: dict[str, ErrorKind]
    programs: dict[str, Program]
    complaints: dict[str, Complaint]
    trouble: list[str]  # words that make a line with no level an error
    symptoms: set[str]  # signals that any fault may give, so they say nothing of why
    cosmetic_changes: list[str]

    def kind_of(self, item: Evidence) -> ErrorKind | None:
        return self.error_kinds.get(item.facts.get("error_kind", ""))

    def severity(self, item: Evidence) -> Level:
        if item.severity:
            return item.severity
        if item.signal in self.signals:
            return self.signals[item.signal].severity
        # Among thousands of series some always move, so one counts only if a person gave it.
        return "LOW" if item.type == "metric" and not item.given else "MEDIUM"

    def is_symptom(self, item: Evidence) -> bool:
        """Almost any fault could give this evidence, so it says nothing of why."""
        signal = self.signals.get(item.signal)
        return item.signal in self.symptoms or bool(signal and signal.user_facing)

    def alarming(self, item: Evidence) -> bool:
        """It is by itself a sign that something is wrong, and not merely unusual."""
        return item.abnormal and self.severity(item) != "LOW"

    def without(self, mode_ids: Iterable[str]) -> "Catalog":
        dropped = set(mode_ids)
        return replace(self, modes={k: m for k, m in self.modes.items() if k not in dropped})


@cache
def load_catalog(*site_paths: Path) -> Catalog:
    """The shipped catalog, then the site's files and folders. A later id replaces an earlier."""
    shipped = [path for path in catalog_files(SHIPPED) if not path.match(SHIPPED_TESTS)]
    data = {path: read_data(path) or {} for path in (*shipped, *catalog_files(*site_paths))}
    groups = {k: v for path in data for k, v in _parse(Groups, path, data[path]).groups.items()}
    files = {path: _parse(CatalogFile, path, data[path], groups) for path in data}
    values = {one.id: one.value for file in files.values() for one in file.thresholds}
    catalog = Catalog(
        signals=_by_id(signal for file in files.values() for signal in file.signals),
        modes={mode.id: mode for file in files.values() for mode in file.failure_modes},
        thresholds=values,
        threshold_entries={
            one.id: one.model_copy(update={"value": values[one.id]})
            for file in files.values()
            for one in file.thresholds
            if one.rule
        },
        metric_names=[rule for file in reversed(files.values()) for rule in file.metric_names],
        error_kinds={kind.id: kind for file in files.values() for kind in file.error_kinds},
        programs={one.id: one for file in files.values() for one in file.programs},
        complaints={one.id: one for file in files.values() for one in file.complaints},
        trouble=[words for file in files.values() for words in file.trouble],
        symptoms={signal for file in files.values() for signal in file.symptoms},
        cosmetic_changes=[p for file in files.values() for p in file.cosmetic_changes],
    )
    emitted = {signal.id for path in shipped for signal in files[path].signals}
    emitted |= {signal.mirror for signal in catalog.signals.values()}
    for path, file in files.items():
        if problem := next(_problems(file, catalog, emitted), None):
            raise InputError(f"{path}: {problem}")
    return catalog


def _by_id(signals: Iterable[Signal]) -> dict[str, Signal]:
    """One that is replaced keeps its checks on objects, unless the new entry gives `objects`."""
    found: dict[str, Signal] = {}
    for signal in signals:
        if signal.id in found and "objects" not in signal.model_fields_set:
            signal = signal.model_copy(update={"objects": found[signal.id].objects})
        found[signal.id] = signal
    return found


def _problems(file: CatalogFile, catalog: Catalog, emitted: set[str]) -> Iterator[str]:
    """What in a file could never take effect. `emitted` are the signals that need no source."""
    yield from _unknown("threshold", (one.id for one in file.thresholds), catalog.threshold_entries)
    for signal in file.signals:
        if not (catalog.signals[signal.id].has_source or signal.id in emitted):
            yield (
                f"{signal.id}: nothing can emit this signal; "
                "give it logs, events, objects, or metrics with a test"
            )
    used = {"symptoms": file.symptoms}
    used |= {signal.id: [signal.mirror] for signal in file.signals if signal.mirror}
    used |= {complaint.id: complaint.signals for complaint in file.complaints}
    for mode in file.failure_modes:
        used[mode.id] = [t.signal for c in mode.clauses for t in terms(c) if t.signal != "*"]
        yield from (f"{mode.id}: {p}" for p in _unknown("rival", mode.rivals, catalog.modes))
    for user, signals in used.items():
        yield from (f"{user}: {p}" for p in _unknown("signal", signals, catalog.signals))


def _unknown(what: str, ids: Iterable[str], known: Container[str]) -> Iterator[str]:
    if unknown := sorted({id_ for id_ in ids if id_ not in known}):
        yield f"unknown {what} {', '.join(unknown)}"


def catalog_files(*paths: Path) -> Iterator[Path]:
    for path in paths:
        if path.is_dir():
            found = (p for p in path.rglob("*") if p.suffix.lower() in (".yaml", ".yml", ".json"))
            # A mounted ConfigMap keeps a second copy of each file in a hidden folder.
            yield from sorted(p for p in found if "/." not in f"/{p.relative_to(path).as_posix()}")
        else:
            yield path


def _parse(model: type[File], path: Path, data: object, groups: object = None) -> File:
    try:
        return model.model_validate(data, context=groups)
    except ValidationError as error:
        raise InputError.from_validation(path, error) from None
