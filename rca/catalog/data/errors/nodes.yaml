# What the kubelet, the container runtime and a node's agents say of the machine under them.
error_kinds:
  - id: sandbox_image_missing
    title: No sandbox image
    locus: own
    layer: os
    of_node: true
    set_off_by: 'containerRuntimeVersion'
    statement: The container runtime cannot get its sandbox (pause) image, which stops every new pod of {client}
    patterns:
      - '(?i)failed (to get|pulling) (the )?sandbox image|failed to start sandbox \S+ failed to get sandbox image'
    actions:
      - &runtime_settings
        type: verification
        text: On {node}, read the container runtime's settings.
        command: crictl info
      - type: mitigation
        text: Point the runtime at a sandbox image that the node can pull, and pin it against garbage collection.

  - id: cgroups_mismatch
    title: Cgroup settings differ
    locus: own
    layer: os
    of_node: true
    set_off_by: 'Version'
    statement: The kubelet, the container runtime and the kernel do not agree on the cgroup driver or version for {client}
    patterns:
      - '(?i)expected cgroupsPath to be of format|cgroup driver.{0,60}(different|mismatch)|cannot enter cgroupv2|cgroup ?v1 .{0,40}(unsupported|not supported)|not run on a host using cgroup v1|(failed to find|missing( required)?) \S+ cgroup|cgroup mountpoint does not exist|missing controllers'
    actions:
      - *runtime_settings
      - type: mitigation
        text: Give the kubelet and the runtime the same cgroup driver, and restart both.

  - id: runtime_incomplete
    title: The runtime lacks something
    locus: own
    layer: os
    of_node: true
    set_off_by: 'runtimeClass|apparmor|seccomp|Version'
    statement: The container runtime lacks a handler, helper or security profile that {client} needs
    patterns:
      - '(?i)no runtime for \S+ is configured|unknown service runtime\.v1|get apparmor_parser version.*|apparmor profile not found|cannot load seccomp profile|(apparmor|seccomp): config provided but|runtime \S+ binary not installed|exec: \W{0,2}(runc|crun|iptables|nft|mount\.\w+)\W{0,2}: executable file not found|might need a /sbin/mount'
    actions:
      - *runtime_settings
      - type: mitigation
        text: Install or enable what the error names on the node, and restart the runtime.

  - id: kernel_lacks_feature
    title: The kernel lacks a feature
    locus: own
    layer: os
    of_node: true
    set_off_by: 'Version|reboot|ConfigMap'
    statement: The kernel lacks a module or feature that {client} needs
    patterns:
      - '(?i)not supported by the (Linux )?kernel|(requires?|needs?) (a )?(Linux )?kernel (version )?(>=|\d)|kernel version \S+ .{0,30}(too old|not (met|supported))|(iptables|kernel) needs to be upgraded|can.t initialize ip6?tables table|missing kernel module|modprobe: FATAL|Module \S+ not found in directory|unknown filesystem type'
    actions:
      - type: verification
        text: See each node's kernel.
        command: kubectl get nodes -o wide
      - type: mitigation
        text: Load the module, boot a kernel that has it, or turn off the feature that needs it.

  - id: bpf_map_at_limit
    title: A BPF map is full
    locus: own
    layer: network
    of_node: true
    statement: A BPF map of {client} is full
    patterns:
      - '(?i)(update map|policy ?map|bpf map|cilium_\w+).{0,100}(no space left on device|argument list too long)'
    actions:
      - type: mitigation
        text: Raise the size of the map that the error names, and restart the agent.

  - id: kernel_limit_reached
    title: A kernel limit is reached
    locus: own
    layer: os
    of_node: true
    statement: A limit of the kernel on keys, namespaces or BPF programs is used up, which stops {client}
    patterns:
      # These say "disk quota" and "no space", and are about no disk.
      - '(?i)(unable to|could not) (create|join) session key\w*:.{0,40}disk quota exceeded|(unshare|clone|create (\w+ )?namespace|fork/exec /proc/self/exe).{0,30}no space left on device|mkdir /sys/fs/cgroup/\S+ (no space left on device|cannot allocate memory)|loading seccomp filter.{0,60}errno 524'
    actions:
      - type: verification
        text: On {node}, read the kernel's limits.
        command: sysctl kernel.keys user net.core.bpf_jit_limit
      - type: mitigation
        text: Raise the limit, or drain and reboot the node to release what has leaked.
