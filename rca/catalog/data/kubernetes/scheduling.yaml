# Pods that have no node.
signals:
  - {id: pod_unscheduled, title: A pod has no node, category: kubernetes, entity: pod, quotes_error: true, events: [{reason: FailedScheduling}]}
  # A message lists each node's first objection. It tells a cause only if no node got further.
  - {id: node_labels_unmatched, title: No schedulable node has the labels that a pod needs, category: scheduling, entity: pod, events: [{reason: FailedScheduling, message: 'available: (\d+ node\(s\) (were unschedulable|had untolerated taint \{node-role[^}]*\}), )*\d+ node\(s\) didn.t match Pod.s node affinity/selector(, \d+ node\(s\) (were unschedulable|had untolerated taint \{node-role[^}]*\}))*\.'}]}
  - {id: pod_ignored, title: The scheduler has not looked at a pod, category: scheduling, entity: pod, severity: HIGH}
  - {id: pod_preempted, title: A pod was preempted by one of higher priority, category: scheduling, entity: workload, severity: HIGH}
  - {id: node_selector_unmatched, title: No node has the labels that a pod selects, category: scheduling, entity: pod, severity: HIGH}
  - {id: node_affinity_unmatched, title: No node meets a pod's required affinity, category: scheduling, entity: pod, severity: HIGH}
  - {id: nodes_cordoned, title: The nodes that a pod could run on are cordoned, category: scheduling, entity: pod, severity: HIGH, events: [{reason: FailedScheduling, message: 'available: \d+ node\(s\) were unschedulable\.'}]}
  - {id: taint_not_tolerated, title: A pod does not tolerate the taints of its nodes, category: scheduling, entity: pod, severity: HIGH, events: [{reason: FailedScheduling, message: 'available: (\d+ node\(s\) (had untolerated taint[^}]*\}|had untolerated taint\(s\)|were unschedulable), )*\d+ node\(s\) had untolerated taint(\(s\)| \{[^}]*\})(, \d+ node\(s\) were unschedulable)?\.'}]}
  - {id: eligible_nodes_unhealthy, title: The nodes that a pod could run on are unhealthy, category: scheduling, entity: pod}
  - {id: anti_affinity_unsatisfied, title: Anti-affinity rules out every eligible node, category: scheduling, entity: pod, severity: HIGH, events: [{reason: FailedScheduling, message: 'didn.t (match pod|satisfy existing pods) anti-affinity rules'}]}
  - {id: cpu_insufficient, title: No eligible node has the CPU that a pod requests, category: scheduling, entity: pod, severity: HIGH, events: [{reason: FailedScheduling, message: Insufficient cpu}]}
  - {id: memory_insufficient, title: No eligible node has the memory that a pod requests, category: scheduling, entity: pod, severity: HIGH, events: [{reason: FailedScheduling, message: Insufficient memory}]}
  - id: placement_constrained
    title: Another of the scheduler's filters rules out every eligible node
    category: scheduling
    entity: pod
    events:
      - reason: FailedScheduling
        message: '(?P<constraint>volume node affinity conflict|didn.t match PersistentVolume.s node affinity|didn.t match pod (topology spread constraints|affinity rules)|didn.t have free ports|Too many pods|Insufficient (ephemeral-storage|hugepages-\w+|\S+/[\w-]+))'
  - {id: named_scheduler_silent, title: The scheduler that a pod names ignores it, category: scheduling, entity: pod, severity: HIGH}

groups:
  pending_fallout: $workload_fallout | pod_unscheduled | node_labels_unmatched

failure_modes:
  - id: node_selector_mismatch
    title: Node selector matches no node
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot be scheduled, because no node has the labels in their nodeSelector ({rule}).
    requires: [node_selector_unmatched]
    supports: [pod_unscheduled]
    explains: [$pending_fallout, node_affinity_unmatched]
    rivals: [node_affinity_mismatch, untolerated_taint]
    chain: &chain
      - {layer: kubernetes, text: "The pods stay Pending.", shown_by: pod_unscheduled}
      - {layer: service, text: "Requests to it fail.", shown_by: $requests_fail}
    actions:
      - &labels {type: verification, text: "Compare the nodes' labels with what the pod asks for.", command: "kubectl get nodes --show-labels"}
      - {type: mitigation, text: "Correct the nodeSelector, or label a suitable node.", command: "kubectl -n {namespace} edit {controller}"}
      - &pool_labels {type: prevention, text: "Set node labels where nodes are provisioned, so that a replacement gets them too."}
    meaning: One node must carry every label of the selector. The scheduler says "didn't match Pod's node affinity/selector".
    impact: New pods do not start.

  - id: node_affinity_mismatch
    title: Node affinity matches no node
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot be scheduled, because no schedulable node meets their required node affinity ({rule}).
    requires: [node_affinity_unmatched]
    supports: [pod_unscheduled]
    explains: [$pending_fallout, node_selector_unmatched]
    rivals: [node_selector_mismatch, cordoned_nodes]
    chain: *chain
    actions:
      - *labels
      - {type: mitigation, text: "Correct the affinity, make it preferred, or label a suitable node.", command: "kubectl -n {namespace} edit {controller}"}
      - *pool_labels
    meaning: A node must meet all the expressions of one term. The scheduler says "didn't match Pod's node affinity/selector".
    impact: New pods do not start.

  - id: cordoned_nodes
    title: Eligible nodes cordoned
    layer: kubernetes
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot be scheduled, because the nodes that they could run on ({closed_nodes}) are cordoned.
    requires: [nodes_cordoned]
    supports: [pod_unscheduled]
    explains: [$pending_fallout]
    rivals: [untolerated_taint, node_selector_mismatch]
    chain: *chain
    actions:
      - {type: verification, text: "List the cordoned nodes, and ask whether their maintenance is over.", command: "kubectl get nodes --field-selector spec.unschedulable=true"}
      - {type: mitigation, text: "Open a node that is fit for use.", command: "kubectl uncordon {closed_node}"}
      - {type: prevention, text: "Drain one node of a pool at a time, and alert on nodes that stay cordoned."}
    meaning: A cordoned node keeps its pods and takes no new ones. The scheduler says "node(s) were unschedulable".
    impact: Running pods go on, but none can be replaced or added.

  - id: untolerated_taint
    title: Taint not tolerated
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot be scheduled, because they do not tolerate the taint ({taint}) of the nodes that they could run on ({closed_nodes}).
    requires: [taint_not_tolerated]
    supports: [pod_unscheduled]
    explains: [$pending_fallout]
    rivals: [cordoned_nodes, node_selector_mismatch]
    chain: *chain
    actions:
      - {type: verification, text: "List the nodes' taints.", command: "kubectl get nodes -o custom-columns=NAME:.metadata.name,TAINTS:.spec.taints"}
      - {type: mitigation, text: "If the pods belong there, let them tolerate {taint}; if the taint is a leftover, remove it.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Before tainting a pool, add the toleration to every workload that selects it."}
    meaning: A toleration must match the taint's key, value and effect. The scheduler says "had untolerated taint".
    impact: New pods do not start, and a NoExecute taint also evicts those that are running.

  - id: anti_affinity_conflict
    title: Anti-affinity leaves no node
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot be scheduled, because required pod anti-affinity ({rule}) rules out every eligible node.
    requires: [anti_affinity_unsatisfied]
    supports: [pod_unscheduled]
    explains: [$pending_fallout]
    chain: *chain
    actions:
      - {type: verification, text: "See which nodes hold the pods that it must avoid.", command: "kubectl -n {namespace} get pods -o wide --show-labels"}
      - {type: mitigation, text: "Make the rule preferred, lower the replica count, or add nodes.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Spread replicas with topologySpreadConstraints, and leave a spare node for rollouts."}
    meaning: Each node or zone already has a pod that this one may not share it with.
    impact: The workload stays below its replica count, and a rollout may never begin.

  - id: insufficient_cpu
    title: CPU request fits no node
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot be scheduled, because no eligible node has as much free CPU as they request ({request}).
    requires: [cpu_insufficient]
    supports: [pod_unscheduled]
    explains: [$pending_fallout]
    rivals: [insufficient_memory]
    chain: *chain
    actions: &capacity_actions
      - {type: verification, text: "See what is already requested on each node.", command: "kubectl describe nodes | grep -A8 -E '^Name:|^Allocated resources'"}
      - {type: mitigation, text: "Lower the request to what the pod needs, free a node of other requests, or add a larger node.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Cap requests with a LimitRange, and keep a node's worth of capacity spare."}
    meaning: The scheduler adds up requests, not use, so an idle node can be full. It says "Insufficient cpu".
    impact: New pods do not start.

  - id: preempted
    title: Preempted, with nowhere else to go
    layer: kubernetes
    entity: workload
    product: Kubernetes
    statement: "{entity} was preempted by {preemptor}, which has a higher priority, and no node has room for it now."
    requires: [pod_preempted, pod_unscheduled]
    supports: [cpu_insufficient | memory_insufficient]
    explains: [$pending_fallout]
    chain: *chain
    actions: *capacity_actions
    meaning: When a pod fits nowhere, the scheduler removes pods of lower priority to make room for it.
    impact: It stays down until the other pod ends, or a node has room.

  - id: insufficient_memory
    title: Memory request fits no node
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot be scheduled, because no eligible node has as much free memory as they request ({request}).
    requires: [memory_insufficient]
    supports: [pod_unscheduled]
    explains: [$pending_fallout]
    rivals: [insufficient_cpu]
    chain: *chain
    actions: *capacity_actions
    meaning: The scheduler adds up requests, not use, so an idle node can be full. It says "Insufficient memory".
    impact: New pods do not start.

  - id: unknown_scheduler
    title: Named scheduler not running
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} name the scheduler {scheduler}, which is not running.
    requires: [named_scheduler_silent]
    supports: [pod_unscheduled]
    explains: [$pending_fallout]
    chain: *chain
    actions:
      - {type: verification, text: "Look for that scheduler's lease.", command: "kubectl get leases --all-namespaces"}
      - {type: mitigation, text: "Start that scheduler, or remove schedulerName.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Allow only known scheduler names at admission."}
    meaning: The default scheduler leaves alone a pod that names another, so the pod has no events at all.
    impact: New pods do not start.

  - id: scheduler_unresponsive
    title: Scheduler places no pods
    layer: kubernetes
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: kube-scheduler has neither placed nor rejected the pods of {entity}, so it is down or stuck.
    requires: [pod_ignored]
    supports: [pod_unscheduled]
    explains: [$pending_fallout]
    chain: *chain
    actions:
      - {type: verification, text: "See when the scheduler last renewed its lease.", command: "kubectl -n kube-system get lease kube-scheduler -o yaml"}
      - {type: mitigation, text: "Restart the scheduler, or ask whoever runs the control plane to."}
    meaning: A running scheduler either places a pod or says why not, within seconds.
    impact: New pods do not start.

  - id: unschedulable_pod
    title: Pod fits no node
    layer: kubernetes
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: No node can take the pods of {entity}; the scheduler's message gives each node's reason.
    requires: [pod_unscheduled]
    contradicts: [pod_ignored]
    supports: [placement_constrained | node_labels_unmatched | eligible_nodes_unhealthy]
    explains: [$workload_fallout]
    chain: *chain
    actions:
      - {type: verification, text: "Read the scheduler's message.", command: "kubectl -n {namespace} describe pod {pod}"}
      - {type: mitigation, text: "Relax the constraint that it names, or restore the node that the pod is tied to. A local volume ties a pod to one node."}
      - {type: prevention, text: "Alert on pods that stay Pending for five minutes."}
    meaning: Volume placement, topology spread, host ports, pod counts or unhealthy nodes leave no node.
    impact: New pods do not start.
