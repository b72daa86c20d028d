"""What identifies an incident, so that a later one can be told to repeat it."""

import re
from collections.abc import Sequence
from hashlib import sha256
from itertools import chain
from typing import NamedTuple

from rca.catalog import Catalog
from rca.knowledge.search.matching import words
from rca.knowledge.search.queries import own_words, places
from rca.kube.pod_names import without_suffix
from rca.state import Evidence, Passage

_ERROR = "error-"
_QUOTED_LINE = re.compile(r"^- (?P<writer>\S+): `(?P<line>\S+ .*)", re.MULTILINE)


class Repeat(NamedTuple):
    deciding: list[Evidence]  # what shows the deciding sign, on the same entities as last time
    evidence: list[Evidence]  # all that is back, wherever it is


def sign(catalog: Catalog, item: Evidence) -> str:
    """A digest of its error; for other evidence, its signal or a digest of its words."""
    return _ERROR + _digest(item, item.error) if is_error(catalog, item) else _plain_sign(item)


def is_error(catalog: Catalog, item: Evidence) -> bool:
    """Not "Back-off restarting failed container", which every crash has."""
    return bool(item.error) and (item.type == "log" or not catalog.is_symptom(item))


def repeat_of(catalog: Catalog, past: Passage, seen: Sequence[Evidence]) -> Repeat:
    """How the evidence repeats a confirmed incident; empty if it does not.

    The deciding sign must be back. Where either incident has errors they must share one, for all
    crashes look alike but for their errors. Where neither has, they must share most of their signs.
    """
    errors = [item for item in seen if is_error(catalog, item)]
    recorded, entities = _record(catalog, past, errors)
    shown = {item.id: {sign(catalog, item), _plain_sign(item)} for item in seen}
    first = [item for item in seen if recorded[0] in shown[item.id]]
    again = first + [i for i in seen if i not in first and shown[i.id].intersection(recorded)]
    had = {one for one in recorded if one.startswith(_ERROR)}
    if had or any(map(catalog.alarming, errors)):
        alike = any(sign(catalog, item) in had for item in errors)
    else:
        now = {sign(catalog, item) for item in seen if catalog.alarming(item)}
        shared = set(recorded).intersection(chain.from_iterable(shown.values()))
        alike = len(shared) >= max(0.6 * len(recorded), 0.5 * len(now))
    if not (first and alike):
        return Repeat([], [])
    return Repeat([item for item in first if set(entities).intersection(places([item]))], again)


def _record(catalog: Catalog, past: Passage, errors: list[Evidence]) -> tuple[list[str], list[str]]:
    """Its signs and its entities. A record that lists no entities is known by its first quote."""
    if past.entities or not (quote := _QUOTED_LINE.search(past.content)):
        return past.signals, past.entities
    line = set(words(quote["line"]))
    quoted = [item for item in errors if (said := words(item.error)) and line.issuperset(said)]
    signs = [sign(catalog, item) for item in quoted[:1]]
    return signs + past.signals, [without_suffix(quote["writer"])]


def _plain_sign(item: Evidence) -> str:
    return item.signal or f"text-{_digest(item, own_words(item))}"


def _digest(item: Evidence, text: str) -> str:
    """Of the words, less those that say where they were seen."""
    place = words(f"{item.subject} {item.observer}")
    said = " ".join(word for word in words(text) if word not in place)
    return sha256(said.encode()).hexdigest()[:10]
