"""A pod's spec and status, from the text of `kubectl describe`."""

import re
from typing import Any

from rca.sources.files.formats.outline import Entry
from rca.state.raw import Object

_PROBE = re.compile(
    r"(?P<action>\S+) (?P<where>.*?) ?delay=(\d+)s timeout=(\d+)s period=(\d+)s "
    r"(?:#success|successThreshold)=(\d+) (?:#failure|failureThreshold)=(\d+)"
)
_TIMINGS = (
    "initialDelaySeconds",
    "timeoutSeconds",
    "periodSeconds",
    "successThreshold",
    "failureThreshold",
)
_ADDRESS = re.compile(r"(?:(?P<scheme>https?)://)?[^:/]*:(?P<port>[\w-]+)(?P<path>/.*)?")
_REFERENCE = re.compile(
    r"<set to the key '(.+)' (?:in (secret)|of config map) '(.+)'>\s*(?:Optional: (\w+))?"
)
_SOURCE = re.compile(r"(\S+)\s+(ConfigMap|Secret)\b.*Optional: (\w+)")
_MOUNT = re.compile(r'(\S+) from (\S+) \((r[ow])(?:,path="(.*)")?\)')
_TOLERATION = re.compile(r"([^=:\s]*)(?:=([^:\s]*))?(?::(\w+))? ?(op=Exists)?(?: for (\d+)s)?")
# By the first word of a volume's Type: its field, and the line and field that name its source.
_VOLUMES = {
    "PersistentVolumeClaim": ("persistentVolumeClaim", "ClaimName", "claimName"),
    "ConfigMap": ("configMap", "Name", "name"),
    "Secret": ("secret", "SecretName", "secretName"),
    "HostPath": ("hostPath", "Path", "path"),
    "EmptyDir": ("emptyDir", "SizeLimit", "sizeLimit"),
}


def spec_of(pod: Entry) -> Object:
    """Of a pod, or of a workload's template."""
    return {
        "nodeName": pod["Node"].value.partition("/")[0],
        "serviceAccountName": pod["Service Account"].value,
        "initContainers": [_container(entry) for entry in pod["Init Containers"].below],
        "containers": [_container(entry) for entry in pod["Containers"].below],
        "volumes": [_volume(entry) for entry in pod["Volumes"].below],
        "nodeSelector": pod["Node-Selectors"].pairs,
        "tolerations": [_toleration(line) for line in pod["Tolerations"].lines],
    }


def status_of(pod: Entry) -> Object:
    phase = pod["Status"].value
    return {
        "phase": "Running" if phase.startswith("Terminating") else phase,
        "reason": pod["Reason"].value,
        "message": " ".join(pod["Message"].lines),
        "podIP": pod["IP"].value,
        "hostIP": pod["Node"].value.partition("/")[2],
        "startTime": pod["Start Time"].time,
        "initContainerStatuses": _statuses(pod["Init Containers"]),
        "containerStatuses": _statuses(pod["Containers"]),
    }


def _container(entry: Entry) -> Object:
    ports = re.findall(
        r"(\d+)/(\w+)(?: \(([\w-]+)\))?", entry["Port"].value or entry["Ports"].value
    )
    mounts = filter(None, map(_MOUNT.match, entry["Mounts"].lines))
    sources = filter(None, map(_SOURCE.match, entry["Environment Variables from"].lines))
    container: Object = {
        "name": entry.key,
        "image": entry["Image"].value,
        "command": entry["Command"].lines,
        "args": entry["Args"].lines,
        "ports": [{"containerPort": int(n), "protocol": p, "name": name} for n, p, name in ports],
        "resources": {"limits": entry["Limits"].mapping, "requests": entry["Requests"].mapping},
        "env": [_variable(variable) for variable in entry["Environment"].below if variable.key],
        "envFrom": [
            {_reference_to(found[2]): {"name": found[1], "optional": found[3] == "true"}}
            for found in sources
        ],
        "volumeMounts": [
            {"mountPath": m[1], "name": m[2], "readOnly": m[3] == "ro", "subPath": m[4]}
            for m in mounts
        ],
    }
    for kind in ("Liveness", "Readiness", "Startup"):
        if found := _PROBE.match(" ".join(entry[kind].lines)):
            container[f"{kind.lower()}Probe"] = _probe(found)
    return container


def _reference_to(kind: str) -> str:
    return "secretRef" if kind == "Secret" else "configMapRef"


def _variable(variable: Entry) -> Object:
    if found := _REFERENCE.match(variable.value):
        source = {"key": found[1], "name": found[3], "optional": found[4] == "true"}
        return {
            "name": variable.key,
            "valueFrom": {"secretKeyRef" if found[2] else "configMapKeyRef": source},
        }
    if field := re.search(r"\(v1:(\S+)\)$", variable.value):
        return {"name": variable.key, "valueFrom": {"fieldRef": {"fieldPath": field[1]}}}
    return {"name": variable.key, "value": "\n".join(variable.lines)}


def _probe(found: re.Match[str]) -> Object:
    probe: Object = {
        key: int(n) for key, n in zip(_TIMINGS, found.groups()[2:], strict=True) if int(n)
    }
    if found["action"] == "exec":
        return probe | {"exec": {"command": found["where"].strip("[]").split()}}
    if not (address := _ADDRESS.match(found["where"].removeprefix("<pod>"))):
        return probe
    action: Object = {"port": port_of(address["port"])}
    if found["action"] == "http-get":
        action |= {"path": address["path"] or "/", "scheme": (address["scheme"] or "http").upper()}
    return probe | {
        {"http-get": "httpGet", "grpc": "grpc"}.get(found["action"], "tcpSocket"): action
    }


def port_of(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _volume(entry: Entry) -> Object:
    volume: Object = {"name": entry.key}
    if known := _VOLUMES.get(entry["Type"].value.partition(" ")[0]):
        field, line, key = known
        named = entry[line].value.replace("<unset>", "")
        volume[field] = {key: named, "optional": entry["Optional"].value == "true"}
    return volume


def _toleration(line: str) -> Object:
    key, value, effect, exists, _ = _TOLERATION.match(line.removeprefix("op=Exists")).groups()  # type: ignore[union-attr]
    operator = "Exists" if exists or not key else "Equal"
    return {"key": key, "value": value, "effect": effect, "operator": operator}


def _statuses(containers: Entry) -> list[Object]:
    return [
        {
            "name": entry.key,
            "image": entry["Image"].value,
            "ready": entry["Ready"].value == "True",
            "restartCount": entry["Restart Count"].number,
            "state": _state(entry["State"]),
            "lastState": _state(entry["Last State"]),
        }
        for entry in containers.below
        if entry["State"]
    ]


def _state(state: Entry) -> Object:
    details: dict[str, Any] = {
        "reason": state["Reason"].value,
        "message": "\n".join(state["Message"].lines),
        "startedAt": state["Started"].time,
        "finishedAt": state["Finished"].time,
    }
    if state["Exit Code"]:
        details["exitCode"] = state["Exit Code"].number
    return {state.value.lower(): details} if state.value else {}
