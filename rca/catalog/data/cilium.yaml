# Cilium's agent and datapath. A drop counter has no series until its first drop, hence `omits_zero`.
signals:
  - id: policy_drops
    title: Cilium drops packets that a policy denies
    healthy: Policy drops are as usual
    category: network
    entity: node
    unit: /s
    metrics: &denied
      - {metric: cilium_drop_count_total, rate: true, omits_zero: true, combine: sum, match: {reason: 'Policy denied.*'}}
      - {metric: hubble_drop_total, rate: true, omits_zero: true, combine: sum, match: {reason: 'POLICY_DEN.*'}}
    # Some traffic is denied all day by design. Only a change is news.
    test: {rises: 5, floor: 0.5, chronic: false}
    logs: ['(<> (?P<destination>[^\s:]+).*)?[Pp]olicy denied( by denylist)? DROPPED|drop \(Policy denied|policy-verdict:\S+ (INGRESS|EGRESS) DENIED']
    how: kubectl -n kube-system exec $(kubectl -n kube-system get pods -l k8s-app=cilium --field-selector spec.nodeName={node} -o name) -c cilium-agent -- hubble observe --verdict DROPPED --last 50
  - id: policy_drops_heavy
    title: Cilium has begun to drop many packets that a policy denies
    healthy: There is no surge of policy drops
    category: network
    entity: node
    severity: HIGH
    unit: /s
    metrics: *denied
    # More than one stray client's retries, so it is a fault even if no caller is measured.
    test: {rises: 20, floor: 20, chronic: false}
  - id: bpf_map_full
    title: A BPF map is full
    healthy: The BPF map has room
    category: network
    entity: node
    severity: HIGH
    unit: ratio
    metrics: [{metric: cilium_bpf_map_pressure, by: [map_name]}]
    test: {above: 0.99}
  - id: policy_map_update_failed
    title: Cilium cannot add to an endpoint's policy map
    category: network
    entity: node
    severity: HIGH
    # "No space left on device" here means the map, not a disk.
    logs:
      - '(?i)(Policy ?Map|cilium_policy\w*).*(no space left on device|argument list too long|map is full)'
      - '(?i)policy ?map (exceeds the max entries limit|max entries limit exceeded)'
    lasts: 1800
  - id: datapath_table_drops
    title: Cilium drops packets because its connection table is full
    healthy: No packets are dropped for a full table
    category: network
    entity: node
    severity: HIGH
    unit: /s
    metrics:
      - {metric: cilium_drop_count_total, rate: true, omits_zero: true, combine: sum, match: {reason: 'CT: Map insertion failed'}}
      - {metric: hubble_drop_total, rate: true, omits_zero: true, combine: sum, match: {reason: 'CT_MAP_INSERTION_FAILED'}}
    test: {above: 0.1}
    logs: ['CT: Map insertion failed']
  - id: nat_drops
    title: Cilium drops packets for which it has no NAT mapping
    healthy: NAT drops are as usual
    category: network
    entity: node
    unit: /s
    metrics:
      - {metric: cilium_drop_count_total, rate: true, omits_zero: true, combine: sum, match: {reason: 'No mapping for NAT masquerade'}}
      - {metric: hubble_drop_total, rate: true, omits_zero: true, combine: sum, match: {reason: 'NO_MAPPING_FOR_NAT_MASQUERADE'}}
    # A stray packet of a closed connection is dropped for this reason too.
    test: {rises: 5, floor: 1, chronic: false}
  - id: datapath_drops
    title: Cilium drops packets that it cannot deliver
    healthy: Undeliverable packets are as rare as usual
    category: network
    entity: node
    unit: /s
    metrics:
      - {metric: cilium_drop_count_total, rate: true, omits_zero: true, combine: sum, by: [reason], match: {reason: 'FIB lookup failed|Authentication required|Stale or unroutable IP'}}
    # Each of these happens now and then as pods come and go.
    test: {rises: 5, floor: 5, chronic: false}
  - id: service_map_update_failed
    title: Cilium cannot add to its load-balancing maps
    category: network
    entity: node
    severity: HIGH
    logs: ['(?i)cilium_lb\w*.*(no space left on device|argument list too long|map is full)|unable to update service entry.*lb (bpf )?map']
    lasts: 1800
  - id: endpoint_regeneration_failed
    title: Cilium cannot program an endpoint
    category: network
    entity: node
    logs: ['Regeneration of endpoint failed|syncPolicyMap failed|endpoint regeneration failed']
    lasts: 1800
  - id: identities_many
    title: Cilium holds very many security identities
    category: network
    entity: node
    severity: LOW
    unit: identities
    metrics: [{metric: cilium_identity, combine: sum}]
    test: {above: 10000}
  - id: cilium_agent_unreachable
    title: The CNI plugin cannot reach the Cilium agent
    category: network
    entity: node
    severity: HIGH
    logs: [&no_agent '(?i)unable to connect to Cilium (daemon|agent)|cilium\.sock: connect: (no such file|connection refused)']
    events: [{message: *no_agent}]
    # Every restart of the agent causes a few. The kubelet repeats the event within five minutes.
    lasts: 360
  - id: overlay_firewalled
    title: A host's firewall drops the pod network's packets
    category: network
    entity: node
    severity: HIGH
    # The ports of VXLAN, Geneve and Cilium's WireGuard.
    logs: ['(?i)(BLOCK|DROP|REJECT|DENY|DENIED)\S* .*\bIN=.* PROTO=UDP .*DPT=(?P<port>8472|4789|6081|51871)\b']
    lasts: 300
  - id: cilium_nodes_unreachable
    title: Cilium's health probes cannot reach other nodes
    healthy: Cilium reaches every node
    category: network
    entity: node
    lag: 60
    unit: nodes
    metrics: [{metric: cilium_unreachable_nodes}]
    test: {above: 1}
  - id: cilium_node_isolated
    title: One Cilium agent has lost more nodes than any other
    healthy: Cilium has lost no more nodes than its peers
    category: network
    entity: node
    severity: HIGH
    lag: 60
    unit: nodes
    metrics: [{metric: cilium_unreachable_nodes}, {metric: cilium_unreachable_health_endpoints}]
    test: {above: 2, over_peers: 2}
    how: kubectl -n kube-system exec $(kubectl -n kube-system get pods -l k8s-app=cilium --field-selector spec.nodeName={node} -o name) -c cilium-agent -- cilium-health status
  - id: pod_addresses_exhausted
    title: There is no free address for a new pod
    category: network
    entity: node
    severity: HIGH
    # The API server says "range is full" of Service addresses and node ports, so a CNI must be named.
    logs: [&no_address '(?i)(\bipam|postIpam|\bcni\b|sandbox|cilium|for range \d).*(range is full|no (more )?IPs? (currently )?(addresses )?available)|all (pod )?CIDR ranges are exhausted|failed to assign an IP address to container']
    events: [{message: *no_address}]

