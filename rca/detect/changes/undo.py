"""Who manages an object, and so how an edit to it is taken back."""

import json
import shlex
from typing import Any, NamedTuple

from rca.detect.changes.edit import UNKNOWN, Edit
from rca.detect.changes.scaling import AUTOSCALER, REPLICAS
from rca.detect.changes.wording import RESTART
from rca.kube.resources import Resource
from rca.secrets import MASK
from rca.sources.history.differences import Difference, Item, name_of

_TOOLS = {
    "helm": "Helm",
    "argocd-controller": "Argo CD",
    "argocd-application-controller": "Argo CD",
    "kustomize-controller": "Flux",
    "helm-controller": "Flux",
}
_LONGEST_PATCH = 4000


class WayBack(NamedTuple):
    command: str = ""
    advice: str = ""  # where no command can do it


def who(edit: Edit) -> str:
    """The tool's usual name, or else the field manager's."""
    manager = edit.manager
    if manager == "kubectl-client-side-apply":
        return "kubectl apply"
    return _TOOLS.get(manager) or manager.replace("kubectl-", "kubectl ")


def actor(edit: Edit) -> str:
    """The subject of a summary. A command typed by hand says nothing that `who` does not."""
    match who(edit):
        case "Helm" if edit.action != "created":
            return "a Helm rollback" if edit.rollback else "a Helm upgrade"
        case "Argo CD":
            return "an Argo CD sync"
        case "Flux":
            return "Flux"
        case name if name.startswith(AUTOSCALER):
            return "the autoscaler"
    return "a rollback" if edit.rollback else ""


def way_back(edit: Edit, difference: Difference | None) -> WayBack:
    resource, tool = edit.resource, who(edit)
    if edit.superseded and not edit.revision:
        return WayBack()
    restart = difference and difference.path[-1] == RESTART
    if restart or tool.startswith(AUTOSCALER) or resource.kind == "job":
        return WayBack()
    by_hand = tool.startswith("kubectl")
    if not by_hand and (source := _git_source(resource, tool)):
        return WayBack(
            advice=f"Revert the commit that changed {edit.kind} {resource.name} in the Git "
            f"repository of {source}, which would overwrite an edit made in the cluster."
        )
    notes = resource.table("metadata.annotations")
    by_helm = tool == "Helm" or not (tool or resource.each("metadata.managedFields"))
    if by_helm and (release := notes.get("meta.helm.sh/release-name")):
        place = ("-n", notes.get("meta.helm.sh/release-namespace") or resource.namespace)
        if not edit.superseded:
            return WayBack(shlex.join(("helm", "rollback", release, *place)))
        # The release's revisions are kept in Secrets, which are never read.
        history = shlex.join(("helm", "history", release, *place))
        return WayBack(advice=f"Find the revision before it with `{history}`, and roll back to it.")
    if edit.revision:
        return _kubectl(resource, "rollout undo", f"--to-revision={edit.revision}")
    if edit.action == "created" and resource.kind != "node":
        return _kubectl(resource, "delete")
    if edit.action == "deleted":
        return _recreate(edit)
    return _restore(resource, difference) if difference else WayBack()


def _git_source(resource: Resource, tool: str) -> str:
    marks = resource.labels | resource.table("metadata.annotations")
    tracked = marks.get("argocd.argoproj.io/tracking-id", "").partition(":")[0]
    application = tracked or marks.get("argocd.argoproj.io/instance")
    if application or tool == "Argo CD":
        application = application or marks.get("app.kubernetes.io/instance")
        return f"Argo CD application {application}" if application else "its Argo CD application"
    for group, kind in (("kustomize", "Kustomization"), ("helm", "HelmRelease")):
        if name := marks.get(f"{group}.toolkit.fluxcd.io/name"):
            return f"Flux {kind} {name}"
    return "Flux" if tool == "Flux" else ""


def _restore(resource: Resource, difference: Difference) -> WayBack:
    path, before, after = difference
    if path == ("spec", "unschedulable"):
        return WayBack(shlex.join(("kubectl", "uncordon" if after else "cordon", resource.name)))
    if path[:2] == ("spec", "taints") and isinstance(path[-1], Item) and before is None:
        return WayBack(shlex.join(("kubectl", "taint", "node", resource.name, f"{path[-1].name}-")))
    if before is UNKNOWN or path[0] == "status":
        return WayBack()
    if _is_file(before):
        edit = _kubectl(resource, "edit").command
        return WayBack(advice=f"Put back the former lines of {name_of(path[-1])} with `{edit}`.")
    if path == REPLICAS:
        return _kubectl(resource, "scale", f"--replicas={before}")
    if any(isinstance(step, Item) for step in path):
        steps = (str(s.position) if isinstance(s, Item) else _escaped(s) for s in path)
        verb = "remove" if before is None else "add" if after is None else "replace"
        operation = {"op": verb, "path": "/" + "/".join(steps)}
        style, patch = "json", _json([operation | ({} if before is None else {"value": before})])
    else:
        for step in reversed(path):
            before = {step: before}
        style, patch = "merge", _json(before)
    if MASK in patch or len(patch) > _LONGEST_PATCH:
        return WayBack(advice="Restore the former value from the object's manifest.")
    return _kubectl(resource, "patch", f"--type={style}", "-p", patch)


def _recreate(edit: Edit) -> WayBack:
    resource = edit.resource
    manifest = _json(resource.data)
    # Applying a claim or a node again would not bring back its data or its machine.
    lost = resource.kind in ("persistentvolumeclaim", "persistentvolume", "node", "namespace")
    if lost:
        return WayBack()
    has_files = any(map(_is_file, resource["data"].data.values()))
    if has_files or MASK in manifest or len(manifest) > _LONGEST_PATCH:
        return WayBack(advice=f"Apply the manifest of {edit.kind} {resource.name} again.")
    return WayBack(f"printf %s {shlex.quote(manifest)} | kubectl create -f -")


def _is_file(value: Any) -> bool:
    """Our copy of a file lacks its comments, so writing it back would lose them."""
    return isinstance(value, str) and "\n" in value


def _kubectl(resource: Resource, verb: str, *arguments: str) -> WayBack:
    place = ("-n", resource.namespace) if resource.namespace else ()
    words = ("kubectl", *place, *verb.split(), f"{resource.kind}/{resource.name}", *arguments)
    return WayBack(shlex.join(words))


def _escaped(key: str) -> str:
    return key.replace("~", "~0").replace("/", "~1")


def _json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=str)
