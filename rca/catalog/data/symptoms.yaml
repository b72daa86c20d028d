# Signals that almost any fault of a workload, or of what it depends on, may give. Whatever is found
# to be wrong further along the path accounts for them, as it does for all that users feel.
symptoms:
  - container_crashing
  - init_container_failing
  - pod_not_ready
  - pod_interrupted
  - pod_stuck_terminating
  - replicas_unavailable
  - rollout_stalled
  - ingress_unserved
  - readiness_failing
  - liveness_failing
  - liveness_before_start
  - job_failed
  - job_overrunning
  - cronjob_overdue
  - database_down
  - cluster_dns_down
  - cilium_agent_down
  - node_not_ready
  - node_silent
  - fell_silent
  - errors_origin
  # MinIO's view of a server or a drive that is gone, whatever the reason
  - drives_offline
  - own_drives_offline
  - servers_offline
  - remote_drive_not_found
  - drive_unreported
  - minio_unscraped
  - peer_refused
  - peer_unreachable
  - write_quorum_lost
  - read_quorum_lost
  - erasure_set_below_quorum

# What an alert may be about. Without a reading of one of these signals there is no all-clear.
complaints:
  - id: latency
    title: Latency
    words: '(?i)latenc|slow|response.?time|duration|지연'
    signals: [latency_high, s3_latency_high, disk_latency_high, drive_latency_high, etcd_disk_slow]
  - id: space
    title: Free space
    words: '(?i)fill(ing)?.?up|out.?of.?(space|files)|(disk|volume|drive|filesystem).?(space|usage|(almost.?)?full)'
    signals: [filesystem_full, inodes_exhausted, volume_full, volume_inodes_exhausted]
  - id: outside
    title: Access from outside the cluster
    words: '(?i)external|blackbox'
    signals: [service_unreachable, errors_high]
  - id: cpu
    title: CPU use
    words: '(?i)cpu.?(usage|throttl|high|saturat)|high.?cpu'
    signals: [cpu_high, cpu_throttled]

# Changes that seldom break anything. One is blamed only if the error speaks of what it changed.
cosmetic_changes:
  - '(?i)log\w*[._ -]?(level|format)|verbos|\bdebug\b|metadata\.(labels|annotations)|revisionHistoryLimit|terminationGracePeriod|progressDeadline'

signals:
  - id: fell_silent
    title: A workload has stopped logging its work
    category: service
    entity: workload
    severity: LOW

  - id: still_starting
    title: A program cannot finish starting
    category: service
    entity: workload
    severity: LOW
    logs: ['(?i)unable to initiali[sz]e|sub-systems? to be initiali[sz]ed?\W+possible cause']

  - id: changed
    title: An object was changed
    category: change
    entity: workload
    severity: LOW

  - id: object_unwell
    title: An object reports a fault in its status
    category: kubernetes
    entity: workload
    quotes_error: true
