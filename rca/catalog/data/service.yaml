# What a service's users feel, and what it consumes. These signals are also read from
# any metric whose name says what it measures (metric_names.yaml), and from spans.
signals:
  - id: latency_high
    title: Requests are slow
    healthy: Latency is as usual
    category: service
    entity: workload
    user_facing: true
    test: {rises: 2, holds: 60, chronic: false}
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
  - {id: calls_slow, title: Its calls to other services are slow, healthy: Its calls to other services are as quick as usual, category: service, entity: workload, severity: LOW}
  - {id: calls_failing, title: Its calls to other services fail, healthy: Its calls to other services succeed as usual, category: service, entity: workload, severity: LOW}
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
    unit: cores
    metrics: [{metric: container_cpu_usage_seconds_total, rate: true, match: {container: '.+'}}]
    test: {rises: 2.5, floor: 0.1, holds: 60, chronic: false}
  - id: cpu_at_limit
    title: CPU use is near its limit
    healthy: CPU use has not risen to its limit
    category: resources
    entity: workload
    test: {rises: 1.25, floor: 0.75, holds: 60, chronic: false}
  - id: cpu_throttled
    title: CPU is throttled
    healthy: CPU is not throttled
    category: resources
    entity: workload
    severity: LOW
    unit: ratio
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
  # These come from the call graph (rca/detect/metrics/origins.py).
  - {id: errors_origin, title: Failing requests begin at one workload, category: service, entity: workload}
  - {id: latency_origin, title: A slowdown begins at one workload, category: service, entity: workload}
  - {id: node_latency_origin, title: A slowdown begins at one node, category: service, entity: node}
  # These come from spans (rca/detect/traces). A `_hint` could be chance, so it counts only once
  # requests are seen to fail.
  - {id: slow_inside, title: Requests spend longer inside one workload, healthy: Requests spend no longer inside it than before, category: service, entity: workload, unit: s}
  - {id: slow_in_transit, title: Calls lose time between caller and callee, healthy: Calls lose no more time on the way than before, category: network, entity: workload, unit: s}
  - {id: fails_inside, title: The deepest failing span is in one workload, category: service, entity: workload, unit: ratio}
  - {id: fails_inside_hint, title: A few requests fail in one workload, category: service, entity: workload, severity: LOW, unit: ratio}
  - {id: stops_short, title: Requests stop short in one workload, category: service, entity: workload, unit: ratio}
  - {id: stops_short_hint, title: A few requests stop short in one workload, category: service, entity: workload, severity: LOW, unit: ratio}

groups:
  short_of_cpu: cpu_throttled | cpu_at_limit
  delay_located: latency_origin | slow_inside | slow_in_transit
  requests_failing: errors_high | success_low | errors_high @callers | success_low @callers
  slowdown_fallout: calls_slow @any | calls_failing @any | errors_origin | errors_origin @callers | errors_origin @parts | fails_inside_hint @any | stops_short_hint @any | latency_high @any | errors_high @any | success_low @any | traffic_low @any | traffic_high @any | call_failed @any
  too_slow_for_probes: readiness_failing | liveness_failing | liveness_before_start | $workload_down

