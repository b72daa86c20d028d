"""Who cites what: the matrix, and the way back from each id to the claims that rest on it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rca.report.view import Report
from rca.state import Evidence, Hypothesis, MatrixRow, State

Mark = Literal["required", "supports", "contradicts", "explained", ""]

COLUMNS = 8  # as many as a phone's width holds
EFFECT_ROWS = 6  # a cause may explain hundreds of items, none of which tells it from a rival


class Row(NamedTuple):
    items: list[Evidence]  # they show the same thing, and bear alike on every hypothesis
    marks: tuple[Mark, ...]


class Matrix(NamedTuple):
    hypotheses: list[Hypothesis]
    rows: list[Row]
    unseen: list[list[str]]  # for each hypothesis, what it requires and the evidence lacks


def matrix(report: Report) -> Matrix:
    built = {row.hypothesis_id: row for row in report.state.evidence_matrix}
    hypotheses = [h for h in report.contenders if h.id in built][:COLUMNS]
    columns = [_marks(h, built[h.id]) for h in hypotheses]
    bearing: defaultdict[tuple[Mark, ...], list[str]] = defaultdict(list)
    for id_ in dict.fromkeys(id_ for column in columns for id_ in column):
        bearing[tuple(column.get(id_, "") for column in columns)].append(id_)
    rows = [Row(items, marks) for marks, ids in bearing.items() for items in report.alike(ids)]
    deciding = [row for row in rows if set(row.marks) - {"explained", ""}]
    effects = [row for row in rows if set(row.marks) <= {"explained", ""}]
    unseen = [built[h.id].critical_missing for h in hypotheses]
    return Matrix(hypotheses, deciding + effects[:EFFECT_ROWS], unseen)


def _marks(hypothesis: Hypothesis, row: MatrixRow) -> dict[str, Mark]:
    strongest_first: dict[Mark, list[str]] = {
        "contradicts": row.contradicting + hypothesis.contradicting_evidence,
        "required": row.required,
        "supports": row.supporting + hypothesis.supporting_evidence,
        "explained": row.explained,
    }
    marks: dict[str, Mark] = {}
    for mark, ids in strongest_first.items():
        for id_ in ids:
            marks.setdefault(id_, mark)
    return marks


def cited_by(state: State) -> dict[str, list[str]]:
    back: defaultdict[str, list[str]] = defaultdict(list)
    for claim, ids in _citations(state):
        for id_ in dict.fromkeys(ids):
            back[id_].append(claim)
    return dict(back)


def _citations(state: State) -> Iterator[tuple[str, list[str]]]:
    for step in state.causal_chain:
        yield step.id, [step.hypothesis_id, *step.evidence_ids]
    for h in state.hypotheses:
        yield h.id, [*h.supporting_evidence, *h.contradicting_evidence, *h.documents, *h.led_by]
        yield h.id, h.explains if h.status != "CONTRADICTED" else []
    for symptom in state.symptoms:
        yield symptom.id, symptom.evidence_ids
    for action in state.actions:
        yield action.id, action.cites
