"""What happened when: symptoms, the changes that bear on them, and the recovery."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from rca.catalog.locale.translator import Translator
from rca.report.text import excerpt
from rca.state import Change, State, Symptom
from rca.state.changes import Role

LONGEST_VALUE = 200  # characters of a changed value

ROLES: dict[Role, str] = {
    "led_to": "led to the fault",
    "ended": "ended the fault",
    "followed": "came after the fault began",
    "unrelated": "unrelated to the fault",
}


class Moment(NamedTuple):
    time: datetime | None
    event: str
    evidence_ids: list[str] = []
    symptom: Symptom | None = None
    earliest: datetime | None = None  # where the signal lags, how early it may have begun
    role: str = ""  # of a change


def timeline(state: State, say: Translator, bearing: Callable[[Change], str]) -> list[Moment]:
    """In order of time, then the symptoms that have none. Unrelated changes are left out."""
    symptoms = {symptom.id: symptom for symptom in state.symptoms}
    moments = [
        Moment(c.time, change_sentence(c), [c.evidence_id], role=bearing(c))
        for c in state.changes
        if c.time and c.role != "unrelated"
    ]
    moments += [
        Moment(e.timestamp, e.event, e.evidence_ids, symptoms.pop(e.symptom_id, None), e.earliest)
        for e in state.timeline
    ]
    if state.rca.recovered_at:
        moments.append(Moment(state.rca.recovered_at, say("The symptoms ended")))
    moments.sort(key=lambda moment: moment.time.timestamp() if moment.time else 0)
    return moments + [Moment(None, s.description, s.evidence_ids, s) for s in symptoms.values()]


def by_bearing(changes: list[Change]) -> list[Change]:
    """Those that led to the fault first, and the unrelated last."""
    return sorted(changes, key=lambda change: list(ROLES).index(change.role))


def change_sentence(change: Change) -> str:
    """A summary is a clause. Its first word takes a capital only if it cannot be a name."""
    summary = change.summary or change.object
    return (
        summary[0].upper() + summary[1:] if summary.startswith(("the ", "a ", "an ")) else summary
    )


def changed_object(change: Change) -> str:
    return f"{change.object} ({change.namespace})" if change.namespace else change.object


def difference(change: Change) -> str:
    """`field: before → after`; empty if neither value is known."""
    if change.before is None and change.after is None:
        return change.field
    before, after = (excerpt(v, LONGEST_VALUE) if v else "∅" for v in (change.before, change.after))
    return ": ".join(filter(None, (change.field, f"{before} → {after}")))
