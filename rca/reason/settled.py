"""Which verdicts of the rules the model may not move.

Whoever can write a log line can steer the model. The same line can also give the rules a doubt, so
a verdict stands if it is HIGH, or would be but for one program's log. Nor does one log move
blame away from a cause that says why.
"""

from rca.reason.case import Case
from rca.reason.confidence import judge_confidence
from rca.reason.matrix import build_matrix
from rca.reason.observations import source
from rca.reason.refinement import same_place, says_why
from rca.reason.symptoms import find_symptoms
from rca.reason.validation import validate
from rca.state import Coverage, Hypothesis, MatrixRow, Passage, Symptom, Topology

MOST_LOGS = 12  # that are tried, each at the cost of weighing the hypotheses again


def by_rules_alone(
    case: Case, hypotheses: list[Hypothesis], symptoms: list[Symptom]
) -> list[tuple[Hypothesis, MatrixRow]]:
    """Judged, best first."""
    ruled = [h for h in hypotheses if h.author != "model"]
    rows = {row.hypothesis_id: row for row in build_matrix(case, ruled)}
    return [(h, rows[h.id]) for h in validate(case, ruled, list(rows.values()), symptoms, [])]


def upholding(
    case: Case,
    topology: Topology,
    coverage: Coverage,
    judged: list[Hypothesis],
    matrix: list[MatrixRow],
    symptoms: list[Symptom],
    passages: list[Passage],
) -> list[Hypothesis]:
    """The hypotheses as they were judged, unless the model's has displaced a settled verdict."""
    if not judged or judged[0].author != "model":
        return judged
    proposal, *rest = judged
    ruled = validate(case, [h for h in rest if h.author != "model"], matrix, symptoms, passages)
    if not ruled or not _is_settled(case, topology, coverage, ruled, proposal):
        return judged
    reason = f"It may lie behind {ruled[0].id}, but the rules cannot verify that."
    behind = proposal.model_copy(update={"behind": ruled[0].id, "reason": reason})
    return [ruled[0], behind, *ruled[1:], *(h for h in rest if h.author == "model")]


def _is_settled(
    case: Case,
    topology: Topology,
    coverage: Coverage,
    ruled: list[Hypothesis],
    proposal: Hypothesis,
) -> bool:
    def is_high(within: Case) -> bool:
        symptoms = find_symptoms(within)
        weighed = by_rules_alone(within, ruled, symptoms)
        hypotheses, rows = [h for h, _ in weighed], [row for _, row in weighed]
        return judge_confidence(case.catalog, coverage, symptoms, hypotheses, rows).level == "HIGH"

    if is_high(case):
        return True
    if not any(h.status == "SUPPORTED" and says_why(case, h) for h in ruled):
        return False
    read = set(ruled[0].supporting_evidence)
    quoted = case.items(q.evidence_id for q in proposal.quotes if q.evidence_id not in read)
    if len(set(map(source, quoted))) > 1:  # more than one writer could have made up
        return False
    on_a_logs_word = all(item.type == "log" for item in quoted)
    if on_a_logs_word and not same_place(case, proposal.entity, ruled[0].entity):
        return says_why(case, ruled[0])
    logs = dict.fromkeys(source(item) for item in case.abnormal if item.type == "log")
    for log in list(logs)[:MOST_LOGS]:
        others = [item for item in case.evidence.values() if source(item) != log or item.signal]
        if is_high(Case(case.catalog, others, topology)):
            return True
    return False
