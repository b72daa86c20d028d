"""The cluster's version, network plugin and storage, by which runbooks are filtered."""

from rca.state import Environment
from rca.state.raw import Objects

# By a word of an image's or a provisioner's name.
_NETWORKS = {
    "cilium": "Cilium",
    "calico": "Calico",
    "flannel": "Flannel",
    "antrea": "Antrea",
    "kube-ovn": "Kube-OVN",
    "ovn-kube": "OVN-Kubernetes",
    "kube-router": "kube-router",
    "weave-kube": "Weave Net",
    "amazon-k8s-cni": "Amazon VPC CNI",
    "kindnet": "kindnet",
}
_STORES = {
    "aistor": "MinIO AIStor",
    "minio/minio": "MinIO",
    "directpv": "DirectPV",
    "ceph": "Ceph",
    "longhorn": "Longhorn",
    "openebs": "OpenEBS",
    "portworx": "Portworx",
    "trident": "Trident",
    "nfs": "NFS",
    "local-path": "local-path",
}


def platform_of(objects: Objects, version: str) -> Environment:
    images = {
        container.get("image", "")
        for pods in objects.get("pods", {}).values()
        for pod in pods
        for container in pod.get("spec", {}).get("containers", ())
    }
    classes = objects.get("storageclasses", {}).get("", ())
    provisioners = {storage_class.get("provisioner", "") for storage_class in classes}
    stores = _products(_STORES, images | provisioners)
    if "MinIO" in stores and "MinIO AIStor" in stores:
        stores.remove("MinIO")
    return Environment(
        kubernetes_version=version.removeprefix("v"),
        cni=", ".join(_products(_NETWORKS, images)),
        storage=", ".join(stores),
    )


def _products(known: dict[str, str], names: set[str]) -> list[str]:
    return [product for word, product in known.items() if any(word in name for name in names)]
