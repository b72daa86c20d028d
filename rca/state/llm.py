"""What each node asked of the model, and what the model pointed to and asked for."""

from rca.state.base import Model


class Quote(Model):
    """Words that the model pointed to, and that code found verbatim in the evidence."""

    evidence_id: str
    text: str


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
