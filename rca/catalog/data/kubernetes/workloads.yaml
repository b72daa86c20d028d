# What every broken workload shows, and the modes that say no more than that.
signals:
  - {id: pod_not_ready, title: A pod is not ready, healthy: All pods are ready, category: kubernetes, entity: pod}
  - {id: replicas_unavailable, title: A workload has fewer ready pods than it wants, healthy: All pods are ready, category: kubernetes, entity: workload}
  - id: rollout_stalled
    title: A rollout has passed its deadline
    category: kubernetes
    entity: workload
    events: [{reason: ProgressDeadlineExceeded}]
    objects:
      - kind: Deployment
        each: object.status.conditions
        when: >-
          item.type == 'Progressing' && item.reason == 'ProgressDeadlineExceeded' &&
          object.?spec.replicas.orValue(1) != 0
        since: item.lastTransitionTime
        quote: item.message
        summary: The rollout of {name} has passed its deadline
  - {id: rolled_out, title: A new revision was rolled out, category: change, entity: workload, severity: LOW}
  - {id: scaled_down, title: A workload was scaled down, category: change, entity: workload, severity: LOW}
  - {id: config_edited, title: A ConfigMap in use was edited, category: change, entity: workload, severity: LOW}
  - {id: scaled_to_zero, title: A workload that is needed has no replicas, category: kubernetes, entity: workload, severity: HIGH}
  - {id: parked_at_zero, title: A workload is scaled to zero, category: kubernetes, entity: workload, severity: LOW}
  - {id: job_failed, title: A Job has failed, category: kubernetes, entity: workload, events: [{reason: BackoffLimitExceeded}, {reason: DeadlineExceeded, message: '^Job '}]}
  - {id: cronjob_suspended, title: A CronJob is suspended, category: kubernetes, entity: workload}
  - {id: cronjob_overdue, title: A CronJob has stopped starting Jobs, healthy: The CronJob starts its Jobs on time, category: kubernetes, entity: workload}
  - {id: job_overrunning, title: A Job has run far longer than usual, category: kubernetes, entity: workload}
  - id: autoscaler_at_limit
    title: An autoscaler is at its maximum
    category: resources
    entity: workload
    severity: LOW
    objects:
      - kind: HorizontalPodAutoscaler
        each: object.status.conditions
        when: item.type == 'ScalingLimited' && item.status == 'True' && item.reason == 'TooManyReplicas'
        about: object.spec.scaleTargetRef.name
        since: item.lastTransitionTime
        quote: item.message
        facts: {autoscaler: object.metadata.name, maximum: object.spec.maxReplicas}
        summary: Autoscaler {name} wants more than its maximum of {maximum} replicas
  - {id: autoscaler_blind, title: An autoscaler cannot read its metrics, category: resources, entity: workload, quotes_error: true, severity: LOW, events: [{reason: 'FailedGet\w+Metric|FailedComputeMetricsReplicas'}]}
  - id: eviction_blocked
    title: A disruption budget forbids evicting a pod
    category: kubernetes
    entity: workload
    logs:
      - 'evicting pods?/"(?P<service>[^"]+)"( -n "(?P<namespace>[^"]+)")?.*Cannot evict pod as it would violate the pod.s disruption budget'
      - &budget 'Cannot evict pod as it would violate the pod.s disruption budget'
    events: [{message: *budget}]

groups:
  workload_harmed: $workload_unwell | errors_high | success_low | latency_high | job_failed | job_overrunning | cronjob_overdue | service_unreachable
  workload_down: pod_not_ready | replicas_unavailable
  workload_unwell: container_crashing | init_container_failing | $workload_down | rollout_stalled
  requests_fail: service_unreachable | errors_high | errors_high @callers | success_low | success_low @callers
  callers_fail: >-
    call_failed | call_failed @callers |
    pod_not_ready @callers | replicas_unavailable @callers | container_crashing @callers |
    init_container_failing @callers | readiness_failing @callers | liveness_failing @callers |
    liveness_before_start @callers | service_unreachable @callers | database_connect_failed @callers |
    fails_with_volume @callers | fails_with_sidecar @callers
  outage_effects: >-
    $workload_down | rollout_stalled | $requests_fail | $callers_fail | $callers_suffer | traffic_low @any |
    peer_refused @host | minio_unscraped @host | $storage_fallout
  workload_symptoms: >-
    $outage_effects | container_crashing | init_container_failing | container_cannot_start |
    readiness_failing | liveness_failing | liveness_before_start | job_failed | fails_with_volume |
    fails_with_read_only_volume | fails_with_sidecar | port_maybe_contested | database_down | cluster_dns_down | webhook_backend_down
  workload_fallout: $workload_symptoms | rolled_out | config_edited

