"""Something that a person or a controller changed."""

from typing import Literal

from pydantic import AwareDatetime

from rca.state.base import Model

# How a change stands to the fault: it came shortly before and on the path to it, it came after the
# fault had begun, or the symptoms stopped just after it.
Role = Literal["led_to", "followed", "ended", "unrelated"]


class Change(Model):
    time: AwareDatetime | None = None
    object: str  # `Deployment/api`
    namespace: str = ""
    action: Literal["created", "edited", "deleted", "restarted"] = "edited"
    field: str = ""  # `spec.template.spec.containers[0].image`; empty if created or deleted whole
    before: str | None = None  # None where it was absent, or is not known
    after: str | None = None
    who: str = ""  # the field manager, Helm, Argo CD, Flux or an autoscaler
    summary: str = ""  # a clause in the past tense: "the image of api was changed from a to b"
    affects: list[str] = []  # keys of the entities that it acts on
    rollback: bool = False  # it brought back an earlier revision
    undo: str = ""  # the command that takes it back
    undo_advice: str = ""  # a sentence, where no command can: "Revert the commit that ..."

    role: Role = "unrelated"
    evidence_id: str = ""
