"""What a reader must know about the run itself before trusting its result."""

from rca.report.text import sentence
from rca.state import State
from rca.units import counted

AUTHORS = {"model": "from the model", "runbook": "from a runbook"}
MODEL_COMMAND = "The model wrote this command. Read it before you run it."
OVERRULED = "What follows is how the investigation reasoned. The confirmed cause replaces it."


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
    for error in dict.fromkeys(use.error for use in state.llm.nodes if use.error):
        # The reason comes first: a terminal cuts the end of a long line.
        nodes = dict.fromkeys(use.node for use in state.llm.nodes if use.error == error)
        found.append(f"{sentence(error)} Ran without the model: {', '.join(nodes)}")
    return [sentence(text) for text in found]


def remarks(state: State) -> list[str]:
    """Assumptions that were made, and what the checks took from the model's part."""
    found = list(state.coverage.notes)
    if dropped := sum(use.dropped_claims for use in state.llm.nodes):
        found.append(f"Dropped {counted(dropped, 'claim')} of the model's for failing the checks")
    return [sentence(text) for text in found]
