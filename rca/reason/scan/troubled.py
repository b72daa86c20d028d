"""What a scan asks about: everything that has a symptom, with those that fail alike as one."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from rca.catalog import Catalog
from rca.detect.path.errors import weigh_errors
from rca.detect.path.trouble import Trouble
from rca.detect.reduce import Observed
from rca.reason.widespread import MANY
from rca.state import Entity, Evidence
from rca.text.lines import template_of

MANY_ANYWHERE = 10  # in different namespaces, a few may fail alike by chance


class _Patient(NamedTuple):
    entity: Entity
    signs: frozenset[tuple[str, str]]
    onset: float


def namespace_of(entity: Entity) -> str:
    return entity.name if entity.kind == "namespace" else entity.namespace


def troubled(seen: Observed, catalog: Catalog, namespaces: list[str]) -> list[list[Entity]]:
    """The workloads, nodes, drives and so on of each question. Most questions are about one."""
    patients = [
        patient
        for patient in _patients(seen, catalog)
        if not namespaces or namespace_of(patient.entity) in namespaces
    ]
    slack, groups = 2 * catalog.thresholds["clock_error"], list[list[_Patient]]()
    for everywhere in _alike(patients, slack, by_namespace=False):
        if len(everywhere) >= MANY_ANYWHERE:
            groups.append(everywhere)
            continue
        for group in _alike(everywhere, slack, by_namespace=True):
            groups += [group] if len(group) >= MANY else ([one] for one in group)
    asked = (sorted((one.entity for one in group), key=lambda e: e.key) for group in groups)
    return sorted(asked, key=lambda entities: entities[0].key)


def _patients(seen: Observed, catalog: Catalog) -> Iterator[_Patient]:
    graph, items = seen.graph, [item.model_copy() if item.error else item for item in seen.items]
    weigh_errors(items, graph, catalog)
    trouble = Trouble(items, graph, catalog)
    keys = {key for item in items if catalog.alarming(item) for key in trouble.owners(item)}
    for key in sorted(keys & graph.entities.keys()):
        own = trouble.of(key)
        onset = min((item.timestamp.timestamp() for item in own if item.timestamp), default=0)
        yield _Patient(graph.entities[key], frozenset(_sign(item, trouble) for item in own), onset)


def _sign(item: Evidence, trouble: Trouble) -> tuple[str, str]:
    """In a cascade, each victim has its own words for the same thing: its callee is down."""
    callee = trouble.of(trouble.graph.owner(item.accuses)) if item.accuses else []
    if any(other.type == "event" for other in callee):
        return "callee down", ""
    return item.signal or item.name, template_of(item.error)


def _alike(patients: list[_Patient], slack: float, by_namespace: bool) -> list[list[_Patient]]:
    """Groups that show the same signs, and began to within `slack` seconds of their first."""
    found: defaultdict[Hashable, list[list[_Patient]]] = defaultdict(list)
    for one in sorted(patients, key=lambda patient: patient.onset):
        groups = found[one.entity.kind, one.signs, by_namespace and one.entity.namespace]
        if groups and one.onset - groups[-1][0].onset <= slack:
            groups[-1].append(one)
        else:
            groups.append([one])
    return [group for groups in found.values() for group in groups]
