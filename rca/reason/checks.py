"""The values that a command needs, and a check for any entity that needs no others."""

import re
from collections.abc import Iterator

from rca.reason.case import Case
from rca.reason.wording import facts_of, fill, fill_command, is_complete
from rca.state import Action, Entity, Evidence, Target
from rca.text.commands import only_reads

# `<pod>` is a value that the evidence did not give. Runbooks also write `$POD` and `{{ pod }}`.
_BLANK = re.compile(r"<[\w -]+>|\bALIAS\b|\$\{?[A-Za-z_]|\{\{")

# For each kind of entity, checks from the most telling to the one that needs the fewest values.
_OF_A_POD = [
    ("Read the state and events of pod {pod}.", "kubectl -n {namespace} describe pod {pod}"),
    (
        "Find pod {pod}, and see its state.",
        "kubectl get pods --all-namespaces -o wide --field-selector metadata.name={pod}",
    ),
]
_OF_A_NAME = [
    (
        "See the state of the pods in {namespace}, and its latest warnings.",
        "kubectl -n {namespace} get pods -o wide; kubectl -n {namespace} events --types=Warning",
    ),
    (
        "Find the pods of {name}, and see their state.",
        "kubectl get pods --all-namespaces -o wide | grep -F -e NAME -e {name}",
    ),
]
_CHECKS = {
    "pod": _OF_A_POD,
    "workload": [*_OF_A_POD, *_OF_A_NAME],
    "namespace": _OF_A_NAME,
    "node": [("Read the conditions and events of node {node}.", "kubectl describe node {node}")],
    "drive": [
        (
            "On {node}, read the kernel's recent warnings.",
            "journalctl -k -p warning --since '-1h' --no-pager",
        )
    ],
    "cluster": [],
}
_LOG_OF_A_POD = (
    "Read the log of pod {pod} around the error.",
    # Without --ignore-errors, kubectl stops at a container that has not started.
    "kubectl -n {namespace} logs {pod} --all-containers --prefix --ignore-errors --tail=100",
)
_LOG_OF_A_NODE = (
    "On {node}, read the recent warnings in its journal.",
    "journalctl -p warning --since '-1h' --no-pager",
)
CHECK_COMMANDS = [
    command
    for checks in (*_CHECKS.values(), [_LOG_OF_A_POD, _LOG_OF_A_NODE])
    for _, command in checks
]


def can_go_first(action: Action) -> bool:
    """It only reads, and can be pasted as it stands."""
    blank = _BLANK.search(action.command) or re.search(r"<[a-z_]+>", action.action)
    # With an address it is on no list of safe commands, but the address is from the settings.
    doctor = action.author == "catalog" and action.command.startswith("rca doctor ")
    return action.type == "verification" and not blank and (doctor or only_reads(action.command))


def values_for(
    case: Case, target: Target, entity: Entity, evidence: list[Evidence]
) -> dict[str, str]:
    """The facts of the evidence. What they leave open comes from the graph and the target."""
    values = facts_of(entity, evidence)
    if entity.kind not in ("workload", "pod"):
        return values
    pods = [p for p in _pods(case, entity, evidence) if values.get("pod", p.name) == p.name]
    known = facts_of(pods[0], []) if pods else {}
    # An incident file may give a pod or a service by its bare name, and the rest in its target.
    if target.pod == entity.name or (not pods and target.pod.startswith(f"{entity.name}-")):
        known = {"pod": target.pod, "namespace": target.namespace, "node": target.node} | known
    elif entity.name == target.service:
        known = {"namespace": target.namespace} | known
    elif _is_pod_of(target.service, entity.name):
        known = {"pod": entity.name, "namespace": target.namespace} | known
    return known | {name: value for name, value in values.items() if value}


def command_with(command: str, values: dict[str, str]) -> str:
    """With no container named, kubectl takes the pod's default one."""
    if not values.get("container"):
        command = command.replace(" -c {container}", "")
    return fill_command(command, values)


def log_check(case: Case, target: Target, evidence: list[Evidence]) -> Iterator[Action]:
    """How to read the log that holds the first error line among the evidence, if there is one."""
    lines = [item for item in evidence if item.type == "log" and item.abnormal][:1]
    if lines and (writer := case.graph.entities.get(lines[0].writer)):
        check = _LOG_OF_A_NODE if writer.kind == "node" else _LOG_OF_A_POD
        yield from _complete([check], values_for(case, target, writer, lines))


def plain_checks(
    case: Case, target: Target, entity: Entity, evidence: list[Evidence]
) -> Iterator[Action]:
    """Ways to look at an entity, for when no advice on its fault can go first."""
    outside = entity.kind == "workload" and "." in entity.name and not entity.namespace
    checks = [] if outside else _CHECKS.get(entity.kind, _OF_A_NAME)
    own = [item for item in evidence if item.subject in case.graph.own(entity.key)]
    if entity.kind == "node" and any(item.type == "log" for item in own):
        checks = [_LOG_OF_A_NODE]
    return _complete(checks, values_for(case, target, entity, own))


def _complete(checks: list[tuple[str, str]], values: dict[str, str]) -> Iterator[Action]:
    for text, command in checks:
        if is_complete(text + command, values):
            yield Action(
                priority="P1",
                type="verification",
                action=fill(text, values),
                command=fill_command(command, values),
            )


def entity_of(target: Target) -> Entity | None:
    """The narrowest thing that the target names."""
    if target.pod or target.service:
        kind = "pod" if target.pod else "workload"
        return Entity(kind=kind, name=target.pod or target.service, namespace=target.namespace)
    if target.node or target.namespace:
        kind = "node" if target.node else "namespace"
        return Entity(kind=kind, name=target.node or target.namespace)
    return None


def _is_pod_of(workload: str, name: str) -> bool:
    """A StatefulSet adds a number to its name, and other controllers end with five characters."""
    suffix = r"-(\d+|([a-z0-9]{5,10}-)?(?=.*\d)[a-z0-9]{5})"
    return bool(workload and re.fullmatch(re.escape(workload) + suffix, name))


def _pods(case: Case, entity: Entity, evidence: list[Evidence]) -> list[Entity]:
    """Its pods: those that the evidence is about, then any in trouble, then the rest."""
    graph = case.graph
    own = graph.own(entity.key)
    seen = (key for item in (*evidence, *case.abnormal) for key in (item.subject, item.observer))
    keys = dict.fromkeys((*(key for key in seen if key in own), *sorted(own)))
    return [graph.entities[k] for k in keys if k.startswith("pod/") and k in graph.entities]
