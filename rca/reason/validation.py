"""Node 13: a status and a score for each hypothesis, by rule."""

from math import inf

from rca.catalog import FailureMode
from rca.reason import proposed, quoted
from rca.reason.case import Case
from rca.reason.correlation import LOOSE, UNLINKED
from rca.reason.ranking import Vagueness, causes_among, covers, is_proposal, rank, vagueness
from rca.reason.wording import listed
from rca.state import Hypothesis, MatrixRow, Passage, Status, Symptom

# The score of a catalog hypothesis is the weighted sum of three shares.
REQUIRED, CORROBORATED, EXPLAINED = 0.6, 0.2, 0.2
ENOUGH_CORROBORATION = 3  # further signals
SEVERITY_WEIGHT = {"HIGH": 3, "MEDIUM": 2, "LOW": 0.1}


def validate(
    case: Case,
    hypotheses: list[Hypothesis],
    matrix: list[MatrixRow],
    symptoms: list[Symptom],
    passages: list[Passage],
) -> list[Hypothesis]:
    """The hypotheses judged, best first."""
    rows = {row.hypothesis_id: row for row in matrix}
    judged = [_judged(case, h, rows[h.id], symptoms, passages) for h in hypotheses]
    _doubt_victims(case, judged, rows)
    _doubt_bystanders(judged, rows, symptoms)
    ranked = rank(case, judged, rows)
    _set_aside_earlier(case, ranked, rows, symptoms)
    return sorted(ranked, key=lambda h: h.status != "SUPPORTED")


def _set_aside_earlier(
    case: Case, ranked: list[Hypothesis], rows: dict[str, MatrixRow], symptoms: list[Symptom]
) -> None:
    """A fault that was over before the present one began is an incident of its own."""
    ends = {s.id: s.ended_at.timestamp() if s.ended_at else inf for s in symptoms}

    def end(hypothesis: Hypothesis) -> float:
        return max((ends[id_] for id_ in hypothesis.explains), default=inf)

    causes = causes_among(ranked)
    if not causes or end(causes[0]) < inf:
        return
    signs = (item for item in case.items(rows[causes[0].id].required) if item.abnormal)
    began = max((i.timestamp.timestamp() - i.lag for i in signs if i.timestamp), default=0)
    earlier = {cause.id for cause in causes if end(cause) < began}
    for hypothesis in (h for h in ranked if not earlier.isdisjoint((h.id, h.effect_of))):
        hypothesis.status, hypothesis.effect_of = "PARTIALLY_SUPPORTED", ""
        hypothesis.reason = f"It was a fault, but it was over before {causes[0].id} began."


def _doubt_victims(case: Case, judged: list[Hypothesis], rows: dict[str, MatrixRow]) -> None:
    """A vague finding on a victim is not the cause for want of knowing why the culprit fails."""
    modes, owner = case.catalog.modes, case.graph.owner
    suspects = [
        h
        for h in judged
        if h.status == "PARTIALLY_SUPPORTED" and h.cause in modes and modes[h.cause].symptom
    ]
    for hypothesis in (h for h in judged if h.status == "SUPPORTED" and not is_proposal(h)):
        if vagueness(case, hypothesis) < Vagueness.ERROR_SAYS_ROUGHLY:
            continue
        row, victim = rows[hypothesis.id], owner(hypothesis.entity.key)
        for suspect in suspects:
            culprit, theirs = owner(suspect.entity.key), rows[suspect.id]
            stuck = hypothesis.cause == "stuck_job"  # a Job whose pod cannot start is not hung
            if (
                (stuck or culprit != victim)
                and covers(theirs, row)
                and (stuck or not covers(row, theirs))
            ):
                hypothesis.status = "PARTIALLY_SUPPORTED"
                hypothesis.support_score = min(hypothesis.support_score, suspect.support_score / 2)
                hypothesis.reason = f"It would follow from whatever is wrong in {suspect.id}."


def _doubt_bystanders(
    judged: list[Hypothesis], rows: dict[str, MatrixRow], symptoms: list[Symptom]
) -> None:
    """A fault with no tie to the incident is not its cause for want of a better one."""
    found = [h for h in judged if h.status == "SUPPORTED" and not is_proposal(h)]
    explained = {id_ for hypothesis in found for id_ in hypothesis.explains}
    left = [
        s.id
        for s in symptoms
        if s.severity != "LOW" and s.author == "catalog" and s.id not in explained
    ]
    if left and all(rows[h.id].unconfirmed in LOOSE for h in found):
        for hypothesis in found:
            hypothesis.status = "PARTIALLY_SUPPORTED"
            hypothesis.reason = f"It is a fault, but nothing ties it to {listed(left)}."


def _judged(
    case: Case,
    hypothesis: Hypothesis,
    row: MatrixRow,
    symptoms: list[Symptom],
    passages: list[Passage],
) -> Hypothesis:
    accounted = {*row.supporting, *row.explained}
    explained = [s for s in symptoms if not accounted.isdisjoint(s.evidence_ids)]
    status: Status
    share = _weight(explained) / (_weight(symptoms) or 1)
    if mode := case.catalog.modes.get(hypothesis.cause):
        status, score, reason = _by_catalog(case, mode, row, share)
    elif quoted.is_quoted(case, hypothesis):
        status, score, reason = quoted.judge(row, share)
    elif hypothesis.author == "catalog":
        status, score, reason = "WEAK", 0.1, "It shows the most symptoms, but no known pattern."
    else:
        status, score, reason = proposed.judge(case, hypothesis, row)
    if status == "SUPPORTED" and row.unconfirmed == UNLINKED:
        status, reason = (
            "PARTIALLY_SUPPORTED",
            "It is a fault, but no trouble leads to it from the target.",
        )
    found = [passage.id for passage in passages if passage.hypothesis_id == hypothesis.id]
    return hypothesis.model_copy(
        update={
            "status": status,
            "support_score": round(score, 2),
            "reason": reason,
            "effect_of": "",
            "behind": "",
            "supporting_evidence": row.supporting,
            "contradicting_evidence": row.contradicting,
            "missing_evidence": row.missing,
            "explains": [symptom.id for symptom in explained],
            "documents": list(dict.fromkeys(hypothesis.documents + found)),
        }
    )


def _weight(symptoms: list[Symptom]) -> float:
    return sum(SEVERITY_WEIGHT[s.severity] for s in symptoms if s.author == "catalog")


def _by_catalog(
    case: Case, mode: FailureMode, row: MatrixRow, explained: float
) -> tuple[Status, float, str]:
    met = 1 - (len(row.critical_missing) - mode.symptom) / len(mode.requires)
    signals = {item.signal for item in case.items(row.supporting)}
    corroborated = min(max(len(signals) - 1, 0) / ENOUGH_CORROBORATION, 1)
    score = REQUIRED * met + CORROBORATED * corroborated + EXPLAINED * explained
    if against := case.items(row.contradicting):
        how = "points elsewhere" if against[0].abnormal else "rules it out"
        return "CONTRADICTED", score * met / 5, f"{against[0].id} {how}. {against[0].summary}"
    if not row.critical_missing:
        return (
            "SUPPORTED",
            score,
            "Every signal that it requires is present, and none is against it.",
        )
    wanting = f"Not seen: {row.critical_missing[0]}."
    if met:
        return "PARTIALLY_SUPPORTED", score * min(met, 0.7), wanting
    return ("WEAK", score / 2, wanting) if row.supporting else ("UNKNOWN", 0, wanting)
