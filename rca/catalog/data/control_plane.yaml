# etcd, certificates, clocks and the limits of a host.
signals:
  - id: etcd_space_exceeded
    title: etcd refuses writes for lack of space
    category: control plane
    entity: cluster
    severity: HIGH
    logs: [&no_space 'etcdserver: (mvcc: database space exceeded|no space)']
    events: [{message: *no_space}]
  - id: etcd_nospace_alarm
    title: etcd has raised its NOSPACE alarm
    category: control plane
    entity: workload
    severity: HIGH
    logs: ['alarm.{0,40}NOSPACE']
    cleared_by: ['(?i)alarm (disarmed|deactivated)']
    lasts: 86400
  - id: etcd_database_full
    title: etcd's database has reached its quota
    healthy: etcd is within its quota
    category: control plane
    entity: workload
    severity: HIGH
    unit: ratio
    metrics: [{metric: etcd_mvcc_db_total_size_in_bytes, per: etcd_server_quota_backend_bytes}]
    test: {above: 0.99}
  - id: etcd_disk_slow
    title: etcd waits for its disk
    healthy: etcd syncs quickly
    category: control plane
    entity: pod
    severity: HIGH
    unit: s
    metrics:
      - {metric: etcd_disk_wal_fsync_duration_seconds_bucket, rate: true, quantile: 0.99}
    test: {rises: 4, floor: 0.1}
    logs: ['slow fdatasync|sync duration of \S+ expected less than']
  - id: etcd_struggling
    title: etcd is slow to apply requests or send heartbeats
    category: control plane
    entity: pod
    severity: LOW
    logs: ['apply request took too long|failed to send out heartbeat on time']
  - id: etcd_leader_changes
    title: etcd keeps changing its leader
    healthy: etcd's leader is stable
    category: control plane
    entity: workload
    unit: changes
    metrics: [{metric: etcd_server_leader_changes_seen_total}]
    test: {increases: 3}
  - id: etcd_no_leader
    title: An etcd member has no leader
    healthy: etcd has a leader
    category: control plane
    entity: cluster
    severity: HIGH
    metrics: [{metric: etcd_server_has_leader}]
    test: {below: 0}
    logs: ['etcdserver: no leader']
    lasts: 120
  - id: etcd_requests_fail
    title: Requests to etcd time out
    category: control plane
    entity: cluster
    logs: ['etcdserver: (request timed out|leader changed)']
    lasts: 300
  - id: certificate_rejected
    title: A TLS certificate is rejected as expired
    category: security
    entity: workload
    severity: HIGH
    logs:
      - 'https://(?P<service>[\w.-]+)\S*: .*x509: certificate has expired'
      - &expired '(?i)certificate has expired|tls: expired certificate|CertificateExpiredException|client certificate is expired'
    events: [{message: *expired}]
  - id: certificate_premature
    title: A TLS certificate is rejected as not yet valid
    category: security
    entity: node
    logs: ['current time \S+ is before \S+']
  - id: certificate_untrusted
    title: A TLS certificate is rejected as untrusted or for another name
    category: security
    entity: workload
    logs: ['x509: certificate (signed by unknown authority|is valid for .*, not )']
  - id: clock_offset
    title: A host's clock is off
    healthy: The clock is right
    category: os
    entity: node
    severity: HIGH
    unit: s
    metrics: [{metric: node_timex_offset_seconds}]
    test: {above: 1, below: -1}
    how: chronyc tracking
  - id: clock_unsynchronised
    title: A host's clock is not synchronised
    healthy: The clock is synchronised
    category: os
    entity: node
    severity: LOW
    metrics: [{metric: node_timex_sync_status}]
    test: {below: 0}
  - id: peer_clock_skewed
    title: Peers reject a host for its clock
    category: os
    entity: node
    severity: HIGH
    logs:
      - 'https?://(?P<host>[^/\s]+)/\S* .*(Server times are too far apart|Skewed authentication date/time)'
      - '(to|Marking) (?P<host>\S+?):? .*(Server times are too far apart|Skewed authentication date/time)'
    lasts: 3600
  - id: clock_skew_logged
    title: Requests are rejected because two clocks disagree
    category: os
    entity: cluster
    logs:
      - 'RequestTimeTooSkewed|difference between the request time and the server''s time is too large'
      - 'prober found high clock drift|Server times are too far apart|Skewed authentication date/time'
    lasts: 3600
  - id: kubelet_connection_dead
    title: The kubelet keeps writing to a closed connection to the API server
    category: kubernetes
    entity: node
    severity: HIGH
    logs: ['(?i)(updating node status|update lease|ensure (node )?lease).*use of closed network connection']
  - id: inotify_exhausted
    title: A process cannot watch more files
    category: resources
    entity: workload
    logs: ['(?i)(fsnotify|inotify).{0,60}too many open files']
  - id: open_files_exhausted
    title: A process cannot open more files
    category: os
    entity: workload
    severity: HIGH
    logs: ['(?i)too many open files']
  - id: host_memory_exhausted
    title: The kernel kills processes because the host is out of memory
    category: os
    entity: node
    severity: HIGH
    logs: ['(^|\] |: )Out of memory: Kill(ed)? process']
    events: [{reason: SystemOOM}]
    lasts: 1800

