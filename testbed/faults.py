"""One scene for each failure mode outside Kubernetes' own, with the name that it must blame."""

from testbed.scene import (
    FAULT,
    HOSTS,
    ONSET,
    SAMPLES,
    disk,
    iso,
    on_host,
    on_minio,
    on_mount,
    on_service,
    online,
    queueing,
    shop,
    storage,
    tcp,
)

VICTIM, PATH = "cedar", "/srv/b"
PEERS = [host for host in HOSTS if host != VICTIM]
MOUNT = on_mount(VICTIM, PATH)


def slow(scene=None, path=PATH):
    return queueing(disk(scene or storage(), VICTIM, path, writes=20, seconds=2, busy=0.6))


def hung():
    scene = disk(storage(), VICTIM, PATH, writes=0, seconds=0, busy=1)
    return queueing(scene.gauge("node_disk_io_now", 0, 45, **on_host(VICTIM, device="sdc")))


def timeouts(scene, writer, peer):
    return scene.log(
        writer, f"Error: host http://{peer}:9000 last pong too old (30s); disconnecting"
    )


def partition(peers=PEERS):
    scene = storage()
    for peer in peers:
        timeouts(timeouts(scene, peer, VICTIM), VICTIM, peer)
        tcp(scene, peer, handshake_retries=3)
    cut_off = {"sent": 12, "resent": 9} if peers == PEERS else {}
    return tcp(scene, VICTIM, handshake_retries=4, **cut_off)


def lossy():
    scene = storage()
    for peer in PEERS:
        tcp(scene, peer, sent=500, resent=22)
    return queueing(tcp(scene, VICTIM, sent=400, resent=80, handshake_retries=0.5))


def unreachable():
    scene = storage().silence(VICTIM, "hosts", "store")
    for peer in PEERS:
        timeouts(scene, peer, VICTIM)
    return scene


def process_down():
    scene = storage().silence(VICTIM, "store")
    for peer in PEERS:
        scene.log(peer, f"Marking {VICTIM}:9000 offline temporarily; caused by connection refused")
    return scene


def scaled_down():
    metadata = {"name": "minio", "namespace": "site"}
    template = {"spec": {"containers": [{"name": "minio", "image": "minio"}]}}
    server = {"kind": "StatefulSet", "metadata": metadata, "status": {"readyReplicas": 2}}
    deleted = {
        "metadata": metadata,
        "involvedObject": {"kind": "StatefulSet", **metadata},
        "reason": "SuccessfulDelete",
        "message": "delete Pod minio-3 in StatefulSet minio successful",
        "lastTimestamp": iso(FAULT - 5),
    }
    server["spec"] = {"replicas": 2, "template": template}
    scene = online(storage(), 4).objects("site/statefulsets.json", server)
    scene.log("alder", "Write quorum could not be established on pool: 0, set: 0", FAULT + 5)
    return scene.objects("site/events.json", deleted)


def each_host(scene, name, usual, victim, **labels):
    for host in HOSTS:
        scene.gauge(name, usual, victim if host == VICTIM else None, **on_host(host, **labels))
    return scene


def overload():
    scene = queueing(storage())
    for host in HOSTS:
        scene.counter("minio_api_requests_total", 10, 60, **on_minio(host))
    return scene


def isolated_agent():
    scene = storage()
    for host in HOSTS:
        scene.gauge("cilium_unreachable_nodes", 0, 3 if host == VICTIM else 1, **on_host(host))
    return scene


def directpv(status):
    labels = {"directpv.min.io/node": VICTIM, "directpv.min.io/drive-name": "sdc"}
    drive = {"metadata": {"name": "d1", "labels": labels}, "status": {"status": status}}
    return storage().objects("directpvdrives.json", drive)


def says(text, writer=VICTIM):
    return lambda: storage().log(writer, text)


INVALID = "x509: certificate has expired or is not yet valid: current time 2027-01-15T08:00:00Z"
FLAPS = [0] * ONSET + list(range(SAMPLES - ONSET))
SMART = on_host(VICTIM, device="sdc")

