"""What both backends provide."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeAlias

from rca.errors import RcaError
from rca.knowledge.index.chunk import Chunk
from rca.knowledge.index.filters import Rule
from rca.state import Model

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"  # one row of length 1 for each text
Encode: TypeAlias = Callable[[Sequence[str]], Vectors]

FORMAT = 1
RELATED_WEIGHT = 0.5  # of another word for a term, beside the term itself


class NoIndex(RcaError):
    def __init__(self, where: str) -> None:
        super().__init__(f"there is no index at {where}; `rca index PATH` makes one")


class Manifest(Model):
    format: int = FORMAT
    model: str = ""
    # The model's vector for a fixed sentence. It tells models apart where their names cannot: an
    # endpoint may serve another under the same name. Empty in an index with no vectors.
    fingerprint: list[float] = []
    documents: int = 0
    generation: str = ""  # differs each time that the index is written

    def readable(self, where: str) -> "Manifest":
        if self.format > FORMAT:
            raise RcaError(f"{where} was written by a later release; upgrade rca-agent")
        return self


class Query(NamedTuple):
    terms: list[str]
    vector: "Vectors | None"
    related: list[str]  # other words for the terms

    def comparable(self, index: Manifest) -> bool:
        """Not if the index has just been made again with a model of another size."""
        return self.vector is not None and len(self.vector) == len(index.fingerprint)


class Ranking(NamedTuple):
    """One query's hits, as keys of chunks, each list best first."""

    keywords: list[str]
    vectors: list[str]
    verbatim: list[str]  # those that hold all of the query's terms, in order


class Rankings(NamedTuple):
    manifest: Manifest  # of the index that answered
    queries: list[Ranking]
    chunks: dict[str, Chunk]


class Draft(Protocol):
    """A copy of the index. Searches see none of its changes until it is published."""

    def remove(self, sources: Sequence[str]) -> None: ...

    def add(self, chunks: Sequence[Chunk], vectors: "Vectors | None") -> None: ...

    def publish(self, manifest: Manifest) -> None: ...


class Store(Protocol):
    name: str

    def manifest(self) -> Manifest | None:
        """None if there is no index."""

    def digests(self) -> dict[str, str]:
        """For each indexed file, the digest of what was read from it."""

    def chunks(self) -> Iterator[Chunk]: ...

    def draft(self, dimensions: int, empty: bool) -> AbstractContextManager[Draft]: ...

    def rank(self, queries: Sequence[Query], rules: list[Rule], depth: int) -> Rankings: ...
