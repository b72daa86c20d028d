"""The text of `kubectl describe`, read back into the objects that it describes."""

import re
from collections.abc import Callable
from datetime import datetime
from functools import partial

from rca.errors import InputError
from rca.kube.fields import Fields
from rca.sources.files.content import Content
from rca.sources.files.formats.described_pod import port_of, spec_of, status_of
from rca.sources.files.formats.event_table import Aged, aged
from rca.sources.files.formats.outline import Entry, iso_time, outlines
from rca.sources.files.gathered import Format, Gathered, Listed, Setting
from rca.state.raw import Object

_START = re.compile(r"Name:\s+\S+\s*\n(?:[A-Z][\w -]*:.*\n(?: .*\n)*){0,12}?(?:Labels|Namespace):")
_CELLS = re.compile(r"\s{2,}|\t")
_EVENT = re.compile(
    r"(Normal|Warning)\s+(\S+)\s+(\S+(?: \(x\d+ over \S+\))?)\s+(\S+(?:, \S+)?)\s*(.*)"
)
# By a line that only this kind has. The first that fits counts.
_KINDS = (
    ("Containers", "Pod"),
    ("System Info", "Node"),
    ("StrategyType", "Deployment"),
    ("Desired Number of Nodes Scheduled", "DaemonSet"),
    ("Update Strategy", "StatefulSet"),
    ("Schedule", "CronJob"),
    ("Pods Statuses", "Job"),
    ("Pods Status", "ReplicaSet"),
    ("Session Affinity", "Service"),
    ("Used By", "PersistentVolumeClaim"),
    ("Mounted By", "PersistentVolumeClaim"),
    ("Reclaim Policy", "PersistentVolume"),
    ("Max replicas", "HorizontalPodAutoscaler"),
    ("Rules", "Ingress"),
)


def read(content: Content, gathered: Gathered) -> None:
    objects, events = [], list[Aged]()
    for root in outlines(content.text()):
        kind = root["Kind"].value or next((kind for line, kind in _KINDS if root[line]), "")
        about = {"kind": kind, "name": root["Name"].value, "namespace": root["Namespace"].value}
        rows = filter(None, map(_EVENT.match, root["Events"].lines))
        events += [
            aged(about, len(events) + n, row[3], row[1], row[2], row[5])
            for n, row in enumerate(rows)
        ]
        if parts := _PARTS.get(kind):
            item: Object = {"kind": kind, "metadata": _metadata(root), **parts(root)}
            objects.append(item)
            item["status"]["conditions"] = _conditions(root["Conditions"])
        else:
            what = f"{kind or 'object'} {about['name']}"
            gathered.raw.coverage.notes.append(f"Of {what}, only the events were read.")
    if not objects and not events:
        raise InputError(f"{content.name}: describes no kind that is read; use kubectl get -o yaml")
    items = objects + [event.event for event in events]
    gathered.listed.append(Listed(content.path, "", items, complete=False))
    gathered.later.append(partial(_date, objects, events))


def _metadata(root: Entry) -> Object:
    created = root["CreationTimestamp"].time or root["Start Time"].time
    notes = (line.partition(": ") for line in root["Annotations"].lines)
    metadata: Object = {
        "name": root["Name"].value,
        "namespace": root["Namespace"].value,
        "labels": root["Labels"].pairs,
        "annotations": {key: value for key, found, value in notes if found and " " not in key},
        "creationTimestamp": created,
    }
    kind, _, owner = root["Controlled By"].value.partition("/")
    if owner:
        metadata["ownerReferences"] = [{"kind": kind, "name": owner, "controller": True}]
    return metadata


def _conditions(table: Entry) -> list[Object]:
    header, *rows = [_CELLS.split(line) for line in table.lines if line[0] != "-"] or [[]]
    fields = [name[0].lower() + name[1:] for name in header]
    return [
        {
            name: iso_time(cell) if "Time" in name else cell
            for name, cell in zip(fields, row, strict=False)
        }
        for row in rows
    ]


