"""A question put to files and snapshots, in place of the target and time that they hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from rca.errors import InputError
from rca.state import Model, Target
from rca.state.document import Document

M = TypeVar("M", bound=Model)

_ABOUT = re.compile(r"(?P<place>[\w.-]+)(?:/(?:(?P<kind>[a-z.]+)/)?(?P<name>[\w.:-]+))?/?")
_NODE = ("node", "nodes", "no")
_POD = ("pod", "pods", "po")


def target_of(about: str) -> Target:
    """`NAMESPACE`, `NAMESPACE/NAME` or `node/NAME`. A name may have its kind: `deploy/api`."""
    if not (said := _ABOUT.fullmatch(about.strip().lower())):
        raise InputError(f"--about {about}: write NAMESPACE, NAMESPACE/NAME or node/NAME")
    place, name = said["place"], said["name"] or ""
    if place in _NODE and name:
        return Target(node=name)
    if said["kind"] in _POD:
        return Target(namespace=place, pod=name)
    return Target(namespace=place, service=name)


@dataclass(frozen=True)
class Question:
    about: Target | None = None
    at: datetime | None = None
    words: Document | None = None  # what the user typed

    def put_to(self, document: Document) -> Document:
        if self.about:
            # Blank fields of the target are filled from these, which are about the old one.
            incident = document.incident.model_copy(update={"labels": {}, "description": ""})
            document = document.model_copy(update={"incident": incident})
        if self.words:
            document = joined([self.words, document])
        if self.about:
            document.target = self.about
        if self.at:
            document.incident.timestamp = self.at
        return document


NO_QUESTION = Question()


def joined(documents: Sequence[Document]) -> Document:
    """One document with the evidence of all. Each field is taken from the first that states it."""
    whole = Document()
    for document in documents:
        said = (whole.incident.description, document.incident.description)
        whole.incident = _filled(whole.incident, document.incident)
        whole.incident.description = "\n".join(dict.fromkeys(filter(None, said)))
        whole.environment = _filled(whole.environment, document.environment)
        if whole.target.namespace in ("", document.target.namespace):
            whole.target = _filled(whole.target, document.target)
        taken = {item.id for item in whole.evidence}
        for kind in ("events", "logs", "metrics"):
            getattr(whole, kind).extend(
                item.model_copy(update={"id": ""}) if item.id in taken else item
                for item in getattr(document, kind)
            )
        whole.notes += [note for note in document.notes if note not in whole.notes]
    return whole


def _filled(model: M, other: M) -> M:
    return other.model_copy(update={name: value for name, value in model if value})
