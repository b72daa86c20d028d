"""An edit in plain words: a clause in the past tense that fits inside a longer sentence."""

import json
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any

from rca.detect.changes.edit import UNKNOWN, Edit
from rca.kube.fields import Fields, quantity
from rca.secrets import MASK
from rca.sources.history.differences import Difference, Item, Path, field_name, name_of
from rca.text.lines import shortened

LONGEST_VALUE = 400
LONGEST_IN_SUMMARY = 90
_MOST_LINES_COMPARED = 2000

_WORKLOADS = ("deployment", "statefulset", "daemonset")
RESTART = "kubectl.kubernetes.io/restartedAt"


def values(difference: Difference) -> tuple[str | None, str | None]:
    """Before and after as text. Of a file, only the lines that differ."""
    before, after = _text(difference.before), _text(difference.after)
    if before and after and "\n" in before + after:
        before, after = map("\n".join, _differing(before.splitlines(), after.splitlines()))
    return (
        None if before is None else shortened(before, LONGEST_VALUE),
        None if after is None else shortened(after, LONGEST_VALUE),
    )


def of_whole(edit: Edit, actor: str) -> str:
    """For an object that was created, deleted, or edited in fields that are not known."""
    subject = f"{edit.kind} {edit.resource.name}"
    if edit.action == "created" and edit.resource.kind in ("job", "node"):
        return f"{subject} ran" if edit.resource.kind == "job" else f"{subject} joined the cluster"
    return _clause(actor, edit.action, subject)


def of_field(edit: Edit, difference: Difference, actor: str) -> str:
    """`actor` is the clause's subject, such as "a Helm upgrade". Without one it is passive."""
    path, resource = difference.path, edit.resource
    owner = resource.name if resource.kind in _WORKLOADS else f"{edit.kind} {resource.name}"
    owner = f"node {resource.name}" if resource.kind == "node" else owner
    before, after = (_brief(value) for value in values(difference))
    piecewise = _is_words(difference.before) and _is_words(difference.after)
    if piecewise:
        before, after = (
            _brief(" ".join(w)) for w in _differing(difference.before, difference.after)
        )
    piecewise |= all("\n" in str(side) for side in (difference.before, difference.after))
    if path == ("spec", "replicas") and after:
        start = f"from {before} " if before else ""
        return _clause(actor, "scaled", owner, f"{start}to {after} replica{'s' * (after != '1')}")
    if path == ("spec", "unschedulable"):
        return _clause(actor, "cordoned" if difference.after else "uncordoned", owner)
    if path[-1] == RESTART and after:
        return _clause(actor, "restarted", owner)

    thing, owner = _thing(path), _part(edit, path) + owner
    if after is None:
        return _clause(actor, "removed", thing, f"from {owner}")
    if difference.before is None and isinstance(path[-1], Item):
        return _clause(actor, "added", _added(path, thing, after), f"to {owner}")
    where = f"{thing} {'in' if path[0] == 'data' or 'env' in path else 'of'} {owner}"
    if before == after or MASK in (before, after) or "checksum" in name_of(path[-1]):
        return _clause(actor, "changed", where)
    if difference.before is UNKNOWN and "\n" in str(difference.after).strip():
        return _clause(actor, "edited", where)
    if piecewise and not before:
        return _clause(actor, "added", f'"{after}"', f"to {where}")
    if piecewise and not after:
        return _clause(actor, "removed", f'"{before}"', f"from {where}")
    if before is None:
        return _clause(actor, "set", where, f"to {_quoted(after)}")
    return _clause(
        actor, _verb(path, before, after), where, f"from {_quoted(before)} to {_quoted(after)}"
    )


def _clause(actor: str, verb: str, subject: str, rest: str = "") -> str:
    start = f"{actor} {verb} {subject}" if actor else f"{subject} was {verb}"
    return f"{start} {rest}".strip()


