"""Node 15: the steps from each cause to what users saw. A step without evidence is left out."""

from collections.abc import Iterator

from rca.reason.case import Case
from rca.reason.ranking import causes_among
from rca.reason.wording import facts_of, fill
from rca.state import CausalStep, Evidence, Hypothesis, Layer, MatrixRow, fresh_ids

MOST_CITED = 4


def build_chain(
    case: Case, hypotheses: list[Hypothesis], matrix: list[MatrixRow]
) -> list[CausalStep]:
    rows = {row.hypothesis_id: row for row in matrix}
    ids = fresh_ids("CAUSE")
    return [
        CausalStep(
            id=next(ids),
            step=number,
            layer=layer,
            cause=text,
            hypothesis_id=cause.id,
            evidence_ids=[item.id for item in shown[:MOST_CITED]],
            author=cause.author,
        )
        for cause in causes_among(hypotheses)
        for number, (layer, text, shown) in enumerate(_steps(case, cause, hypotheses, rows), 1)
    ]


def _steps(
    case: Case, cause: Hypothesis, hypotheses: list[Hypothesis], rows: dict[str, MatrixRow]
) -> Iterator[tuple[Layer, str, list[Evidence]]]:
    required = case.items(rows[cause.id].required)
    yield cause.layer, cause.description, required
    mode = case.catalog.modes.get(cause.cause)
    if not mode:
        for effect in (h for h in hypotheses if h.effect_of == cause.id):
            yield from _steps(case, effect, [], rows)
        return
    for step in mode.chain:
        if shown := case.matching(step.shown_by, cause.entity):
            yield step.layer, fill(step.text, facts_of(cause.entity, shown + required)), shown
