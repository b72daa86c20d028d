"""The metadata filter, reduced to one form that each backend can apply."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rca.knowledge.index.chunk import Labels
from rca.state import MetadataFilter


class Rule(NamedTuple):
    """A document that states `field` must state one of `allowed`."""

    field: str
    allowed: list[str]
    product: str = ""  # when set, the rule binds only that product's documents

    def passes(self, labels: Labels) -> bool:
        stated = getattr(labels, self.field)
        bound = stated and (not self.product or self.product in labels.product)
        return not bound or not set(stated).isdisjoint(self.allowed)


def rules(only: MetadataFilter) -> list[Rule]:
    fields = ("product", "component", "document_type")
    return [
        *(Rule(f, label_words(getattr(only, f))) for f in fields if getattr(only, f)),
        *(Rule("version", releases([v]), product) for product, v in only.version.items()),
    ]


def label_words(values: Iterable[str]) -> list[str]:
    """`MinIO AIStor` is found by either word, in any case."""
    return sorted({word for value in values for word in re.findall(r"[^\W_]+", value.casefold())})


def releases(values: Iterable[str]) -> list[str]:
    """`v1.33.2` and `1.33.x` are both release 1.33. `any` and `1.30+` bind to no one release."""
    named = [name.strip().casefold() for value in values for name in value.split(",")]
    if any(re.search(r"^(?:any|all|\*|)$|[<>~]|\+$|^v?\d+\.\d+ ?- ?v?\d+\.\d", n) for n in named):
        return []
    return sorted({m[1] if (m := re.match(r"v?(\d+\.\d+)", n)) else n for n in named})
