# Services, addresses and routes that lead to the wrong place.
signals:
  - id: load_balancer_unaddressed
    title: A Service's load balancer was refused an address
    category: network
    entity: workload
    severity: HIGH
    quotes_error: true
    # A cluster with no load balancer leaves such Services pending for good, and says nothing.
    objects:
      - kind: Service
        each: object.status.conditions
        when: item.type.endsWith('IPAMRequestSatisfied') && item.status == 'False'
        since: item.lastTransitionTime
        quote: item.message
        facts: {service: object.metadata.name}
        summary: Service {service} has been given no address
  - id: service_unreachable
    title: A connection check on a service fails
    healthy: Connection checks succeed
    category: service
    entity: workload
    severity: HIGH
    user_facing: true
    metrics: [{metric: probe_success, combine: min}]
    test: {below: 0}
  # It attaches to the service that the line names, if that is known; else to the caller.
  - id: call_failed
    title: Calls between services fail
    category: service
    entity: workload
    severity: LOW
    logs:
      - 'dial tcp (?P<service>[\w.-]+):\d+: (connect: (connection refused|no route to host)|i/o timeout)'
      - 'connect (ECONNREFUSED|ETIMEDOUT) (?P<service>[\w.-]+):\d+'
      - '(No servers available for service:|No instances available for|Unable to find instance for) (?P<service>[\w.-]+)'
      - 'while connecting to upstream.*upstream: "\w+://(?P<service>[\w.-]+)'
      - 'no healthy upstream|upstream connect error|code = (Unavailable|Unimplemented)|StatusCode\.(UNAVAILABLE|UNIMPLEMENTED)|RedisConnectionException'
  - {id: selector_misses_pods, title: A Service's selector misses its workload's pods, category: configuration, entity: workload, severity: HIGH}
  - {id: selector_misses_idle_pods, title: "An old Service with no known caller misses its workload's pods", category: configuration, entity: workload, severity: LOW}
  - {id: target_port_unserved, title: A Service forwards to a port that its pods do not serve, category: configuration, entity: workload, severity: HIGH}
  - {id: target_port_undeclared, title: A Service forwards to a port that its pods do not declare, category: configuration, entity: workload, severity: LOW}
  - {id: service_port_unexpected, title: A Service lacks the port that all its callers use, category: configuration, entity: workload, severity: HIGH}
  - {id: service_protocol_wrong, title: A Service port has another protocol than its pods serve, category: configuration, entity: workload, severity: HIGH}
  - {id: service_protocol_differs, title: A Service port has another protocol than its pods declare, category: configuration, entity: workload, severity: LOW}
  - {id: service_missing, title: A workload that is called has no Service, category: configuration, entity: workload, severity: HIGH}
  - {id: address_wrong, title: A configured address does not lead to the service that it is for, category: configuration, entity: workload, severity: HIGH}
  - {id: address_doubtful, title: A configured address may not lead to the service that it is for, category: configuration, entity: workload, severity: LOW}
  - {id: address_odd, title: A new address is unlike what its workload is used to, category: configuration, entity: workload, severity: LOW}
  - {id: address_dead, title: A configured address names no Service, category: configuration, entity: workload, severity: LOW}
  - {id: address_unset, title: A process lacks the address of a service, category: configuration, entity: workload, lasts: 900, logs: ['(?i)environment variable \W{0,2}(?P<variable>\w+_(ADDR|ADDRESS|HOST|URL|ENDPOINT))\W{0,2} (is )?not set']}
  - {id: ingress_unserved, title: The ingress controller in front of a workload is down, category: network, entity: workload, severity: HIGH}
  - {id: route_misdirected, title: A gateway sends an application's requests elsewhere, category: configuration, entity: workload, severity: HIGH}
  - {id: route_doubtful, title: A route named after an application leads elsewhere, category: configuration, entity: workload, severity: LOW}
  - {id: route_odd, title: A new route does not match the application that it is named after, category: configuration, entity: workload, severity: LOW}
  - {id: route_backend_missing, title: A route's backend Service does not exist, category: configuration, entity: route}

groups:
  service_misconfigured: selector_misses_pods @parts | selector_misses_idle_pods @parts | target_port_unserved @parts | target_port_undeclared @parts | service_protocol_wrong @parts | service_protocol_differs @parts
  unreachable_fallout: $requests_fail | $callers_fail | $callers_suffer | traffic_low @any
  client_fallout: $workload_fallout | lookup_failed | name_unknown | database_connect_failed | call_failed @callees | address_dead | address_doubtful | address_odd | address_unset

failure_modes:
  - id: service_selector_mismatch
    title: Service selector matches no pod
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: The selector of Service {service} ({selector}) matches none of the pods of {entity}.
    requires: [selector_misses_pods | selector_misses_idle_pods]
    supports: [service_unreachable, call_failed, normal replicas_unavailable]
    confirmed_by: selector_misses_pods | service_unreachable | call_failed
    explains: [$unreachable_fallout]
    rivals: [service_wrong_port, workload_unavailable]
    chain: &chain
      - {layer: service, text: "Connections to the Service fail, though its pods are healthy.", shown_by: $requests_fail | call_failed}
    actions:
      - {type: verification, text: "Compare the selector with the pods' labels.", command: "kubectl -n {namespace} describe service {service}; kubectl -n {namespace} get pods --show-labels"}
      - {type: mitigation, text: "Make the selector match the pod template's labels.", command: "kubectl -n {namespace} edit service {service}"}
      - {type: prevention, text: "Take the selector and the labels from one template, and alert on Services with no endpoints."}
    meaning: A pod must carry every label of the selector. Nothing warns when none does.
    impact: Every call through the Service is refused.

  - id: service_wrong_port
    title: Service with the wrong port
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Service {service} does not forward its callers to a port that the pods of {entity} serve.
    requires:
      - target_port_unserved | service_port_unexpected | target_port_undeclared
      - target_port_unserved | service_port_unexpected | service_unreachable | call_failed
    supports: [service_unreachable, call_failed, normal replicas_unavailable]
    explains: [$unreachable_fallout]
    rivals: [service_selector_mismatch, service_wrong_protocol]
    chain: *chain
    actions:
      - &describe {type: verification, text: "Compare the Service's ports with the containers'.", command: "kubectl -n {namespace} describe service {service}"}
      - {type: mitigation, text: "Set port to what callers use, and targetPort to what the container listens on.", command: "kubectl -n {namespace} edit service {service}"}
      - {type: prevention, text: "Name the container's port, use that name as targetPort, and test a call through the Service after each release."}
    meaning: A wrong number gives endpoints that refuse connections; a name that no container declares gives no endpoints.
    impact: Every call through that port is refused.

  - id: service_wrong_protocol
    title: Service with the wrong protocol
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Service {service} carries its port as {protocol}, which is not what the pods of {entity} serve.
    requires:
      - service_protocol_wrong | service_protocol_differs
      - service_protocol_wrong | service_unreachable | call_failed
    supports: [service_unreachable, call_failed, normal replicas_unavailable]
    explains: [$unreachable_fallout]
    rivals: [service_wrong_port]
    chain: *chain
    actions:
      - *describe
      - {type: mitigation, text: "Set the port's protocol to the container's. HTTP and gRPC are TCP.", command: "kubectl -n {namespace} edit service {service}"}
      - {type: prevention, text: "Test a call through the Service after each release."}
    meaning: The Service has endpoints and looks sound, but forwards only its own protocol.
    impact: Every call through that port is refused or times out.

  - id: missing_service
    title: Missing Service
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: "{entity} has no Service, so the name {service} that its callers use does not resolve."
    requires: [service_missing]
    supports: [service_unreachable, lookup_failed @any]
    explains: [$unreachable_fallout, call_failed @any | name_unknown]
    chain: *chain
    actions:
      - {type: verification, text: "List the Services.", command: "kubectl -n {namespace} get services"}
      - {type: mitigation, text: "Apply the Service's manifest again, and read any refusal."}
      - {type: prevention, text: "Fail a release when any of its objects is refused."}
    meaning: Only a Service gives a workload a name in the cluster's DNS.
    impact: Every call to it fails with "no such host".

  - id: load_balancer_without_address
    title: Load balancer without an address
    layer: configuration
    entity: workload
    product: Cilium
    statement: Service {service} gets no external address from any IP pool, so clients outside cannot reach {entity}.
    requires: [load_balancer_unaddressed]
    explains: [$unreachable_fallout]
    chain: *chain
    actions:
      - {type: verification, text: "Compare the pools' selectors and free addresses with the Service.", command: "kubectl get ciliumloadbalancerippools -o yaml"}
      - {type: mitigation, text: "Give the Service the labels that a pool selects, or add addresses to the pool."}
      - {type: prevention, text: "Alert on cilium_operator_lbipam_services_unsatisfied."}
    meaning: Cilium takes a Service's address away as soon as no pool selects it.
    impact: Clients inside the cluster notice nothing.

  - id: wrong_service_address
    title: Wrong address in the environment
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: "{entity} has {variable} set to {address}, which is not the host and port of the service that it calls."
    requires: [address_wrong]
    supports: [lookup_failed | call_failed | call_failed @callees, rolled_out]
    explains: [$client_fallout]
    chain: &client
      - {layer: service, text: "Its calls to that service fail, and with them its own requests.", shown_by: lookup_failed | call_failed @callees | $requests_fail}
    actions: &address_actions
      - {type: verification, text: "Compare the address with the Services' names and ports.", command: "kubectl -n {namespace} get services"}
      - {type: mitigation, text: "Set {variable} to the Service's name and its port, not its targetPort.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Keep each address in one place that all callers read."}
    meaning: The called service is healthy, and its other callers reach it.
    impact: Whatever needs that call fails. The pod often stays ready.

  - id: suspect_service_address
    title: Suspect address in the environment
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: "An address in the environment of {entity} looks wrong or unset, which would keep it from a service that it calls."
    requires:
      - address_unset | address_odd | address_doubtful | name_unknown
      - address_unset | address_odd | address_doubtful | address_dead
      - address_unset | address_odd | name_unknown | call_failed | container_crashing | database_connect_failed | errors_high | success_low
    contradicts: [cluster_dns_bypassed | resolver_silent | cluster_dns_down @any]
    explains: [$client_fallout]
    chain: *client
    actions: *address_actions
    meaning: An address that leads nowhere may belong to a feature that is not in use, so this rests on its being new, or on the failures beside it.
    impact: Whatever needs that call fails.

  - id: gateway_misroute
    title: Gateway route to the wrong backend
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: Gateway {gateway} sends the requests meant for {entity} to the wrong backend, {backend}.
    requires:
      - route_misdirected | route_odd | route_doubtful
      - route_misdirected | route_odd | traffic_low | errors_high @callers | success_low @callers
    supports: [traffic_low]
    confirmed_by: route_misdirected
    explains: [$callers_suffer, call_failed @any | lookup_failed @callers | traffic_low @any | rolled_out @callers | config_edited @callers]
    chain:
      - {layer: service, text: "Those requests fail at the gateway, and the application gets none.", shown_by: traffic_low | errors_high @callers | call_failed @any}
    actions:
      - {type: verification, text: "Read the route.", command: "kubectl -n {namespace} get {routes} -o yaml"}
      - {type: mitigation, text: "Point the route at the Service of {name}, and restart the gateway if it reads its routes only at start.", command: "kubectl -n {namespace} edit {routes}"}
      - {type: prevention, text: "Request one path of each route after every change to the gateway."}
    meaning: The route's name or path belongs to one application, and its backend is another, a wrong port, or nothing.
    impact: Users get 404 or 5xx for that application, though its pods are healthy.

  - id: route_without_backend
    title: Route to a missing Service
    layer: configuration
    entity: route
    product: Kubernetes
    at_most: MEDIUM
    statement: The {route_kind} {entity} sends requests to Service {backend}, which does not exist.
    requires: [route_backend_missing]
    explains: [$callers_suffer, call_failed @any]
    actions:
      - {type: verification, text: "Read the route's backends.", command: "kubectl -n {namespace} describe {route_kind} {name}"}
      - {type: mitigation, text: "Correct the backend's name, or restore the Service. If the route is a leftover, delete it."}
      - {type: prevention, text: "Ship a route and its Service in one release."}
    meaning: The API server does not check that a route's backend exists.
    impact: Requests on that route get 500 or 503.
