"""The sentence of a cause: what is wrong, the error in its own words, and the change behind it."""

from rca.reason.case import Case
from rca.state import Evidence
from rca.text.lines import clipped

LONGEST = 480  # characters; a page or a chat message shows it whole
_SHORTEST_QUOTE = 60


def sentence(statement: str, errors: list[Evidence], changes: list[Evidence], case: Case) -> str:
    """`errors` are the most telling first. One that adds nothing to the first is left out."""
    change = clipped(" and ".join(item.facts["change"] for item in changes), 170)
    after = (
        f" It began after {change}."
        if change and changes[0].facts["change"] not in statement
        else ""
    )
    said = statement.rstrip(".")
    server = case.graph.entities.get(case.graph.owner(errors[0].accuses)) if errors else None
    if server and server.kind == "workload" and server.name not in f"{said} {errors[0].error}":
        after = f" The error is about {server.label}.{after}"
    room = LONGEST - len(said) - len(after) - 5
    if errors and room >= _SHORTEST_QUOTE:
        said += f": “{clipped(errors[0].error, room)}”"
    said += "."
    for item in errors[1:]:
        writer = case.graph.entities.get(case.graph.owner(item.writer))
        if (
            writer
            and item.accuses
            and item.facts.get("error_kind") != errors[0].facts.get("error_kind")
        ):
            room = LONGEST - len(said) - len(after) - len(writer.name) - 12
            if room >= _SHORTEST_QUOTE:
                said += f" {writer.name} sees “{clipped(item.error, room)}”."
            break
    return said + after