# id: (scene, the name of the entity to blame, its nearest neighbour)
FAULTS = {
    "slow_drive": (slow, PATH, "hung_drive"),
    "hung_drive": (hung, PATH, "slow_drive"),
    "drive_full": (
        lambda: storage().gauge("node_filesystem_avail_bytes", 6e11, 2e5, **MOUNT),
        PATH,
        "drive_inodes_exhausted",
    ),
    "drive_inodes_exhausted": (
        lambda: (
            storage()
            .gauge("node_filesystem_files_free", 9e7, 12, **MOUNT)
            .log(VICTIM, f"drive:{PATH}, srcVolume: tmp - error drive path full")
        ),
        PATH,
        "drive_full",
    ),
    "drive_missing": (
        lambda: storage().gauge("node_filesystem_size_bytes", 1e12, "gone", **MOUNT),
        PATH,
        "host_unreachable",
    ),
    "drive_unavailable": (
        lambda: storage().gauge(
            "minio_system_drive_health", 1, "gone", **on_minio(VICTIM, drive=PATH)
        ),
        PATH,
        "drive_missing",
    ),
    "drive_io_failing": (
        says(f"taking drive {PATH} offline: unable to write: input/output error"),
        PATH,
        "drive_media_failure",
    ),
    "drive_offline": (
        lambda: storage().gauge("minio_node_drive_offline_total", 1, **on_minio(VICTIM)),
        VICTIM,
        "drive_missing",
    ),
    "drive_media_failure": (
        says("critical medium error, dev sdc, sector 8123 op 0x0:(READ)"),
        PATH,
        "slow_drive",
    ),
    "nvme_unresponsive": (
        says("nvme nvme3: I/O 77 QID 4 timeout, reset controller"),
        VICTIM,
        "hung_drive",
    ),
    "drive_permissions": (
        says(f"unable to rename ({PATH}/.minio.sys/tmp -> old) file access denied"),
        PATH,
        "drive_full",
    ),
    "drive_worn_out": (
        lambda: slow().gauge("smartctl_device_percentage_used", 112, **SMART),
        PATH,
        "slow_drive",
    ),
    "storage_controller_fault": (lambda: slow(slow(), "/srv/a"), VICTIM, "slow_drive"),
    "filesystem_shutdown": (
        says("XFS (sdc): Corruption of in-memory data detected. Shutting down filesystem"),
        PATH,
        "drive_missing",
    ),
    "directpv_lost_drive": (lambda: directpv("Lost"), "sdc", "directpv_faulty_drive"),
    "directpv_faulty_drive": (lambda: directpv("Error"), "sdc", "directpv_lost_drive"),
    "minio_process_down": (process_down, VICTIM, "host_unreachable"),
    "minio_quorum_lost": (lambda: online(storage(), 4), "cluster", "network_partition"),
    "minio_healing_load": (
        lambda: queueing(storage()).log(
            VICTIM, f"Healing drive '{PATH}' - 'mc admin heal' shows its status"
        ),
        "cluster",
        "minio_overload",
    ),
    "minio_overload": (overload, "cluster", "slow_drive"),
    "network_partition": (partition, VICTIM, "packet_loss"),
    "packet_loss": (lossy, VICTIM, "network_partition"),
    "host_unreachable": (unreachable, VICTIM, "minio_process_down"),
    "link_flap": (
        lambda: lossy().gauge(
            "node_network_carrier_changes_total", FLAPS, **on_host(VICTIM, device="eno1")
        ),
        VICTIM,
        "packet_loss",
    ),
    "frames_damaged": (
        lambda: storage().counter(
            "node_network_receive_errs_total", 0, 600, **on_host(VICTIM, device="eno1")
        ),
        VICTIM,
        "packet_loss",
    ),
    "mtu_mismatch": (
        lambda: each_host(lossy(), "node_network_mtu_bytes", 9000, 1500, device="eno1"),
        VICTIM,
        "packet_loss",
    ),
    "conntrack_exhausted": (
        says("nf_conntrack: table full, dropping packet"),
        VICTIM,
        "neighbour_table_overflow",
    ),
    "neighbour_table_overflow": (
        says("neighbour: arp_cache: neighbor table overflow!"),
        VICTIM,
        "conntrack_exhausted",
    ),
    "cilium_policy_drops": (
        lambda: queueing(storage()).counter(
            "cilium_drop_count_total", 0.1, 30, **on_host(VICTIM, reason="Policy denied")
        ),
        VICTIM,
        "cilium_bpf_map_full",
    ),
    "cilium_policy_map_full": (
        says('msg="Failed to add PolicyMap key" error="no space left on device"'),
        VICTIM,
        "cilium_bpf_map_full",
    ),
    "cilium_bpf_map_full": (
        lambda: queueing(storage()).counter(
            "cilium_drop_count_total", 0, 30, **on_host(VICTIM, reason="CT: Map insertion failed")
        ),
        VICTIM,
        "cilium_policy_map_full",
    ),
    "cilium_datapath_drops": (
        lambda: queueing(storage()).counter(
            "cilium_drop_count_total", 0, 30, **on_host(VICTIM, reason="FIB lookup failed")
        ),
        VICTIM,
        "cilium_policy_drops",
    ),
    "cilium_agent_unavailable": (
        says("unable to connect to Cilium daemon: failed to create client"),
        VICTIM,
        "pod_address_exhaustion",
    ),
    "cilium_node_unreachable": (isolated_agent, VICTIM, "network_partition"),
    "firewall_blocks_overlay": (
        says("[UFW BLOCK] IN=eth0 OUT= SRC=192.0.2.2 PROTO=UDP SPT=40112 DPT=8472"),
        VICTIM,
        "cilium_node_unreachable",
    ),
    "pod_address_exhaustion": (
        says("unable to allocate IP via local cilium agent: range is full"),
        VICTIM,
        "cilium_agent_unavailable",
    ),
    "etcd_quota_exceeded": (
        says('{"level":"warn","msg":"alarm raised","alarm":"NOSPACE"}', "etcd-1"),
        "etcd-1",
        "etcd_slow_disk",
    ),
    "etcd_out_of_space": (
        says("etcdserver: mvcc: database space exceeded", "api-1"),
        "cluster",
        "drive_full",
    ),
    "etcd_slow_disk": (
        says('{"level":"warn","msg":"slow fdatasync","took":"2.1s"}', "etcd-1"),
        "etcd-1",
        "etcd_quota_exceeded",
    ),
    "minio_scaled_down": (scaled_down, "minio", "minio_quorum_lost"),
    "etcd_quorum_lost": (
        lambda: storage().gauge("etcd_server_has_leader", 1, 0, pod="etcd-1"),
        "cluster",
        "etcd_slow_disk",
    ),
    "certificate_expired": (
        says(
            f"{INVALID} is after 2027-01-14T00:00:00Z",
            "gate",
        ),
        "gate",
        "clock_skew",
    ),
    "clock_skew": (
        lambda: each_host(storage(), "node_timex_offset_seconds", 0.001, -4000).log(
            VICTIM,
            f"{INVALID} is before 2027-01-15T09:00:00Z",
        ),
        VICTIM,
        "certificate_expired",
    ),
    "kubelet_stale_connection": (
        says("Error updating node status, will retry: use of closed network connection"),
        VICTIM,
        "link_flap",
    ),
    "open_file_limit": (
        says("accept tcp [::]:80: accept4: too many open files", "gate"),
        "gate",
        "drive_full",
    ),
    "host_out_of_memory": (
        says("Out of memory: Killed process 4411 (java)"),
        VICTIM,
        "minio_process_down",
    ),
    "workload_cpu_saturated": (
        lambda: shop(cart=400, web=450).gauge("app_cpu_percent", 10, 95, **on_service("cart")),
        "cart",
        "workload_cpu_risen",
    ),
    "workload_cpu_risen": (
        lambda: shop(cart=400, web=450).gauge("app_cpu_cores", 0.05, 0.5, **on_service("cart")),
        "cart",
        "workload_network_delay",
    ),
    "workload_slow_inside": (
        lambda: shop().traced(work={"mail": 0.4}),
        "mail",
        "workload_slow_in_transit",
    ),
    "workload_slow_in_transit": (
        lambda: shop().traced(transit={"cart": 0.4}),
        "cart",
        "workload_slow_inside",
    ),
    "workload_fails_inside": (
        lambda: shop().traced(error={"mail": "template not found"}),
        "mail",
        "workload_stops_short",
    ),
    "workload_stops_short": (
        lambda: shop().traced(returns_early=("cart",)),
        "cart",
        "workload_fails_inside",
    ),
    "workload_fails_requests": (
        lambda: (
            shop()
            .gauge("app_success_percent", 100, 70, **on_service("cart"))
            .gauge("app_success_percent", 100, 85, **on_service("web"))
        ),
        "cart",
        "workload_network_delay",
    ),
    "workload_network_delay": (
        lambda: shop(mail=900, cart=950, web=990),
        "mail",
        "node_network_delay",
    ),
    "node_network_delay": (
        lambda: shop(mail=700, stock=700, cart=900, web=1800),
        "birch",
        "workload_network_delay",
    ),
    "node_packet_loss": (
        lambda: shop(mail=700, stock=700, cart=900, web=1800).gauge(
            "node_retransmits", 0.1, 25, node="birch"
        ),
        "birch",
        "node_network_delay",
    ),
}
