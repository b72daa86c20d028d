# Images that cannot be pulled. The patterns are containerd's, CRI-O's and Docker's words.
signals:
  - {id: image_pull_failing, title: An image cannot be pulled, category: kubernetes, entity: pod, quotes_error: true, severity: HIGH, events: [{reason: ErrImagePull|ImagePullBackOff}, {message: 'Failed to pull image|Back-off pulling image|ErrImagePull|ImagePullBackOff'}]}
  - id: image_not_found
    title: The registry has no image of that name and tag
    category: configuration
    entity: pod
    severity: HIGH
    events:
      - message: '(?i)pull.* image .*(code = NotFound|: not found|404 Not Found|manifest unknown|name unknown|manifest for \S+ not found)'
      - message: invalid reference format
  - id: image_unauthorized
    title: The registry demands credentials for the image
    category: configuration
    entity: pod
    severity: HIGH
    events:
      - message: '(?i)pull.* image .*(failed to authorize|401 Unauthorized|unauthorized:|no basic auth credentials|authentication required)'
  - id: image_refused
    title: The registry refuses the image, which is private or does not exist
    category: configuration
    entity: pod
    events:
      - message: '(?i)pull.* image .*(pull access denied|requested access to the resource is denied|/manifests/\S+ 403 Forbidden|pulling from host .* 403 Forbidden)'
  - id: registry_unresolved
    title: The registry's host name does not resolve
    category: network
    entity: pod
    severity: HIGH
    events:
      - message: '(?i)pull.* image .*(dial tcp: lookup \S+|no such host|name resolution|Name or service not known)'
  - id: registry_unreachable
    title: The registry does not answer, or limits pulls
    quotes_error: true
    category: network
    entity: pod
    severity: HIGH
    events:
      - message: '(?i)pull.* image .*(dial tcp [\d\[]\S+ (connect: |i/o timeout)|TLS handshake timeout|toomanyrequests|429 Too Many|50[0234] [A-Z]|x509: |HTTP response to HTTPS client)'
  - {id: pull_secret_missing, title: A pod's image pull secret does not exist, category: configuration, entity: pod, severity: LOW, events: [{reason: FailedToRetrieveImagePullSecret}]}

groups:
  pull_fallout: $workload_fallout | image_pull_failing | image_refused | pull_secret_missing

failure_modes:
  - id: wrong_image_reference
    title: Wrong image name or tag
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: "{entity} names an image ({image}) that the registry does not hold."
    requires: [image_not_found]
    supports: [image_pull_failing, rolled_out]
    explains: [$pull_fallout, image_unauthorized]
    rivals: [missing_pull_credentials, registry_dns_failure]
    chain: &chain
      - {layer: kubernetes, text: "The image cannot be pulled, so the container is never created.", shown_by: image_pull_failing}
      - {layer: service, text: "Requests to it fail.", shown_by: $requests_fail}
    actions:
      - &events {type: verification, text: "Read the registry's answer for {image}.", command: "kubectl -n {namespace} describe pod {pod}"}
      - {type: mitigation, text: "Correct the image of container {container}, or push the missing tag.", command: "kubectl -n {namespace} edit {controller}"}
      - {type: prevention, text: "Deploy by digest, from the pipeline that pushed the image."}
    meaning: The registry answers "not found" or "manifest unknown", and the pod waits in ErrImagePull or ImagePullBackOff.
    impact: New pods cannot start.

  - id: missing_pull_credentials
    title: No credentials for a private image
    layer: configuration
    entity: workload
    product: Kubernetes
    statement: "{entity} has no working credentials for the registry of its private image ({gap})."
    requires:
      - image_unauthorized | pull_secret_missing
      - image_pull_failing
    supports: [pull_secret_missing]
    explains: [$pull_fallout, image_not_found]
    rivals: [wrong_image_reference]
    chain: *chain
    actions:
      - *events
      - {type: mitigation, text: "Create a docker-registry Secret for {registry} in this namespace, and name it in the pod's imagePullSecrets. If it has one that works, check the image's name: some registries hide missing repositories this way."}
      - {type: prevention, text: "Put the pull secret on the ServiceAccount, and renew its token before it expires."}
    meaning: The registry answers 401 or 403 when the node asks for a token. A pull secret works only in its own namespace.
    impact: New pods cannot start, except on nodes that already hold the image.

  - id: registry_dns_failure
    title: Registry name does not resolve
    layer: network
    entity: workload
    product: Kubernetes
    statement: The host name of the registry ({registry}) in the image of {entity} does not resolve.
    requires: [registry_unresolved]
    supports: [image_pull_failing]
    explains: [$pull_fallout]
    rivals: [wrong_image_reference]
    chain: *chain
    actions:
      - {type: verification, text: "On {node}, look the name up. Pulls use the node's resolver, not the cluster's.", command: "getent hosts {registry}"}
      - {type: mitigation, text: "Correct the registry in the image's name, or add the name to the DNS that the nodes use."}
      - {type: prevention, text: "Allow only known registries at admission."}
    meaning: The pull fails with "lookup ... no such host" before any registry is reached.
    impact: New pods cannot start.

  - id: registry_unavailable
    title: Registry unavailable
    layer: network
    entity: workload
    product: Kubernetes
    at_most: MEDIUM
    statement: The registry that holds the image of {entity} cannot be reached, or turns pulls away.
    requires: [registry_unreachable]
    explains: [$pull_fallout]
    chain: *chain
    actions:
      - {type: verification, text: "On {node}, try the registry.", command: "curl -sSv https://{registry}/v2/"}
      - {type: mitigation, text: "Restore the registry or the way to it, or pull from a mirror. Leave running pods alone meanwhile."}
      - {type: prevention, text: "Mirror the images in use, and set imagePullPolicy to IfNotPresent."}
    meaning: The name resolves, but the connection or its TLS fails, or the answer is 429 or 5xx.
    impact: No node can pull a new image from it.

  - id: image_pull_failure
    title: Image cannot be pulled
    layer: kubernetes
    entity: workload
    product: Kubernetes
    at_most: LOW
    statement: The image of {entity} cannot be pulled; the evidence does not show why.
    requires: [image_pull_failing]
    explains: [$workload_fallout, image_refused]
    chain: *chain
    actions:
      - *events
      - {type: mitigation, text: "Check the image's name and tag, then the pull secret, then the way to the registry."}
      - {type: prevention, text: "Deploy by digest, from the pipeline that pushed the image."}
    meaning: The pod waits in ImagePullBackOff, and the registry's answer is unknown or fits several causes.
    impact: New pods cannot start.
