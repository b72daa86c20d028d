# Probes that fail. A start-up probe counts as a liveness probe: both end the container.
signals:
  - {id: liveness_failing, title: A container is restarted for failing its liveness probe, category: kubernetes, entity: pod, events: [{reason: Killing, message: 'failed (liveness|startup) probe'}]}
  - {id: liveness_port_wrong, title: A liveness probe checks a port that the pod does not serve, category: configuration, entity: pod, severity: HIGH}
  - {id: liveness_protocol_wrong, title: A liveness probe speaks another protocol than its port, category: configuration, entity: pod, severity: HIGH, events: [{reason: Unhealthy, message: '^(Liveness|Startup) probe .*(malformed HTTP|HTTP response to HTTPS client)'}]}
  - {id: liveness_path_wrong, title: A liveness probe asks for a path that does not exist, category: configuration, entity: pod, severity: HIGH}
  - {id: liveness_too_early, title: A liveness probe gives up within seconds of the start, category: configuration, entity: pod, severity: HIGH}
  - {id: liveness_before_start, title: A container is killed before it first passes its liveness probe, category: kubernetes, entity: pod}
  - {id: readiness_failing, title: A running container fails its readiness probe, category: kubernetes, entity: pod}
  - {id: readiness_port_wrong, title: A readiness probe checks a port that the pod does not serve, category: configuration, entity: pod, severity: HIGH}
  - {id: readiness_protocol_wrong, title: A readiness probe speaks another protocol than its port, category: configuration, entity: pod, severity: HIGH, events: [{reason: Unhealthy, message: '^Readiness probe .*(malformed HTTP|HTTP response to HTTPS client)'}]}
  - {id: readiness_path_wrong, title: A readiness probe asks for a path that does not exist, category: configuration, entity: pod, severity: HIGH}

groups:
  probe_faults: liveness_protocol_wrong | liveness_path_wrong | liveness_too_early | readiness_protocol_wrong | readiness_path_wrong

failure_modes:
  - id: liveness_wrong_port
    title: Liveness probe on the wrong port
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: The {probe} probe of {entity} checks port {port}, which the application does not listen on.
    requires: [liveness_port_wrong]
    supports: [liveness_failing, container_crashing]
    explains: [$workload_fallout]
    rivals: [liveness_wrong_protocol, liveness_too_strict]
    chain: &killed
      - {layer: kubernetes, text: "The kubelet kills and restarts the container, again and again.", shown_by: liveness_failing | container_crashing}
      - &requests {layer: service, text: "Requests to it fail.", shown_by: $requests_fail}
    actions: &port_actions
      - &describe {type: verification, text: "Compare the probe with the container's ports, and read its failures.", command: "kubectl -n {namespace} describe pod {pod}"}
      - {type: mitigation, text: "Point the probe at the port that the application listens on.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Name the container's port, and use that name in HTTP and TCP probes."}
    meaning: The probe's connection is refused or times out, however healthy the application is.
    impact: The container serves only until the next kill, and then backs off.

  - id: liveness_wrong_protocol
    title: Liveness probe with the wrong protocol
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: The liveness probe of {entity} uses a protocol that its port does not speak.
    requires: [liveness_protocol_wrong]
    supports: [liveness_failing, container_crashing]
    explains: [$workload_fallout]
    rivals: [liveness_wrong_port]
    chain: *killed
    actions: &protocol_actions
      - *describe
      - {type: mitigation, text: "Use the kind of probe that suits the port: grpc, httpGet with the right scheme, or tcpSocket.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Run the real probes in a test cluster before each release."}
    meaning: An HTTP probe on a gRPC port gets a "malformed HTTP response"; HTTPS on a plain port fails its handshake.
    impact: The container serves only until the next kill, and then backs off.

  - id: liveness_too_strict
    title: Liveness probe too early
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: The {probe} probe of {entity} gives up before the application has had time to start.
    requires: [liveness_too_early]
    supports: [liveness_failing, container_crashing]
    explains: [$workload_fallout]
    rivals: [liveness_wrong_port, out_of_memory]
    chain: *killed
    actions: &timing_actions
      - {type: verification, text: "See how far the start had come when it was killed.", command: "kubectl -n {namespace} logs {pod} -c {container} --previous --tail=30"}
      - {type: mitigation, text: "Raise initialDelaySeconds and failureThreshold past the time that it takes to start.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Give it a startupProbe, which holds the liveness probe off until it has started."}
    meaning: The port and protocol are right, but the probe's delay, period and threshold add up to less than the start takes.
    impact: The container never gets to serve.

  - id: killed_while_starting
    title: Killed while starting
    layer: configuration
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: "{entity} is killed by its {probe} probe before it has started: the probe is too early, or the start is held up."
    requires: [liveness_before_start]
    supports: [liveness_failing, container_crashing]
    explains: [$workload_fallout]
    chain: *killed
    actions: *timing_actions
    meaning: Each run ends at the probe's first chance, though the probe allows a start that is usually long enough.
    impact: The container never gets to serve.

  - id: readiness_wrong_port
    title: Readiness probe on the wrong port
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: The readiness probe of {entity} checks port {port}, which the application does not listen on.
    requires: [readiness_port_wrong]
    supports: [readiness_failing, $workload_down]
    explains: [$workload_fallout]
    rivals: [readiness_wrong_protocol]
    chain: &unready
      - {layer: kubernetes, text: "The pod runs but is never ready, so its Service leaves it out.", shown_by: $workload_down}
      - *requests
    actions: *port_actions
    meaning: The probe's connection is refused or times out, however healthy the application is.
    impact: The pods get no traffic, and a rollout never ends.

  - id: readiness_wrong_protocol
    title: Readiness probe with the wrong protocol
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: The readiness probe of {entity} uses a protocol that its port does not speak.
    requires: [readiness_protocol_wrong]
    supports: [readiness_failing, $workload_down]
    explains: [$workload_fallout]
    rivals: [readiness_wrong_port]
    chain: *unready
    actions: *protocol_actions
    meaning: An HTTP probe on a gRPC port gets a "malformed HTTP response"; HTTPS on a plain port fails its handshake.
    impact: The pods get no traffic, and a rollout never ends.

  - id: probe_wrong_path
    title: Probe on the wrong path
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: The {probe} probe of {entity} asks for a path that the application does not have.
    requires: [liveness_path_wrong | readiness_path_wrong]
    supports: [$workload_unwell]
    explains: [$workload_fallout]
    chain: [*requests]
    actions:
      - *describe
      - {type: mitigation, text: "Point the probe at the application's health path.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Keep the health path in the same repository as the manifest that names it."}
    meaning: The application answers the probe with 404.
    impact: The pods are restarted, or get no traffic.

  - id: failing_health_check
    title: Failing health check
    symptom: true
    layer: application
    entity: workload
    product: Kubernetes
    at_most: LOW
    statement: "{entity} fails a probe that seems rightly set up; the evidence does not show why."
    requires: [liveness_failing | readiness_failing]
    supports: [$workload_unwell]
    explains: [$outage_effects, database_down | fails_with_volume | fails_with_sidecar]
    chain: [*requests]
    actions:
      - *describe
      - {type: mitigation, text: "Look at what the health check depends on, and at CPU throttling. Raise timeoutSeconds if the application is only slow."}
      - {type: prevention, text: "Let a liveness probe test the process alone, never what it calls."}
    meaning: The application hangs, is too busy to answer, or reports something that it depends on as down.
    impact: The pods are restarted, or get no traffic.
