"""A run's symptoms, measured again."""

from typing import Literal

from pydantic import AwareDatetime

from rca.state.base import Model
from rca.state.incident import Environment, Incident, Target

# Histories record these names, so they do not change.
WORKFLOW, MEASURE, LATEST = "recheck", "measure_again", "latest"

Outcome = Literal["gone", "better", "same", "worse", "new", "unknown"]


class Sign(Model):
    """An evidence item, reduced to what finds it again and what can be compared."""

    type: Literal["event", "log", "metric"]
    source: str = ""
    signal: str = ""
    name: str = ""
    subject: str = ""
    owner: str = ""  # the subject, or for a pod its workload: a fix replaces pods
    namespace: str = ""
    summary: str = ""
    present: bool = True  # detection takes it to be wrong at this time
    serious: bool = True  # by itself it shows that something is wrong
    value: float | None = None  # a metric's level, or how many such lines there are in a minute
    usual: float | None = None
    unit: str = ""
    last_seen: AwareDatetime | None = None


class Watched(Model):
    id: str
    description: str
    signs: list[Sign]


class RecheckRequest(Model):
    incident: Incident
    environment: Environment
    target: Target
    symptoms: list[Watched]
    known: list[str] = []  # `signal owner` of everything that was wrong then, symptom or not
    watch: float = 0  # seconds to go on measuring for; 0 measures once
    hold: float = 0  # seconds for which a recovery must last


class Measured(Model):
    """What the sources show now, on the entities that had the symptoms."""

    time: AwareDatetime
    signs: list[Sign]
    read: dict[str, list[str]]  # for each type of evidence, the namespaces that there was data on
    gaps: dict[str, str] = {}  # why a source did not answer in full
    idle: list[str] = []  # workloads with no ready pod, whose silence proves nothing


class SymptomCheck(Model):
    symptom_id: str = ""  # empty for a new one
    description: str
    outcome: Outcome
    before: str
    after: str


class Recheck(Model):
    time: AwareDatetime
    verdict: Literal["recovered", "still_failing", "unknown"]
    symptoms: list[SymptomCheck] = []
    clear_since: AwareDatetime | None = None  # under `--watch`, every look since has been clear
    detail: str = ""  # why it is unknown