failure_modes:
  - id: workload_cpu_saturated
    title: CPU saturated
    layer: application
    entity: workload
    product: Kubernetes
    statement: "{entity} is using all or nearly all the CPU that it is allowed."
    requires:
      - $short_of_cpu
      - cpu_at_limit | cpu_high | latency_high
    confirmed_by: latency_high | $delay_located
    supports: [latency_high, $delay_located, latency_high @callers, normal traffic_high]
    explains:
      - $slowdown_fallout
      - latency_origin @near | latency_origin @callers | node_latency_origin @any
      - slow_inside @near | slow_in_transit @near | fails_inside @callers | stops_short @callers
      - cpu_high | cpu_high @host | memory_high
      - $too_slow_for_probes
    rivals: [workload_network_delay, node_packet_loss]
    chain:
      - {layer: os, text: "The kernel throttles it at its CPU limit.", shown_by: cpu_throttled}
      - {layer: application, text: "Its requests wait for CPU time.", shown_by: latency_high}
      - &callers_suffer {layer: service, text: "The services that call it slow down or fail.", shown_by: latency_high @callers | success_low @callers | errors_high @callers}
    actions:
      - {type: verification, text: "See which of its containers uses the CPU.", command: "kubectl -n {namespace} top pods --containers --sort-by=cpu"}
      - {type: mitigation, text: "If its traffic has not grown, restart it to end the runaway process; otherwise add replicas or raise its CPU limit."}
      - {type: prevention, text: "Alert on the share of throttled periods, and scale it on CPU."}
    meaning: The workload's CPU use has jumped and stays at its limit, from more load, a busy loop or another process in the pod.
    impact: Its requests slow down, and with them those of everything that calls it.

  - id: workload_cpu_risen
    title: Slow, and using more CPU
    layer: application
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: Requests are delayed at {entity}, which is using more CPU than before; nothing shows that it has reached a limit.
    requires: [latency_origin, cpu_high]
    supports: [latency_high, latency_high @callers]
    contradicts: [$short_of_cpu]
    explains: [$slowdown_fallout, cpu_high @host, memory_high @any, $too_slow_for_probes]
    chain:
      - *callers_suffer
    actions:
      - {type: verification, text: "Compare its containers' CPU use with their limits.", command: "kubectl -n {namespace} top pods --containers --sort-by=cpu"}
      - {type: mitigation, text: "If its traffic has grown, add replicas. If not, profile it to see what the new work is."}
    meaning: The slowdown begins at a workload whose CPU use rose with it. Either may have caused the other.
    impact: Every request path through that workload is slow.

  # Metrics show where requests wait, but not for what. The id is that of an earlier release.
  - id: workload_network_delay
    title: Delay at one workload
    layer: application
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: Requests are slow at {entity}, and no service behind it accounts for the delay; the reason was not measured.
    requires: [latency_origin]
    supports: [latency_high, latency_high @callers, normal cpu_high, normal cpu_throttled]
    contradicts: [$short_of_cpu | cpu_high]
    explains: [$slowdown_fallout, memory_high @any, $too_slow_for_probes]
    rivals: [workload_cpu_saturated, node_packet_loss]
    chain:
      - {layer: application, text: "Its own requests take far longer than before.", shown_by: latency_high}
      - {layer: application, text: "Its calls to other services are slow too, so the time may be lost on the way to one of them.", shown_by: calls_slow}
      - *callers_suffer
    actions:
      - &shaping {type: verification, text: "Look for traffic shaping in its pod. If the image has no tc, enter the pod's network namespace from its node with nsenter.", command: "kubectl -n {namespace} exec {pod} -- tc -s qdisc show"}
      - {type: mitigation, text: "Delete its pod, so that the new one gets a new network interface. If it is still slow, look at what it waits for: a lock, a database or an outside service."}
      - {type: prevention, text: "Give its callers timeouts, and trace requests so that waiting can be told from work."}
    meaning: Latency rose at one workload and at all that call it, and neither its CPU nor a slow callee accounts for it.
    impact: Every request path through that workload is slow.

  - id: workload_slow_inside
    title: Time spent inside one workload
    layer: application
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: Requests are slow inside {entity}; {operation} takes {delay} longer than before, apart from its calls to other services.
    requires: [slow_inside]
    supports: [latency_high, latency_high @callers, cpu_high, normal slow_in_transit]
    contradicts: [$short_of_cpu]
    explains: [$slowdown_fallout, latency_origin @any | node_latency_origin @any, memory_high, $too_slow_for_probes]
    rivals: [workload_cpu_saturated, workload_slow_in_transit]
    chain: [*callers_suffer]
    actions:
      - &log {type: verification, text: "Read what it logs while it serves those requests.", command: "kubectl -n {namespace} logs {pod} --all-containers --tail=200"}
      - {type: mitigation, text: "Take a profile or a thread dump to see what it waits for. If it was changed just before, undo the change."}
      - {type: prevention, text: "Record spans for its locks, queues and database calls."}
    meaning: Traces show that the added time is spent between the start and the end of one workload's own spans, and not in what it calls.
    impact: Every request path through that operation is slow.

  - id: workload_slow_in_transit
    title: Time lost on the way to one workload
    layer: network
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: Calls to or from {entity} lose {delay} between caller and callee, which is delay on the network, in a proxy or in a queue before the handler.
    requires: [slow_in_transit]
    supports: [latency_high @callers, normal slow_inside, normal cpu_at_limit | normal cpu_throttled]
    contradicts: [$short_of_cpu]
    explains: [$slowdown_fallout, latency_origin @any | node_latency_origin @any, memory_high @any, $too_slow_for_probes]
    rivals: [workload_cpu_saturated, workload_slow_inside, node_packet_loss]
    chain: [*callers_suffer]
    actions:
      - *shaping
      - {type: mitigation, text: "Delete its pod, so that the new one gets a new network interface and proxy."}
      - {type: prevention, text: "Give its callers timeouts."}
    meaning: Callers' spans grew longer while the callees' did not, on the calls that have this workload at one end.
    impact: Every request path through that workload is slow.

  - id: workload_fails_inside
    title: Requests fail inside one workload
    layer: application
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: Requests fail at {entity}, in {operation}, the deepest span that fails.
    requires:
      - fails_inside | fails_inside_hint
      - fails_inside | $requests_failing
    supports: [$requests_failing]
    explains: &failure_fallout
      - $requests_failing | errors_origin | errors_origin @callers | calls_failing | calls_failing @callers | call_failed @callers
      - traffic_low @any | traffic_high @any | stops_short | stops_short @callers | stops_short_hint @any
    chain:
      - &callers_fail {layer: service, text: "Requests fail at the services that call it.", shown_by: errors_high @callers | success_low @callers}
    actions:
      - *log
      - &undo {type: mitigation, text: "If it was changed just before, undo the change. Otherwise follow the error in its log."}
    meaning: In the traces that fail, nothing that this workload calls fails before it does.
    impact: Requests that pass through that operation fail.

  - id: workload_stops_short
    title: Requests stop short in one workload
    layer: application
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: Requests stop short at {entity}; {operation} now ends without {step}.
    requires:
      - stops_short | stops_short_hint
      - stops_short | $requests_failing
    supports: [$requests_failing]
    explains: *failure_fallout
    chain: [*callers_fail]
    actions: [*log, *undo]
    meaning: An operation that nearly always took a certain step now ends without it, as after an exception or an early return. A release that drops the step on purpose looks the same.
    impact: Requests through that operation fail, or return less than they should.

  - id: workload_fails_requests
    title: Failures begin at one workload
    layer: service
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: Requests fail at {entity} and at the services that call it, but at none that it calls; why they fail was not measured.
    requires: [errors_origin]
    supports: [errors_high | success_low, errors_high @callers | success_low @callers]
    explains: [calls_failing @callers, traffic_low @any | traffic_high @any]
    chain: [*callers_fail]
    actions: [*log, *undo]
    meaning: Of the workloads whose requests fail, this one is the deepest in the call graph.
    impact: Every request path through that workload can fail.

  - id: node_network_delay
    title: Delay at one node
    layer: network
    entity: node
    product: Kubernetes
    at_most: MEDIUM
    statement: The calls that enter or leave node {name} are slow; what delays them there was not measured.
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