def _verb(path: Path, before: str, after: str) -> str:
    is_amount = any(step in ("limits", "requests", "hard", "sizeLimit") for step in path)
    if is_amount and quantity(before) and quantity(after):
        return "lowered" if quantity(after) < quantity(before) else "raised"
    return "changed"


def _thing(path: Path) -> str:
    """The field as an engineer would name it."""
    names = [name_of(step) for step in path]
    for start in ("containers", "initContainers"):
        if start in names[:-2]:
            names = names[names.index(start) + 2 :]
    if names[:2] == ["spec", "template"]:
        names = names[3:] if names[2:3] == ["spec"] else names[2:]
    match names:
        case ["env", variable] | ["env", variable, "value"]:
            return variable
        case ["env", variable, "valueFrom", "secretKeyRef" | "configMapKeyRef" as source, part]:
            kind = "Secret" if source == "secretKeyRef" else "ConfigMap"
            return f"the {kind}{'' if part == 'name' else f' {part}'} for {variable}"
        case [*_, "resources", "limits" | "requests" as side, resource]:
            return f"the {'CPU' if resource == 'cpu' else resource} {side[:-1]}"
        case ["spec", "hard", resource]:
            return f"the limit on {resource}"
        case ["data" | "binaryData", key]:
            return key
        case ["containers" | "initContainers" | "volumes" | "webhooks" as group, name]:
            return f"{'init container' if group == 'initContainers' else group[:-1]} {name}"
        case ["volumes", name, *_, last]:
            return f"the {last} of volume {name}"
        case ["volumeMounts", mount, *inner]:
            return f"the {inner[-1]} of the mount at {mount}" if inner else f"the mount at {mount}"
        case ["spec", "taints", key, *_]:
            return f"the taint {key}"
        case ["metadata", "labels", "helm.sh/chart"]:
            return "the chart"
        case [*_, "lifecycle", hook, _, _]:
            return f"the {hook} hook"
        case ["metadata", "labels" | "annotations" as group, key]:
            return f"the {group[:-1]} {key}"
        case [*_, "ports", _, last] | [*_, "securityContext", last] | ["status", "nodeInfo", last]:
            return f"the {last}" if "securityContext" not in names else last
    return f"the {field_name(tuple(filter(None, names))).removeprefix('spec.')}"


def _part(edit: Edit, path: Path) -> str:
    """Which container, where a pod has several."""
    for group, item in pairwise(path[:-1]):
        if group == "initContainers":
            return f"init container {name_of(item)} of "
        if group == "containers" and len(edit.resource.each("spec.template.spec.containers")) > 1:
            return f"container {name_of(item)} of "
    return ""


def _added(path: Path, thing: str, value: str) -> str:
    plain = path[-2] == "env" and value != MASK and not value.startswith("{")
    return f"{thing}={_quoted(value)}" if plain else thing


def _text(value: Any) -> str | None:
    if value is None or value is UNKNOWN:
        return None
    if isinstance(value, dict) and value.keys() <= {"name", "value"} and "name" in value:
        return Fields(value).text("value")  # a variable
    if _is_words(value):
        return " ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _is_words(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _differing(old: list[str], new: list[str]) -> tuple[list[str], list[str]]:
    """The lines or words that went, and those that came."""
    if max(len(old), len(new)) > _MOST_LINES_COMPARED:  # aligning them takes quadratic time
        shared = set(old) & set(new)
        gone, come = ([line for line in side if line not in shared] for side in (old, new))
    else:
        blocks = [b for b in SequenceMatcher(None, old, new).get_opcodes() if b[0] != "equal"]
        gone = [line for _, start, end, _, _ in blocks for line in old[start:end]]
        come = [line for _, _, _, start, end in blocks for line in new[start:end]]
    return gone, come


def _brief(value: str | None) -> str | None:
    return value and shortened(" ".join(value.split()), LONGEST_IN_SUMMARY)


def _quoted(value: str) -> str:
    return f'"{value}"' if not value or (" " in value and value[0] not in "[{") else value
