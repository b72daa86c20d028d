from tests.objects.faults import fault, harmless

UNBOUND = "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims."
ONCE = ["ReadWriteOnce"]


def volume(shop, name="pv", phase="Available", holder=None):
    spec = {"capacity": {"storage": "1Gi"}, "accessModes": ONCE}
    spec |= {"claimRef": {"namespace": "shop", "name": holder}} if holder else {}
    shop.add("persistentvolumes", name, labels={"disk": "hdd"}, spec=spec, status={"phase": phase})


def claim(shop, size="1Gi", **spec):
    spec = {"accessModes": ONCE, "resources": {"requests": {"storage": size}}} | spec
    shop.add("persistentvolumeclaims", "data", age=300, spec=spec, status={"phase": "Pending"})
    shop.mount("db", persistentVolumeClaim={"claimName": "data"})
    shop.pending("db", UNBOUND)


def near_miss(shop, **spec):
    """Beside the volume that is meant stands a leftover."""
    volume(shop)
    volume(shop, "leftover", "Released", "data")
    claim(shop, **spec)


@fault("claim_wrong_access_mode", "db", many=[["ReadWriteMany"]], both=[[*ONCE, "ReadOnlyMany"]])
def claim_access_mode(shop, modes):
    near_miss(shop, accessModes=modes)


@fault(
    "claim_wrong_access_mode",
    "db",
    named=["Only support ReadWriteOnce access mode"],
    capability=["Volume capabilities not supported"],
)
def provisioner_refuses_the_access_mode(shop, reason):
    shop.add("storageclasses", "local", provisioner="csi.test")
    claim(shop, storageClassName="local", accessModes=["ReadWriteMany"])
    refusal = f"failed to provision volume: {reason}"
    shop.event("persistentvolumeclaims", "data", "ProvisioningFailed", refusal)


@fault("claim_exceeds_volumes", "db")
def claim_size(shop):
    near_miss(shop, size="1025Mi")


@fault("claim_wrong_selector", "db")
def claim_selector(shop):
    near_miss(shop, selector={"matchLabels": {"disk": "ssd"}})


@fault("claim_wrong_storage_class", "db", unknown=["fast"], without_volumes=["manual"])
def claim_class(shop, name):
    shop.add("storageclasses", "manual", provisioner="kubernetes.io/no-provisioner")
    near_miss(shop, storageClassName=name)


@fault(
    "volume_held_by_another_claim", "db", bound=["Bound", "other"], released=["Released", "data"]
)
def volume_taken(shop, phase, holder):
    volume(shop, "pv", phase, holder)
    claim(shop)


@fault("claim_not_provisioned", "db")
def provisioner_silent(shop):
    shop.add("storageclasses", "local", provisioner="csi.test")
    near_miss(shop, storageClassName="local")


@fault("claim_without_drive", "db")
def no_drive_on_the_node(shop):
    provisioner_silent(shop)
    (claim_,) = shop.objects["persistentvolumeclaims"]["shop"]
    said = "no drive found for requested topology; requested node(s): n2"
    shop.event("persistentvolumeclaims", claim_["metadata"]["name"], "ProvisioningFailed", said)


@fault("insufficient_cpu", "db")
def claim_waits_for_its_pod(shop):
    shop.add(
        "storageclasses", "local", provisioner="csi.test", volumeBindingMode="WaitForFirstConsumer"
    )
    claim(shop, storageClassName="local")
    shop.pod("db")["status"]["conditions"][0]["message"] = "2 Insufficient cpu."


@harmless()
def unused_claim_is_pending(shop):
    shop.add("persistentvolumeclaims", "spare", status={"phase": "Pending"})


@fault("missing_claim", "db")
def claim_absent(shop):
    shop.mount("db", persistentVolumeClaim={"claimName": "data"})
    shop.pending("db", '0/3 nodes are available: persistentvolumeclaim "data" not found.')


@fault("missing_claim", "db")
def claim_absent_and_claims_not_listed(shop):
    claim_absent(shop)
    del shop.objects["persistentvolumeclaims"]


def stuck_mounting(shop):
    shop.waiting("db", "ContainerCreating")
    shop.warn("db", "FailedMount", "Unable to attach or mount volumes: timed out waiting")


@fault("volume_mount_failure", "db")
def the_file_server_refuses_the_node(shop):
    shop.waiting("db", "ContainerCreating")
    shop.warn("db", "FailedMount", "mount.nfs: access denied by server while mounting nas:/db")


@fault("volume_mount_failure", "db")
def mount_times_out(shop):
    stuck_mounting(shop)


@fault("volume_attached_elsewhere", "db")
def multi_attach(shop):
    stuck_mounting(shop)
    shop.warn("db", "FailedAttachVolume", 'Multi-Attach error for volume "pv"')


@fault("slow_volume_ownership_change", "db")
def ownership_change(shop):
    stuck_mounting(shop)
    shop.warn("db", "VolumePermissionChangeInProgress", "Setting volume ownership is taking longer")


@harmless()
def mount_failed_at_the_start(shop):
    shop.warn("db", "FailedMount", "Unable to attach or mount volumes: timed out waiting")


@harmless()
def volume_with_room(shop, free=4e8):
    shop.add("persistentvolumeclaims", "data", status={"phase": "Bound"})
    shop.mount("db", persistentVolumeClaim={"claimName": "data"})
    claim = {"namespace": "shop", "persistentvolumeclaim": "data"}
    shop.measure("kubelet_volume_stats_available_bytes", *[5e8] * 10, *[free] * 5, **claim)
    shop.measure("kubelet_volume_stats_capacity_bytes", *[1e9] * 15, **claim)


@fault("volume_out_of_inodes", "db")
def volume_filled_with_small_files(shop):
    volume_with_room(shop)
    claim = {"namespace": "shop", "persistentvolumeclaim": "data"}
    shop.measure("kubelet_volume_stats_inodes_free", *[9e3] * 10, *[0] * 5, **claim)
    shop.measure("kubelet_volume_stats_inodes", *[1e4] * 15, **claim)
    shop.crash("db")
    shop.log("db", "ERROR open /data/tmp1: no space left on device")


@fault("volume_out_of_space", "db")
def volume_filled(shop):
    volume_with_room(shop, 0)
    shop.crash("db")
    shop.log("db", "ERROR write /data/ib_logfile0: no space left on device")
