# Objects that the API server refuses to create.
signals:
  - {id: pod_creation_refused, title: A controller cannot create its pods, category: admission, entity: workload, quotes_error: true, events: [{reason: FailedCreate}]}
  - {id: service_account_missing, title: A pod's ServiceAccount does not exist, category: admission, entity: workload, severity: HIGH, events: [{reason: FailedCreate, message: 'serviceaccount "(?P<account>[^"]+)" not found'}]}
  # "limited" lists only what was exceeded; "must specify" lists what the pod gave no figure for.
  - {id: cpu_quota_hit, title: A CPU quota refuses a pod, category: admission, entity: namespace, severity: HIGH, events: [{message: '(exceeded|failed) quota: (?P<quota>[\w.-]+).*(limited:|must specify) .*\bcpu\b'}]}
  - {id: memory_quota_hit, title: A memory quota refuses a pod, category: admission, entity: namespace, severity: HIGH, events: [{message: '(exceeded|failed) quota: (?P<quota>[\w.-]+).*(limited:|must specify) .*\bmemory\b'}]}
  - {id: pod_quota_hit, title: A quota on pods refuses one more, category: admission, entity: namespace, severity: HIGH, events: [{message: 'exceeded quota: (?P<quota>[\w.-]+).*limited: \S*\bpods='}]}
  - {id: storage_quota_hit, title: A storage quota refuses a claim or pod, category: admission, entity: namespace, severity: HIGH, events: [{message: '(exceeded|failed) quota: (?P<quota>[\w.-]+).*(limited: \S*\b(storage|persistentvolumeclaims)=|must specify .*\bephemeral-storage\b)'}]}
  - {id: service_quota_hit, title: A quota on Services refuses one more, category: admission, entity: namespace, severity: HIGH, events: [{message: 'exceeded quota: (?P<quota>[\w.-]+).*limited: \S*\bservices[.\w]*='}]}
  - {id: service_quota_full, title: A quota on Services is used up, category: admission, entity: namespace, severity: LOW}
  - {id: storage_quota_full, title: A storage quota has no room for a volume, category: admission, entity: namespace, severity: LOW}
  - {id: storage_quota_set, title: A quota limits storage, category: admission, entity: namespace, severity: LOW}
  - {id: webhook_call_failed, title: An admission webhook cannot be called, category: admission, entity: workload, quotes_error: true, severity: HIGH, events: [{message: 'failed calling webhook "(?P<webhook>[^"]+)"'}]}
  - {id: webhook_backend_down, title: A required admission webhook has no ready pod, category: admission, entity: workload, severity: HIGH}
  - id: admission_denied
    title: An admission policy refuses a pod
    quotes_error: true
    category: admission
    entity: workload
    severity: HIGH
    events:
      - message: '(?P<policy>admission webhook "[^"]+") denied the request'
      - {reason: FailedCreate, message: 'violates (?P<policy>PodSecurity "[^"]+")'}
      - message: '(?P<policy>ValidatingAdmissionPolicy \S+) with binding \S+ denied request'
      - {reason: FailedCreate, message: '(?P<policy>(maximum|minimum) \S+ usage per (Container|Pod))'}

groups:
  pods_withheld: >-
    pod_creation_refused @parts | replicas_unavailable @parts | rollout_stalled @parts | rolled_out @parts |
    database_down @parts | $namespace_suffers
  namespace_suffers: >-
    service_unreachable @parts | call_failed @parts | lookup_failed @parts | name_unknown @parts | database_connect_failed @parts |
    container_crashing @parts | pod_not_ready @parts | replicas_unavailable @parts | readiness_failing @parts |
    $callers_suffer | traffic_low @any
  claim_withheld: $pods_withheld | claim_missing @parts | pod_unscheduled @parts | storage_quota_full | storage_quota_set

