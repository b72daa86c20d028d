"""Node 05: the symptoms in the order in which they began."""

from datetime import timedelta

from rca.state import Evidence, Incident, Symptom, TimelineEntry

MOST_MINOR = 6


def build_timeline(
    incident: Incident, symptoms: list[Symptom], evidence: list[Evidence]
) -> list[TimelineEntry]:
    by_id = {item.id: item for item in evidence}
    minor = [symptom for symptom in symptoms if symptom.severity == "LOW"]
    entries = []
    for symptom in symptoms:
        cited = (by_id[id_] for id_ in symptom.evidence_ids if id_ in by_id)
        onsets = [(item.timestamp, item.lag, item.id) for item in cited if item.timestamp]
        if onsets and symptom not in minor[MOST_MINOR:]:
            seen, lag, first = min(onsets)
            entries.append(
                TimelineEntry(
                    timestamp=seen,
                    earliest=seen - timedelta(seconds=lag) if lag else None,
                    event=symptom.description,
                    evidence_ids=[first],
                    symptom_id=symptom.id,
                )
            )
    if incident.timestamp:
        event = f"Alert: {incident.alert_name}" if incident.alert_name else "Incident reported"
        entries.append(TimelineEntry(timestamp=incident.timestamp, event=event))
    return sorted(entries, key=lambda entry: entry.timestamp)