groups:
  etcd_fallout: etcd_requests_fail @any | etcd_leader_changes @any | etcd_struggling @any | scheduler_stopped @any | scheduler_silent @any | $callers_suffer

failure_modes:
  - id: etcd_quota_exceeded
    title: etcd database at its quota
    layer: kubernetes
    entity: workload
    product: Kubernetes
    statement: The etcd database of {name} has reached its backend quota, so etcd refuses all writes.
    requires:
      - etcd_database_full | etcd_nospace_alarm
    supports: [etcd_space_exceeded @any]
    explains: [$etcd_fallout, etcd_database_full @any | etcd_nospace_alarm @any]
    chain:
      - {layer: kubernetes, text: "Every write through the API server fails; reads still work.", shown_by: etcd_space_exceeded @any}
    actions:
      - &etcd_status {type: verification, text: "On an etcd host, with its client certificate in the ETCDCTL_ variables, see each member's size, leader and alarms.", command: "etcdctl endpoint status --cluster --write-out=table"}
      - &etcd_defrag {type: mitigation, text: "On an etcd host, take a snapshot, compact to the current revision, defragment one member at a time, then clear the alarm.", command: "etcdctl defrag && etcdctl alarm disarm"}
      - {type: prevention, text: "Defragment on a schedule, raise --quota-backend-bytes, and alert at 80% of it."}
    meaning: etcd's file only shrinks when it is defragmented. At its quota, 2 GiB by default, it raises NOSPACE. The disk need not be full.
    impact: Nothing in the cluster can be created or updated. Running pods go on.

  - id: etcd_out_of_space
    title: etcd refuses writes
    layer: kubernetes
    entity: cluster
    product: Kubernetes
    at_most: MEDIUM
    statement: The cluster's etcd reports that its database has exceeded its quota, and refuses writes.
    requires: [etcd_space_exceeded]
    explains: [$etcd_fallout]
    actions: [*etcd_status, *etcd_defrag]
    meaning: Clients see "database space exceeded", though no member's own metrics or log were read.
    impact: Nothing in the cluster can be created or updated.

  - id: etcd_slow_disk
    title: etcd on a slow disk
    layer: storage
    entity: pod
    product: Kubernetes
    statement: The disk under etcd member {name} is too slow to sync its write-ahead log.
    requires: [etcd_disk_slow]
    supports: [etcd_struggling, etcd_leader_changes @any, etcd_requests_fail @any]
    explains: [$etcd_fallout, etcd_no_leader @any]
    chain:
      - {layer: kubernetes, text: "It misses heartbeats, and the members elect another leader.", shown_by: etcd_struggling | etcd_leader_changes @any}
      - {layer: service, text: "API requests time out.", shown_by: etcd_requests_fail @any}
    actions:
      - {type: verification, text: "On the host of that member, find what else uses the disk.", command: "pidstat -d 5 3"}
      - {type: mitigation, text: "Stop that load, or move leadership to a member with a sound disk (etcdctl move-leader)."}
      - {type: prevention, text: "Give etcd an SSD of its own; its 99th percentile sync should stay under 10 ms."}
    meaning: etcd syncs each write to disk before it answers, and logs "slow fdatasync" when that takes over a second.
    impact: The API server is slow, and controllers lose their leases and restart.

  - id: etcd_quorum_lost
    title: etcd has no leader
    layer: kubernetes
    entity: cluster
    product: Kubernetes
    at_most: MEDIUM
    statement: The cluster's etcd has no leader, because too few of its members can reach each other.
    requires: [etcd_no_leader]
    explains: [$etcd_fallout]
    actions:
      - *etcd_status
      - {type: mitigation, text: "Bring back the members that are down. Restore from a snapshot only if most are lost for good."}
      - {type: prevention, text: "Run three or five members on separate hosts, and take snapshots."}
    meaning: A leader needs the votes of more than half of the members.
    impact: The API server can neither read nor write. Running pods go on.

  - id: certificate_expired
    title: Expired certificate
    layer: configuration
    entity: workload
    statement: A TLS certificate used by {entity} has expired, so its connections are refused.
    requires: [certificate_rejected]
    contradicts: [certificate_premature @any, clock_offset @any]
    explains: [certificate_rejected @any, $callers_suffer, '* | * @callers']
    chain:
      - {layer: service, text: "Requests over those connections fail.", shown_by: $callers_suffer}
    actions:
      - {type: verification, text: "Read the dates of the certificate that the cited line is about.", command: "openssl s_client -connect {address} </dev/null | openssl x509 -noout -subject -dates"}
      - {type: mitigation, text: "Renew it and restart what serves it. For the control plane's own: kubeadm certs renew all."}
      - {type: prevention, text: "Renew automatically, and alert 30 days before expiry."}
    meaning: Handshakes fail with "certificate has expired". A wrong clock gives the same error for a sound certificate.
    impact: Every new connection to or from that endpoint fails, all at the same moment.

  - id: clock_skew
    title: Clock skew
    layer: os
    entity: node
    statement: The clock on {name} is skewed against its peers', so they reject each other's requests.
    requires:
      - peer_clock_skewed | clock_offset | clock_unsynchronised
      - clock_skew_logged @any | certificate_premature
    supports: [clock_unsynchronised, clock_offset]
    explains: [$storage_fallout, servers_offline @any, peer_clock_skewed @any, certificate_rejected @any]
    chain:
      - {layer: application, text: "Signed requests carry a time, and are refused when it is too far off.", shown_by: clock_skew_logged @any | certificate_premature}
      - {layer: storage, text: "Its drives count as offline.", shown_by: $drives_counted_offline}
    actions:
      - {type: verification, text: "On {name}, see the offset and whether any time source answers.", command: "chronyc tracking; chronyc sources"}
      - {type: mitigation, text: "On {name}, restore a time source and step the clock.", command: "chronyc makestep"}
      - {type: prevention, text: "Alert on node_timex_sync_status, and give a site with no internet its own NTP servers."}
    meaning: MinIO refuses a peer or client whose clock is too far from its own (15 minutes; seconds in old releases).
    impact: The host drops out of the cluster, or the cluster does not form.

  - id: kubelet_stale_connection
    title: Kubelet stuck on a dead connection
    layer: kubernetes
    entity: node
    product: Kubernetes
    statement: The kubelet on {name} keeps reusing a dead connection to the API server and does not reconnect.
    requires: [kubelet_connection_dead]
    supports: [node_not_ready, link_bounced]
    explains: [$host_cut_off]
    chain:
      - {layer: kubernetes, text: "Its status updates fail, and the node is marked NotReady.", shown_by: node_not_ready}
    actions:
      - {type: verification, text: "On {name}, check that the errors all name the same local port.", command: "journalctl -u kubelet --since '-15min' | grep 'closed network connection'"}
      - {type: mitigation, text: "On {name}, restart the kubelet; running pods are not touched.", command: "systemctl restart kubelet"}
      - {type: prevention, text: "Run a kubelet whose HTTP/2 client checks its connection (1.19.4 or later), and leave that check on."}
    meaning: After a short network break, the kubelet's one HTTP/2 connection is closed but stays in its pool. New connections work.
    impact: The node is NotReady, and its pods are evicted after five minutes.

  - id: open_file_limit
    title: Open file limit reached
    layer: os
    entity: workload
    statement: "{entity} has reached its limit on open files, so it cannot open files or accept connections."
    requires: [open_files_exhausted]
    contradicts: [inotify_exhausted]
    explains: [$storage_fallout, '* | * @callers']
    chain:
      - {layer: service, text: "Requests to it fail.", shown_by: $callers_suffer}
    actions:
      - {type: verification, text: "Compare its open descriptors with the limit.", command: "kubectl -n {namespace} exec {pod} -- ls /proc/1/fd | wc -l; kubectl -n {namespace} exec {pod} -- grep 'open files' /proc/1/limits"}
      - {type: mitigation, text: "Raise the limit (LimitNOFILE, or fs.inotify.max_user_instances for watchers) and restart it. A count that only grows is a leak."}
      - {type: prevention, text: "Alert when process_open_fds nears process_max_fds."}
    meaning: Each file and socket takes a descriptor, and past the limit every open and accept fails with "too many open files".
    impact: The process stays up but cannot take new work.

  - id: host_out_of_memory
    title: Host out of memory
    layer: os
    entity: node
    statement: Host {name} ran out of memory, and the kernel's OOM killer is ending processes.
    requires: [host_memory_exhausted]
    supports: [memory_high]
    explains: [$host_cut_off, $storage_fallout, servers_offline @any]
    actions:
      - {type: verification, text: "On {name}, see what was killed and what held the memory.", command: "journalctl -k --since '-1h' | grep -B40 'Out of memory'"}
      - {type: mitigation, text: "Stop or limit the largest consumer, and keep new pods away meanwhile.", command: "kubectl cordon {name}"}
      - {type: prevention, text: "Set memory limits on every pod, and reserve memory for the system in the kubelet."}
    meaning: The host as a whole, not one container's limit, is exhausted, so the kernel may kill any process.
    impact: Pods and system services on the host die without warning.
