# What a service's users feel, and what it consumes. These signals are also read from
# any metric whose name says what it measures (rca/detect/unfamiliar.py).
signals:
  - id: latency_high
    title: Requests are slow
    healthy: Latency is as usual
    category: service
    entity: workload
    user_facing: true
    test: {rises: 2.5, holds: 60, chronic: false}
  - id: errors_high
    title: Requests fail
    healthy: Errors are as rare as usual
    category: service
    entity: workload
    severity: HIGH
    user_facing: true
    test: {rises: 5, floor: 0.05, chronic: false}
  - id: success_low
    title: Fewer requests succeed
    healthy: Requests succeed as usual
    category: service
    entity: workload
    user_facing: true
    test: {falls: 0.9, floor: 0.5, holds: 60}
  - id: traffic_low
    title: Traffic has fallen
    healthy: Traffic has not fallen
    category: service
    entity: workload
    severity: LOW
    test: {falls: 0.4, floor: 0.5}
  - id: traffic_high
    title: Traffic has risen
    healthy: Traffic has not risen
    category: service
    entity: workload
    severity: LOW
    test: {rises: 2.5, floor: 1, chronic: false}
  - id: cpu_high
    title: CPU use has risen
    healthy: CPU use is as usual
    category: resources
    entity: workload
    severity: LOW
    metrics: [{metric: container_cpu_usage_seconds_total, rate: true, match: {container: '.+'}}]
    test: {rises: 2.5, floor: 0.1, holds: 60, chronic: false}
  - id: cpu_throttled
    title: CPU is throttled
    healthy: CPU is not throttled
    category: resources
    entity: workload
    severity: LOW
    metrics:
      - {metric: container_cpu_cfs_throttled_periods_total, per: container_cpu_cfs_periods_total, rate: true}
    test: {above: 0.8, rises: 3, floor: 0.25, holds: 60, chronic: false}
  - id: memory_high
    title: Memory use has risen
    healthy: Memory use is as usual
    category: resources
    entity: workload
    severity: LOW
    test: {rises: 2, chronic: false}
  - id: retransmits_high
    title: TCP retransmissions have risen
    healthy: Retransmissions are as usual
    category: network
    entity: node
    severity: LOW
    test: {rises: 5, floor: 1, chronic: false}
  # The next two come from the call graph (rca/detect/slowdown.py).
  - {id: latency_origin, title: A slowdown begins at one workload, category: service, entity: workload}
  - {id: node_latency_origin, title: A slowdown begins at one node, category: service, entity: node}

groups:
  slowdown_fallout: latency_high @any | errors_high @any | success_low @any | traffic_low @any | traffic_high @any | call_failed @any
  too_slow_for_probes: readiness_failing | liveness_failing | liveness_before_start | $workload_down

