# Containers that crash or cannot start.
signals:
  - {id: container_crashing, title: A container keeps exiting, category: kubernetes, entity: pod, quotes_error: true, severity: HIGH, events: [{reason: CrashLoopBackOff}, {reason: BackOff, message: restarting failed container}]}
  - {id: init_container_failing, title: An init container keeps failing, category: kubernetes, entity: pod, quotes_error: true, severity: HIGH, events: [{reason: 'Init:(CrashLoopBackOff|Error)'}]}
  - {id: container_cannot_start, title: The runtime cannot start a container, category: kubernetes, entity: pod, quotes_error: true, severity: HIGH, events: [{message: 'exec: .*(executable file not found|no such file or directory)|container has runAsNonRoot and image'}]}
  - {id: container_oom_killed, title: A container was killed at its memory limit, category: resources, entity: pod, severity: HIGH, events: [{reason: OOMKilled}, {message: 'container init was OOM-killed|\bOOMKilled\b'}]}
  - {id: container_oom_killed_unlimited, title: A container with no memory limit was OOM-killed, category: resources, entity: pod, severity: HIGH}
  - id: secret_missing
    title: A pod needs a Secret or key that is not there
    quotes_error: true
    category: configuration
    entity: pod
    severity: HIGH
    events:
      - {reason: &config_errors Failed|FailedMount|CreateContainerConfigError, message: 'secrets? "(?P<source>[^"]+)" not found'}
      - {reason: *config_errors, message: 'couldn.t find (?P<gap>key \S+) in Secret \S+/(?P<source>\S+)'}
  - id: configmap_missing
    title: A pod needs a ConfigMap or key that is not there
    quotes_error: true
    category: configuration
    entity: pod
    severity: HIGH
    events:
      - {reason: *config_errors, message: 'configmaps? "(?P<source>[^"]+)" not found'}
      - {reason: *config_errors, message: 'couldn.t find (?P<gap>key \S+) in ConfigMap \S+/(?P<source>\S+)'}
  - {id: port_contested, title: Two containers of a failing pod claim one port, category: configuration, entity: pod, severity: HIGH}
  - {id: port_declared_twice, title: Two containers of a pod claim one port, category: configuration, entity: pod, severity: LOW}
  - {id: port_maybe_contested, title: A failing container may want a port that another holds, category: configuration, entity: pod, severity: LOW}
  - {id: fails_with_sidecar, title: A failing pod has several containers, category: kubernetes, entity: pod, severity: LOW}
  - id: address_in_use
    title: A process cannot listen on a port that is in use
    category: application
    entity: workload
    lasts: 900
    logs: ['(?i)address (is )?(already )?in use|EADDRINUSE|port \d+ (is|was) already in use|failed to bind to address|No address added out of total \d+ resolved']