failure_modes:
  - id: missing_service_account
    title: Missing ServiceAccount
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Pods of {entity} cannot be created, because their ServiceAccount {account} does not exist.
    requires: [service_account_missing]
    supports: [pod_creation_refused, replicas_unavailable]
    explains: [$workload_fallout]
    chain: &refused
      - {layer: kubernetes, text: "The API server refuses each new pod.", shown_by: pod_creation_refused | replicas_unavailable}
      - {layer: service, text: "Requests to it fail.", shown_by: $requests_fail}
    actions:
      - {type: verification, text: "Look for an account with a similar name.", command: "kubectl -n {namespace} get serviceaccounts"}
      - {type: mitigation, text: "Correct serviceAccountName or, if it is right, create the account.", command: "kubectl -n {namespace} create serviceaccount {account}"}
      - {type: prevention, text: "Ship a workload and its ServiceAccount in one release."}
    meaning: No pod exists to look at. The error is in the ReplicaSet's FailedCreate events.
    impact: Running pods go on, but none can be replaced or added.

  - id: cpu_quota_exceeded
    title: CPU quota exceeded
    layer: configuration
    entity: namespace
    product: Kubernetes
    statement: The CPU quota {quota} of namespace {name} does not admit a new pod ({refused}).
    requires: [cpu_quota_hit]
    supports: [pod_creation_refused @parts, replicas_unavailable @parts]
    explains: [$pods_withheld]
    chain: &withheld
      - {layer: kubernetes, text: "The API server refuses each new pod.", shown_by: pod_creation_refused @parts | replicas_unavailable @parts}
      - &unreachable {layer: service, text: "Requests to the workload fail.", shown_by: service_unreachable @parts | call_failed @parts | errors_high @parts}
    actions: &quota_actions
      - {type: verification, text: "Compare what is used with what is allowed.", command: "kubectl -n {name} describe resourcequota {quota}"}
      - {type: mitigation, text: "Raise the quota, or free some of it, then apply again whatever was refused.", command: "kubectl -n {name} edit resourcequota {quota}"}
      - {type: prevention, text: "Alert at 90% of each quota, and leave room for the extra pods of a rollout."}
    meaning: A quota counts requests and limits, not use. It refuses a pod that would pass it, or that states no figure.
    impact: Running pods go on, but none in the namespace can be replaced or added.

  - id: memory_quota_exceeded
    title: Memory quota exceeded
    layer: configuration
    entity: namespace
    product: Kubernetes
    statement: The memory quota {quota} of namespace {name} does not admit a new pod ({refused}).
    requires: [memory_quota_hit]
    supports: [pod_creation_refused @parts, replicas_unavailable @parts]
    explains: [$pods_withheld]
    chain: *withheld
    actions: *quota_actions
    meaning: A quota counts requests and limits, not use. It refuses a pod that would pass it, or that states no figure.
    impact: Running pods go on, but none in the namespace can be replaced or added.

  - id: pod_quota_exceeded
    title: Pod quota exceeded
    layer: configuration
    entity: namespace
    product: Kubernetes
    statement: Namespace {name} already has as many pods as its quota {quota} allows, and a new one ({refused}) is refused.
    requires: [pod_quota_hit]
    supports: [pod_creation_refused @parts, replicas_unavailable @parts]
    explains: [$pods_withheld]
    chain: *withheld
    actions: *quota_actions
    meaning: The ReplicaSet's FailedCreate events say "exceeded quota", with pods as the resource.
    impact: No pod can be added, so rollouts stall.

  - id: service_quota_exceeded
    title: Service quota exceeded
    layer: configuration
    entity: namespace
    product: Kubernetes
    statement: The quota {quota} on Services in namespace {name} is used up, so a Service that is needed could not be created.
    requires:
      - service_quota_hit | service_quota_full
      - service_quota_hit | service_missing @parts
    supports: [lookup_failed @parts, service_unreachable @parts]
    explains: [$namespace_suffers, address_dead @parts]
    chain:
      - {layer: kubernetes, text: "A workload has no Service, so its name does not resolve.", shown_by: service_missing @parts | lookup_failed @parts}
      - *unreachable
    actions: *quota_actions
    meaning: Only whoever applied the Service saw the refusal. What remains is a full quota, and healthy pods that have no Service.
    impact: Callers cannot resolve the missing name.

  - id: service_quota_suspected
    title: Service quota used up
    layer: configuration
    entity: namespace
    product: Kubernetes
    at_most: MEDIUM
    statement: A Service in namespace {name} is probably missing because the quota {quota} on Services is used up.
    requires:
      - service_quota_full
      - service_unreachable @parts | lookup_failed @parts
    contradicts: [replicas_unavailable @parts | scaled_to_zero @parts | $service_misconfigured]
    explains: [$namespace_suffers, address_dead @parts]
    chain: [*unreachable]
    actions: *quota_actions
    meaning: A name does not answer though every workload is ready, and no further Service can be created.
    impact: Callers cannot resolve the missing name.

  - id: storage_quota_exceeded
    title: Storage quota exceeded
    layer: configuration
    entity: namespace
    product: Kubernetes
    statement: The storage quota {quota} of namespace {name} has no room for the storage that a pod needs.
    requires:
      - storage_quota_hit | storage_quota_full
      - storage_quota_hit | claim_missing @parts
    supports: [pod_creation_refused @parts | pod_unscheduled @parts]
    explains: [$claim_withheld]
    chain: &unclaimed
      - {layer: kubernetes, text: "The claim is never created, so its pod cannot start.", shown_by: claim_missing @parts | pod_creation_refused @parts}
      - *unreachable
    actions: *quota_actions
    meaning: A StatefulSet reports the refusal in its events. A claim that was applied by hand leaves only a pod that says "persistentvolumeclaim not found".
    impact: Pods that need a new volume do not start.

  - id: storage_quota_suspected
    title: Claim missing under a storage quota
    layer: configuration
    entity: namespace
    product: Kubernetes
    at_most: MEDIUM
    statement: A volume claim in namespace {name} does not exist, and the storage quota {quota} may have refused it.
    requires: [storage_quota_set, claim_missing @parts]
    contradicts: [storage_quota_hit | storage_quota_full]
    explains: [$claim_withheld]
    chain: *unclaimed
    actions: *quota_actions
    meaning: The quota has some room, but a refused claim leaves no record of how much it asked for.
    impact: Pods that need the claim do not start.

  - id: admission_webhook_down
    title: Admission webhook down
    layer: kubernetes
    entity: workload
    product: Kubernetes
    statement: The admission webhook {webhook}, served by {entity}, has no ready pod, so the API server refuses what it must approve.
    requires: [webhook_backend_down]
    supports: [webhook_call_failed @any]
    explains: [$outage_effects, pod_creation_refused @any | replicas_unavailable @any | rollout_stalled @any | rolled_out @any | service_unreachable @any]
    chain:
      - {layer: kubernetes, text: "Controllers cannot create their pods.", shown_by: webhook_call_failed @any}
    actions: &webhook_actions
      - {type: verification, text: "Find the webhook's Service and failure policy.", command: "kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations -o yaml"}
      - {type: mitigation, text: "Bring its pods back. If it blocks its own pods, set its failurePolicy to Ignore until they run."}
      - {type: prevention, text: "Run two replicas, and exempt its own namespace and kube-system from it."}
    meaning: With failurePolicy Fail, a webhook that does not answer counts as a refusal.
    impact: Nothing that it covers can be created or changed.

  - id: admission_webhook_unreachable
    title: Admission webhook unreachable
    layer: kubernetes
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: Pods of {entity} cannot be created, because the API server cannot call the admission webhook {webhook}.
    requires: [webhook_call_failed]
    explains: [$workload_fallout, pod_creation_refused @any | webhook_call_failed @any | replicas_unavailable @any]
    chain: *refused
    actions: *webhook_actions
    meaning: The webhook's Service is gone or cut off from the API server, or its certificate is not trusted.
    impact: Nothing that it covers can be created or changed.

  - id: admission_policy_refusal
    title: Pods refused by an admission policy
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: "Pods of {entity} are refused at admission, by this rule: {policy}."
    requires: [admission_denied]
    supports: [pod_creation_refused, replicas_unavailable]
    explains: [$workload_fallout]
    chain: *refused
    actions:
      - {type: verification, text: "Read what the policy objects to.", command: "kubectl -n {namespace} get events --field-selector reason=FailedCreate"}
      - {type: mitigation, text: "Change the pod template to comply, or have the workload exempted.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Bring new policies in as warnings first, and apply manifests with --dry-run=server in the pipeline."}
    meaning: A webhook, Pod Security level, admission policy or LimitRange judges pods, so the Deployment itself was accepted.
    impact: Running pods go on, but none can be replaced or added.