failure_modes:
  - id: workload_cpu_saturated
    title: CPU saturated
    layer: application
    entity: workload
    product: Kubernetes
    statement: "{entity} is using all the CPU that it can get, and slows down."
    # Any two of: throttled, using more, slower.
    requires:
      - cpu_throttled | cpu_high
      - cpu_throttled | latency_high
      - cpu_high | latency_high
    supports: [latency_origin, latency_high @callers, normal traffic_high]
    explains: [$slowdown_fallout, latency_origin @near | latency_origin @callers | node_latency_origin @any, cpu_high @host, memory_high, $too_slow_for_probes]
    rivals: [workload_network_delay, node_packet_loss]
    chain:
      - {layer: os, text: "The kernel throttles it at its CPU limit.", shown_by: cpu_throttled}
      - {layer: application, text: "Its requests wait for CPU time.", shown_by: latency_high}
      - {layer: service, text: "The services that call it slow down or fail.", shown_by: latency_high @callers | success_low @callers | errors_high @callers}
    actions:
      - {type: verification, text: "See which of its containers uses the CPU.", command: "kubectl -n {namespace} top pods --containers --sort-by=cpu"}
      - {type: mitigation, text: "If its traffic has not grown, restart it to end the runaway process; otherwise add replicas or raise its CPU limit."}
      - {type: prevention, text: "Alert on the share of throttled periods, and scale it on CPU."}
    meaning: The workload's CPU use has jumped and stays at its limit, from more load, a busy loop or another process in the pod.
    impact: Its requests slow down, and with them those of everything that calls it.

  - id: workload_network_delay
    title: Delay at one workload
    layer: network
    entity: workload
    product: Kubernetes
    # From outside, waiting on the network looks like waiting on a lock or on something unmeasured.
    at_most: MEDIUM
    statement: Requests are delayed at {entity}, which is not short of CPU; the likeliest cause is delay on its pod's network.
    requires: [latency_origin]
    supports: [latency_high, latency_high @callers, normal cpu_high, normal cpu_throttled]
    contradicts: [cpu_throttled | cpu_high]
    explains: [$slowdown_fallout, memory_high @any, $too_slow_for_probes]
    rivals: [workload_cpu_saturated, node_packet_loss]
    chain:
      - {layer: application, text: "Its own requests take far longer than before.", shown_by: latency_high}
      - {layer: service, text: "The services that call it slow down or fail.", shown_by: latency_high @callers | success_low @callers | errors_high @callers}
    actions:
      - {type: verification, text: "Look for traffic shaping in its pod. If the image has no tc, enter the pod's network namespace from its node with nsenter.", command: "kubectl -n {namespace} exec {pod} -- tc -s qdisc show"}
      - {type: mitigation, text: "Delete its pod, so that the new one gets a new network interface. If it is still slow, look at what it waits for: a lock, a database or an outside service."}
      - {type: prevention, text: "Give its callers timeouts, and trace requests so that waiting can be told from work."}
    meaning: Latency rose at one workload and at all that call it, and neither its CPU nor a slow callee accounts for it.
    impact: Every request path through that workload is slow.

  - id: node_network_delay
    title: Delay on one node's network
    layer: network
    entity: node
    product: Kubernetes
    at_most: MEDIUM
    statement: Traffic to and from node {name} is delayed; the slow calls are those that enter or leave it.
    requires: [node_latency_origin]
    supports: [latency_high @parts, normal retransmits_high, normal cpu_high]
    explains: [$slowdown_fallout, memory_high @any, $cluster_suffers]
    rivals: [node_packet_loss]
    chain:
      - {layer: service, text: "The workloads on it, and all that call them, slow down.", shown_by: latency_high @any}
    actions:
      - &round_trip {type: verification, text: "From another node, measure delay and loss to {name}.", command: "mtr --report --report-cycles 100 {name}"}
      - &drain {type: mitigation, text: "Move its workloads away until the link is sound.", command: "kubectl drain {name} --ignore-daemonsets"}
      - {type: prevention, text: "Probe the round-trip time between nodes, and alert on it."}
    meaning: Several unrelated workloads slowed at once, and what they share is a node.
    impact: Every request that crosses that node's link is slow.

  - id: node_packet_loss
    title: Packet loss on one node
    layer: network
    entity: node
    product: Kubernetes
    at_most: MEDIUM
    statement: Traffic to and from node {name} is losing packets; it retransmits, and the workloads on it suffer.
    requires:
      - retransmits_high
      - node_latency_origin | latency_high @parts | success_low @parts | errors_high @parts
    supports: [2+ latency_high @parts]
    explains: [$slowdown_fallout, latency_origin @any | node_latency_origin @any, retransmits_high @others, memory_high @any, $cluster_suffers]
    rivals: [node_network_delay]
    chain:
      - {layer: service, text: "Requests that cross its link wait for retransmissions, or fail.", shown_by: $slowdown_fallout}
    actions: [*round_trip, *drain]
    meaning: The node's TCP retransmissions rose together with the latency of the workloads that it runs.
    impact: Requests that cross that node's link are slow at random, and some fail.