groups:
  callers_suffer: latency_high @any | errors_high @any | success_low @any | $s3_slow | $s3_failing
  pods_cannot_start: sandbox_failed @any | endpoint_regeneration_failed | * @parts

failure_modes:
  - id: cilium_policy_drops
    title: A network policy drops wanted traffic
    layer: configuration
    entity: node
    product: Cilium
    statement: Cilium on {name} is dropping traffic that a network policy denies.
    requires:
      - policy_drops
      - $callers_suffer | peer_unreachable @any | peers_lost @any | policy_drops_heavy
    confirmed_by: $callers_suffer | peer_unreachable @any | peers_lost @any
    supports: [tcp_connects_unanswered @any]
    contradicts: [policy_map_update_failed, calls_denied @any]
    explains: [$network_fallout, $host_losing_packets, policy_drops @any | policy_drops_heavy @any]
    chain:
      - {layer: network, text: "Connections time out, because a denied packet gets no reply.", shown_by: peer_unreachable @any | peers_lost @any | tcp_connects_unanswered @any}
      - {layer: service, text: "Requests that need them are slow or fail.", shown_by: $callers_suffer}
    actions:
      - {type: verification, text: "See which flows are dropped.", command: "kubectl -n kube-system exec $(kubectl -n kube-system get pods -l k8s-app=cilium --field-selector spec.nodeName={name} -o name) -c cilium-agent -- hubble observe --verdict DROPPED --last 50"}
      - {type: verification, text: "List the network policies, the newest last.", command: "kubectl get networkpolicies,ciliumnetworkpolicies,ciliumclusterwidenetworkpolicies --all-namespaces --sort-by=.metadata.creationTimestamp"}
      - {type: mitigation, text: "Find the policy that changed last, and allow those flows or roll it back."}
      - {type: prevention, text: "Try new policies in audit mode before enforcing them."}
    meaning: Once any policy selects a pod, all that no policy allows is denied, DNS and traffic between replicas included.
    impact: The denied connections time out, while both ends look healthy.

  - id: cilium_policy_map_full
    title: BPF policy map full
    layer: configuration
    entity: node
    product: Cilium
    statement: Cilium's BPF policy map on {name} is full, so an endpoint there cannot be given its policy.
    requires: [policy_map_update_failed]
    supports: [bpf_map_full, identities_many, endpoint_regeneration_failed]
    explains: [$pods_cannot_start, policy_drops | policy_drops_heavy, $callers_suffer]
    chain:
      - {layer: configuration, text: "Each identity that a policy allows takes an entry, and there are very many.", shown_by: identities_many}
      - {layer: network, text: "The agent fails to regenerate endpoints.", shown_by: endpoint_regeneration_failed}
      - {layer: kubernetes, text: "New pods get no network and do not start.", shown_by: sandbox_failed @any}
    actions:
      - {type: verification, text: "Look for labels that give each pod an identity of its own, such as a run id.", command: "kubectl get ciliumidentities --show-labels"}
      - {type: mitigation, text: "Raise bpf-policy-map-max for {name} with a CiliumNodeConfig, and restart its agent."}
      - {type: prevention, text: "Exclude unique labels from identities with Cilium's labels option, and alert on cilium_bpf_map_pressure."}
    meaning: >-
      An endpoint's policy map holds 16,384 entries by default. When it is full the agent logs "Failed to add
      PolicyMap key" with "no space left on device", which is not about a disk.
    impact: New pods on the node fail to start, and allowed traffic may be dropped.

  - id: cilium_bpf_map_full
    title: BPF map full
    layer: network
    entity: node
    product: Cilium
    statement: A BPF map of Cilium on {name} is full.
    requires:
      - datapath_table_drops | service_map_update_failed | bpf_map_full
    supports: [nat_drops]
    contradicts: [policy_map_update_failed]
    explains: [$network_fallout, $pods_cannot_start]
    chain:
      - {layer: service, text: "New connections through that node fail.", shown_by: $callers_suffer | tcp_connects_unanswered @any}
    actions:
      - {type: verification, text: "See which map is full.", command: "kubectl -n kube-system exec $(kubectl -n kube-system get pods -l k8s-app=cilium --field-selector spec.nodeName={name} -o name) -c cilium-agent -- cilium-dbg metrics list --match-pattern bpf_map_pressure"}
      - {type: mitigation, text: "Raise bpf-map-dynamic-size-ratio (for service maps, bpf-lb-map-max) for {name} with a CiliumNodeConfig, and restart its agent. Open connections there may break."}
      - {type: prevention, text: "Alert when cilium_bpf_map_pressure passes 0.8."}
    meaning: Cilium's connection, NAT and service tables have fixed sizes. Its drops read "Map insertion failed".
    impact: New connections fail at random, while open ones go on working.

  - id: cilium_datapath_drops
    title: Cilium drops undeliverable packets
    layer: network
    entity: node
    product: Cilium
    at_most: MEDIUM
    statement: Cilium on {name} has begun to drop packets that it cannot deliver ({reason}), while calls fail or slow down.
    requires:
      - datapath_drops | nat_drops
      - $callers_suffer | peer_unreachable @any | peers_lost @any
    contradicts: [bpf_map_full | datapath_table_drops]
    explains: [$network_fallout, $host_losing_packets]
    chain:
      - {layer: service, text: "Requests that need those packets are slow or fail.", shown_by: $callers_suffer}
    actions:
      - {type: verification, text: "See which flows are dropped, and why.", command: "kubectl -n kube-system exec $(kubectl -n kube-system get pods -l k8s-app=cilium --field-selector spec.nodeName={name} -o name) -c cilium-agent -- hubble observe --verdict DROPPED --last 50"}
      - {type: mitigation, text: "Keep new pods away from the node while you repair its routes, neighbours or NAT ports.", command: "kubectl cordon {name}"}
      - {type: prevention, text: "Alert on cilium_drop_count_total by reason."}
    meaning: >-
      "FIB lookup failed" means that the kernel has no route or neighbour for the packet, "Stale or unroutable
      IP" that no pod has its address, and "Authentication required" that mutual authentication has not succeeded.
    impact: Connections through that node time out.

  - id: cilium_agent_unavailable
    title: Cilium agent down
    layer: network
    entity: node
    product: Cilium
    statement: The Cilium agent on {name} is down or does not answer, so new pods there get no network.
    requires:
      - cilium_agent_down | cilium_agent_unreachable
    supports: [sandbox_failed @near, cilium_nodes_unreachable @others]
    contradicts: [host_unscraped | node_silent]
    explains: [sandbox_failed @any, $cluster_suffers]
    chain:
      - {layer: kubernetes, text: "New pods on the node cannot be given a network.", shown_by: sandbox_failed @near}
    actions:
      - {type: verification, text: "See why the agent ended.", command: "kubectl -n kube-system get pods -l k8s-app=cilium --field-selector spec.nodeName={name} -o yaml"}
      - {type: mitigation, text: "Keep new pods away until the agent is back.", command: "kubectl cordon {name}"}
      - {type: prevention, text: "Give the agent a memory request that fits the cluster, and alert on its DaemonSet."}
    meaning: The datapath keeps forwarding for pods that exist, but nothing on the node can be added or changed.
    impact: New pods stay in ContainerCreating, and service and policy changes do not reach the node.

  - id: cilium_node_unreachable
    title: Node cut off from the pod network
    layer: network
    entity: node
    product: Cilium
    at_most: MEDIUM
    statement: Cilium on {name} cannot reach other nodes, and has lost far more of them than its peers have.
    requires: [cilium_node_isolated]
    supports: [cilium_nodes_unreachable @others]
    contradicts: [tcp_retransmits_severe | peers_lost | tcp_loss_partial]
    explains: [$network_fallout]
    rivals: [network_partition]
    chain:
      - {layer: service, text: "Calls to and from its pods time out.", shown_by: $callers_suffer}
    actions:
      - {type: verification, text: "See whether hosts or only their endpoints fail to answer.", command: "kubectl -n kube-system exec $(kubectl -n kube-system get pods -l k8s-app=cilium --field-selector spec.nodeName={name} -o name) -c cilium-agent -- cilium-health status --verbose"}
      - {type: mitigation, text: "Open the tunnel port (UDP 8472 for VXLAN, 6081 for Geneve) and TCP 4240 between {name} and the other nodes, or repair its routes."}
      - {type: prevention, text: "Keep host firewall rules in the node image, and alert on cilium_unreachable_nodes."}
    meaning: Each agent probes every other node. One that loses all of them, while each of them loses one, is the one cut off.
    impact: Its pods run and may look ready, but cannot talk to pods elsewhere.

  - id: firewall_blocks_overlay
    title: Host firewall blocks the pod network
    layer: network
    entity: node
    product: Cilium
    statement: The firewall of {name} drops UDP port {port}, which carries the pod network between nodes.
    requires: [overlay_firewalled]
    explains: [$network_fallout, $cluster_suffers, $lookups_fail, cilium_node_isolated | cilium_nodes_unreachable @any]
    chain:
      - {layer: service, text: "Calls to and from its pods time out.", shown_by: $callers_suffer}
    actions:
      - {type: verification, text: "On {name}, read what the firewall has dropped.", command: "journalctl -k -n 50 --no-pager"}
      - {type: mitigation, text: "Open the tunnel port (UDP 8472 for VXLAN, 6081 for Geneve) and TCP 4240 between {name} and the other nodes, or repair its routes."}
      - {type: prevention, text: "Keep host firewall rules in the node image, and alert on cilium_unreachable_nodes."}
    meaning: The node stays Ready, because the kubelet does not use the pod network.
    impact: Its pods run and may look ready, but cannot talk to pods elsewhere.

  - id: pod_address_exhaustion
    title: Pod addresses exhausted
    layer: network
    entity: node
    product: Cilium
    statement: The pod IP address pool of {name} is exhausted, so new pods there cannot start.
    requires: [pod_addresses_exhausted]
    supports: [sandbox_failed @near]
    explains: [$pods_cannot_start]
    chain:
      - {layer: kubernetes, text: "Pod sandboxes cannot be created.", shown_by: sandbox_failed @near}
    actions:
      - {type: verification, text: "Compare the node's range with the addresses in use; far more addresses than pods means a leak.", command: "kubectl get ciliumnode {name} -o yaml"}
      - {type: mitigation, text: "Send new pods elsewhere, then free leaked addresses by restarting the agent or add a range to the pool.", command: "kubectl cordon {name}"}
      - {type: prevention, text: "Keep each node's range at twice its pod limit."}
    meaning: Every address of the node's range is allocated, or has leaked. The CNI answers "range is full" or "all CIDR ranges are exhausted".
    impact: New pods on the node stay in ContainerCreating.