def _node(root: Entry) -> Object:
    taints = re.findall(r"([^=:\s]+)(?:=([^:\s]*))?:(\w+)", " ".join(root["Taints"].lines))
    addresses = root["Addresses"].mapping.items()
    return {
        "spec": {
            "taints": [
                {"key": key, "value": value, "effect": effect} for key, value, effect in taints
            ],
            "unschedulable": root["Unschedulable"].value == "true",
        },
        "status": {
            "addresses": [{"type": kind, "address": address} for kind, address in addresses],
            "capacity": root["Capacity"].mapping,
            "allocatable": root["Allocatable"].mapping,
            "nodeInfo": {"kubeletVersion": root["System Info"]["Kubelet Version"].value},
        },
    }


def _workload(root: Entry) -> Object:
    counts = f"{root['Replicas'].value} {root['Pods Status'].value}".lower()
    count = {word: int(number) for number, word in re.findall(r"(\d{1,9}) (\w+)", counts)}
    daemons = root["Desired Number of Nodes Scheduled"].number
    ready = root["Number of Nodes Scheduled with Available Pods"].number
    ready = ready or count.get("available", count.get("running", 0))
    template = root["Pod Template"]
    return {
        "spec": {
            "replicas": count.get("desired", daemons),
            "selector": {"matchLabels": root["Selector"].pairs},
            "template": {
                "metadata": {"labels": template["Labels"].pairs},
                "spec": spec_of(template),
            },
        },
        "status": {
            "replicas": count.get("total", count.get("current", daemons)),
            "desiredNumberScheduled": daemons,
            **dict.fromkeys(
                ("readyReplicas", "availableReplicas", "numberReady", "numberAvailable"), ready
            ),
        },
    }


def _service(root: Entry) -> Object:
    ports: list[Object] = []
    for entry in root.below:
        if found := re.fullmatch(r"(?:(\S+)\s+)?([\w-]+)/(\w+)", entry.value):
            if entry.key == "Port":
                name = (found[1] or "").replace("<unset>", "")
                ports.append({"name": name, "port": port_of(found[2]), "protocol": found[3]})
            elif entry.key == "TargetPort" and ports:
                ports[-1]["targetPort"] = port_of(found[2])
    spec = {"type": root["Type"].value, "clusterIP": root["IP"].value, "ports": ports}
    return {"spec": spec | {"selector": root["Selector"].pairs}, "status": {}}


def _claim(root: Entry) -> Object:
    spec = {"storageClassName": root["StorageClass"].value, "volumeName": root["Volume"].value}
    status = {"phase": root["Status"].value, "capacity": {"storage": root["Capacity"].value}}
    return {"spec": spec, "status": status}


_PARTS: dict[str, Callable[[Entry], Object]] = {
    "Pod": lambda root: {"spec": spec_of(root), "status": status_of(root)},
    "Node": _node,
    **dict.fromkeys(("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"), _workload),
    "Service": _service,
    "PersistentVolumeClaim": _claim,
}


def _date(objects: list[Object], events: list[Aged], setting: Setting) -> None:
    now = max(_clues(objects, events), default=None)
    now = max(now, setting.stated or 0) if now else max(setting.stated or 0, setting.saved)
    for event in events:
        event.date(now)


def _clues(objects: list[Object], events: list[Aged]) -> list[float]:
    """Events have only ages. These are moments shortly before kubectl ran."""
    scheduled = {
        event.event["involvedObject"]["name"]: event.last
        for event in events
        if event.event["reason"] == "Scheduled"
    }
    clues: list[tuple[datetime | None, float]] = []
    for item in map(Fields, objects):
        if (age := scheduled.get(item.text("metadata.name"))) is not None:
            clues.append((item.time("status.startTime"), age))
        clues += ((c.time("lastHeartbeatTime"), 0) for c in item.each("status.conditions"))
        for status in item.each("status.containerStatuses"):
            if status["state.waiting"]:  # a back-off lasts five minutes at most
                clues.append((status.time("lastState.terminated.finishedAt"), 0))
    return [time.timestamp() + age for time, age in clues if time]


FORMAT = Format("kubectl describe", lambda content: _START.match(content.head), read)
