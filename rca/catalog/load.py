"""Read the shipped catalog files and a site's own."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from rca.catalog.metric_names import NameRule
from rca.catalog.modes import FailureMode
from rca.catalog.signals import Entry, Signal
from rca.catalog.terms import terms
from rca.catalog.thresholds import Threshold
from rca.errors import InputError
from rca.parsing import read_data
from rca.state import Model

SHIPPED = Path(__file__).parent / "data"

File = TypeVar("File", bound=Model)


class Groups(Model):
    groups: dict[str, str] = {}


class CatalogFile(Entry, Groups):
    signals: list[Signal] = []
    failure_modes: list[FailureMode] = []
    thresholds: list[Threshold] = []
    metric_names: list[NameRule] = []


@dataclass(frozen=True, eq=False)
class Catalog:
    signals: dict[str, Signal]
    modes: dict[str, FailureMode]
    thresholds: dict[str, float]
    metric_names: list[NameRule]  # the first that matches counts, so a site's come first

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
