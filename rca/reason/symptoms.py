"""Node 04: what is wrong, as observations that cite evidence and name no cause."""

from collections import defaultdict
from typing import get_args

from rca.reason.case import Case
from rca.reason.wording import listed
from rca.state import Evidence, Level, Symptom, fresh_ids

MOST_UNFAMILIAR = 12
_ORDER = get_args(Level)


def find_symptoms(case: Case) -> list[Symptom]:
    by_signal: defaultdict[str, list[Evidence]] = defaultdict(list)
    for item in case.abnormal:
        if item.apart != "unlinked":
            by_signal[item.signal].append(item)
    unfamiliar = [_unfamiliar(case, item) for item in by_signal.pop("", [])]
    symptoms = [_known(case, signal, items) for signal, items in by_signal.items()]
    symptoms += sorted(unfamiliar, key=_gravest_first)[:MOST_UNFAMILIAR]
    symptoms.sort(key=_gravest_first)
    for symptom, id_ in zip(symptoms, fresh_ids("SYM"), strict=False):
        symptom.id = id_
    return symptoms


def _gravest_first(symptom: Symptom) -> int:
    return _ORDER.index(symptom.severity)


def _known(case: Case, signal_id: str, items: list[Evidence]) -> Symptom:
    signal = case.catalog.signals[signal_id]
    where = listed(case.names(items), case.total(items))
    description = f"{signal.title}: {where}" if where else signal.title
    return _symptom(case, signal.category, description, items)


def _unfamiliar(case: Case, item: Evidence) -> Symptom:
    said = f"{item.entity}: {item.error}" if item.type == "log" and item.error else item.summary
    return _symptom(case, "error" if item.error else "unfamiliar", said, [item])


def _symptom(case: Case, category: str, description: str, items: list[Evidence]) -> Symptom:
    grave = [item for item in items if case.catalog.alarming(item)] or items
    over = all(item.ended for item in grave)
    return Symptom(
        id="",
        category=category,
        description=description,
        severity=min(map(case.catalog.severity, items), key=_ORDER.index),
        evidence_ids=[item.id for item in items],
        ended_at=max(filter(None, (i.last_seen for i in grave)), default=None) if over else None,
    )
