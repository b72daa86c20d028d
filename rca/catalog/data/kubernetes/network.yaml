# Name resolution and NetworkPolicy.
signals:
  - id: lookup_failed
    title: A host name does not resolve
    category: network
    entity: workload
    severity: LOW
    lasts: 900
    logs:
      - 'lookup \S+( on \S+)?: (no such host|server misbehaving|read udp|dial udp|i/o timeout)'
      - 'UnknownHostException|getaddrinfo (ENOTFOUND|EAI_AGAIN)|Name or service not known|failure in name resolution|DNS resolution failed|name resolver error|[Cc]ould not (resolve|translate) host|host not found in upstream'
  # It attaches to the service that the line names if that exists, as in a race at start-up.
  - id: name_unknown
    title: DNS does not know a name
    category: network
    entity: workload
    severity: LOW
    lasts: 900
    logs:
      - 'lookup (?P<service>[\w.-]+)( on \S+)?: no such host'
      - '(UnknownHostException:|ENOTFOUND|DNS resolution failed for|[Cc]ould not resolve host:) (?P<service>[\w.-]+)'
  - id: resolver_silent
    title: A DNS server does not answer
    category: network
    entity: workload
    lasts: 900
    logs: ['lookup \S+ on \S+:53: (read|dial) udp|Temporary failure in name resolution|getaddrinfo EAI_AGAIN|Timeout while contacting DNS servers']
  - {id: cluster_dns_bypassed, title: A pod that needs the cluster's DNS is set to use another, category: configuration, entity: workload, severity: HIGH}
  - {id: resolver_customised, title: A pod has DNS settings of its own, category: configuration, entity: workload, severity: LOW}
  - {id: cluster_dns_down, title: The cluster's DNS has no ready pod, category: network, entity: workload, severity: HIGH}
  - {id: dns_loop, title: CoreDNS forwards queries to itself, category: network, entity: workload, severity: HIGH, logs: ['plugin/loop: Loop .* detected']}
  - {id: dns_upstream_failing, title: CoreDNS gets no answer from its upstream servers, category: network, entity: workload, severity: LOW, logs: ['plugin/errors: .*(i/o timeout|connection refused|no route to host)']}
  - id: calls_denied
    title: Cilium drops a workload's calls, because a policy denies them
    category: network
    entity: workload
    logs: ['/(?P<service>[\w.-]+):\d+ \(ID:\d+\) \S+ (?P<destination>\S+:(?P<port>\d+)) \(\S+\) Policy denied( by denylist)? DROPPED']
  - {id: ingress_denied, title: A NetworkPolicy allows no traffic from a workload's callers, category: network, entity: workload, severity: LOW}
  - {id: egress_denied, title: A NetworkPolicy allows no traffic to what a workload calls, category: network, entity: workload, severity: LOW}

groups:
  lookups_fail: lookup_failed @any | resolver_silent @any | name_unknown @any
  dns_fallout: $lookups_fail | $cluster_suffers | address_dead @any | resolver_customised @any

failure_modes:
  - id: pod_dns_misconfigured
    title: Pod DNS misconfigured
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: "{entity} cannot resolve the names of other services, because its DNS settings bypass the cluster's DNS."
    requires:
      - cluster_dns_bypassed | resolver_customised
      - cluster_dns_bypassed | lookup_failed
    supports: [lookup_failed, resolver_silent]
    explains: [$client_fallout, liveness_too_early]
    rivals: [cluster_dns_unavailable]
    chain: &lookups
      - {layer: network, text: "Its lookups fail.", shown_by: lookup_failed | resolver_silent}
      - {layer: kubernetes, text: "It cannot reach what it needs, and does not stay ready.", shown_by: $workload_unwell}
      - &requests {layer: service, text: "Requests to it fail.", shown_by: $requests_fail}
    actions:
      - &resolv {type: verification, text: "See which resolver it uses.", command: "kubectl -n {namespace} get pod {pod} -o custom-columns=POLICY:.spec.dnsPolicy,CONFIG:.spec.dnsConfig,ALIASES:.spec.hostAliases"}
      - {type: mitigation, text: "Set dnsPolicy to ClusterFirst (ClusterFirstWithHostNet on the host's network), and remove its own name servers and host aliases.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Forward outside zones in CoreDNS, not in each pod."}
    meaning: Only the cluster's DNS knows Service names. dnsPolicy None or Default sends a pod's queries elsewhere.
    impact: That workload reaches nothing by name. Others are not affected.

  - id: dns_unreachable
    title: DNS unreachable from a workload
    layer: network
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: "{entity} cannot resolve names, because its DNS queries get no answer."
    requires: [resolver_silent, $workload_unwell | $requests_fail | call_failed]
    explains: [$client_fallout]
    chain: *lookups
    actions:
      - *resolv
      - {type: mitigation, text: "Check the DNS pods, the DNS cache on the pod's node, and any policy on port 53.", command: "kubectl -n kube-system get pods -l k8s-app=kube-dns -o wide"}
      - {type: prevention, text: "Probe DNS from a pod on every node."}
    meaning: The lookups time out, which differs from an answer that the name does not exist.
    impact: New connections from that workload fail.

  - id: cluster_dns_unavailable
    title: Cluster DNS down
    layer: kubernetes
    entity: workload
    product: Kubernetes
    statement: The cluster's DNS, {entity}, has no ready pod, so no Service name resolves.
    requires: [cluster_dns_down]
    supports: [$lookups_fail]
    explains: [$dns_fallout]
    chain: &everywhere
      - {layer: network, text: "Lookups fail across the cluster.", shown_by: $lookups_fail}
    actions:
      - &dns_log {type: verification, text: "Read the DNS pods' logs.", command: "kubectl -n kube-system logs -l k8s-app=kube-dns --tail=30"}
      - {type: mitigation, text: "Undo the last change to its Corefile or its replicas, then restart it.", command: "kubectl -n {namespace} rollout restart {controller}"}
      - {type: prevention, text: "Run at least two replicas on separate nodes, under a disruption budget."}
    meaning: CoreDNS answers for every Service name, and forwards all other names.
    impact: Open connections go on. Every new one that needs a name fails.

  - id: dns_forwarding_loop
    title: CoreDNS forwarding loop
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: "{entity} forwards queries back to itself, and exits when it detects the loop."
    requires: [dns_loop]
    supports: [container_crashing]
    explains: [$workload_fallout, $dns_fallout]
    chain: *everywhere
    actions:
      - *dns_log
      - {type: mitigation, text: "Forward to real upstream servers in the Corefile.", command: "kubectl -n kube-system edit configmap coredns"}
      - {type: prevention, text: "Point the kubelet's resolvConf at /run/systemd/resolve/resolv.conf on hosts with systemd-resolved."}
    meaning: CoreDNS inherits the node's resolv.conf. A loopback address there is, inside the pod, CoreDNS itself.
    impact: No name resolves.

  - id: dns_upstream_failure
    title: DNS upstream unreachable
    layer: network
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: "{entity} gets no answer from its upstream DNS servers, so names outside the cluster do not resolve."
    requires: [dns_upstream_failing, $lookups_fail]
    explains: [$lookups_fail, $callers_suffer]
    chain: *everywhere
    actions:
      - *dns_log
      - {type: mitigation, text: "Restore the servers that the log names, or forward to others.", command: "kubectl -n kube-system edit configmap coredns"}
      - {type: prevention, text: "List at least two upstream servers, and let the cache serve stale answers."}
    meaning: CoreDNS is up, and logs a timeout for each query that it forwards.
    impact: Outside names fail; Service names still work.

  - id: network_policy_blocks_callers
    title: NetworkPolicy blocks a workload's callers
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: The {policy} does not allow the callers of {entity} to reach it.
    requires: [ingress_denied, service_unreachable | call_failed | policy_drops @host]
    supports: [normal replicas_unavailable]
    contradicts: [$workload_down]
    explains: [$unreachable_fallout, policy_drops @any]
    chain: [*requests]
    actions: &policy_actions
      - {type: verification, text: "Read what the policy allows.", command: "kubectl -n {namespace} describe {policy}"}
      - {type: mitigation, text: "Add a rule that allows that traffic. If one of Cilium's deny rules matches it, narrow that rule: it outranks any allow.", command: "kubectl -n {namespace} edit {policy}"}
      - {type: prevention, text: "Derive policies from observed flows, and always allow port 53 to the cluster's DNS."}
    meaning: Once a policy selects a pod, only the traffic that some policy lists gets through. The kubelet's probes still do.
    impact: Calls time out, while the pods stay ready.

  - id: network_policy_blocks_calls
    title: NetworkPolicy blocks a workload's calls
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: The {policy} does not allow {entity} to reach what it calls.
    requires: [egress_denied, resolver_silent | call_failed | call_failed @callees | database_connect_failed | policy_drops @host]
    contradicts: [replicas_unavailable @callees]
    explains: [$client_fallout, resolver_silent | policy_drops @any]
    chain: [*requests]
    actions: *policy_actions
    meaning: An egress policy also blocks DNS, unless it lists port 53.
    impact: Its calls and lookups time out.
