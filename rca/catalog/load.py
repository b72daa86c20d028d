"""Read the shipped catalog files and a site's own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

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


@dataclass(frozen=True, eq=False)
class Catalog:
    signals: dict[str, Signal]
    modes: dict[str, FailureMode]
    thresholds: dict[str, float]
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
        # Among thousands of series some always move, unless a person picked this one out.
        return "LOW" if item.type == "metric" and not item.given else "MEDIUM"

    def is_symptom(self, item: Evidence) -> bool:
        """Almost any fault could give it."""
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
    data = {path: read_data(path) or {} for path in _files(SHIPPED, *site_paths)}
    groups = {k: v for path in data for k, v in _parse(Groups, path, data[path]).groups.items()}
    files = {path: _parse(CatalogFile, path, data[path], groups) for path in data}
    catalog = Catalog(
        signals={signal.id: signal for file in files.values() for signal in file.signals},
        modes={mode.id: mode for file in files.values() for mode in file.failure_modes},
        thresholds={one.id: one.value for file in files.values() for one in file.thresholds},
        metric_names=[rule for file in reversed(files.values()) for rule in file.metric_names],
        error_kinds={kind.id: kind for file in files.values() for kind in file.error_kinds},
        programs={one.id: one for file in files.values() for one in file.programs},
        complaints={one.id: one for file in files.values() for one in file.complaints},
        trouble=[words for file in files.values() for words in file.trouble],
        symptoms={signal for file in files.values() for signal in file.symptoms},
        cosmetic_changes=[p for file in files.values() for p in file.cosmetic_changes],
    )
    declared = {one.id for file in files.values() for one in file.thresholds if one.rule}
    for path, file in files.items():
        if unknown := sorted({one.id for one in file.thresholds} - declared):
            raise InputError(f"{path}: unknown threshold {', '.join(unknown)}")
        for mode in file.failure_modes:
            used = {term.signal for clause in mode.clauses for term in terms(clause)} - {"*"}
            if unknown := sorted(used - catalog.signals.keys()):
                raise InputError(f"{path}: {mode.id}: unknown signal {', '.join(unknown)}")
            if unknown := sorted(set(mode.rivals) - catalog.modes.keys()):
                raise InputError(f"{path}: {mode.id}: unknown rival {', '.join(unknown)}")
    return catalog


def _files(*paths: Path) -> Iterator[Path]:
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
