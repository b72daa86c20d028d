# What `mc admin info`, `smartctl` and `hubble observe` report, which no exporter gives.
signals:
  - id: bad_blocks_counted
    title: A drive has blocks that it could not read
    healthy: The drive counts no unreadable blocks
    category: hardware
    entity: drive
    unit: blocks
    # One report cannot show a count growing, so here any at all is news.
    metrics: [{metric: smartctl_report_bad_blocks}]
    test: {above: 1}
  - id: drive_unusable
    title: MinIO reports that it cannot use a drive
    healthy: MinIO reports the drive as ok
    category: storage
    entity: drive
    severity: HIGH
    metrics: [{metric: minio_admin_drive_unusable, by: [state]}]
    test: {above: 1}
  - id: server_reported_offline
    title: MinIO reports a server offline
    healthy: MinIO reports the server online
    category: storage
    entity: node
    severity: HIGH
    metrics: [{metric: minio_admin_server_offline}]
    test: {above: 1}
  - id: flow_denied
    title: A network policy denies a workload's connections
    category: network
    entity: workload
    severity: HIGH
    logs: ['^\S+ <> (?P<destination>\S+) Policy denied( by denylist)? DROPPED']
  - id: flow_dropped
    title: Cilium drops a workload's packets
    category: network
    entity: workload
    logs: ['^\S+ <> (?P<destination>\S+) (?P<reason>([^P]|P[^o]).*) DROPPED']

failure_modes:
  - id: drive_has_bad_blocks
    title: Drive with unreadable blocks
    layer: hardware
    entity: drive
    product: AIStor
    at_most: LOW
    statement: Drive {entity} has counted blocks that it could not read; one report does not show when.
    requires: [bad_blocks_counted]
    contradicts: [$smart_alarm | block_errors]
    actions:
      - {type: verification, text: "On {node}, read the counts again, and see whether they grow.", command: "smartctl --all /dev/{device}"}
      - {type: mitigation, text: "Replace the drive if they do."}
    meaning: The drive passes its self-assessment, but counts media errors or sectors that wait to be remapped.
    impact: Reads of those blocks fail, and MinIO has to rebuild the data from other drives.

  - id: drive_reported_unusable
    title: Drive that MinIO cannot use
    layer: storage
    entity: drive
    product: AIStor
    at_most: MEDIUM
    statement: MinIO cannot use drive {entity}, whose state it reports as {state}.
    requires: [drive_unusable]
    contradicts: [media_errors | $smart_alarm | block_errors | filesystem_shut_down | filesystem_vanished]
    explains: [$storage_fallout, $drive_out_of_service, drive_unreported]
    actions:
      - {type: verification, text: "On {node}, see whether the drive is present and mounted.", command: "lsblk --fs"}
      - {type: mitigation, text: "Mount or replace that drive; MinIO then heals it."}
    meaning: "`mc admin info` gives each drive a state. Any but ok keeps it out of its erasure set."
    impact: Its erasure set has one drive fewer.

  - id: server_reported_down
    title: Server that MinIO reports offline
    layer: service
    entity: node
    product: AIStor
    at_most: MEDIUM
    statement: The MinIO server on {name} is offline; the data does not show why.
    requires: [server_reported_offline]
    contradicts: [peer_refused | minio_unscraped | peer_unreachable]
    explains: [$storage_fallout, servers_offline @any]
    actions:
      - {type: verification, text: "See whether its pod runs.", command: "kubectl get pods --all-namespaces -l v1.min.io/tenant -o wide"}
      - {type: mitigation, text: "Start the server, or restore the network to it."}
    meaning: The server that answered `mc admin info` could not reach this one.
    impact: Every erasure set is short of this server's drives.

  - id: flows_denied_by_policy
    title: A network policy denies a workload's calls
    layer: configuration
    entity: workload
    product: Cilium
    at_most: MEDIUM
    statement: Cilium drops connections from {entity} to {destination}, because a network policy denies them.
    requires: [flow_denied | calls_denied]
    contradicts: [policy_map_update_failed @any, egress_denied | ingress_denied @callees]
    explains: [$client_fallout, policy_drops @any | policy_drops_heavy @any]
    actions:
      - {type: verification, text: "See which flows are dropped.", command: "hubble observe --namespace {namespace} --verdict DROPPED --last 50"}
      - {type: mitigation, text: "Find the policy that changed last, and allow those flows or roll it back.", command: "kubectl get networkpolicies,ciliumnetworkpolicies --all-namespaces --sort-by=.metadata.creationTimestamp"}
    meaning: Once any policy selects a pod, all that no policy allows is denied. Hubble saw the workload try again and again.
    impact: The denied connections time out, while both ends look healthy.
