"""What happened to nodes: reboots, cordons and taints."""

from collections.abc import Iterator
from datetime import datetime

from rca.detect.changes.edit import SETTING_UP, Edit, later, together
from rca.detect.changes.writes import writes_to
from rca.detect.objects.inspection import Inspection
from rca.kube.fields import Fields
from rca.kube.resources import Resource
from rca.sources.history.content import AUTOMATIC_TAINTS
from rca.sources.history.differences import Difference, Item
from rca.state import Change, Entity

CORDON = ("spec", "unschedulable")
BOOT_ID = ("status", "nodeInfo", "bootID")
REBOOT_LAG = 300  # seconds from the start of a kernel until its kubelet reports it
_SAME_REBOOT = 60  # seconds within which two reports are of one reboot
_STATUS_LAG = 20  # seconds until a kubelet next reports its status


def edits_of(cluster: Inspection, node: Resource) -> Iterator[Edit]:
    writes = [w for w in writes_to(node) if later(w.time("time"), node.created, SETTING_UP)]
    yield from _cordons(cluster, node)
    for position, taint in enumerate(node.each("spec.taints")):
        if taint.text("key").startswith(AUTOMATIC_TAINTS):
            continue
        # One manager owns the whole list, and only a NoExecute taint records when it was added.
        tainting = (w for w in writes if _taints(w))
        write = next(tainting, None)
        time = taint.time("timeAdded") or (write.time("time") if write else None)
        if later(time, node.created, SETTING_UP):
            added = Difference(
                ("spec", "taints", Item(taint.text("key"), position)), None, taint.data
            )
            yield Edit(node, time, "edited", [added], write.text("manager") if write else "")


def _cordons(cluster: Inspection, node: Resource) -> Iterator[Edit]:
    events = cluster.events(node, "NodeNotSchedulable", "NodeSchedulable")
    steps = [(e.last, e.reason == "NodeNotSchedulable") for e in reversed(events)]
    writes = writes_to(node)
    if node.get("spec.unschedulable") and not (steps and steps[-1][1]):
        taints = node.each("spec.taints")
        times = [t.time("timeAdded") for t in taints if t.text("key").endswith("/unschedulable")]
        times += (w.time("time") for w in writes if "f:unschedulable" in w["fieldsV1.f:spec"].data)
        steps.append((next(filter(None, times), None), True))
    for step in steps:
        time, cordoned = step
        # The kubelet writes the event when it next reports its status.
        write = next((w for w in writes if together(w.time("time"), time, _STATUS_LAG)), None)
        yield Edit(
            node,
            write.time("time") if write and cordoned else time,
            differences=[Difference(CORDON, not cordoned, cordoned)],
            manager=write.text("manager") if write and cordoned else "",
            superseded=step is not steps[-1],
        )


def restarts(cluster: Inspection, node: Resource, recorded: list[Change]) -> Iterator[Change]:
    """Those that its events show, and that are not among the `recorded` ones."""
    reboots = [change.time for change in recorded if change.object == f"Node/{node.name}"]
    for event in cluster.events(node, "Rebooted"):
        if not any(together(event.first, time, _SAME_REBOOT) for time in reboots):
            reboots.append(event.first)
            yield reboot(node.name, event.first)
    for event in cluster.events(node, "Starting"):
        again = "kubelet" in event.message and later(event.last, node.created, SETTING_UP)
        if again and not any(together(event.last, time, REBOOT_LAG) for time in reboots):
            summary = f"the kubelet on node {node.name} restarted"
            update = {"field": "", "summary": summary}
            yield reboot(node.name, event.last).model_copy(update=update)


def reboot(node: str, time: datetime | None) -> Change:
    return Change(
        time=time,
        object=f"Node/{node}",
        action="restarted",
        field=".".join(BOOT_ID),
        summary=f"node {node} rebooted",
        affects=[Entity(kind="node", name=node).key],
    )


def _taints(write: Fields) -> bool:
    return "f:taints" in write["fieldsV1.f:spec"].data or write.text("manager") == "kubectl-taint"
