"""Node 19: what a person should do next. The product itself changes nothing."""

from collections.abc import Iterator

from rca.knowledge.search.steps import steps_for
from rca.reason.case import Case
from rca.reason.wording import facts_of, fill, fill_command, is_complete
from rca.state import (
    Action,
    Coverage,
    Hypothesis,
    Impact,
    MatrixRow,
    Passage,
    Priority,
    Rca,
    fresh_ids,
)
from rca.units import counted

MOST_CAUSES = 3
MOST_PROBES = 3
_DESCRIBE = {
    "node": "kubectl describe node {name}",
    "pod": "kubectl -n {namespace} describe pod {name}",
    "workload": "kubectl -n {namespace} events --types=Warning",
}


def plan_actions(
    case: Case,
    rca: Rca,
    hypotheses: list[Hypothesis],
    matrix: list[MatrixRow],
    impact: Impact,
    coverage: Coverage,
    passages: list[Passage],
) -> list[Action]:
    by_id = {hypothesis.id: hypothesis for hypothesis in hypotheses}
    rows = {row.hypothesis_id: row for row in matrix}
    actions: list[Action] = []
    for cause in (by_id[id_] for id_ in rca.hypothesis_ids[:MOST_CAUSES]):
        actions += (*_advice(case, cause, proven=True), *steps_for(cause, passages))
    if rca.verdict == "inconclusive":
        for suspect in [h for h in hypotheses if h.status != "CONTRADICTED"][:2]:
            actions += _collection(case, suspect, rows[suspect.id])
            actions += _advice(case, suspect, proven=False)
    actions += (*rca.proposed_actions, *_guard_quorum(impact), *_repair_sources(coverage))
    if not any(action.type == "verification" for action in actions):
        actions.append(_last_resort(rca, hypotheses))
    distinct: dict[str, Action] = {}
    for action in actions:
        distinct.setdefault(action.command or action.action, action)
    planned = sorted(distinct.values(), key=lambda action: action.priority)
    ids = fresh_ids("ACTION")
    return [action.model_copy(update={"id": next(ids)}) for action in planned]


def _advice(case: Case, hypothesis: Hypothesis, proven: bool) -> Iterator[Action]:
    """A remedy is offered only for a cause that is proven: the wrong one can make things worse."""
    mode = case.catalog.modes.get(hypothesis.cause)
    facts = facts_of(hypothesis.entity, case.items(hypothesis.supporting_evidence))
    seen = set()
    # A command that can be run as it stands goes before one with a blank to fill in.
    for advice in sorted(
        mode.actions if mode else (), key=lambda a: not is_complete(a.command, facts)
    ):
        if proven or advice.type == "verification":
            priority: Priority = "P2" if advice.type in seen else "P1"
            seen.add(advice.type)
            yield Action(
                priority="P3" if advice.type == "prevention" else priority,
                type=advice.type,
                action=fill(advice.text, facts),
                command=fill_command(advice.command, facts),
                cites=[hypothesis.id],
            )


def _collection(case: Case, suspect: Hypothesis, row: MatrixRow) -> list[Action]:
    signals = (case.catalog.signals[probe.signal] for probe in row.probes)
    return [
        Action(
            priority="P1",
            type="verification",
            action=f"Check {suspect.entity.label} for “{signal.title}”.",
            command=fill_command(signal.how, facts_of(suspect.entity, [])),
            cites=[suspect.id],
        )
        for signal in signals
        if signal.how
    ][:MOST_PROBES]


def _guard_quorum(impact: Impact) -> Iterator[Action]:
    for found in impact.erasure_sets:
        tight = found.drives_to_spare == 0 or found.nodes_to_spare == 0
        if found.online < found.drives and found.drives_to_spare >= 0 and tight:
            yield Action(
                priority="P1",
                type="mitigation",
                action=f"Do not restart or drain another storage node: erasure {found.name} stops "
                f"taking writes if it loses {counted(found.drives_to_spare + 1, 'more drive')}.",
                cites=found.evidence_ids,
            )


def _repair_sources(coverage: Coverage) -> Iterator[Action]:
    if failed := [gap.name for gap in coverage.gaps if gap.status == "failed"]:
        yield Action(
            priority="P2",
            type="verification",
            action=f"Restore access to {' and '.join(failed)}, then investigate again.",
            command="rca doctor",
        )


def _last_resort(rca: Rca, hypotheses: list[Hypothesis]) -> Action:
    if rca.verdict == "no_fault_found":
        text = "Check the alert's rule and its target, and what is listed as not checked."
        return Action(priority="P3", type="verification", action=text)
    if not hypotheses:
        text = "Collect metrics, logs and objects for the target, then investigate again."
        return Action(priority="P1", type="verification", action=text)
    best = hypotheses[0]
    text = f"Read the logs, events and recent changes of {best.entity.label}."
    command = fill_command(_DESCRIBE.get(best.entity.kind, ""), facts_of(best.entity, []))
    return Action(priority="P1", type="verification", action=text, command=command, cites=[best.id])
