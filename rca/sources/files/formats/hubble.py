"""`hubble observe -o json`. Calls become edges, and drops become lines as Hubble prints them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

from rca.kube.fields import Fields
from rca.kube.pod_names import without_suffix
from rca.sources.files.content import Content
from rca.sources.files.envelopes import record_in
from rca.sources.files.gathered import Format, Gathered, Setting
from rca.state.raw import LogLine, LogStream, Series

FEWEST_DROPS = 3  # a connection that is really wanted tries again

_FLOW = re.compile(
    r'[\s\[]*\{(?:\s*"(?:flow|lost_events|node_status)"\s*:\s*\{'
    r'|(?=(?s:.{0,4000}?)"verdict": ?"[A-Z])(?=(?s:.{0,4000}?)"node_name":))'
)
# What a healthy cluster drops all day: IPv6 neighbour discovery, and packets for deleted pods.
_ROUTINE = (
    "UNSUPPORTED_L3_PROTOCOL",
    "STALE_OR_UNROUTABLE_IP",
    "UNKNOWN_L4_PROTOCOL",
    "VLAN_FILTERED",
)
_VERDICT = 5  # the type of a policy verdict event
_WORDS = {
    "POLICY_DENIED": "Policy denied",
    "POLICY_DENY": "Policy denied by denylist",
    "CT_MAP_INSERTION_FAILED": "CT: Map insertion failed",
    "NO_MAPPING_FOR_NAT_MASQUERADE": "No mapping for NAT masquerade",
    "FIB_LOOKUP_FAILED": "FIB lookup failed",
}
_REASON_CODES = {133: "POLICY_DENIED", 181: "POLICY_DENY"}  # older releases give only the number


class _End(NamedTuple):
    namespace: str
    pod: str
    workload: str
    name: str  # as Hubble prints it


class _Drop(NamedTuple):
    source: _End
    destination: _End
    port: str
    how: str  # why, in which direction, and by which policy
    node: str


def read(content: Content, gathered: Gathered) -> None:
    calls: dict[tuple[_End, _End], float] = {}
    drops: defaultdict[_Drop, list[float]] = defaultdict(list)
    read = gathered.raw.coverage.read
    for record in _records(content, gathered):
        flow = record["flow"] or record
        if not (moment := flow.time("time")) or not flow.text("verdict"):
            continue
        read["flows"] = read.get("flows", 0) + 1
        time, source, destination = (
            moment.timestamp(),
            _end(flow, "source"),
            _end(flow, "destination"),
        )
        if source.pod and destination.pod and _opens_a_call(flow):
            calls[source, destination] = time
        # A denial is reported twice: as the policy's verdict, and as the drop.
        dropped = flow.text("verdict") == "DROPPED" and flow.number("event_type.type") != _VERDICT
        if dropped and (drop := _drop(flow, source, destination)):
            drops[drop].append(time)
    gathered.later.append(partial(_add, calls, drops, content.origin, gathered))


def _records(content: Content, gathered: Gathered) -> Iterator[Fields]:
    """One on each line, as Hubble writes them, or as jq prints them again."""
    if content.head.lstrip().startswith(("[", "{\n")):
        for document in gathered.sound(content.documents()):
            yield from map(Fields, document if isinstance(document, list) else [document])
        return
    broken = 0
    for line in chain.from_iterable(content.lines()):
        record = record_in(line)
        broken += line.startswith("{") and not record
        yield Fields(record)
    if broken:
        gathered.gaps.append(f"{content.path.name} has lines that are not JSON: {broken}")


def _end(flow: Fields, side: str) -> _End:
    end = flow[side]
    namespace, pod = end.text("namespace"), end.text("pod_name")
    workload = next((owner.text("name") for owner in end.each("workloads")), "")
    service = flow[f"{side}_service"]
    names = (
        pod and f"{namespace}/{pod}",
        service and f"{service.text('namespace')}/{service.text('name')}",
        *flow.texts(f"{side}_names"),
    )
    name = next(filter(None, names), flow.text(f"IP.{side}"))
    return _End(namespace, pod, workload or without_suffix(pod), str(name))


def _opens_a_call(flow: Fields) -> bool:
    """A reply goes from the callee to the caller. For a drop, Hubble does not say which it is."""
    if (is_reply := flow.get("is_reply")) is not None:
        return not is_reply
    return not flow.get("l4.TCP.flags.ACK") and not flow.get("reply")


def _drop(flow: Fields, source: _End, destination: _End) -> _Drop | None:
    reason = flow.text("drop_reason_desc") or _REASON_CODES.get(flow.number("drop_reason"), "")
    if not reason and flow["l7"]:
        reason = "POLICY_DENIED"
    protocol = next(iter(flow["l4"].data), "")
    from_outside = reason.startswith("POLICY") and not source.pod  # what policies are there for
    if reason in _ROUTINE or from_outside or not protocol or protocol.startswith("ICMP"):
        return None
    policies = (*flow.each("ingress_denied_by"), *flow.each("egress_denied_by"))
    details = (
        protocol,
        flow.text("traffic_direction"),
        *(policy.text("name") for policy in policies),
    )
    words = _WORDS.get(reason) or reason.replace("_", " ").capitalize()
    how = f"{words} DROPPED ({' '.join(filter(None, details))})"
    port = flow.text(f"l4.{protocol}.destination_port")
    return _Drop(source, destination, port, how, flow.text("node_name").rpartition("/")[2])


def _add(
    calls: dict[tuple[_End, _End], float],
    drops: dict[_Drop, list[float]],
    origin: str,
    gathered: Gathered,
    setting: Setting,
) -> None:
    edges = {}
    for ends, time in calls.items():
        labels = {}
        for side, end in zip(("source", "destination"), ends, strict=True):
            labels[f"{side}_namespace"] = end.namespace
            labels[f"{side}_workload"] = (
                setting.writers.workload(end.namespace, end.pod) or end.workload
            )
        edges[tuple(labels.values())] = Series("hubble_call_info", labels, [time], [1], origin)
    gathered.raw.series += edges.values()
    for drop, times in drops.items():
        if len(times) >= FEWEST_DROPS:
            source = drop.source
            stream = LogStream(source.namespace, source.pod, "hubble", drop.node, origin=origin)
            text = f"{source.name} <> {drop.destination.name}:{drop.port} {drop.how}"
            stream = setting.writers.completed(stream)
            gathered.lines += (LogLine(stream, time, text) for time in sorted(times))


def recognises(content: Content) -> bool:
    """Hubble's own warnings may come before the flows."""
    return '\n{"flow":' in content.head or bool(_FLOW.match(content.head))


FORMAT = Format("Hubble's flows", recognises, read)
