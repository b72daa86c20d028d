"""The node that fetches what the model asks for. It runs only when there is a model."""

from rca.state import Options, Topology
from rca.state.llm import Answers, Lookup
from workflows.nodes.collectors import InputIn, Stated
from workflows.nodes.node import Node


class LookupIn(InputIn, Stated):
    options: Options
    topology: Topology
    lookups: list[Lookup]
    taken: list[str]  # the ids of the evidence and passages so far


# Before the first round it fetches the objects that code has chosen for the briefing.
BRIEF = Node("04b", "Lookups", "collector", LookupIn, Answers, timeout=1800)
LOOKUP = Node("14c", "Lookups", "collector", LookupIn, Answers, timeout=1800)
