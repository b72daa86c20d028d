"""A cause as the model states it, and the checks that it must pass to become a hypothesis."""

from typing import Annotated

from rca.llm.briefing import Briefing
from rca.llm.checks import entities_in, holds_name, hosts_in, unfounded, verified
from rca.llm.evidence_text import observation
from rca.llm.replies import LOWER, UPPER, Ids, Name, Quoted, Sentence, Shape, at_most
from rca.reason.citations import concerns, names, on_path
from rca.reason.observations import source
from rca.reason.proposed import row_for
from rca.state import Entity, Hypothesis, Layer, Level
from rca.text.commands import holds_command


class Proposal(Shape):
    quotes: Annotated[list[Quoted], *at_most(4)]  # first, so that the cause is drawn from them
    entity: Name
    description: Sentence
    layer: Annotated[Layer, LOWER]
    explains: Ids = []
    documents: Ids = []
    likelihood: Annotated[Level, UPPER]


class Rejected(Exception):
    """The message tells the model what to mend."""


def checked(briefing: Briefing, proposal: Proposal, facts: list[str]) -> Hypothesis:
    """`facts` are the lines that the model was given."""
    case, text = briefing.case, proposal.description.replace("`", "")
    quotes = [quote for said in proposal.quotes if (quote := verified(briefing, said))]
    quoted = briefing.items(quote.evidence_id for quote in quotes)
    if not quotes:
        raise Rejected("no quote is in its line word for word, and free of commands")
    entity = briefing.resolve(proposal.entity, quoted)
    if not entity or not on_path(case, entity.key):
        raise Rejected(
            f"{proposal.entity} is not an entity on the path from the target: give the one on"
            " which the cause acts"
        )
    if not any(concerns(case, item, entity) for item in quoted):
        raise Rejected(f"no quoted line is about {entity.label}")
    _check_words(briefing, text, entity, facts)
    hypothesis = Hypothesis(
        description=text if names(text, entity) else f"{entity.label}: {text}",
        layer=proposal.layer,
        entity=entity,
        initial_confidence=proposal.likelihood,
        author="model",
        path=case.path_to(entity.key),
        led_by=[item.id for item in quoted if item.change],
        cited_for=[*(item.id for item in quoted), *proposal.explains],
        quotes=quotes,
        documents=proposal.documents,
        search_phrases=[text],
    )
    row = row_for(case, hypothesis)
    counted = {*row.supporting, *row.explained}
    hypothesis.cited_for = [id_ for id_ in dict.fromkeys(hypothesis.cited_for) if id_ in counted]
    # A line said again is an observation, however sure the model is of it.
    if any(_bare(text) in _bare(line) for line in facts):
        hypothesis.initial_confidence = "LOW"
    return hypothesis


def _check_words(briefing: Briefing, text: str, entity: Entity, facts: list[str]) -> None:
    if holds_command(text):
        raise Rejected("the description holds a command; say it in plain words")
    if strange := unfounded(briefing.case, text, facts):
        raise Rejected(f"the evidence does not have {', '.join(strange)}")
    if far := [*_off_the_path(briefing, text, entity), *_on_one_logs_word(briefing, text)]:
        raise Rejected(
            f"leave {', '.join(far)} out of the description: only a log ties it to the target"
        )


def _off_the_path(briefing: Briefing, text: str, blamed: Entity) -> list[str]:
    """What acts on the blamed entity may be named too: its callers, and the pods on a node."""
    case, graph = briefing.case, briefing.case.graph
    near = graph.neighbours(blamed.key).union(*map(graph.neighbours, graph.workloads(blamed.key)))
    near |= {own for key in near if key.startswith("workload/") for own in graph.own(key)}
    named = entities_in(case, text)
    allowed = {e.name for e in named if e.key in near or on_path(case, e.key)}
    logged = "\n".join(item.raw for item in briefing.ranked if item.type == "log")
    return [
        name
        for name in dict.fromkeys(e.name for e in named if e.kind != "namespace")
        # A plain word, such as `worker`, is taken for a name only if a log could have supplied it.
        if name not in allowed and (not name.isalpha() or holds_name(logged, name))
    ]


def _on_one_logs_word(briefing: Briefing, text: str) -> list[str]:
    """A line can accuse a machine that the graph has never heard of."""
    lone = []
    for host in hosts_in(text):
        telling = [i for i in briefing.ranked if holds_name(f"{i.entity} {observation(i)}", host)]
        one_log = len(set(map(source, telling))) == 1 and telling[0].type == "log"
        known = briefing.case.graph.find(host)
        if one_log and not (known and on_path(briefing.case, known.key)):
            lone.append(host)
    return lone


def _bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
