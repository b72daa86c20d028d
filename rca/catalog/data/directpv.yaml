# Drives as DirectPV sees them. The signals come from its API objects.
# Commands name a drive by its id: after a reboot, a healthy drive may have its device name.
failure_modes:
  - id: directpv_lost_drive
    title: DirectPV drive lost
    layer: storage
    entity: drive
    product: DirectPV
    statement: DirectPV has lost drive {entity}; no device on the node holds its filesystem.
    requires: [directpv_drive_lost]
    supports: [filesystem_vanished | drive_unreported, nvme_timeouts @host, $drives_counted_offline]
    explains: [$storage_fallout, $storage_pod_trouble, peer_refused @host | minio_unscraped @host | servers_offline @any]
    takes_offline: true
    chain:
      - {layer: kubernetes, text: "The volumes on it cannot be used by their pods.", shown_by: $storage_pod_trouble}
      - {layer: storage, text: "MinIO counts it offline.", shown_by: $drives_counted_offline}
    actions:
      - &volumes {type: verification, text: "List the volumes and pods on that drive.", command: "kubectl directpv list volumes --drive-id={drive_id}"}
      - &suspend {type: mitigation, text: "If it cannot be brought back, suspend it, which makes its volumes read-only, so that the pod can start with its other drives, then replace it.", command: "kubectl directpv suspend drives {drive_id} --dangerous"}
      - {type: prevention, text: "Alert when directpv_stats_drive_ready is absent for a drive."}
    meaning: DirectPV finds drives by filesystem UUID. When none has it, the drive is Lost and mounts fail with "unable to find device by FSUUID".
    impact: A running pod loses that drive. One that restarts cannot start at all, which takes its other drives out too.

  - id: directpv_faulty_drive
    title: DirectPV drive in error
    layer: storage
    entity: drive
    product: DirectPV
    statement: DirectPV cannot mount or use drive {entity}.
    requires: [directpv_drive_error]
    supports: [$drive_out_of_service, $drives_counted_offline]
    explains: [$storage_fallout, $storage_pod_trouble, peer_refused @host | minio_unscraped @host | servers_offline @any]
    takes_offline: true
    chain:
      - {layer: kubernetes, text: "The volumes on it cannot be used by their pods.", shown_by: $storage_pod_trouble}
    actions:
      - {type: verification, text: "Read the drive's conditions.", command: "kubectl directpv list drives {drive_id} -o yaml"}
      - *volumes
      - *suspend
      - {type: prevention, text: "Alert on DirectPV drives whose status is not Ready."}
    meaning: Its mount failed, it returned I/O errors, or two devices have its UUID. A device that vanishes while it is mounted may also end up here.
    impact: The volumes on it are unusable, and their erasure set has one drive fewer.
