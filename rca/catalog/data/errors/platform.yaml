# What Kubernetes, its network plugins and MinIO say when they cannot start something.
error_kinds:
  - id: pod_addresses_exhausted
    title: No pod addresses
    locus: own
    layer: network
    of_node: true
    statement: The pod IP address range for {client} is exhausted
    patterns:
      - '(?i)no IP addresses available in range|(all (pod )?CIDR ranges are|pool (is )?) exhausted|allocator (is )?full|range is full|CIDRNotAvailable|no remaining CIDRs|failed to assign an IP address|No more IPs available'
    actions:
      - type: verification
        text: See each node's pod range.
        command: kubectl get nodes -o custom-columns=NAME:.metadata.name,RANGE:.spec.podCIDR
      - type: mitigation
        text: Release leaked addresses, or add a range to the pool.

  - id: network_plugin_missing
    title: Network plugin not ready
    locus: own
    layer: network
    generic: true
    statement: The network plugin (CNI) for {client} is not ready
    patterns:
      - '(?i)cni (plugin not initialized|config uninitialized)|NetworkPluginNotReady|no CNI configuration file|failed to find plugin \S+ in path|required IPv[46] PodCIDR not available'
    actions:
      - type: verification
        text: See the network agents.
        command: kubectl -n kube-system get pods -o wide
      - type: mitigation
        text: Bring back the network plugin's agent and its configuration on the node.

  - id: hook_failed
    title: Lifecycle hook fails
    locus: own
    layer: configuration
    set_off_by: 'lifecycle|hook|image'
    statement: The postStart hook of {client} fails, so the kubelet kills the container
    patterns:
      - 'PostStartHook ?(failed|Error)|FailedPostStartHook'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Correct or remove the hook.

  - id: runs_as_root
    title: Root is not allowed
    locus: own
    layer: configuration
    set_off_by: 'securityContext|runAs|image'
    statement: "{client} sets runAsNonRoot, and its image does not run as a numbered non-root user"
    patterns:
      - 'has runAsNonRoot and image|runAsUser breaks non-root policy'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Set runAsUser, or use an image with a numeric user other than root.

  - id: requests_missing
    title: Autoscaler lacks a request
    locus: own
    layer: configuration
    set_off_by: 'request|container|inject'
    statement: The autoscaler of {client} cannot scale it, because a container has no resource request
    patterns:
      - 'missing request for \w+'
    actions:
      - type: verification
        text: See what the autoscaler reports.
        command: kubectl -n {namespace} describe hpa
      - type: mitigation
        text: Give every container of the pod, injected ones too, a request.

  - id: volume_source_missing
    title: Volume source missing
    locus: own
    layer: storage
    set_off_by: 'volume|mount|node|path'
    statement: A volume of {client} cannot be mounted, because its path or driver is missing on the node
    patterns:
      - '(?i)hostPath type check failed|NewMounter initialization failed.*does not exist|driver name \S+ not found|failed to (prepare|create) subPath|references non-existent (config|secret) key|not a directory: unknown|error mounting .* to rootfs'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Restore the path or the driver on the node, or correct the volume.

  - id: peers_disagree
    title: Servers configured differently
    locus: own
    layer: configuration
    set_off_by: 'image|env|ConfigMap|Secret|args|command|volume'
    statement: The configuration of {client} differs from that of its peers, so it cannot join them
    patterns:
      - '(?i)has incorrect configuration|mismatching (configuration|environment)|Expected (same )?MINIO_|Expected number of endpoints|Expected MinIO binary checksum|cluster ?ID mismatch|InconsistentClusterId|Invalid challenge reply|deployment ?ID mismatch|different deployment'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Give every server the same settings, credentials and version, and restart them together.

  - id: drive_layout_changed
    title: Drive layout changed
    locus: own
    layer: configuration
    lasting: true
    set_off_by: 'args|command|replicas|scaled|volume|image'
    statement: The drives that {client} is started with do not match the layout that they were formatted in
    patterns:
      - '(?i)is already being used in another erasure deployment|number of (drives|disks) specified.*(does not match|but the number)|unexpected (drive|disk) ordering|Incorrect number of endpoints|Invalid (total )?number of endpoints|Unable to use the drive.*inconsistent|(Drive|Disk) .* cannot be (shared|reused)'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Start it with the drives and the order that it was formatted with. Capacity is added as a new pool.

  - id: data_of_another_version
    title: Data of another version
    locus: own
    layer: configuration
    lasting: true
    set_off_by: 'image'
    statement: The data of {client} was written by another version or backend, whose format this one cannot read
    patterns:
      - '(?i)Unknown xl (meta|header) version|unknown major metadata version|Unsupported backend|found backend (type )?fs|cannot downgrade|downgrade is not (supported|possible)'
    actions:
      - type: mitigation
        text: Run the version that wrote the data.

  - id: drive_unsuitable
    title: Drive not suitable
    locus: own
    layer: storage
    lasting: true
    set_off_by: 'volume|mount|storage'
    statement: "{client} refuses a drive: it lacks direct I/O, or its path is not a mount of its own"
    patterns:
      - '(?i)Unable to use the drive.*unsupported|not support O_DIRECT|part of (the )?root (drive|disk)|(drive|disk) is (a )?root (drive|disk)|Cross-device mounts detected'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Mount a file system of its own at that path, such as XFS on a local drive.

  - id: root_credentials_invalid
    title: Root credentials invalid
    locus: own
    layer: configuration
    set_off_by: 'secret|ROOT|KMS|KEY'
    statement: "{client} does not accept the root credentials or the key that it is started with"
    patterns:
      - '(?i)Unable to validate credentials|Invalid credentials.{0,80}(access|secret) key|(Access|Secret) key length should be|MINIO_ROOT_(USER|PASSWORD) length|Missing credential environment variable|unable to decrypt|(failed to|Unable to) (connect to|initialize) (KMS|KES)|key with given key ID does not exist'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Correct the Secret that holds them.

  - id: licence_invalid
    title: Licence missing or expired
    locus: own
    layer: configuration
    lasting: true
    set_off_by: 'licen|secret|image'
    statement: The licence of {client} is missing, invalid or expired
    patterns:
      - '(?i)licen[sc]e (has |is )?(expired|invalid|not found|missing)|(no valid|invalid|expired) licen[sc]e'
    actions:
      - type: mitigation
        text: Install a valid licence.