failure_modes:
  - id: deployment_scaled_to_zero
    title: Workload scaled to zero
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: "{entity} is scaled to zero replicas, so nothing serves its requests."
    requires:
      - scaled_to_zero | parked_at_zero
      - scaled_to_zero | service_unreachable | call_failed
    supports: [service_unreachable, call_failed]
    explains: [$workload_fallout]
    chain:
      - &requests {layer: service, text: "Requests to it fail.", shown_by: $requests_fail}
    actions:
      - {type: verification, text: "See who last set the replica count.", command: "kubectl -n {namespace} get {controller} -o yaml --show-managed-fields"}
      - {type: mitigation, text: "Scale it up, to its usual count if you know that.", command: "kubectl -n {namespace} scale {controller} --replicas=1"}
      - {type: prevention, text: "Keep the replica count in one place, the manifest or an autoscaler, and alert on Services with no endpoints."}
    meaning: spec.replicas is 0. Kubernetes counts that as fully available, so no pod or event looks wrong.
    impact: Its Service has no endpoints, and every call to it is refused.

  - id: bad_rollout
    title: Bad rollout
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: "{entity} has been failing since {change}."
    requires: [rolled_out, $workload_harmed]
    supports: [rollout_stalled]
    explains: [$workload_symptoms]
    chain:
      - &unwell {layer: kubernetes, text: "Its pods do not stay ready.", shown_by: $workload_unwell}
      - *requests
    actions:
      - {type: verification, text: "List its revisions, and compare the last two with --revision.", command: "kubectl -n {namespace} rollout history {controller}"}
      - {type: mitigation, text: "Go back to the previous revision.", command: "kubectl -n {namespace} rollout undo {controller}"}
      - {type: prevention, text: "Give it a readiness probe and maxUnavailable 0, so that old pods serve until new ones work."}
    meaning: The pod template changed shortly before the trouble, and nothing more precise accounts for it.
    impact: Old pods serve while the rollout is stuck; once they are gone the workload is down.

  - id: bad_config_change
    title: Bad configuration change
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: "{entity} has been failing since {change}."
    requires: [config_edited, $workload_harmed]
    explains: [$workload_symptoms]
    chain: [*unwell, *requests]
    actions:
      - {type: verification, text: "Read the ConfigMap, and who last wrote it.", command: "kubectl -n {namespace} get configmap {source} -o yaml --show-managed-fields"}
      - {type: mitigation, text: "Apply the previous content from version control, then restart the pods.", command: "kubectl -n {namespace} rollout restart {controller}"}
      - {type: prevention, text: "Name ConfigMaps after their content, so that a change is a rollout and can be undone."}
    meaning: A ConfigMap keeps no history. Mounted files change within a minute, and variables at the next restart.
    impact: Every pod takes up the bad setting, with no rollout to stop it.

  - id: bad_change
    title: Bad change to another object
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: "{entity} has been failing since {change}."
    requires: [changed | scaled_down, $workload_harmed]
    explains: [$workload_symptoms]
    chain: [*unwell, *requests]
    actions:
      - {type: verification, text: "See what happened in its namespace, in order.", command: "kubectl -n {namespace} events"}
      - {type: mitigation, text: "Take the change back."}
    meaning: A Service, policy, binding or scale that it depends on changed just before the trouble, and nothing more precise accounts for it.
    impact: It lasts until the change is taken back.

  - id: undone_change
    title: Fault that a change put right
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: "{entity} failed until {change}, so what that replaced was at fault."
    requires: [config_edited | rolled_out | changed, $workload_harmed | errors_high @callers]
    explains: [$workload_symptoms]
    chain: [*unwell, *requests]
    actions:
      - {type: verification, text: "See what happened in its namespace, in order.", command: "kubectl -n {namespace} events"}
      - {type: mitigation, text: "Find the earlier value in version control, and keep it from being applied again."}
    meaning: An object records only its latest write, so the fix hides the edit that it took back.
    impact: None now. It returns if the earlier value is applied again.

  - id: suspended_cronjob
    title: CronJob suspended
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: CronJob {entity} is suspended, so it starts no Jobs.
    requires: [cronjob_suspended]
    actions:
      - {type: verification, text: "See who suspended it.", command: "kubectl -n {namespace} get cronjob {name} -o yaml --show-managed-fields"}
      - {type: mitigation, text: "Resume it. A run that it missed may start at once.", command: "kubectl -n {namespace} patch cronjob {name} -p '{\"spec\":{\"suspend\":false}}'"}
    meaning: While spec.suspend is true the controller starts nothing, and reports no error.
    impact: Its work is not done until it is resumed.

  - id: stuck_job
    title: Job does not end
    layer: application
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: Job {job} of {entity} is stuck; it is still running long after earlier runs had finished, and holds up the next.
    requires: [job_overrunning]
    actions:
      - {type: verification, text: "Read what it last logged.", command: "kubectl -n {namespace} logs job/{job} --tail=50"}
      - {type: mitigation, text: "Delete the Job, so that the next run can start.", command: "kubectl -n {namespace} delete job {job}"}
      - {type: prevention, text: "Set activeDeadlineSeconds in the CronJob's template."}
    meaning: The Job has neither failed nor finished, so it is waiting for something or is in a loop.
    impact: With concurrencyPolicy Forbid no further run starts; otherwise runs pile up.

  - id: failed_job
    title: Failed Job
    symptom: true
    layer: application
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: The latest run of {entity} failed, having used up its retries or its deadline.
    requires: [job_failed]
    explains: [pod_not_ready | container_crashing]
    actions:
      - {type: verification, text: "Read the log of the failed run.", command: "kubectl -n {namespace} logs job/{job} --all-containers --tail=100"}
      - {type: mitigation, text: "Put right what the log names, then run the Job again."}
      - {type: prevention, text: "Set backoffLimit and activeDeadlineSeconds from measured runs, and alert on the time since the last success."}
    meaning: The Job's Failed condition says BackoffLimitExceeded or DeadlineExceeded. It will not try again.
    impact: Its work was not done.

  - id: autoscaler_maxed_out
    title: Autoscaler at its limit
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: "{entity} is overloaded, and its autoscaler may add no more replicas."
    requires: [autoscaler_at_limit, latency_high | errors_high | success_low | cpu_high | cpu_throttled]
    supports: [traffic_high, cpu_high | cpu_throttled]
    explains: [$callers_suffer, readiness_failing]
    chain:
      - {layer: service, text: "Requests queue, and slow down or fail.", shown_by: $callers_suffer}
    actions:
      - {type: verification, text: "Compare its load with the target.", command: "kubectl -n {namespace} describe hpa {autoscaler}"}
      - {type: mitigation, text: "Raise maxReplicas, if the nodes and what it calls have room.", command: "kubectl -n {namespace} edit hpa {autoscaler}"}
      - {type: prevention, text: "Alert when an autoscaler stays at its maximum for 15 minutes."}
    meaning: The HorizontalPodAutoscaler's ScalingLimited condition says TooManyReplicas.
    impact: Each replica takes more than it was sized for.

  - id: disruption_budget_blocks_drain
    title: Disruption budget blocks a drain
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: The PodDisruptionBudget of {entity} allows no disruption, so its node cannot be drained.
    requires: [eviction_blocked]
    actions:
      - {type: verification, text: "Compare the healthy pods with the number that the budget demands.", command: "kubectl -n {namespace} get pdb"}
      - {type: mitigation, text: "Add a replica, or repair the unready ones, so that one pod may go. For MinIO, wait until healing has ended."}
      - {type: prevention, text: "Keep minAvailable below the replica count, and set unhealthyPodEvictionPolicy to AlwaysAllow."}
    meaning: The eviction API refuses while disruptionsAllowed is 0, and kubectl drain retries for ever.
    impact: Node maintenance and upgrades stall. The pods themselves go on serving.

  - id: workload_unavailable
    title: Workload not ready
    symptom: true
    layer: kubernetes
    entity: workload
    product: Kubernetes
    at_most: LOW
    statement: Pods of {entity} are not ready; the evidence does not show why.
    requires: [$workload_down | rollout_stalled]
    explains: [$outage_effects, database_down]
    chain: [*requests]
    actions:
      - {type: verification, text: "Read its status and events.", command: "kubectl -n {namespace} describe {controller}"}
      - {type: mitigation, text: "If the trouble began with a rollout, undo that."}
      - {type: prevention, text: "Keep events for longer than their default hour, by shipping them with the logs."}
    meaning: The workload has fewer ready pods than it wants, and no event, status or log line says why.
    impact: It serves with less capacity, or not at all.
