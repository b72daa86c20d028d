"""What Temporal's UI says about a run, in Markdown."""

from rca.runs.request import as_code
from rca.state import State


def details(state: State) -> str:
    run = state.workflow
    if run.failure:
        lines = [f"**Failed** at {run.failure.node}: {as_code(run.failure.error)}"]
    elif run.status == "completed":
        lines = [
            f"**Verdict:** {state.rca.verdict.replace('_', ' ')}, after {run.iteration} round(s)",
            f"**Root cause:** {as_code(state.rca.root_cause)}",
            f"**Confidence:** {state.confidence.level}",
        ]
    else:
        lines = [f"**{run.status.capitalize()}** at {run.node}, round {run.iteration or 1}"]

    if state.hypotheses:
        first = state.hypotheses[0]
        lines.append(f"**Leading hypothesis** ({first.status}): {as_code(first.description)}")
        if first.missing_evidence:
            lines.append(f"**Missing:** {as_code('; '.join(first.missing_evidence))}")
    lines.append(f"**Found:** {len(state.evidence)} evidence items, {len(state.symptoms)} symptoms")
    return "\n".join(f"- {line}" for line in lines)
