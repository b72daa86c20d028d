# The object store as a whole: what its clients see, its quorum, and faults of load.
signals:
  - id: s3_latency_high
    title: S3 requests are slow
    healthy: S3 latency is as usual
    category: service
    entity: node
    user_facing: true
    unit: s
    metrics:
      - {metric: minio_api_requests_ttfb_seconds_distribution, rate: true, quantile: 0.9}
      - {metric: minio_s3_requests_ttfb_seconds_distribution, rate: true, quantile: 0.9}
    test: {rises: 4, floor: 0.25, chronic: false}
  - id: s3_requests_piling_up
    title: S3 requests pile up
    healthy: S3 requests do not queue
    category: service
    entity: node
    user_facing: true
    unit: in flight
    metrics:
      - {metric: minio_api_requests_inflight_total, combine: sum, omits_zero: true}
      - {metric: minio_s3_requests_inflight_total, by: [job], combine: sum}
      - {metric: minio_api_requests_waiting_total, omits_zero: true}
      - {metric: minio_s3_requests_waiting_total}
    test: {rises: 5, floor: 8, chronic: false}
  - id: s3_requests_abandoned
    title: Clients give up on S3 requests
    healthy: Clients are not giving up on requests
    category: service
    entity: node
    severity: HIGH
    user_facing: true
    unit: ratio
    metrics:
      - {metric: minio_api_requests_canceled_total, per: minio_api_requests_total, rate: true, combine: sum, per_floor: 0.2, omits_zero: true}
      - {metric: minio_s3_requests_canceled_total, per: minio_s3_requests_total, rate: true, combine: sum, per_floor: 0.2}
    test: {rises: 5, floor: 0.05, chronic: false}
  - id: s3_errors
    title: S3 requests fail with 5xx
    healthy: S3 errors are as rare as usual
    category: service
    entity: node
    severity: HIGH
    user_facing: true
    unit: /s
    metrics:
      - {metric: minio_api_requests_5xx_errors_total, rate: true, combine: sum, omits_zero: true}
      - {metric: minio_s3_requests_5xx_errors_total, rate: true}
    test: {rises: 5, floor: 0.15, chronic: false}
  - id: s3_error_share
    title: A large share of S3 requests fail
    healthy: Few S3 requests fail
    category: service
    entity: node
    user_facing: true
    unit: ratio
    # An outage that began before the data does shows no rise.
    metrics:
      - {metric: minio_api_requests_5xx_errors_total, per: minio_api_requests_total, rate: true, combine: sum, min_per: 1}
      - {metric: minio_s3_requests_5xx_errors_total, per: minio_s3_requests_total, rate: true, combine: sum, min_per: 1}
    test: {above: 0.2}
  - id: s3_requests_rejected
    title: S3 requests fail with 4xx
    healthy: 4xx answers have not surged
    category: service
    entity: node
    user_facing: true
    unit: ratio
    # Some are normal: a client that asks whether an object exists gets a 404.
    metrics:
      - {metric: minio_api_requests_4xx_errors_total, per: minio_api_requests_total, rate: true, combine: sum, min_per: 1, omits_zero: true}
      - {metric: minio_s3_requests_4xx_errors_total, per: minio_s3_requests_total, rate: true, combine: sum, min_per: 1}
    test: {rises: 5, floor: 0.25, holds: 60, chronic: false}
  - id: s3_client_errors
    title: Clients report that the object store turns requests away
    category: service
    entity: workload
    user_facing: true
    logs: ['SlowDown(Read|Write)?\b|[Pp]lease reduce your request rate|XMinioServerNotInitialized|XMinioStorageFull']
  - id: s3_traffic_high
    title: S3 traffic has risen
    healthy: S3 traffic has not risen
    category: service
    entity: node
    severity: LOW
    unit: /s
    metrics:
      - {metric: minio_api_requests_total, rate: true, combine: sum}
      - {metric: minio_s3_requests_total, rate: true}
    test: {rises: 2, floor: 2, chronic: false}
  - id: s3_traffic_low
    title: Fewer S3 requests complete
    healthy: S3 requests complete at the usual rate
    category: service
    entity: node
    severity: LOW
    unit: /s
    metrics:
      - {metric: minio_api_requests_total, rate: true, combine: sum}
      - {metric: minio_s3_requests_total, rate: true}
    test: {falls: 0.3, floor: 0.5}
  - id: drives_offline
    title: MinIO counts drives offline
    healthy: MinIO counts no drive offline
    category: storage
    entity: cluster
    severity: HIGH
    lag: 65
    unit: offline
    metrics:
      - {metric: minio_cluster_health_drives_offline_count}
      - {metric: minio_cluster_drive_offline_total}
    test: {above: 1}
  - id: own_drives_offline
    title: A MinIO server counts its own drives offline
    healthy: MinIO counts its own drives online
    category: storage
    entity: node
    severity: HIGH
    lag: 65
    unit: offline
    metrics:
      - {metric: minio_system_drive_offline_count}
      - {metric: minio_node_drive_offline_total}
    test: {above: 1}
  - id: servers_offline
    title: MinIO counts servers offline
    healthy: MinIO counts no server offline
    category: storage
    entity: cluster
    lag: 65
    unit: offline
    metrics:
      - {metric: minio_cluster_health_nodes_offline_count}
      - {metric: minio_cluster_nodes_offline_total}
    test: {above: 1}
  - id: remote_drive_not_found
    title: MinIO cannot use drives on another server
    category: storage
    entity: cluster
    logs: ['Drive: https?://\S+ returned (drive|disk) not found']
    cleared_by: [&started 'All MinIO sub-systems initialized successfully', 're-connected in ']
  - id: write_quorum_lost
    title: A MinIO server cannot reach write quorum
    category: storage
    entity: cluster
    severity: HIGH
    logs:
      - 'Write quorum could not be established on pool: (?P<pool>\d+), set: (?P<set>\d+)'
      - 'Write failed\. Insufficient number of (drives|disks) online|Storage resources are insufficient for the write operation|SlowDownWrite'
    cleared_by: [*started]
    lasts: 300
  - id: read_quorum_lost
    title: A MinIO server cannot reach read quorum
    category: storage
    entity: cluster
    severity: HIGH
    logs:
      - 'Read quorum could not be established on pool: (?P<pool>\d+), set: (?P<set>\d+)'
      - 'Read failed\. Insufficient number of (drives|disks) online|Storage resources are insufficient for the read operation|SlowDownRead'
    cleared_by: [*started]
    lasts: 300
  - id: heal_errors
    title: Healing objects fails
    healthy: Healing counts no errors
    category: storage
    entity: cluster
    severity: LOW
    unit: objects
    metrics: [{metric: minio_heal_objects_errors_total}]
    test: {increases: 10}
  - id: drive_healing
    title: A drive is being healed
    healthy: No healing is under way
    category: storage
    entity: drive
    severity: LOW
    lag: 65
    metrics: [{metric: minio_system_drive_health}]
    test: {above: 2}
    logs: ['Healing (drive|disk) ''(https?://(?P<host>[^/'']+))?(?P<drive>/[^'']*)''']
    cleared_by: ['Healing of (drive|disk) ''(https?://(?P<host>[^/'']+))?(?P<drive>/[^'']*)'' is (finished|complete)']
    lasts: 604800
  - id: healing_busy
    title: Healing has picked up
    healthy: Healing is as quiet as usual
    category: storage
    entity: cluster
    severity: LOW
    unit: /s
    metrics: [{metric: minio_heal_objects_heal_total, rate: true}]
    test: {rises: 10, floor: 20, chronic: false}
  - id: minio_unscraped
    title: None of the MinIO server's metrics endpoints answers
    healthy: MinIO answers scrapes
    category: availability
    entity: node
    severity: HIGH
    test: {below: 0}
  - id: peer_refused
    title: Peers find MinIO's port closed
    category: availability
    entity: node
    severity: HIGH
    logs:
      - 're-connecting to (?P<host>\S+?): .*connection refused'
      - 'Marking (?P<host>\S+) (offline temporarily|temporary offline).*connection refused'
    cleared_by: [*started, 'Client ''(?P<host>[^'']+)'' re-connected']
    lasts: 3600
  # The next three are read together by rca/detect/erasure.py; alone, none is ever abnormal.
  - id: erasure_set
    title: Drives online in an erasure set
    category: storage
    entity: cluster
    severity: LOW
    metrics:
      - {metric: minio_cluster_health_erasure_set_online_drives, by: [pool, set]}
      - {metric: minio_cluster_erasure_set_online_drives_count, by: [pool_id, set_id]}
  - id: erasure_set_read_quorum
    title: Read quorum of an erasure set
    category: storage
    entity: cluster
    severity: LOW
    metrics:
      - {metric: minio_cluster_health_erasure_set_read_quorum, by: [pool, set]}
      - {metric: minio_cluster_erasure_set_read_quorum, by: [pool_id, set_id]}
  - id: erasure_set_write_quorum
    title: Write quorum of an erasure set
    category: storage
    entity: cluster
    severity: LOW
    metrics:
      - {metric: minio_cluster_health_erasure_set_write_quorum, by: [pool, set]}
      - {metric: minio_cluster_erasure_set_write_quorum, by: [pool_id, set_id]}
  - id: erasure_set_below_quorum
    title: Most servers see an erasure set below its write quorum
    healthy: MinIO reports the cluster healthy
    category: storage
    entity: cluster
    severity: HIGH
    lag: 65
    metrics: [{metric: minio_cluster_health_status}, {metric: minio_cluster_erasure_set_overall_health}]
    test: {below: 0}

