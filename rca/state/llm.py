"""What each node asked of the model, and what the model pointed to and asked for."""

from typing import TYPE_CHECKING, Literal

from pydantic import AwareDatetime

from rca.state.base import Model
from rca.state.evidence import Evidence
from rca.state.rag import Passage
from rca.state.topology import Entity

if TYPE_CHECKING:
    from rca.state.state import State

LookupKind = Literal["object", "log", "series", "changes", "runbooks"]

LOOKED_UP = "lookup: "  # how the `origin` of the evidence that a lookup brought begins


class Quote(Model):
    """Words that the model pointed to, and that code found verbatim in the evidence."""

    evidence_id: str
    text: str


class Lookup(Model):
    """A choice from the fixed menu of things that code can fetch for the model."""

    kind: LookupKind
    name: str  # `Kind/name`, a pod or workload, a metric, or the words to search for
    namespace: str = ""
    phrase: str = ""  # keeps only the fields, lines or series that hold it
    around: AwareDatetime | None = None  # for a log
    brief: bool = False  # code chose it for the first briefing, which has little room
    outcome: str = ""  # empty until it has been run
    found: list[str] = []  # ids of evidence or passages

    @property
    def label(self) -> str:
        place = self.namespace and f"in {self.namespace}"
        when = f"around {self.around:%H:%M:%S}" if self.around else ""
        parts = (self.kind, self.name, place, self.phrase and f"with “{self.phrase}”", when)
        return " ".join(filter(None, parts))


class Answers(Model):
    lookups: list[Lookup] = []  # each with its outcome
    evidence: list[Evidence] = []
    entities: list[Entity] = []  # those that the evidence is about, and the topology lacks
    passages: list[Passage] = []

    def add_to(self, state: "State") -> None:
        lists = {"event": state.events, "log": state.logs, "metric": state.metrics}
        for item in self.evidence:
            lists[item.type].append(item)
        state.topology.entities += self.entities
        state.rag.targeted_results += self.passages
        state.llm.lookups = [*(run for run in state.llm.lookups if run.outcome), *self.lookups]


class NodeUse(Model):
    node: str
    model: str
    calls: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0
    seconds: float = 0
    dropped_claims: int = 0
    cut: int = 0  # items left out of the prompt to fit its budget
    error: str = ""  # why the node ran without the model
    estimated: bool = False  # the server reported no token counts
    about: str = ""  # digest of the evidence asked about: a later round asks only if it differs


class LlmUse(Model):
    nodes: list[NodeUse] = []
    unavailable: str = ""  # a bad key or a dead endpoint: later nodes do not try again
    hosts: list[str] = []  # learned from text, for masking: a later node may see only the name
    lookups: list[Lookup] = []

    @property
    def pending(self) -> list[Lookup]:
        return [lookup for lookup in self.lookups if not lookup.outcome]


def ids_in_use(state: "State") -> list[str]:
    """Those that a lookup must not give to what it finds."""
    passages = state.rag.initial_results + state.rag.targeted_results
    return [item.id for item in state.evidence] + [passage.id for passage in passages]
