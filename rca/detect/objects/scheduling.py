"""Why a pod has no node.

The scheduler's message counts the first filter that each node fails, so it lists nodes that the pod
was never meant for and does not tell a selector from an affinity. The filters on labels and taints
are therefore run again here, narrowest wish first, and the one that leaves no node is to blame.
"""

from collections.abc import Iterator

from rca.detect.objects import nodes
from rca.detect.objects.inspection import Inspection
from rca.kube.fields import Fields, amount, meets, pairs, quantity, selects, spell
from rca.kube.finding import Finding
from rca.kube.resources import Pod, Resource

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_CORDON = "node.kubernetes.io/unschedulable"
_BY_LABEL_OR_TAINT = {"nodes_cordoned", "taint_not_tolerated", "node_labels_unmatched"}

Reasons = dict[str, tuple[str, dict[str, str]]]  # by signal: a clause for the summary, and facts


def check(cluster: Inspection) -> Iterator[Finding]:
    # The pods of one controller share a spec, so checking one is enough.
    waiting = {
        (pod.namespace, pod.owner if all(pod.owner) else pod.name): pod
        for pod in reversed(cluster.pods_on[""])
        if pod.phase == "Pending" and pod["spec"] and not pod.get("spec.schedulingGates")
    }
    ignored = []
    for pod in reversed(waiting.values()):
        message = rejection(cluster, pod)
        if message or pod.condition("PodScheduled"):
            yield from _rejected(cluster, pod, message)
        elif cluster.age(pod.created) > cluster.grace:
            ignored.append(pod)
    yield from _ignored(cluster, ignored)


def rejection(cluster: Inspection, pod: Pod) -> str:
    """The scheduler's latest message about a pod that has no node."""
    events = [] if pod.node else cluster.events(pod, "FailedScheduling")
    return pod.condition("PodScheduled").text("message") or (events[0].message if events else "")


def _ignored(cluster: Inspection, pods: list[Pod]) -> Iterator[Finding]:
    """A running scheduler either places a pod or says why not, within seconds."""
    orphans = []
    masters = list(filter(nodes.is_control_plane, cluster.all("nodes").values()))
    for pod in pods:
        scheduler = pod.text("spec.schedulerName") or "default-scheduler"
        summary = f"{scheduler} has neither placed nor rejected pod {pod.name}"
        yield pod.shows("pod_unscheduled", summary, time=pod.created)
        if scheduler == "default-scheduler":
            orphans.append(pod)
            if not masters:  # a hosted control plane has no node to blame
                yield pod.shows("pod_ignored", summary, time=pod.created)
        else:
            yield pod.shows("named_scheduler_silent", summary, scheduler=scheduler)
    if orphans:
        pod = max(orphans, key=lambda pod: cluster.age(pod.created))
        summary = f"No scheduler has looked at pod {pod.name} in {cluster.age(pod.created):.0f} s"
        for node in masters:
            yield pod.finding(
                "scheduler_silent", nodes.entity(node.name), summary, time=pod.created
            )


def _rejected(cluster: Inspection, pod: Pod, message: str) -> Iterator[Finding]:
    yield pod.shows(
        "pod_unscheduled", f"Pod {pod.name} fits no node", raw=message, time=pod.created
    )
    claims = (
        cluster.all("persistentvolumeclaims").get((pod.namespace, c)) for c in pod.claims.values()
    )
    if "persistentvolumeclaim" in message.lower() and not all(
        claim and claim.text("status.phase") == "Bound" for claim in claims
    ):
        return  # no node was tried; the check on claims says why
    said = cluster.signals("FailedScheduling", message.partition("preemption:")[0])
    said.pop("pod_unscheduled", None)
    for signal, (clause, facts) in _reasons(cluster, pod, set(said)).items():
        summary = f"Pod {pod.name} cannot be placed: {clause}"
        yield pod.shows(signal, summary, raw=message, time=pod.created, **facts)


def _reasons(cluster: Inspection, pod: Pod, said: set[str]) -> Reasons:
    everywhere = list(cluster.all("nodes").values())
    late = said - _BY_LABEL_OR_TAINT  # a node got past the labels and taints, and failed these
    left, reasons = _eligible(pod, everywhere)
    if everywhere and not left and not late:
        return reasons
    computed = _crowding(cluster, pod, left) if left else {}
    if computed and not late:
        return computed
    # If nodes were not collected, only the scheduler's message can tell the reason.
    told = set(late or said)
    if "node_labels_unmatched" in told:
        told |= {"node_selector_unmatched"} if pod["spec.nodeSelector"] else set()
        told |= {"node_affinity_unmatched"} if _affinity(pod) else set()
    return {signal: computed.get(signal, (cluster.title(signal), {})) for signal in sorted(told)}


