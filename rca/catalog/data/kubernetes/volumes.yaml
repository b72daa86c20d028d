# Claims that are not bound, and volumes that cannot be attached, mounted or used.
signals:
  - {id: claim_missing, title: A pod's volume claim does not exist, category: storage, entity: pod, severity: HIGH, events: [{reason: FailedScheduling, message: 'persistentvolumeclaim "(?P<claim>[^"]+)" not found'}]}
  - {id: claim_unbound, title: A volume claim is not bound, category: storage, entity: pod, quotes_error: true, events: [{reason: FailedBinding|ProvisioningFailed}]}
  - {id: claim_class_unmatched, title: Nothing serves a claim's storage class, category: storage, entity: pod, severity: HIGH, events: [{reason: ProvisioningFailed, message: 'storageclass\S* "[^"]+" not found'}, {reason: VolumeMismatch, message: storageClassName does not match}]}
  - {id: claim_too_large, title: A claim asks for more than any free volume holds, category: storage, entity: pod, severity: HIGH, events: [{reason: ProvisioningFailed|VolumeMismatch, message: 'no drive found for requested size|requested PV is too small'}]}
  - {id: claim_has_no_drive, title: DirectPV has no drive for a claim, category: storage, entity: pod, quotes_error: true, severity: HIGH, events: [{reason: ProvisioningFailed, message: no drive found for requested topology}]}
  - {id: claim_access_mode_unmatched, title: A claim asks for an access mode that is not offered, category: storage, entity: pod, severity: HIGH, events: [{reason: ProvisioningFailed|VolumeMismatch, message: '(?i)access ?modes?\b|MULTI_NODE_\w+|volume capabilit(y|ies) (is |are )?not supported'}]}
  - {id: claim_selector_unmatched, title: A claim's selector matches no volume, category: storage, entity: pod, severity: HIGH, events: [{reason: ProvisioningFailed, message: '(?i)selector is not supported'}]}
  - {id: claim_volume_taken, title: The volume that suits a claim belongs to another, category: storage, entity: pod, severity: HIGH, events: [{reason: FailedBinding, message: already bound to a different claim}]}
  - {id: attach_failed, title: A volume cannot be attached to its pod's node, category: storage, entity: pod, quotes_error: true, severity: HIGH, events: [{reason: FailedAttachVolume}]}
  - {id: attached_elsewhere, title: A volume is still attached to another node, category: storage, entity: pod, quotes_error: true, severity: HIGH, events: [{message: Multi-Attach error}]}
  - {id: mount_failed, title: A pod's volume is not mounted, category: storage, entity: pod, quotes_error: true, severity: HIGH, events: [{reason: FailedMount}]}
  - {id: mount_denied, title: Mounting a volume is not permitted, category: storage, entity: pod, severity: HIGH, events: [{reason: FailedMount, message: '(?i)permission denied|operation not permitted'}]}
  - id: ownership_change_slow
    title: The kubelet is changing the owner of every file on a volume
    category: storage
    entity: pod
    lasts: 3600
    logs: ['Setting volume ownership for \S+ and fsGroup set']
    events: [{reason: VolumePermissionChangeInProgress}]
  - id: volume_full
    title: A volume has almost no free space
    healthy: The volume has free space
    category: storage
    entity: volume
    severity: HIGH
    unit: ratio free
    metrics:
      - {metric: kubelet_volume_stats_available_bytes, per: kubelet_volume_stats_capacity_bytes, by: [persistentvolumeclaim], combine: min}
    test: {below: 0.01}
  - id: volume_inodes_exhausted
    title: A volume has almost no free inodes
    healthy: There are free inodes
    category: storage
    entity: volume
    severity: HIGH
    unit: ratio free
    metrics:
      - {metric: kubelet_volume_stats_inodes_free, per: kubelet_volume_stats_inodes, by: [persistentvolumeclaim], combine: min}
    test: {below: 0.01}
  - {id: fails_with_volume, title: A failing container has a data volume, category: storage, entity: pod, severity: LOW}
  - {id: fails_with_read_only_volume, title: A failing container has a volume mounted read-only, category: storage, entity: pod, severity: LOW}
  - id: file_access_denied
    title: A process is not permitted to use a file
    category: storage
    entity: workload
    severity: LOW
    lasts: 900
    logs: ['(?i)\b(open|opening|mkdir|creat\w+|writ\w+|read\w*|ch(own|mod|dir)|touch|access|file|dir\w*|log|lock)\b.*: (permission denied|operation not permitted)|EACCES: |PermissionError|AccessDeniedException: /|\((13: )?Permission denied\)|Errcode: 13']
  - {id: write_refused_read_only, title: A process finds its file system read-only, category: storage, entity: workload, severity: LOW, lasts: 900, logs: ['(?i)read-only file system']}

groups:
  claim_fallout: $pending_fallout | claim_unbound

failure_modes:
  - id: missing_claim
    title: Missing volume claim
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot be scheduled, because their volume claim {claim} does not exist.
    requires: [claim_missing]
    supports: [pod_unscheduled]
    explains: [$pending_fallout]
    chain: &pending
      - {layer: kubernetes, text: "The pod waits for its claim, and stays Pending.", shown_by: pod_unscheduled | pod_not_ready}
      - &requests {layer: service, text: "Requests to it fail.", shown_by: $requests_fail}
    actions:
      - {type: verification, text: "Look for a claim with a similar name, and for a released volume that holds its data.", command: "kubectl -n {namespace} get pvc,pv"}
      - {type: mitigation, text: "Correct claimName, or create the claim. To keep old data, name its volume in volumeName."}
      - {type: prevention, text: "Give volumes that matter the Retain reclaim policy."}
    meaning: The scheduler says "persistentvolumeclaim not found" and tries no node.
    impact: New pods do not start.

  - id: claim_wrong_storage_class
    title: Claim with the wrong storage class
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: A volume claim ({claim}) of {entity} asks for a storage class that no free volume or provisioner serves.
    requires: [claim_class_unmatched]
    supports: [claim_unbound, pod_unscheduled]
    explains: [$claim_fallout]
    chain: *pending
    actions:
      - &compare {type: verification, text: "Compare the claim with the volumes and classes.", command: "kubectl -n {namespace} describe pvc {claim}; kubectl get pv,storageclass --show-labels"}
      - {type: mitigation, text: "Create the class, or make claim {claim} again with one that exists. It holds no data yet."}
      - &unbound_alert {type: prevention, text: "Alert on claims that stay Pending for five minutes."}
    meaning: A claim binds only to a volume of exactly its class, and an empty class matches only volumes that have none.
    impact: The pod does not start.

  - id: claim_exceeds_volumes
    title: Claim larger than any volume
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: A volume claim ({claim}) of {entity} asks for more storage than any free volume has.
    requires: [claim_too_large]
    supports: [claim_unbound, pod_unscheduled]
    explains: [$claim_fallout]
    chain: *pending
    actions:
      - *compare
      - {type: mitigation, text: "Add a volume that is large enough, or make claim {claim} again with a smaller request."}
      - *unbound_alert
    meaning: One volume must hold the whole request.
    impact: The pod does not start.

  - id: claim_wrong_access_mode
    title: Claim with the wrong access mode
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: A volume claim ({claim}) of {entity} asks for an access mode that no free volume offers.
    requires: [claim_access_mode_unmatched]
    supports: [claim_unbound, pod_unscheduled]
    explains: [$claim_fallout]
    chain: *pending
    actions:
      - *compare
      - {type: mitigation, text: "Make claim {claim} again with a mode that the volume has, or use shared storage if several nodes must write."}
      - *unbound_alert
    meaning: A volume must list every mode that the claim does. Local and block volumes offer ReadWriteOnce.
    impact: The pod does not start.

  - id: claim_wrong_selector
    title: Claim selector matches no volume
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: The label selector of a volume claim ({claim}) of {entity} matches no free volume.
    requires: [claim_selector_unmatched]
    supports: [claim_unbound, pod_unscheduled]
    explains: [$claim_fallout]
    chain: *pending
    actions:
      - *compare
      - {type: mitigation, text: "Label the volume that is meant, or make claim {claim} again with the right selector."}
      - *unbound_alert
    meaning: A claim with a selector binds only to an existing volume with those labels; none is provisioned for it.
    impact: The pod does not start.

  - id: volume_held_by_another_claim
    title: Volume held by another claim
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: The volume that a claim ({claim}) of {entity} needs is held by another claim.
    requires: [claim_volume_taken]
    supports: [claim_unbound, pod_unscheduled]
    explains: [$claim_fallout]
    chain: *pending
    actions:
      - *compare
      - {type: mitigation, text: "Add another volume. Free the held one, by clearing its claimRef, only once you know whose data it has."}
      - {type: prevention, text: "Reserve each static volume for its claim with claimRef."}
    meaning: A volume binds to one claim, and under Retain it stays reserved after that claim is deleted.
    impact: The pod does not start.

  - id: claim_without_drive
    title: No drive for the claim
    layer: storage
    entity: workload
    product: DirectPV
    statement: "DirectPV has no drive for a claim ({claim}) of {entity} on the node chosen for it: those there are too full, cordoned or not initialised."
    requires: [claim_has_no_drive]
    explains: [$claim_fallout]
    chain: *pending
    actions:
      - {type: verification, text: "See each drive's node, free space and state.", command: "kubectl get directpvdrives -o yaml"}
      - {type: mitigation, text: "Uncordon or add a drive on that node, or ask for less."}
      - *unbound_alert
    meaning: DirectPV places a volume on one drive of the node that the scheduler chose.
    impact: The pod does not start.

  - id: claim_not_provisioned
    title: Claim not provisioned
    layer: storage
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: No volume has been provisioned for a claim ({claim}) of {entity}.
    requires: [claim_unbound]
    explains: [$pending_fallout]
    chain: *pending
    actions:
      - *compare
      - {type: mitigation, text: "Repair the provisioner of the claim's class, or create a volume for the claim."}
      - *unbound_alert
    meaning: No volume exists for the claim, and its provisioner is missing or fails.
    impact: The pod does not start.

  - id: volume_attached_elsewhere
    title: Volume attached to another node
    layer: storage
    entity: workload
    product: Kubernetes
    statement: A ReadWriteOnce volume of {entity} is still attached to another node, so its new pod cannot start.
    requires: [attached_elsewhere]
    supports: [$workload_down]
    explains: [$workload_fallout, attach_failed | mount_failed]
    chain: &creating
      - {layer: kubernetes, text: "The pod waits for the mount, and its containers do not start.", shown_by: mount_failed | pod_not_ready}
      - *requests
    actions:
      - {type: verification, text: "See which node has it.", command: "kubectl get volumeattachments"}
      - {type: mitigation, text: "Stop the old pod. If its node is down for certain, taint that node node.kubernetes.io/out-of-service to release the volume."}
      - {type: prevention, text: "Use a StatefulSet, or the Recreate strategy, for a workload with such a volume."}
    meaning: The event says "Multi-Attach error". A rolling update starts the new pod before the old one lets go.
    impact: The new pod stays in ContainerCreating.

  - id: volume_mount_failure
    title: Volume cannot be attached or mounted
    layer: storage
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: A volume of {entity} cannot be attached or mounted, so its pod does not start.
    requires: [attach_failed | mount_failed]
    explains: [$workload_fallout]
    chain: *creating
    actions:
      - {type: verification, text: "Read the driver's error in the pod's events.", command: "kubectl -n {namespace} describe pod {pod}"}
      - {type: mitigation, text: "Check that the CSI driver's pod on that node runs, and that the device, path or export exists."}
      - {type: prevention, text: "Alert on pods that stay in ContainerCreating for five minutes."}
    meaning: The kubelet retries, and reports a timeout every two minutes.
    impact: The pod stays in ContainerCreating.

  - id: slow_volume_ownership_change
    title: Slow fsGroup ownership change
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: "{entity} sets fsGroup, so the kubelet changes the ownership of every file on its volume before the pod may start."
    requires:
      - ownership_change_slow | ownership_change_slow @host
      - mount_failed | pod_not_ready
    explains: [$workload_fallout]
    chain: *creating
    actions:
      - {type: verification, text: "On {node}, follow the kubelet's progress.", command: "journalctl -u kubelet | grep 'volume ownership'"}
      - {type: mitigation, text: "Let it finish: deleting the pod starts it over. To skip it, set securityContext.fsGroupChangePolicy to OnRootMismatch (Kubernetes 1.20 and later), or drop fsGroup if the files have the right owner."}
      - {type: prevention, text: "Set fsGroupChangePolicy to OnRootMismatch on every pod with a large volume."}
    meaning: With fsGroup, each mount walks the whole volume with chown and chmod. Millions of files take longer than the mount's timeout.
    impact: Every restart of the pod takes minutes or hours.

  - id: volume_permission_denied
    title: Volume permission denied
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: The process of {entity} is not permitted to use its mounted volume.
    requires:
      - file_access_denied | mount_denied
      - fails_with_volume | mount_denied
    supports: [container_crashing | init_container_failing]
    explains: [$workload_fallout, mount_failed]
    chain: &crashes
      - {layer: kubernetes, text: "The container exits, and is restarted.", shown_by: container_crashing | init_container_failing}
      - *requests
    actions:
      - &last_run {type: verification, text: "See which file it was refused.", command: "kubectl -n {namespace} logs {pod} -c {container} --tail=30"}
      - {type: mitigation, text: "Give the files to the user that the container runs as, or run it as their owner. fsGroup does that for most claims, but not for hostPath or NFS."}
      - {type: prevention, text: "Keep runAsUser and fsGroup fixed for the life of a volume."}
    meaning: The volume's files belong to another user, and the log says "Permission denied".
    impact: The application cannot read or save its data.

  - id: volume_mounted_read_only
    title: Volume mounted read-only
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: "{entity} writes to a volume that its spec mounts read-only, at {path}."
    requires: [fails_with_read_only_volume, write_refused_read_only]
    explains: [$workload_fallout]
    chain: *crashes
    actions:
      - *last_run
      - {type: mitigation, text: "Remove readOnly from that mount, or have it write elsewhere.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Mount an emptyDir for scratch files wherever other mounts are read-only."}
    meaning: Writes fail with "Read-only file system", though the disk is sound.
    impact: The application cannot save its data.

  - id: volume_out_of_inodes
    title: Volume out of inodes
    layer: storage
    entity: workload
    product: Kubernetes
    statement: A volume ({persistentvolumeclaim}) of {entity} has run out of inodes, so it has no space for another file.
    requires: [volume_inodes_exhausted]
    contradicts: [volume_full]
    explains: [$workload_symptoms]
    chain: [*requests]
    actions:
      - {type: verification, text: "Read the claim's size and storage class.", command: "kubectl -n {namespace} describe pvc {persistentvolumeclaim}"}
      - {type: mitigation, text: "Delete small files that are not needed, such as old sessions or caches."}
    meaning: Each file takes one inode, whatever its size, and less than 1% of them are free.
    impact: No file can be created on it, though it has free bytes.

  - id: volume_out_of_space
    title: Volume full
    layer: storage
    entity: workload
    product: Kubernetes
    statement: A volume ({persistentvolumeclaim}) of {entity} is full, so it has no space left to write to.
    requires: [volume_full]
    explains: [$workload_symptoms]
    chain: [*requests]
    actions:
      - {type: verification, text: "Read the claim's size and storage class.", command: "kubectl -n {namespace} describe pvc {persistentvolumeclaim}"}
      - {type: mitigation, text: "Delete data that is not needed, or raise the claim's request if its class allows expansion."}
      - {type: prevention, text: "Alert when a volume will be full within four days at its present rate."}
    meaning: The kubelet measures less than 1% of the volume as free.
    impact: Writes to it fail, and most databases then stop or become read-only.
