"""The declaration of a node, from which the workflow, its labels and the docs all come."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from rca.state import Model

In = TypeVar("In", bound=Model)
Out = TypeVar("Out", bound=Model)


@dataclass(frozen=True)
class Node(Generic[In, Out]):
    number: str
    name: str
    kind: Literal["collector", "transform", "agent", "retrieval", "router"]
    reads: type[In]  # its fields are named as in the state
    writes: type[Out]
    timeout: float = 20  # seconds for one attempt
    retries: int = 2

    @property
    def label(self) -> str:
        return f"{self.number} {self.name}"

    @property
    def activity(self) -> str:
        """Histories record this name, so it does not change."""
        return self.name.lower().replace(" ", "_")
