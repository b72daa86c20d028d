"""Fields of API objects. Any of them may be absent or null."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from rca.state.raw import Object

_SCALAR = (str, int, float)


class Fields:
    """A part of an object, read by dotted paths. What is not there reads as empty."""

    __slots__ = ("data",)

    def __init__(self, data: Any) -> None:
        self.data: Object = data if isinstance(data, dict) else {}

    def __bool__(self) -> bool:
        return bool(self.data)

    def __getitem__(self, path: str) -> "Fields":
        return Fields(self.get(path))

    def get(self, path: str) -> Any:
        if "." not in path:
            return self.data.get(path)
        value: Any = self.data
        for key in path.split("."):
            if not isinstance(value, dict):
                return None
            value = value.get(key)
        return value

    def text(self, path: str) -> str:
        value = self.get(path) if "." in path else self.data.get(path)
        return str(value) if isinstance(value, _SCALAR) else ""

    def number(self, path: str, default: int = 0) -> int:
        value = self.get(path)
        return value if isinstance(value, int) else default

    def time(self, path: str) -> datetime | None:
        return _moment(self.text(path))

    def each(self, path: str) -> list["Fields"]:
        value = self.get(path)
        return [Fields(item) for item in value if item] if isinstance(value, list) else []

    def texts(self, path: str) -> list[str]:
        value = self.get(path)
        return [str(item) for item in value if item is not None] if isinstance(value, list) else []

    def table(self, path: str) -> dict[str, str]:
        return {str(k): "" if v is None else str(v) for k, v in self[path].data.items()}


@lru_cache(4096)
def _moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    # A container that never started has a zero time.
    return moment.replace(tzinfo=moment.tzinfo or UTC) if moment.year > 1970 else None


@lru_cache(4096)
def quantity(text: str) -> float:
    """`500m` or `1Gi` as a number; zero for anything else."""
    if not text:
        return 0
    # Imported here because it loads the whole API client, which most snapshots never need.
    from kubernetes.utils import parse_quantity

    try:
        value = float(parse_quantity(text))  # type: ignore[no-untyped-call]
    except (ValueError, ArithmeticError):
        return 0
    return value if math.isfinite(value) else 0


def amount(resource: str, value: float) -> str:
    """A quantity as a manifest would give it."""
    if resource.endswith(("memory", "storage")):
        return f"{value / 2**30:.3g}Gi" if value >= 2**30 else f"{value / 2**20:.0f}Mi"
    return f"{value:g}"


def pairs(labels: Mapping[str, str]) -> str:
    return ",".join(f"{key}={value}" for key, value in sorted(labels.items()))


def meets(requirement: Fields, labels: Mapping[str, str]) -> bool:
    value, values = labels.get(requirement.text("key")), requirement.texts("values")
    match requirement.text("operator"):
        case "In":
            return value in values
        case "NotIn":
            return value not in values
        case "Exists":
            return value is not None
        case "DoesNotExist":
            return value is None
        case "Gt":
            return value is not None and all(quantity(value) > quantity(v) for v in values)
        case _:
            return value is not None and all(quantity(value) < quantity(v) for v in values)


def selects(selector: Fields, labels: Mapping[str, str]) -> bool:
    """Whether a label selector matches. An empty one matches everything."""
    return selector.table("matchLabels").items() <= labels.items() and all(
        meets(requirement, labels) for requirement in selector.each("matchExpressions")
    )


def spell(selector: Fields) -> str:
    """A label selector or node selector term in kubectl's words."""
    expressions = (
        f"{e.text('key')} {e.text('operator')} {','.join(e.texts('values'))}".strip().replace(
            " In ", "="
        )
        for e in (*selector.each("matchExpressions"), *selector.each("matchFields"))
    )
    return " and ".join(filter(None, (pairs(selector.table("matchLabels")), *expressions)))