groups:
  s3_slow: s3_latency_high @any | s3_requests_piling_up @any | s3_requests_abandoned @any | s3_traffic_low @any
  s3_failing: s3_errors @any | s3_error_share @any | s3_requests_rejected @any | s3_client_errors @any
  quorum_lost: write_quorum_lost @any | read_quorum_lost @any | erasure_set_below_quorum @any
  drives_counted_offline: drives_offline @any | own_drives_offline @host | remote_drive_not_found @any
  storage_fallout: >-
    $s3_slow | $s3_failing | $quorum_lost | $drives_counted_offline | heal_errors @any
    | healing_busy @any | call_failed @any | latency_high @any | errors_high @any | success_low @any

failure_modes:
  - id: minio_process_down
    title: MinIO process down
    layer: application
    entity: node
    product: AIStor
    statement: The MinIO process on {name} is down, while the host itself still answers.
    requires:
      - peer_refused | minio_unscraped
    supports:
      - normal host_unscraped
      - tcp_resets_sent
      - servers_offline @any
    contradicts:
      - host_unscraped | peers_lost | tcp_retransmits_severe | tcp_loss_partial
      - normal minio_unscraped
    explains: [$storage_fallout, peer_unreachable, tcp_retransmits @any]
    rivals: [network_partition, host_unreachable]
    takes_offline: true
    chain:
      - {layer: network, text: "Its peers cannot connect to it.", shown_by: peer_refused | peer_unreachable}
      - {layer: storage, text: "MinIO carries on without that server's drives.", shown_by: $drives_counted_offline | servers_offline @any}
      - {layer: service, text: "Requests that reach for it fail or wait.", shown_by: $s3_failing | s3_latency_high @any | s3_requests_abandoned @any}
    actions:
      - {type: verification, text: "Find the server's pod and why it last ended.", command: "kubectl get pods --all-namespaces -o wide --field-selector spec.nodeName={name}"}
      - {type: verification, text: "On {name}, see whether the kernel killed it.", command: "journalctl -k --since '-1h' | grep -iE 'out of memory|killed process'"}
      - {type: mitigation, text: "Start MinIO on {name} again (outside Kubernetes: systemctl restart minio), and confirm that its drives come back.", command: "mc admin info ALIAS"}
      - {type: prevention, text: "Alert on MinIO's own scrape targets, and leave headroom between its memory use and its limit."}
    meaning: >-
      One server of a distributed MinIO has exited, been killed or frozen. Its host still answers, so
      peers get "connection refused" at once instead of timing out, and the host's exporter stays up.
    impact: >-
      Every erasure set loses that server's drives. Objects stay available while each set keeps its
      quorum, and those written meanwhile need healing.

  - id: minio_scaled_down
    title: MinIO scaled down
    layer: configuration
    entity: workload
    product: MinIO
    statement: "{entity} has lost servers that its erasure sets and their quorum need, because {change}."
    requires: [scaled_down, servers_offline @any | drives_offline @any | $quorum_lost]
    supports: [$quorum_lost]
    explains: [$storage_fallout, servers_offline @any | peer_refused @any | peer_unreachable @any | minio_unscraped @any | drive_unreported @any]
    actions:
      - {type: verification, text: "Compare its replicas with the servers that its arguments name.", command: "kubectl -n {namespace} get statefulset {name} -o yaml"}
      - {type: mitigation, text: "Scale it back. A pool keeps the size that it was made with; to shrink a deployment, decommission a whole pool."}
    meaning: Every server of a pool holds a part of each object, so a replica that is removed is a set of drives that is offline.
    impact: Writes stop once an erasure set has fewer drives than its write quorum, and reads once it has fewer than its read quorum.

  - id: minio_quorum_lost
    title: Erasure set without quorum
    layer: storage
    entity: cluster
    product: AIStor
    at_most: MEDIUM
    statement: An erasure set of the MinIO cluster has lost its quorum, because too many of its drives are offline.
    requires:
      - erasure_set_below_quorum | write_quorum_lost | read_quorum_lost
    supports: [drives_offline, servers_offline]
    explains: [$storage_fallout]
    chain:
      - {layer: service, text: "Requests for objects in that set fail with 503.", shown_by: $s3_failing}
    actions:
      - {type: verification, text: "List the servers and drives that are offline.", command: "mc admin info ALIAS"}
      - {type: mitigation, text: "Bring back the servers or drives of that set. Do not format or replace any until quorum returns: they may hold the last copies of some shards."}
      - {type: prevention, text: "Spread each set over more servers than its parity, and restart servers one at a time."}
    meaning: >-
      Reads need N - M of a set's N drives, and writes one more when the parity M is half of N. Clients
      get SlowDownRead or SlowDownWrite, whose text asks for a lower request rate though load is not the cause.
    impact: Objects in that set cannot be written, or read, until enough drives return.

  - id: minio_healing_load
    title: Healing slows the cluster
    layer: storage
    entity: cluster
    product: AIStor
    at_most: MEDIUM
    statement: Healing is competing with clients for the drives of the MinIO cluster.
    requires:
      - drive_healing @any | healing_busy
      - s3_latency_high @any | s3_requests_piling_up @any
    supports: [disk_busy @any]
    contradicts: [s3_traffic_high @any]
    explains: [$s3_slow, $s3_failing, disk_latency_risen @any]
    chain:
      - {layer: hardware, text: "The drives of the set are kept busy.", shown_by: disk_busy @any}
      - {layer: service, text: "S3 requests wait behind it.", shown_by: $s3_slow}
    actions:
      - {type: verification, text: "See which drive is healing and how far it has come.", command: "mc admin heal ALIAS"}
      - {type: mitigation, text: "Let it finish. If clients cannot wait, slow it down.", command: "mc admin config set ALIAS heal max_sleep=1s max_io=10"}
      - {type: prevention, text: "Replace drives one at a time, outside busy hours."}
    meaning: After a drive is replaced or comes back, MinIO rebuilds its shards by reading the rest of the set.
    impact: Requests to that set are slower until healing ends. No data is at risk from the load itself.

  - id: minio_overload
    title: More requests than the cluster can serve
    layer: application
    entity: cluster
    product: AIStor
    at_most: MEDIUM
    statement: The MinIO cluster is overloaded by a rise in requests; no drive or server stands out.
    requires:
      - s3_traffic_high @any
      - s3_requests_piling_up @any | s3_latency_high @any
    supports: [disk_busy @any, cpu_high @any]
    contradicts:
      - disk_latency_high @any | drive_latency_high @any | disk_stalled @any | tcp_loss_partial @any
    explains: [$s3_slow, $s3_failing, disk_latency_risen @any]
    chain:
      - {layer: service, text: "Requests queue on every server.", shown_by: $s3_slow}
    actions:
      - {type: verification, text: "Find the clients and calls behind the load.", command: "mc admin trace --stats ALIAS"}
      - {type: mitigation, text: "Throttle or pause the client that sends the most."}
      - {type: prevention, text: "Add a server pool, or rate-limit bulk jobs at the load balancer."}
    meaning: Request rate has risen, and latency and queues with it, evenly over all servers and drives.
    impact: All clients see slower requests, and 503 SlowDown once the request queue is full.
