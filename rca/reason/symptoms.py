"""Node 04: what is wrong, as observations that cite evidence and name no cause."""

import re
from collections import defaultdict

from rca.reason.case import Case
from rca.reason.wording import listed
from rca.state import Evidence, Level, Symptom, fresh_ids
from rca.text.lines import clipped

MOST_UNFAMILIAR = 12
REPEATED = 3  # times, after which an unfamiliar error is not a one-off
_STAMP = re.compile(r"^\d{4}[-/][-/\d:.,TZ+ ]{15,32} +")
_WARNING = re.compile(r".{0,60}?\b(WARN|WARNING|warn|warning|Warning)\b|W\d{4} ")
_ORDER = ("HIGH", "MEDIUM", "LOW")


def find_symptoms(case: Case) -> list[Symptom]:
    by_signal: defaultdict[str, list[Evidence]] = defaultdict(list)
    for item in case.abnormal:
        by_signal[item.signal].append(item)
    unfamiliar = sorted(
        by_signal.pop("", []), key=lambda item: _ORDER.index(unfamiliar_severity(item))
    )
    symptoms = [_known(case, signal, items) for signal, items in by_signal.items()]
    symptoms += map(_unfamiliar, unfamiliar[:MOST_UNFAMILIAR])
    symptoms.sort(key=lambda symptom: _ORDER.index(symptom.severity))
    for symptom, id_ in zip(symptoms, fresh_ids("SYM"), strict=False):
        symptom.id = id_
    return symptoms


def _known(case: Case, signal_id: str, items: list[Evidence]) -> Symptom:
    signal = case.catalog.signals[signal_id]
    where = listed(case.names(items))
    return Symptom(
        id="",
        category=signal.category,
        description=f"{signal.title}: {where}" if where else signal.title,
        severity=signal.severity,
        evidence_ids=[item.id for item in items],
    )


def _unfamiliar(item: Evidence) -> Symptom:
    said = (
        f"{item.entity}: {clipped(_STAMP.sub('', item.raw), 200)}"
        if item.type == "log" and item.raw
        else item.summary
    )
    return Symptom(
        id="",
        category="unfamiliar",
        description=said,
        severity=unfamiliar_severity(item),
        evidence_ids=[item.id],
    )


def unfamiliar_severity(item: Evidence) -> Level:
    """Among thousands of series some always move, and any busy service logs a stray error."""
    if not item.origin:  # a person picked it out
        return "MEDIUM"
    if item.type == "metric" or (item.type == "log" and _is_stray(item)):
        return "LOW"
    return "MEDIUM"


def _is_stray(line: Evidence) -> bool:
    return line.count < REPEATED or bool(_WARNING.match(line.raw))
