"""How the model chooses from the menu of lookups, and how it is shown what they brought."""

from datetime import UTC, datetime, time, timedelta
from typing import Annotated

from rca.llm.briefing import Briefing, was_looked_up
from rca.llm.question import Section, prompt
from rca.llm.replies import LOWER, Name, Shape
from rca.llm.text import clip
from rca.reason.citations import on_path
from rca.reason.observations import alarming
from rca.state import Passage
from rca.state.llm import Lookup, LookupKind

MOST_AT_ONCE = 4
MOST_BRIEFED = 3  # objects whose fields the model is given unasked


class EvidenceRequest(Shape):
    kind: Annotated[LookupKind, LOWER]
    name: Name
    namespace: Name = ""
    phrase: Name = ""
    around: Name = ""


def instructions(offered: bool) -> str:
    return prompt("menu") if offered else "- lookups: none. Nothing more can be fetched."


def chosen(
    requests: list[EvidenceRequest], earlier: list[Lookup], briefing: Briefing
) -> list[Lookup]:
    """Those that have not been run yet."""
    lookups = (
        Lookup(
            kind=request.kind,
            name=request.name.removeprefix(f"{request.namespace}/"),
            namespace=request.namespace,
            phrase=request.phrase,
            around=_moment(request.around, briefing.end),
        )
        for request in requests
        if request.name
    )
    done = {lookup.label for lookup in earlier if not lookup.brief}
    return list({new.label: new for new in lookups if new.label not in done}.values())


def objects_in_trouble(briefing: Briefing) -> list[Lookup]:
    """The workloads and Services on the path whose fields may explain what is wrong with them."""
    case, graph = briefing.case, briefing.case.graph
    keys = (
        key
        for item in briefing.ranked
        if alarming(case, item) and on_path(case, item.subject)
        for key in (item.subject, *graph.holders(item.subject))
        if key.startswith(("workload/", "service/"))
    )
    deepest_first = sorted(dict.fromkeys(keys), key=lambda key: -len(case.path_to(key)))
    entities = [graph.entities[key] for key in deepest_first[:MOST_BRIEFED]]
    return [
        Lookup(kind="object", name=f"{e.kind}/{e.name}", namespace=e.namespace, brief=True)
        for e in entities
    ]


def results(briefing: Briefing, lookups: list[Lookup], passages: list[Passage]) -> list[Section]:
    """The newest first, so that they are the last to be cut."""
    asked = [lookup for lookup in reversed(lookups) if not lookup.brief]
    found = [id_ for lookup in asked for id_ in lookup.found]
    lines = [f"{lookup.label}: {lookup.outcome}" for lookup in asked if not lookup.found]
    lines += map(briefing.line, briefing.items(found))
    lines += dict.fromkeys(passage_line(p) for p in passages if p.id in found)
    fields = [i for i in briefing.ranked if was_looked_up(i) and i.id not in found]
    return [
        Section("What you asked for", lines, share=0.45),
        briefing.section("Fields of objects", fields, share=0.1 if asked else 0.2),
    ]


def passage_line(passage: Passage, heading: str = "") -> str:
    shown = heading or clip(passage.section, 40)
    return f"{passage.id} | {shown} | {clip(passage.title, 80)}: {clip(passage.content, 360)}"


def _moment(clock: str, end: datetime | None) -> datetime | None:
    """The latest such time of day in the data. The briefing gives its times in UTC."""
    try:
        stated = time.fromisoformat(clock.removesuffix(" UTC").replace("T", " ").split(" ")[-1])
    except ValueError:
        return None
    if not end:
        return None
    moment = datetime.combine(end.astimezone(UTC), stated, UTC)
    return moment - timedelta(days=1) if moment > end + timedelta(hours=1) else moment
