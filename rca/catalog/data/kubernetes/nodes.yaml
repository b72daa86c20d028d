# Nodes, and the Kubernetes programs that run on them.
signals:
  - {id: node_rebooted, title: A node has rebooted, category: kubernetes, entity: node, severity: HIGH, events: [{reason: Rebooted}]}
  - {id: pod_interrupted, title: A pod went down with its node, category: kubernetes, entity: pod}
  - {id: pod_range_overlaps, title: A node's address lies in a pod range, category: network, entity: node, severity: LOW}
  - id: node_not_ready
    title: A node is not Ready
    healthy: The node is Ready
    category: kubernetes
    entity: node
    quotes_error: true
    severity: HIGH
    lag: 50
    lasts: 1800
    events: [{reason: NodeNotReady}]
    objects:
      - kind: Node
        each: object.status.conditions
        when: item.type == 'Ready' && item.status != 'True'
        healthy_when: item.type == 'Ready' && item.status == 'True'
        since: item.lastTransitionTime
        quote: item.message
        facts:
          why: "[item.?message.orValue(''), item.?reason.orValue(''), item.status].filter(s, s != '')[0]"
        summary: "Node {name} is not Ready: {why}"
        healthy_summary: Node {name} is Ready
  - id: node_silent
    title: A node's kubelet has stopped reporting
    category: kubernetes
    entity: node
    severity: HIGH
    events: [{message: Kubelet stopped posting node status}]
    objects:
      - kind: Node
        each: object.status.conditions
        when: item.type == 'Ready' && item.status == 'Unknown'
        since: item.?lastHeartbeatTime.orValue(item.lastTransitionTime)
        quote: item.message
        summary: The kubelet on {name} has stopped reporting to the API server
  - id: kubelet_stopped
    title: The kubelet service is not active
    healthy: The kubelet service is active
    category: kubernetes
    entity: node
    severity: HIGH
    metrics: [{metric: node_systemd_unit_state, match: {name: kubelet\.service, state: active}}]
    test: {below: 0}
    how: systemctl status kubelet
  - id: runtime_stopped
    title: The container runtime's service is not active
    healthy: The container runtime's service is active
    category: kubernetes
    entity: node
    severity: HIGH
    metrics: [{metric: node_systemd_unit_state, match: {name: '(containerd|crio)\.service', state: active}}]
    test: {below: 0}
    how: systemctl status containerd
  - id: kube_proxy_stopped
    title: kube-proxy is not running
    healthy: kube-proxy is running
    category: kubernetes
    entity: node
    severity: HIGH
    metrics: [{metric: node_systemd_unit_state, match: {name: kube-proxy\.service, state: active}}, {metric: up, match: {job: ".*kube-proxy.*"}}]
    test: {below: 0}
  - id: scheduler_stopped
    title: kube-scheduler is not running
    healthy: kube-scheduler is running
    category: control plane
    entity: node
    severity: HIGH
    metrics: [{metric: node_systemd_unit_state, match: {name: kube-scheduler\.service, state: active}}]
    test: {below: 0}
  - {id: scheduler_silent, title: No scheduler looks at new pods, category: control plane, entity: node, severity: HIGH}
  - id: runtime_unreachable
    title: The kubelet cannot reach the container runtime
    category: kubernetes
    entity: node
    severity: HIGH
    logs: [&runtime_down 'container runtime is down|rpc error: .*dial unix \S*(containerd|crio|cri-dockerd)\.sock: connect']
    events: [{message: *runtime_down}]
  - id: kubelet_exits
    title: The kubelet exits on an error
    category: kubernetes
    entity: node
    logs: ['(?i)failed to (run|start|load|validate|construct) kubelet|Failed to start (ContainerManager|cAdvisor)']
    cleared_by: ['Successfully registered node|Node was previously registered']
    lasts: 300
  - id: kubelet_certificate_expired
    title: The kubelet's client certificate has expired
    category: kubernetes
    entity: node
    logs: ['existing bootstrap client certificate.{0,80} is expired|client certificate (is|has) expired.{0,40}(rotat|Shutting down)']
    lasts: 300
  - {id: sandbox_failed, title: A pod's sandbox cannot be created, category: kubernetes, entity: workload, quotes_error: true, events: [{reason: FailedCreatePodSandBox|NetworkNotReady}]}
  - id: node_memory_pressure
    title: A node is short of memory
    category: resources
    entity: node
    severity: HIGH
    events: [{reason: NodeHasInsufficientMemory}, {reason: EvictionThresholdMet, message: reclaim memory}]
    objects:
      - kind: Node
        each: object.status.conditions
        when: item.type == 'MemoryPressure' && item.status == 'True'
        since: item.lastTransitionTime
        quote: item.message
        summary: Node {name} reports MemoryPressure
  - id: node_disk_pressure
    title: A node is short of disk space
    category: resources
    entity: node
    severity: HIGH
    events: [{reason: NodeHasDiskPressure|FreeDiskSpaceFailed}, {reason: EvictionThresholdMet, message: 'reclaim (ephemeral-storage|inodes)'}]
    objects:
      - kind: Node
        each: object.status.conditions
        when: item.type == 'DiskPressure' && item.status == 'True'
        since: item.lastTransitionTime
        quote: item.message
        summary: Node {name} reports DiskPressure
  - id: node_pid_pressure
    title: A node is short of process ids
    category: resources
    entity: node
    severity: HIGH
    events: [{reason: NodeHasInsufficientPID}]
    objects:
      - kind: Node
        each: object.status.conditions
        when: item.type == 'PIDPressure' && item.status == 'True'
        since: item.lastTransitionTime
        quote: item.message
        summary: Node {name} reports PIDPressure
  - {id: pod_stuck_terminating, title: A pod stays Terminating, category: kubernetes, entity: pod}
  - {id: pod_removal_blocked, title: Something keeps a pod from being removed, category: kubernetes, entity: pod, quotes_error: true}
  - {id: pod_evicted, title: A pod was evicted, category: kubernetes, entity: pod, events: [{reason: Evicted}]}
  - {id: evicted_for_memory, title: A pod was evicted to free a node's memory, category: resources, entity: pod, events: [{reason: Evicted, message: 'low on resource: memory|\[MemoryPressure\]'}]}
  - {id: evicted_for_disk, title: A pod was evicted to free a node's disk, category: resources, entity: pod, events: [{reason: Evicted, message: 'low on resource: (ephemeral-storage|inodes)|\[DiskPressure\]'}]}
  - {id: evicted_over_limit, title: A pod was evicted for passing its own storage limit, category: resources, entity: pod, quotes_error: true, severity: HIGH, events: [{reason: Evicted, message: 'exceeds the (total )?limit|exceeded its local ephemeral storage limit'}]}
  - {id: cilium_agent_down, title: A node's Cilium agent is not running, category: network, entity: node, severity: HIGH}
  - id: directpv_drive_lost
    title: DirectPV reports a drive as lost
    category: storage
    entity: drive
    severity: HIGH
    events: [{reason: DeviceNotFoundError}]
    objects:
      - kind: DirectPVDrive
        when: object.status.status == 'Lost'
        facts: {drive_id: object.metadata.name}
        summary: DirectPV reports drive {entity} as Lost
  - id: directpv_drive_error
    title: DirectPV reports a drive in error
    category: storage
    entity: drive
    severity: HIGH
    events: [{reason: DriveHasIOError|DriveHasMountError|DriveHasMultipleMatches}]
    objects:
      - kind: DirectPVDrive
        when: object.status.status == 'Error'
        since: object.status.conditions.filter(c, c.status == 'True')[0].lastTransitionTime
        quote: >-
          object.status.conditions.filter(c, c.status == 'True')
          .map(c, c.type + ': ' + c.?message.orValue('')).join('; ')
        facts: {drive_id: object.metadata.name}
        summary: DirectPV reports drive {entity} as Error

groups:
  cluster_suffers: >-
    service_unreachable @any | call_failed @any | database_connect_failed @any | container_crashing @any |
    pod_not_ready @any | replicas_unavailable @any | readiness_failing @any | liveness_failing @any |
    liveness_before_start @any | $callers_suffer | traffic_low @any
  node_fallout: >-
    $cluster_suffers | $lookups_fail | $storage_fallout | node_not_ready | pod_unscheduled @any |
    eligible_nodes_unhealthy @any | rolled_out @any | rollout_stalled @any | attached_elsewhere @any |
    sandbox_failed @parts | mount_failed @parts | pod_evicted @parts | container_cannot_start @parts |
    database_down @parts | cluster_dns_down @parts | webhook_backend_down @parts | cilium_agent_down |
    kube_proxy_stopped | minio_unscraped | peer_refused | peer_unreachable | servers_offline @any

failure_modes:
  - id: kubelet_down
    title: Kubelet not running
    layer: os
    entity: node
    product: Kubernetes
    statement: The kubelet on {name} is not running.
    requires: [kubelet_stopped]
    supports: [node_silent, node_not_ready]
    explains: [$node_fallout]
    rivals: [container_runtime_down]
    takes_offline: true
    chain: &node_down
      - {layer: kubernetes, text: "The node is marked NotReady.", shown_by: node_not_ready}
      - {layer: kubernetes, text: "Its pods are not ready, and drop out of their Services.", shown_by: pod_not_ready @parts}
      - &requests {layer: service, text: "Requests to them fail.", shown_by: service_unreachable @any | errors_high @any}
    actions:
      - &kubelet_log {type: verification, text: "On {name}, read the kubelet's last lines.", command: "journalctl -u kubelet -n 50 --no-pager"}
      - {type: mitigation, text: "On {name}, start it.", command: "systemctl restart kubelet"}
      - &enabled {type: prevention, text: "Enable the unit with Restart=always, and alert on node_systemd_unit_state."}
    meaning: Its containers go on running, but nothing reports on them or starts new ones.
    impact: The node's pods leave their Services within a minute, and are evicted after five.

  - id: kubelet_cannot_start
    title: Kubelet exits as it starts
    layer: os
    entity: node
    product: Kubernetes
    statement: The kubelet on {name} exits as it starts, so the node is not Ready.
    requires: [kubelet_exits, node_not_ready | node_silent | kubelet_stopped]
    contradicts: [kubelet_certificate_expired | runtime_unreachable]
    explains: [$node_fallout, kubelet_stopped | node_silent]
    takes_offline: true
    chain: *node_down
    actions:
      - *kubelet_log
      - {type: mitigation, text: "On {name}, correct what the error names, and restart the kubelet."}
      - {type: prevention, text: "Reboot one node after each change to the node image or the kubelet's settings."}
    meaning: The kubelet checks its settings and the machine when it starts, so a fault may show only after a reboot or an upgrade.
    impact: The node's pods leave their Services within a minute, and are evicted after five.

  - id: kubelet_certificate_out_of_date
    title: Kubelet's certificate expired
    layer: configuration
    entity: node
    product: Kubernetes
    statement: The client certificate of the kubelet on {name} has expired, so the API server does not accept it.
    requires: [kubelet_certificate_expired, node_not_ready | node_silent]
    explains: [$node_fallout, kubelet_exits | kubelet_stopped | node_silent, "*"]
    takes_offline: true
    chain: *node_down
    actions:
      - *kubelet_log
      - {type: mitigation, text: "On {name}, give the kubelet a new kubeconfig or bootstrap token, and restart it."}
      - {type: prevention, text: "Turn on rotateCertificates, and point kubelet.conf at kubelet-client-current.pem."}
    meaning: A kubelet renews its certificate only while the old one is valid.
    impact: The node's pods leave their Services within a minute, and are evicted after five.

  - id: container_runtime_down
    title: Container runtime not running
    layer: os
    entity: node
    product: Kubernetes
    statement: The container runtime on {name} is not running.
    requires: [runtime_stopped | runtime_unreachable, runtime_stopped | node_not_ready | sandbox_failed @parts]
    supports: [node_not_ready, sandbox_failed @parts]
    contradicts: [normal runtime_stopped ]
    # The kubelet exits at its start if it finds no runtime.
    explains: [$node_fallout, kubelet_stopped | node_silent]
    rivals: [kubelet_down]
    chain: *node_down
    actions:
      - {type: verification, text: "On {name}, read the runtime's last lines.", command: "journalctl -u containerd -u crio -n 50 --no-pager"}
      - {type: mitigation, text: "On {name}, start it (crio, if that is the runtime).", command: "systemctl restart containerd"}
      - *enabled
    meaning: The kubelet reports "container runtime is down", and cannot dial the runtime's socket.
    impact: No container can be started or restarted on the node.

  - id: kube_proxy_down
    title: kube-proxy not running
    layer: network
    entity: node
    product: Kubernetes
    statement: kube-proxy on {name} is not running, so Service addresses fail from that node.
    requires: [kube_proxy_stopped]
    supports: [service_unreachable @any, call_failed @any]
    explains: [$cluster_suffers, $lookups_fail]
    chain:
      - {layer: network, text: "Connections from the node to Service addresses fail.", shown_by: service_unreachable @any | call_failed @any}
    actions:
      - {type: verification, text: "On {name}, ask its health endpoint.", command: "curl -sS localhost:10256/healthz"}
      - {type: mitigation, text: "On {name}, start it; where it runs as a pod, read that pod's log and delete it.", command: "systemctl restart kube-proxy"}
      - *enabled
    meaning: The node's forwarding rules stay as they were, so Services and pods made since then are unknown there.
    impact: Pods on that node cannot call Services, while every pod looks healthy.

  - id: scheduler_down
    title: Scheduler not running
    layer: kubernetes
    entity: node
    product: Kubernetes
    statement: kube-scheduler on {name} is not running, so no new pod is placed.
    requires: [scheduler_stopped | scheduler_silent]
    supports: [pod_unscheduled @any]
    confirmed_by: scheduler_stopped
    contradicts: [normal scheduler_stopped]
    explains: [$cluster_suffers, scheduler_silent @any | rolled_out @any | rollout_stalled @any | database_down @any]
    chain:
      - {layer: kubernetes, text: "New pods stay Pending, with no event.", shown_by: pod_unscheduled @any}
      - *requests
    actions:
      - {type: verification, text: "See when a scheduler last renewed its lease.", command: "kubectl -n kube-system get lease kube-scheduler -o yaml"}
      - {type: mitigation, text: "On {name}, start it; where it is a static pod, restore /etc/kubernetes/manifests/kube-scheduler.yaml.", command: "systemctl restart kube-scheduler"}
      - {type: prevention, text: "Run a scheduler on each of three control-plane nodes."}
    meaning: A pod that the scheduler rejects gets a FailedScheduling event. One with no node and no event was never looked at.
    impact: Running pods go on, but none can be replaced or added.

  - id: node_reboot
    title: Node rebooted
    layer: os
    entity: node
    product: Kubernetes
    statement: Node {name} rebooted, which stopped every pod on it.
    requires: [node_rebooted]
    supports: [pod_interrupted @parts]
    explains: [$node_fallout, "* @parts"]
    actions:
      - {type: verification, text: "Read the node's events and conditions.", command: "kubectl describe node {name}"}
      - {type: verification, text: "On {name}, read how its previous boot ended.", command: "journalctl --boot=-1 --lines=100"}
      - {type: mitigation, text: "If it was not planned, cordon the node until you know why it went down."}
    meaning: The kubelet found a new boot id. Nothing in Kubernetes says why the machine went down.
    impact: Its pods and drives are gone until it is back, and then start from cold.

  - id: pod_range_overlap
    title: Pod range overlaps the hosts' network
    layer: network
    entity: node
    product: Kubernetes
    statement: The address of node {name} ({ip}) lies in the pod CIDR {range} of node {holder}, so the two ranges overlap and replies to it are routed to pods.
    requires: [pod_range_overlaps, node_not_ready | node_silent | host_unscraped]
    explains: [$node_fallout]
    actions:
      - {type: verification, text: "Compare each node's address with the pod ranges.", command: "kubectl get nodes -o custom-columns=NAME:.metadata.name,ADDRESS:.status.addresses[0].address,RANGE:.spec.podCIDR"}
      - {type: mitigation, text: "Give the node an address outside the pod ranges, or move the pods to a range of their own."}
    meaning: The node that holds a pod range routes all of it to its own pods, including a host that has an address there.
    impact: The two nodes cannot talk. If one runs the API server, the other becomes NotReady.

  - id: node_unresponsive
    title: Kubelet silent
    layer: kubernetes
    entity: node
    product: Kubernetes
    at_most: MEDIUM
    statement: "The kubelet on {name} has stopped reporting: it is stopped or hung, or the node is down or cut off from the API server."
    requires: [node_silent]
    supports: [node_not_ready, pod_not_ready @parts]
    explains: [$node_fallout]
    chain: *node_down
    actions:
      - {type: verification, text: "Read the node's conditions.", command: "kubectl describe node {name}"}
      - *kubelet_log
      - {type: mitigation, text: "If the host answers, restart its kubelet. If not, check its power and network from the console."}
      - {type: prevention, text: "Spread replicas over nodes, and ship each node's journal."}
    meaning: From the API alone, a stopped kubelet, a dead host and a broken network look the same.
    impact: The node's pods leave their Services within a minute, and are evicted after five.

  - id: node_unready
    title: Node not Ready
    symptom: true
    layer: kubernetes
    entity: node
    product: Kubernetes
    at_most: MEDIUM
    statement: Node {name} is not Ready.
    requires: [node_not_ready]
    contradicts: [node_silent]
    supports: [pod_not_ready @parts]
    explains: [$node_fallout]
    chain: *node_down
    actions:
      - {type: verification, text: "Read the node's conditions.", command: "kubectl describe node {name}"}
      - *kubelet_log
      - {type: mitigation, text: "If the host answers, restart its kubelet. If not, check its power and network from the console."}
      - {type: prevention, text: "Spread replicas over nodes, and ship each node's journal."}
    meaning: The kubelet still reports, and says that it cannot run pods. The Ready condition's message gives its reason.
    impact: The node's pods leave their Services within a minute, and are evicted after five.

  - id: node_low_on_memory
    title: Node memory pressure
    layer: os
    entity: node
    product: Kubernetes
    statement: Node {name} is short of memory, so pods on it are evicted or killed.
    requires: [node_memory_pressure | evicted_for_memory @parts | container_oom_killed_unlimited @parts]
    supports: [pod_evicted @parts]
    explains: [$node_fallout]
    chain: &evictions
      - {layer: kubernetes, text: "The kubelet evicts pods.", shown_by: pod_evicted @parts}
      - *requests
    actions:
      - {type: verification, text: "Find the pods that use the most.", command: "kubectl top pods --all-namespaces --sort-by=memory"}
      - {type: mitigation, text: "Limit or move the pod that uses far more than it requests."}
      - {type: prevention, text: "Set memory requests near real use, and reserve memory for the system."}
    meaning: Below its eviction threshold the kubelet evicts first the pods that are furthest over their requests.
    impact: Pods are lost, and the node takes no best-effort pods.

  - id: node_low_on_disk
    title: Node disk pressure
    layer: os
    entity: node
    product: Kubernetes
    statement: Node {name} is short of disk space for images, logs and scratch files, so it evicts pods.
    requires: [node_disk_pressure | evicted_for_disk @parts]
    supports: [pod_evicted @parts]
    explains: [$node_fallout]
    chain: *evictions
    actions:
      - {type: verification, text: "On {name}, see what takes the space.", command: "du -xsh /var/lib/containerd /var/lib/kubelet /var/log"}
      - {type: mitigation, text: "On {name}, remove unused images, then whatever else has grown. With no registry in reach, keep the images.", command: "crictl rmi --prune"}
      - {type: prevention, text: "Set ephemeral-storage limits, rotate logs, and alert before the disk is 80% full."}
    meaning: The kubelet's or the runtime's file system is below its threshold of free bytes or inodes.
    impact: Pods are evicted, and the node takes no new ones.

  - id: node_low_on_pids
    title: Node PID pressure
    layer: os
    entity: node
    product: Kubernetes
    statement: Node {name} is running out of process ids.
    requires: [node_pid_pressure]
    supports: [pod_evicted @parts]
    explains: [$node_fallout]
    chain: *evictions
    actions:
      - {type: verification, text: "On {name}, find the process with the most threads.", command: "ps -eo nlwp,pid,comm --sort=-nlwp | head"}
      - {type: mitigation, text: "Restart the pod that leaks threads or processes."}
      - {type: prevention, text: "Set the kubelet's podPidsLimit."}
    meaning: Threads and zombies take process ids too.
    impact: Nothing on the node can fork, and pods are evicted.

  - id: ephemeral_storage_exceeded
    title: Pod over its ephemeral storage limit
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} are evicted for writing more local data than their limit allows.
    requires: [evicted_over_limit]
    supports: [pod_evicted]
    explains: [$workload_fallout]
    actions:
      - &describe {type: verification, text: "Read the pod's status and events.", command: "kubectl -n {namespace} describe pod {pod}"}
      - {type: mitigation, text: "Raise the ephemeral-storage limit or the emptyDir's sizeLimit, or have it write to a claim.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Have it remove its scratch files and rotate its own logs."}
    meaning: Logs, emptyDir volumes and the container's writable layer all count. The node itself has room.
    impact: Each pod is replaced when it fills up, and loses its local data.

  - id: pod_cannot_be_removed
    title: Pod stuck in Terminating
    layer: kubernetes
    entity: workload
    product: Kubernetes
    statement: Pod {pod} of {entity} cannot be stopped or removed on node {node}, and stays Terminating.
    requires: [pod_removal_blocked]
    contradicts: [node_silent @host]
    explains: [$workload_fallout, pod_stuck_terminating]
    actions:
      - *describe
      - {type: mitigation, text: "Repair what stops the runtime from killing it, or the controller that owns its finalizer. Force its deletion only once its processes are gone."}
      - {type: prevention, text: "Alert on pods that outlast their grace period."}
    meaning: A StatefulSet or DaemonSet makes no new pod until the old one is gone.
    impact: A rollout or a drain stops at this pod.

  - id: pod_sandbox_failure
    title: Pod sandbox cannot be created
    layer: kubernetes
    entity: workload
    product: Kubernetes
    at_most: LOW
    statement: The runtime cannot set up the sandbox and network for pods of {entity}.
    requires: [sandbox_failed]
    explains: [$workload_fallout]
    actions:
      - *describe
      - {type: mitigation, text: "Check the network plugin's pod on the same node, and cordon the node if only it is affected."}
      - {type: prevention, text: "Alert on pods that stay in ContainerCreating for five minutes."}
    meaning: The sandbox holds the pod's network, so the fault is most often the network plugin's.
    impact: New pods stay in ContainerCreating.
