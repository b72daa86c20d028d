"""Node 18: the verdict, and the sentences that state it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from rca.reason.ranking import causes_among
from rca.reason.sentence import LONGEST
from rca.reason.wording import listed
from rca.state import (
    CLUSTER,
    CausalStep,
    Change,
    Confidence,
    Coverage,
    Hypothesis,
    Impact,
    ImpactItem,
    Rca,
    State,
    Symptom,
    Topology,
    Verdict,
)
from rca.text.lines import clipped


def verdict_of(
    coverage: Coverage, symptoms: list[Symptom], hypotheses: list[Hypothesis]
) -> Verdict:
    if causes_among(hypotheses):
        return "identified"
    quiet = all(symptom.severity == "LOW" for symptom in symptoms)
    return (
        "no_fault_found" if quiet and coverage.on_target and not coverage.gaps else "inconclusive"
    )


def conclude(
    coverage: Coverage,
    symptoms: list[Symptom],
    hypotheses: list[Hypothesis],
    chain: list[CausalStep],
    impact: Impact,
    confidence: Confidence,
    topology: Topology,
    changes: Sequence[Change],
) -> Rca:
    verdict = verdict_of(coverage, symptoms, hypotheses)
    causes = causes_among(hypotheses)
    rca = Rca(
        verdict=verdict,
        hypothesis_ids=[cause.id for cause in causes],
        causal_chain=[step.id for step in chain],
        evidence=list(dict.fromkeys(id_ for cause in causes for id_ in cause.supporting_evidence)),
        documents=list(dict.fromkeys(id_ for cause in causes for id_ in cause.documents)),
        impact=impact.user_impact,
        confidence=confidence.level,
        missing_evidence=confidence.missing,
        ruled_out=[h.id for h in hypotheses if h.status == "CONTRADICTED"],
        recovered_at=recovery(symptoms),
        also_seen=[ImpactItem(**dict(sighting)) for sighting in topology.elsewhere],
    )
    if verdict == "identified":
        best, *others = causes
        effects = [s.cause.rstrip(".") + "." for s in chain if s.hypothesis_id == best.id][1:]
        also = [f"A separate fault: {other.description}" for other in others]
        rca.root_cause, rca.summary = best.description, " ".join(effects + also) or best.description
        if rca.recovered_at:
            # A crash loop's last try may come some time before the fix, which ends it all the same.
            fixes = (change.time for change in changes if change.role == "ended" and change.time)
            rca.recovered_at = max([rca.recovered_at, *fixes])
            rca.root_cause = _in_the_past(best.description, rca.recovered_at, changes)
    elif verdict == "no_fault_found":
        rca.root_cause = "No fault was found in the data that was read."
        rca.summary = "The target was measured at the time of the incident, and read as healthy."
    else:
        rca.root_cause, rca.summary = _undecided(coverage, symptoms, hypotheses)
        if suspect := _suspect(hypotheses):
            rca.evidence = suspect.supporting_evidence
    return rca


def recovery(symptoms: list[Symptom]) -> datetime | None:
    """When the last symptom ended, if the data shows that all of them have."""
    ends = [s.ended_at for s in symptoms if s.severity != "LOW" and s.author == "catalog"]
    return max(filter(None, ends)) if ends and all(ends) else None


def _in_the_past(cause: str, recovered_at: datetime, changes: Sequence[Change]) -> str:
    fix = next((change.summary for change in changes if change.role == "ended"), "")
    fix = "" if fix in cause else fix
    when = f"{recovered_at.astimezone(UTC):%H:%M:%S} UTC"
    over = f"It ended at {when}, after {clipped(fix, 120)}." if fix else f"It ended at {when}."
    cause = cause.replace(" has been failing since ", " had been failing since ")
    return f"{over} Until then: {clipped(cause, LONGEST - len(over))}"


def unfinished(state: State) -> Rca:
    """What can be said of a run that ended early. It never claims a cause."""
    failure = state.workflow.failure
    stopped = f"stopped at node {failure.node}: {failure.error}" if failure else "was cancelled"
    suspect = _suspect(state.hypotheses)
    lead = f" The leading hypothesis was {suspect.id}: {suspect.description}" if suspect else ""
    return Rca(
        root_cause="The cause is not known: the investigation did not finish.",
        summary=f"The investigation {stopped.rstrip('.')}.{lead}",
        evidence=suspect.supporting_evidence if suspect else [],
    )


def _suspect(hypotheses: list[Hypothesis]) -> Hypothesis | None:
    return next((h for h in hypotheses if h.status != "CONTRADICTED"), None)


def _undecided(
    coverage: Coverage, symptoms: list[Symptom], hypotheses: list[Hypothesis]
) -> tuple[str, str]:
    seen = [symptom.description for symptom in symptoms if symptom.severity != "LOW"]
    said = [f"Seen: {'; '.join(seen[:3])}."] if seen else []
    if coverage.gaps:
        said.append(f"Evidence is missing from {listed([gap.name for gap in coverage.gaps])}.")
    if not seen and not coverage.on_target:
        said.append("Nothing that was read measures the target at the time of the incident.")
        said += [f"Not checked: {line}." for line in coverage.not_checked[:1]]
    suspect = _suspect(hypotheses)
    named = suspect and suspect.entity != CLUSTER and suspect.entity
    where = f"; the most suspect is {named.kind} {named.label}" if named else ""
    if suspect and suspect.status == "PARTIALLY_SUPPORTED" and suspect.initial_confidence != "LOW":
        said.insert(0, suspect.description)
    return f"The cause is not known{where}.", " ".join(said)
