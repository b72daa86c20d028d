"""Node 15: the steps from each cause to what users saw. A step without evidence is left out."""

from collections.abc import Iterator
from typing import NamedTuple

from rca.reason.case import Case
from rca.reason.ranking import causes_among
from rca.reason.wording import facts_of, fill
from rca.state import Author, CausalStep, Evidence, Hypothesis, Layer, MatrixRow, fresh_ids

MOST_CITED = 4


class _Link(NamedTuple):
    layer: Layer
    text: str
    shown: list[Evidence]
    author: Author


def build_chain(
    case: Case, hypotheses: list[Hypothesis], matrix: list[MatrixRow]
) -> list[CausalStep]:
    rows = {row.hypothesis_id: row for row in matrix}
    ids = fresh_ids("CAUSE")
    return [
        CausalStep(
            id=next(ids),
            step=number,
            layer=link.layer,
            cause=link.text,
            hypothesis_id=cause.id,
            evidence_ids=[item.id for item in link.shown[:MOST_CITED]],
            author=link.author,
        )
        for cause in causes_among(hypotheses)
        for number, link in enumerate(_links(case, cause, hypotheses, rows), 1)
    ]


def _links(
    case: Case, cause: Hypothesis, hypotheses: list[Hypothesis], rows: dict[str, MatrixRow]
) -> Iterator[_Link]:
    required = case.items(rows[cause.id].required)
    yield _Link(cause.layer, cause.description, required, cause.author)
    mode = case.catalog.modes.get(cause.cause)
    if not mode:
        for effect in (h for h in hypotheses if h.effect_of == cause.id):
            yield from _links(case, effect, [], rows)
        return
    for step in mode.chain:
        if shown := case.matching(step.shown_by, cause.entity):
            text = fill(step.text, facts_of(cause.entity, shown + required))
            yield _Link(step.layer, text, shown, "catalog")
