"""What is worth remembering of an object: what people set, and how a pod is failing."""

from typing import Any

from rca.kube.fields import Fields
from rca.kube.resources import Resource, containers_of
from rca.state.raw import Object

CONTROL_PLANE = ("kube-controller-manager", "kube-scheduler", "kube-apiserver", "kubelet", "k3s")
# The control plane sets these from a node's conditions: they are symptoms.
AUTOMATIC_TAINTS = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "node.cilium.io/")
# Controllers make these from other objects, in which their changes show.
DERIVED = ("replicasets", "controllerrevisions", "endpoints", "endpointslices", "leases")
NODE_INFO = ("bootID", "kernelVersion", "kubeletVersion", "containerRuntimeVersion", "osImage")

# On these kinds annotations are settings. On the others they are mostly controllers' notes.
_ANNOTATED = ("service", "ingress", "storageclass", "serviceaccount")
_NOTES = ("kubectl.kubernetes.io/", "deployment.kubernetes.io/", "kapp.k14s.io/original")
_STARTING = ("", "ContainerCreating", "PodInitializing")


def is_routine(resource: Resource) -> bool:
    """A controller makes or rewrites it as a matter of course."""
    notes = resource.table("metadata.annotations")
    if resource.kind == "job":
        return resource.owner[0] == "cronjob" and "cronjob.kubernetes.io/instantiate" not in notes
    return "control-plane.alpha.kubernetes.io/leader" in notes or (
        resource.kind,
        resource.name,
    ) in {
        ("configmap", "kube-root-ca.crt"),
        ("configmap", "cluster-autoscaler-status"),
        ("serviceaccount", "default"),
    }


def manifest(resource: Resource) -> Object:
    """The object without its status, or anything else that changes by itself."""
    kept = {key: value for key, value in resource.data.items() if key != "status"}
    notes = resource.table("metadata.annotations")
    metadata = {
        "name": resource.name,
        "namespace": resource.namespace,
        "labels": resource.labels,
        "annotations": {k: v for k, v in notes.items() if not k.startswith(_NOTES)},
    }
    kept["metadata"] = {key: value for key, value in metadata.items() if value}
    if resource.kind == "node":
        taints = resource.each("spec.taints")
        kept["spec"] = {
            "unschedulable": resource.get("spec.unschedulable"),
            "taints": [t.data for t in taints if not t.text("key").startswith(AUTOMATIC_TAINTS)],
        }
        info = resource.table("status.nodeInfo")
        kept["status"] = {"nodeInfo": {key: info[key] for key in NODE_INFO if info.get(key)}}
    return kept


def compared(kind: str, kept: Object) -> Object:
    """The part of a manifest in which a difference is a change."""
    parts = ("labels", "annotations") if kind in _ANNOTATED else ("labels",)
    return kept | {"metadata": {part: Fields(kept).get(f"metadata.{part}") for part in parts}}


def failure(pod: Resource) -> str:
    """Why it is failing, in words that stay the same until the failure changes; "" if it is not."""
    reasons: list[Any] = []
    if pod.text("status.phase") == "Failed":
        reasons.append(pod.text("status.reason"))
    if pod.condition("PodScheduled").text("status") == "False":
        reasons.append("Unschedulable")
    for container in containers_of(Fields(None), pod["status"]):
        exit_code = 0 if container.ready else container.ended.number("exitCode")
        if exit_code:
            reasons.append((container.name, exit_code, container.ended.text("reason")))
        elif container.waiting not in _STARTING:
            reasons.append(
                (container.name, container.waiting.replace("ErrImagePull", "ImagePullBackOff"))
            )
    return str(reasons) if reasons else ""
