"""Node 15: the steps from each cause to what users saw. A step without evidence is left out."""

from collections.abc import Iterator
from typing import NamedTuple

from rca.reason.case import Case
from rca.reason.ranking import causes_among
from rca.reason.wording import facts_of, fill
from rca.state import Author, CausalStep, Evidence, Hypothesis, Layer, MatrixRow, fresh_ids

MOST_CITED = 4
MOST_STEPS = 5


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
    yield _Link(cause.layer, cause.description, required + case.items(cause.led_by), cause.author)
    mode = case.catalog.modes.get(cause.cause)
    if not mode:
        # A proposal takes up the chain of the failure mode that it lies behind, if there is one.
        effects = (h for h in hypotheses if h.effect_of == cause.id and cause.author != "catalog")
        known = next((h for h in effects if h.cause in case.catalog.modes), None)
        if known and not cause.repeats:  # the person may have overruled that failure mode
            yield from _links(case, known, [], rows)
        else:
            yield from _along_the_path(case, cause, rows[cause.id], required)
        return
    for step in mode.chain:
        if shown := case.matching(step.shown_by, cause.entity):
            text = fill(step.text, facts_of(cause.entity, shown + required))
            yield _Link(step.layer, text, shown, "catalog")


def _along_the_path(
    case: Case, cause: Hypothesis, row: MatrixRow, told: list[Evidence]
) -> Iterator[_Link]:
    """What each entity shows, from the culprit back to the target."""
    effects = [i for i in case.items(row.explained) if i not in told and case.catalog.alarming(i)]
    owners = [case.graph.owner(key) for key in reversed(cause.path)]
    owners += (case.graph.owner(item.writer) for item in effects)
    for owner in list(dict.fromkeys(owners))[:MOST_STEPS]:
        own = [item for item in effects if case.graph.owner(item.writer) == owner]
        own.sort(key=lambda item: (bool(item.error), case.catalog.severity(item) != "HIGH"))
        if own:
            first = own[0]
            writer = case.graph.entities.get(first.writer)
            said = (
                f"{writer.label if writer else first.entity} logs “{first.error}”."
                if first.type == "log" and first.error
                else first.summary
            )
            yield _Link("service", said, own, "catalog")
