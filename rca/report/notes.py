"""What a reader must know about the run itself before trusting its result."""

from rca.report.text import count, sentence
from rca.state import State

MODEL_COMMAND = "The model wrote this command. Read it before you run it."


def warnings(state: State) -> list[str]:
    """What went wrong with the investigation. Every format shows these beside the cause."""
    run, found = state.workflow, []
    if run.failure:
        found.append(f"Stopped at node {run.failure.node}: {run.failure.error}")
    elif run.status == "cancelled":
        found.append("The run was cancelled")
    for source in state.coverage.sources:
        if source.status != "ok":
            fate = "failed" if source.status == "failed" else "answered in part"
            found.append(": ".join(filter(None, (f"Source {source.name} {fate}", source.detail))))
    failed = [use for use in state.llm.nodes if use.error]
    if failed or state.llm.unavailable:
        nodes = ", ".join(dict.fromkeys(use.node for use in failed))
        reasons = [state.llm.unavailable] if state.llm.unavailable else [u.error for u in failed]
        where = f" at {nodes}" if nodes else ""
        found.append(f"Ran without the model{where}: {'; '.join(dict.fromkeys(reasons))}")
    return [sentence(text) for text in found]


def remarks(state: State) -> list[str]:
    """Assumptions that were made, and what the checks took from the model's part."""
    found = list(state.coverage.notes)
    if dropped := sum(use.dropped_claims for use in state.llm.nodes):
        found.append(f"Dropped {count(dropped, 'claim')} by the model that failed the checks")
    return [sentence(text) for text in found]
