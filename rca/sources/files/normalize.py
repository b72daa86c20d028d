"""Node 02's rules: tidy what was stated, and fill blanks from the labels and the description."""

import re

from rca.sources.files.alerts import Alert
from rca.state import Environment, Incident, Target

_NAME = r"[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?"
_END = r"(?![a-zA-Z0-9_-])"
_KINDS = {
    "pod": "pod|파드",
    "node": "node|host|노드|호스트",
    "namespace": "namespace|네임스페이스",
    "service": "service|deployment|statefulset|daemonset|서비스",
}
_MENTIONS = {
    field: (
        re.compile(
            rf"(?<![\w/-])(?i:{words})(?P<mark>[=/]|:? [\"'`]|: | )"
            rf"(?:(?P<namespace>{_NAME})/)?(?P<name>{_NAME}){_END}"
        ),
        re.compile(rf"(?<![\w./-])(?P<name>{_NAME})[\"'`]? (?i:{words})(?![a-z])"),
    )
    for field, words in _KINDS.items()
}
# A plain word counts as a namespace only where the sentence leaves no doubt.
_NAMESPACE = re.compile(
    rf"(?:\b[Ii]n namespace| -n) (?P<a>{_NAME}){_END}|\b[Ii]n (?:the )?(?P<b>{_NAME}) namespace\b"
    rf"|(?<![\w./-])(?P<c>{_NAME}) 네임스페이스"
)
_NOT_NAMES = {"the", "this", "that", "same", "a", "one", "our", "my", "every", "each", "another"}
_DRIVE = re.compile(r"(?i:drive|disk|드라이브|디스크):? [\"'`]?(/[\w./-]{0,200}\w)", re.ASCII)
_MAX_READ = 10_000  # characters of a description that are searched


def normalize(
    incident: Incident, environment: Environment, target: Target
) -> tuple[Incident, Environment, Target]:
    """Nothing that was stated is replaced, and nothing is guessed."""
    severity = incident.severity
    severity = severity.upper() if re.fullmatch(r"(?i)(p|sev-?)\d", severity) else severity.lower()
    incident = incident.model_copy(update={"severity": severity, "status": incident.status.lower()})

    stated = {field: value for field, value in target if value}
    for field in ("pod", "service"):
        if match := re.fullmatch(rf"({_NAME})/({_NAME})", stated.get(field, "")):
            stated[field] = match[2]
            if not re.fullmatch(f"(?:{_KINDS[field]}|svc|deploy|sts)s?", match[1]):
                stated.setdefault("namespace", match[1])
    found = _from_description(incident.description[:_MAX_READ])
    if incident.labels:
        labelled = Alert(labels=incident.labels)
        found |= {field: value for field, value in labelled.target if value}
        blanks = {f: v for f, v in labelled.environment if v and not getattr(environment, f)}
        environment = environment.model_copy(update=blanks)
    return incident, environment, Target.model_validate(found | stated)


def _from_description(text: str) -> dict[str, str]:
    """The entities that the text names. Where it names two of a kind, neither is the target."""
    named: dict[str, set[str]] = {field: set() for field in _KINDS}
    for field, (after_kind, before_kind) in _MENTIONS.items():
        for match in after_kind.finditer(text):
            if match["mark"].strip(": ") or _is_no_word(match[0].split()[-1].replace("/", "-")):
                named[field].add(match["name"])
                named["namespace"].update(filter(None, [match["namespace"]]))
        if not named[field]:
            named[field].update(filter(_is_no_word, before_kind.findall(text)))
    named["namespace"] |= {m[m.lastgroup or 0] for m in _NAMESPACE.finditer(text)} - _NOT_NAMES
    named["drive"] = set(_DRIVE.findall(text))
    return {field: names.pop() for field, names in named.items() if len(names) == 1}


def _is_no_word(name: str) -> bool:
    """`minio-2` can only be a name; in "pod keeps crashing" and "a 4-node cluster" none is."""
    return name[0].isalpha() and (any(c.isdigit() for c in name) or name.count("-") > 1)
