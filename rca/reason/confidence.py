"""Node 17: how far to trust the verdict, and why. HIGH needs every test below to pass."""

from typing import get_args

from rca.catalog import Catalog
from rca.reason.conclusion import verdict_of
from rca.reason.ranking import causes_among, covers
from rca.reason.wording import listed
from rca.state import Confidence, Coverage, Hypothesis, Level, MatrixRow, Symptom
from rca.units import counted

CLOSE = 0.05  # a rival within this much of the best score has not been told apart from it


def judge_confidence(
    catalog: Catalog,
    coverage: Coverage,
    symptoms: list[Symptom],
    hypotheses: list[Hypothesis],
    matrix: list[MatrixRow],
) -> Confidence:
    gaps = [f"Evidence from {gap.name} ({gap.detail})" for gap in coverage.gaps]
    verdict = verdict_of(coverage, symptoms, hypotheses)
    if verdict == "no_fault_found":
        reason = "The target was measured at the time of the incident, and showed no symptom."
        limit = "A fault outside this data cannot be ruled out."
        return Confidence(level="MEDIUM", reason=[reason, limit], missing=coverage.not_checked)
    standing = [h for h in hypotheses if h.status != "CONTRADICTED"]
    if verdict == "inconclusive":
        wanted = [item for hypothesis in standing[:2] for item in hypothesis.missing_evidence]
        return Confidence(
            reason=["No hypothesis has all the evidence that it requires."],
            missing=list(dict.fromkeys(gaps + wanted + coverage.not_checked)),
        )
    best = hypotheses[0]
    doubts = _doubts(catalog, coverage, symptoms, hypotheses, matrix)
    level: Level = max((level for level, _ in doubts), key=get_args(Level).index, default="HIGH")
    major = [symptom for symptom in symptoms if symptom.severity != "LOW"]
    reasons = [
        f"{counted(len(best.supporting_evidence), 'piece')} of evidence for it, none against."
    ]
    if explained := sum(symptom.id in best.explains for symptom in major):
        rest = listed([symptom.id for symptom in major if symptom.id not in best.explains])
        but = f", but not {rest}" if rest else ""
        reasons.append(f"It explains {explained} of {counted(len(major), 'symptom')}{but}.")
    if ruled_out := len(hypotheses) - len(standing):
        reasons.append(f"The evidence rules out {counted(ruled_out, 'rival')}.")
    # A proposal is a lead where the rules have doubts of their own. It never lowers the level.
    leads = [
        f"The {h.author} proposes a deeper cause, unverified ({h.id}): {h.description}"
        for h in hypotheses
        if doubts and h.behind == best.id and not h.repeats
    ]
    return Confidence(
        level=level,
        reason=leads[:1] + [why for _, why in doubts] + reasons,
        missing=gaps + best.missing_evidence,
    )


def _doubts(
    catalog: Catalog,
    coverage: Coverage,
    symptoms: list[Symptom],
    hypotheses: list[Hypothesis],
    matrix: list[MatrixRow],
) -> list[tuple[Level, str]]:
    """Each reason for less than HIGH, with the level that it allows."""
    rows = {row.hypothesis_id: row for row in matrix}
    best, *others = causes = causes_among(hypotheses)
    row = rows[best.id]
    doubts: list[tuple[Level, str]] = []
    mode = catalog.modes.get(best.cause)
    kind = catalog.error_kinds.get(best.cause)
    if not mode and best.author == "catalog":
        if not kind and not best.led_by:
            doubts.append(
                ("MEDIUM", "It rests on an error of a kind that the catalog does not know.")
            )
        elif not kind or kind.locus == "call" or not kind.says_why or kind.generic:
            doubts.append(("MEDIUM", "The error shows what failed, but does not prove why."))
        elif not best.led_by:
            doubts.append(("MEDIUM", "No change was found that says why the error began."))
    elif best.repeats:
        doubts.append(("MEDIUM", "It was confirmed for an earlier incident, not for this one."))
    elif not mode:
        doubts.append(
            ("MEDIUM", f"The {best.author} proposed it; rules only checked its citations.")
        )
    elif mode.at_most != "HIGH":
        doubts.append((mode.at_most, "The evidence shows what failed, but does not prove why."))
    if row.precursors:
        doubts.append(
            ("MEDIUM", f"{listed(row.precursors)} came first, and may show a deeper cause.")
        )
    if row.unconfirmed:
        doubts.append(("MEDIUM", f"It is not confirmed. Wanted: {row.unconfirmed}."))
    explained = {id_ for h in hypotheses if h in causes or h.effect_of for id_ in h.explains}
    left = [s for s in symptoms if s.author != "model" and s.id not in explained]
    # One reading that leaves other trouble unexplained may itself be only an effect.
    alone = len(row.supporting) < 2 and any(symptom.severity != "LOW" for symptom in left)
    if alone or len({*row.supporting, *row.explained}) < 2:
        doubts.append(("MEDIUM", "It rests on a single piece of evidence."))
    for rival in hypotheses[1:]:
        theirs = rows[rival.id]
        if (
            rival.status == "SUPPORTED"
            and rival.cause in catalog.modes
            and best.support_score - rival.support_score <= CLOSE
            and covers(theirs, row)
            and covers(row, theirs)
        ):
            doubts.append(
                ("MEDIUM", f"The evidence cannot tell it from {rival.id}: {rival.description}")
            )
    if tied := [h.id for h in others if best.support_score - h.support_score <= CLOSE]:
        doubts.append(
            ("MEDIUM", f"{', '.join(tied)} is also present, and may be what set off the alert.")
        )
    drives = [h for h in causes if h.entity.kind == "drive" and h.entity.node == best.entity.node]
    if best in drives and (beside := [h.id for h in drives if h.entity != best.entity]):
        shared = "so the fault may lie in what the drives share"
        doubts.append(("MEDIUM", f"{listed(beside)} is on the same host, {shared}."))
    for symptom in left:
        if symptom.severity == "HIGH":
            doubts.append(("MEDIUM", f"It does not explain {symptom.id}: {symptom.description}."))
    if failed := [gap.name for gap in coverage.gaps if gap.status == "failed"]:
        doubts.append(("MEDIUM", f"No evidence came from {' or '.join(failed)}."))
    return doubts
