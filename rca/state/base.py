"""What every model of the state shares."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Literal

from pydantic import BaseModel, ConfigDict

Level = Literal["HIGH", "MEDIUM", "LOW"]

# Deepest first: a fault at one layer shows at the layers after it.
Layer = Literal[
    "hardware", "os", "network", "storage", "kubernetes", "configuration", "application", "service"
]


class Model(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True, defer_build=True)


def fresh_ids(prefix: str, taken: Iterable[str] = ()) -> Iterator[str]:
    """`EV-001`, `EV-002` and so on, passing over the ids already in use."""
    used = set(taken)
    return (name for n in count(1) if (name := f"{prefix}-{n:03d}") not in used)