failure_modes:
  - id: out_of_memory
    title: Container over its memory limit
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: A container of {entity} is OOM-killed, because it needs more memory than its limit ({limit}) allows.
    requires: [container_oom_killed]
    supports: [container_crashing | $workload_down, memory_high]
    explains: [$workload_fallout, sandbox_failed | liveness_too_early]
    chain:
      - &unwell {layer: kubernetes, text: "Its pods do not stay ready.", shown_by: $workload_unwell}
      - &requests {layer: service, text: "Requests to it fail.", shown_by: $requests_fail}
    actions:
      - {type: verification, text: "See whether its last run ended at the start or under load.", command: "kubectl -n {namespace} logs {pod} -c {container} --previous --tail=30"}
      - {type: mitigation, text: "Raise the memory limit of container {container}. If its use only ever grows, that buys time for fixing a leak.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Set the limit from the measured peak, keep any heap setting below it, and alert at 90%."}
    meaning: The kernel kills a container that passes its cgroup's limit (exit code 137). Below about 12 MiB the runtime itself is killed, and the container never starts.
    impact: Requests in flight are lost at each kill, and restarts back off to five minutes.

  - id: missing_secret
    title: Missing Secret
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot start, because Secret {source} ({gap}) does not exist.
    requires: [secret_missing]
    supports: [$workload_down]
    explains: [$workload_fallout, mount_failed]
    rivals: [missing_configmap]
    chain: [*unwell, *requests]
    actions:
      - {type: verification, text: "List the Secrets, and look for one with a similar name.", command: "kubectl -n {namespace} get secrets"}
      - {type: mitigation, text: "Restore Secret {source}, or correct the name that the pod gives. The kubelet retries by itself."}
      - {type: prevention, text: "Ship a workload and the Secrets that it names in one release."}
    meaning: A variable from a missing Secret gives CreateContainerConfigError; a volume from one leaves the pod in ContainerCreating.
    impact: New pods cannot start. Those that are running keep the values that they have.

  - id: missing_configmap
    title: Missing ConfigMap
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot start, because ConfigMap {source} ({gap}) does not exist.
    requires: [configmap_missing]
    supports: [$workload_down]
    explains: [$workload_fallout, mount_failed]
    chain: [*unwell, *requests]
    actions:
      - {type: verification, text: "List the ConfigMaps, and look for one with a similar name.", command: "kubectl -n {namespace} get configmaps"}
      - {type: mitigation, text: "Restore ConfigMap {source}, or correct the name that the pod gives. The kubelet retries by itself."}
      - {type: prevention, text: "Do not prune generated ConfigMaps while a ReplicaSet still names them."}
    meaning: A variable from a missing ConfigMap gives CreateContainerConfigError; a volume from one leaves the pod in ContainerCreating.
    impact: New pods cannot start. Those that are running keep the values that they have.

  - id: sidecar_port_conflict
    title: Port conflict with a sidecar
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Two containers in the pods of {entity} try to listen on the same port ({port}), and the later one fails.
    requires:
      - port_contested | port_declared_twice | address_in_use
      - port_contested | port_declared_twice | fails_with_sidecar
      - port_contested | address_in_use | service_unreachable | call_failed
    supports: [address_in_use, container_crashing]
    explains: [$workload_fallout, $probe_faults]
    chain: [*unwell, *requests]
    actions: &port_actions
      - {type: verification, text: "See which container lost the port.", command: "kubectl -n {namespace} logs {pod} --all-containers --prefix --tail=30"}
      - {type: mitigation, text: "Move the sidecar to a free port, or remove it.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Declare every port that a container listens on, and reject duplicates at admission."}
    meaning: The containers of a pod share one network namespace. The second to bind gets "address already in use".
    impact: The pod is never ready, or the sidecar answers in the application's place.

  - id: sidecar_port_suspected
    title: Likely port conflict with a sidecar
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: A container of {entity} probably cannot listen, because another in its pod holds the port that it wants.
    requires: [port_maybe_contested | port_declared_twice, container_crashing | rolled_out]
    explains: [$workload_fallout]
    chain: [*unwell, *requests]
    actions: *port_actions
    meaning: One container names the other's port or runs the same program, but no log says "address already in use".
    impact: The pod is never ready.

  - id: init_container_crash
    title: Failing init container
    symptom: true
    layer: application
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: An init container of {entity} keeps failing, so its main containers never start.
    requires: [init_container_failing]
    supports: [$workload_down]
    explains: [$outage_effects, database_down | fails_with_volume]
    chain: [*unwell, *requests]
    actions:
      - {type: verification, text: "Read the init container's log.", command: "kubectl -n {namespace} logs {pod} -c {container} --tail=50"}
      - {type: mitigation, text: "Repair what it waits for or migrates. If its script or image changed, undo that rollout."}
      - {type: prevention, text: "Make init containers safe to repeat, and have them log why they give up."}
    meaning: Init containers run in order, and each must succeed. The pod shows Init:CrashLoopBackOff.
    impact: New pods never serve.

  - id: container_start_failure
    title: Container cannot be started
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: The runtime cannot start a container of {entity} as its spec describes it.
    requires: [container_cannot_start]
    explains: [$outage_effects, container_crashing | init_container_failing | database_down]
    chain: [*unwell, *requests]
    actions:
      - {type: verification, text: "Read the runtime's message.", command: "kubectl -n {namespace} describe pod {pod}"}
      - {type: mitigation, text: "Correct the command, user or mount that the runtime's message names.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Start each image with its real pod spec before it is released."}
    meaning: The process never ran, so there is no log. The usual reasons are a command that is not in the image, and runAsNonRoot with an image that runs as root.
    impact: New pods never serve.

  - id: crash_loop
    title: Crash loop
    symptom: true
    layer: application
    entity: workload
    product: Kubernetes
    at_most: LOW
    statement: A container of {entity} keeps exiting and being restarted; the evidence does not show why.
    requires: [container_crashing]
    supports: [$workload_down]
    explains: [$outage_effects, database_down | fails_with_volume | fails_with_sidecar | address_in_use | readiness_failing]
    chain: [*requests]
    actions:
      - {type: verification, text: "Read the end of the run that failed.", command: "kubectl -n {namespace} logs {pod} -c {container} --previous --tail=50"}
      - {type: mitigation, text: "If the trouble began with a rollout, undo that."}
      - {type: prevention, text: "Set terminationMessagePolicy to FallbackToLogsOnError, so that the pod's status holds its last words."}
    meaning: The process exits, and the kubelet restarts it after a pause that doubles up to five minutes (CrashLoopBackOff).
    impact: The pod serves only between crashes, if at all.