def _eligible(pod: Pod, candidates: list[Resource]) -> tuple[list[Resource], Reasons]:
    """The nodes whose labels and taints admit the pod; if there are none, the reason."""
    selector, terms = pod.table("spec.nodeSelector"), _affinity(pod)
    labelled = [node for node in candidates if selector.items() <= _labels(node).items()]
    if not labelled:
        rule = pairs(selector)
        return [], {"node_selector_unmatched": (f"no node is labelled {rule}", {"rule": rule})}
    wanted = [n for n in labelled if not terms or any(_meets(term, n) for term in terms)]
    open_ = [node for node in wanted if not _repelled_by(pod, node)]
    if open_:
        return open_, {}
    # Control-plane nodes are tainted by design, so count them only if the pod selects no other.
    workers = [node for node in wanted if not nodes.is_control_plane(node)]
    passed_over = (n for n in labelled if not nodes.is_control_plane(n))
    if not wanted or (
        not workers and any(_meets(t, n, wishes=True) for n in passed_over for t in terms)
    ):
        rule = " or ".join(map(spell, terms))
        return [], {"node_affinity_unmatched": (f"no schedulable node has {rule}", {"rule": rule})}
    return [], _closed(pod, workers or wanted)


def _closed(pod: Pod, wanted: list[Resource]) -> Reasons:
    """Why the nodes that the pod asks for are all closed to it."""
    groups: dict[str, dict[str, str]] = {}
    for node in wanted:
        taints = _repelled_by(pod, node)
        if ailing := [
            t for t in taints if t.startswith("node.kubernetes.io/") and _CORDON not in t
        ]:
            groups.setdefault("eligible_nodes_unhealthy", {})[node.name] = ailing[0]
        elif any(taint.startswith(_CORDON) for taint in taints):
            groups.setdefault("nodes_cordoned", {})[node.name] = _CORDON
        else:
            groups.setdefault("taint_not_tolerated", {})[node.name] = taints[0]
    # A taint usually reserves a pool on purpose, so blame a cordoned or failed node first,
    # unless most of the nodes are tainted.
    if len(groups) > 1 and 2 * len(groups.get("taint_not_tolerated", ())) < len(wanted):
        groups.pop("taint_not_tolerated", None)
    reasons: Reasons = {}
    for signal, closed in groups.items():
        first, taint = next(iter(closed.items()))
        names = ", ".join(list(closed)[:5]) + (" and others" if len(closed) > 5 else "")
        state = "cordoned" if signal == "nodes_cordoned" else f"tainted {taint}"
        clause = f"the nodes that it could run on ({names}) are {state}"
        reasons[signal] = clause, {"closed_node": first, "closed_nodes": names, "taint": taint}
    return reasons


def _crowding(cluster: Inspection, pod: Pod, left: list[Resource]) -> Reasons:
    """Reasons that come from the pods already on the nodes. A partial list may miss some."""
    reasons: Reasons = {}
    for term in pod.each(f"spec.affinity.podAntiAffinity.{_REQUIRED}"):
        key, scope = term.text("topologyKey"), term.texts("namespaces") or [pod.namespace]
        taken = {
            _labels(node).get(key)
            for node in cluster.all("nodes").values()
            for other in cluster.pods_on[node.name]
            if other.namespace in scope and selects(term["labelSelector"], other.labels)
        }
        if all(_labels(node).get(key) in taken - {None} for node in left):
            rule = spell(term["labelSelector"])
            clause = f"it must avoid pods with {rule}, and every {key} that it could use has one"
            reasons["anti_affinity_unsatisfied"] = clause, {"rule": rule}
    for resource in ("cpu", "memory"):
        needed = pod.requests[resource]
        sizes = [n for n in left if n.text(f"status.allocatable.{resource}")]
        free = max((_free(cluster, node, resource) for node in sizes), default=needed)
        if needed > max(free, 0):
            clause = (
                f"it requests {amount(resource, needed)} {resource}, and no eligible node has "
                f"more than {amount(resource, max(free, 0))} free"
            )
            reasons[f"{resource}_insufficient"] = clause, {"request": amount(resource, needed)}
    return reasons


def _free(cluster: Inspection, node: Resource, resource: str) -> float:
    size = quantity(node.text(f"status.allocatable.{resource}"))
    return size - cluster.requested[node.name, resource]


def _labels(node: Resource) -> dict[str, str]:
    """The kubelet labels every node with its host name when it registers."""
    return {"kubernetes.io/hostname": node.name} | node.labels


def _affinity(pod: Pod) -> list[Fields]:
    return pod.each(f"spec.affinity.nodeAffinity.{_REQUIRED}.nodeSelectorTerms")


def _meets(term: Fields, node: Resource, *, wishes: bool = False) -> bool:
    """With `wishes`, only what the term asks for counts, not what it excludes."""
    labels = _labels(node) | {"metadata.name": node.name}
    return all(
        meets(requirement, labels)
        for requirement in (*term.each("matchExpressions"), *term.each("matchFields"))
        if not (wishes and requirement.text("operator") in ("NotIn", "DoesNotExist"))
    )


def _repelled_by(pod: Pod, node: Resource) -> list[str]:
    taints = node.each("spec.taints")
    if node.get("spec.unschedulable"):
        taints.append(Fields({"key": _CORDON, "effect": "NoSchedule"}))
    return sorted(
        f"{taint.text('key')}={taint.text('value')}".rstrip("=") + f":{taint.text('effect')}"
        for taint in taints
        if taint.text("effect") != "PreferNoSchedule"
        and not any(_tolerates(toleration, taint) for toleration in pod.each("spec.tolerations"))
    )


def _tolerates(toleration: Fields, taint: Fields) -> bool:
    return (
        toleration.text("effect") in ("", taint.text("effect"))
        and toleration.text("key") in ("", taint.text("key"))
        and (
            toleration.text("operator") == "Exists"
            or toleration.text("value") == taint.text("value")
        )
    )
