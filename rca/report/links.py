"""Who cites what: the matrix, and the way back from each id to the claims that rest on it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from rca.state import Hypothesis, MatrixRow, State

Mark = Literal["required", "supports", "contradicts", "explained", ""]

COLUMNS = 8  # as many as a phone's width holds
EFFECT_ROWS = 6  # a cause may explain hundreds of items, none of which tells it from a rival


class Matrix(NamedTuple):
    hypotheses: list[Hypothesis]
    rows: dict[str, list[Mark]]  # by evidence id


def matrix(state: State) -> Matrix:
    built = {row.hypothesis_id: row for row in state.evidence_matrix}
    hypotheses = [h for h in state.hypotheses if h.id in built][:COLUMNS]
    columns = [_marks(h, built[h.id]) for h in hypotheses]
    ids = dict.fromkeys(i for marks in columns for i in marks if marks[i] != "explained")
    effects = dict.fromkeys(i for marks in columns for i in marks if i not in ids)
    shown = [*ids, *list(effects)[:EFFECT_ROWS]]
    return Matrix(hypotheses, {i: [marks.get(i, "") for marks in columns] for i in shown})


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
        yield h.id, [*h.supporting_evidence, *h.contradicting_evidence, *h.documents, *h.explains]
    for symptom in state.symptoms:
        yield symptom.id, symptom.evidence_ids
    for action in state.actions:
        yield action.id, action.cites
