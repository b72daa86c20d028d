"""Volume claims that do not exist or cannot be bound."""

from collections.abc import Iterator

from rca.detect.objects.inspection import Inspection
from rca.detect.objects.scheduling import rejection
from rca.kube.fields import pairs, quantity, selects, spell
from rca.kube.finding import Finding
from rca.kube.resources import Pod, Resource

# To guess which volume a claim was meant for, each mismatch has a cost, and the cheapest volume is
# reported. A wrong size or access mode costs 2, as the likeliest slip. A volume that fits but is
# bound costs more, one of another class or label more still, and a released one most.
_DISTANCE = {
    "claim_class_unmatched": 3,
    "claim_selector_unmatched": 3,
    "Bound": 2.5,
    "Released": 3.5,
}


def check(cluster: Inspection) -> Iterator[Finding]:
    users = {
        (pod.namespace, name): pod
        for pod in reversed(cluster.live_pods)
        if pod.phase == "Pending"
        for name in pod.claims.values()
    }
    for (namespace, name), pod in sorted(users.items()):
        claim = cluster.all("persistentvolumeclaims").get((namespace, name))
        if not claim and (
            cluster.collected("persistentvolumeclaims", namespace) or _missed(cluster, pod, name)
        ):
            summary = f"Pod {pod.name} mounts claim {name}, which does not exist"
            yield pod.shows("claim_missing", summary, time=pod.created, claim=name)
        elif (
            claim
            and claim.text("status.phase") != "Bound"
            and cluster.age(claim.created) > cluster.grace
        ):
            yield from _unbound(cluster, claim, pod)


def _missed(cluster: Inspection, pod: Pod, name: str) -> bool:
    """Whether the scheduler says that the claim is missing; claims may not have been listed."""
    said = cluster.signals("FailedScheduling", rejection(cluster, pod))
    return said.get("claim_missing", {}).get("claim") == name


def _unbound(cluster: Inspection, claim: Resource, pod: Pod) -> Iterator[Finding]:
    events = cluster.events(claim, "ProvisioningFailed", "FailedBinding", "VolumeMismatch")
    message = events[0].message if events else ""
    wanted = claim.text("spec.storageClassName")
    storage_class = cluster.all("storageclasses").get(("", wanted))
    provisioner = storage_class.text("provisioner") if storage_class else ""
    late = storage_class and storage_class.text("volumeBindingMode") == "WaitForFirstConsumer"
    reasons = {}
    if provisioner in ("", "kubernetes.io/no-provisioner") or claim.text("spec.volumeName"):
        reasons = _against_volumes(cluster, claim)
    if events and not reasons:
        reasons = {s: cluster.title(s) for s in cluster.signals(events[0].reason, message)}
    if late and not reasons:
        return  # it waits for its pod to be placed, not the other way round
    reasons["claim_unbound"] = f"it is {claim.text('status.phase') or 'Pending'}"
    for signal, reason in reasons.items():
        summary = f"Claim {claim.name} of pod {pod.name} is not bound: {reason}"
        yield claim.finding(
            signal, pod.entity, summary, raw=message, time=claim.created, claim=claim.name
        )


def _against_volumes(cluster: Inspection, claim: Resource) -> dict[str, str]:
    """What keeps the claim from the volumes that come nearest to suiting it."""
    wanted = claim.text("spec.storageClassName")
    volumes = list(cluster.all("persistentvolumes").values())
    served = any(volume.text("spec.storageClassName") == wanted for volume in volumes)
    if wanted and not served and cluster.lacks("storageclasses", "", wanted):
        return {"claim_class_unmatched": f"no StorageClass or volume has class {wanted}"}
    if named := claim.text("spec.volumeName"):
        volumes = [volume for volume in volumes if volume.name == named]
    ranked = []
    for volume in volumes:
        faults = _faults(claim, volume)
        phase = volume.text("status.phase")
        costs = (_DISTANCE.get(phase if s == "claim_volume_taken" else s, 2) for s in faults)
        ranked.append((sum(costs), faults))
    nearest = min((distance for distance, _ in ranked), default=0)
    return {
        signal: reason
        for distance, faults in reversed(ranked)
        if distance == nearest
        for signal, reason in faults.items()
    }


def _faults(claim: Resource, volume: Resource) -> dict[str, str]:
    faults = {}
    holder = volume.text("spec.claimRef.namespace"), volume.text("spec.claimRef.name")
    released = volume.text("status.phase") in ("Released", "Failed")
    if released or holder not in (("", ""), (claim.namespace, claim.name)):
        state = "was released by and is still reserved for" if released else "is held by"
        faults["claim_volume_taken"] = f"volume {volume.name} {state} claim {'/'.join(holder)}"
    asked, offered = (r.text("spec.storageClassName") for r in (claim, volume))
    if asked != offered:
        faults["claim_class_unmatched"] = (
            f"it asks for class {asked or '(none)'}, and {volume.name} has {offered or '(none)'}"
        )
    asked, offered = (
        claim.text("spec.resources.requests.storage"),
        volume.text("spec.capacity.storage"),
    )
    if quantity(asked) > quantity(offered):
        faults["claim_too_large"] = f"it asks for {asked}, and {volume.name} holds {offered}"
    needed, modes = (sorted(r.texts("spec.accessModes")) for r in (claim, volume))
    if not set(needed) <= set(modes):
        faults["claim_access_mode_unmatched"] = (
            f"it asks for {', '.join(needed)}, and {volume.name} offers {', '.join(modes)}"
        )
    # The controller does not apply the selector to a volume that the claim names.
    if not claim.text("spec.volumeName") and not selects(claim["spec.selector"], volume.labels):
        faults["claim_selector_unmatched"] = (
            f"it selects {spell(claim['spec.selector'])}, and {volume.name} has "
            + (pairs(volume.labels) or "no labels")
        )
    return faults
