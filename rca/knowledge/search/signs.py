"""What identifies an incident's symptoms, so that a later one can be told to be like it."""

from collections.abc import Sequence
from hashlib import sha256

from rca.catalog import Catalog
from rca.knowledge.search.matching import words
from rca.knowledge.search.queries import own_words
from rca.state import Evidence


def sign(item: Evidence) -> str:
    """Its signal, or else a digest of its words, less those that say where it was seen."""
    if item.signal:
        return item.signal
    place = words(f"{item.subject} {item.observer}")
    said = " ".join(word for word in words(own_words(item)) if word not in place)
    return f"text-{sha256(said.encode()).hexdigest()[:10]}"


def signs(catalog: Catalog, evidence: Sequence[Evidence]) -> list[str]:
    """Leaves out what is merely unusual, which varies from one incident to the next."""
    slight = {id_ for id_, signal in catalog.signals.items() if signal.severity == "LOW"}
    return list(dict.fromkeys(sign(item) for item in evidence if item.signal not in slight))


def recurring(catalog: Catalog, recorded: list[str], seen: Sequence[Evidence]) -> list[Evidence]:
    """The evidence that repeats a confirmed incident, that of its first sign first.

    That sign must be back, and each incident must share most of its signs with the other.
    """
    again = {sign(item) for item in seen}.intersection(recorded)
    enough = max(0.6 * len(recorded), 0.5 * len(signs(catalog, seen)))
    if not again or recorded[0] not in again or len(again) < enough:
        return []
    return sorted((i for i in seen if sign(i) in again), key=lambda i: recorded.index(sign(i)))
