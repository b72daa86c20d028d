tests:
  - name: a Ready node
    objects:
      - kind: Node
        metadata: {name: n1}
        status:
          conditions:
            - {type: MemoryPressure, status: "False"}
            - {type: DiskPressure, status: "False"}
            - {type: PIDPressure, status: "False"}
            - {type: Ready, status: "True"}
    silent: [node_not_ready, node_silent, node_memory_pressure, node_disk_pressure, node_pid_pressure]

  - name: a node that has reported nothing yet
    objects: [{kind: Node, metadata: {name: n1}}]
    silent: [node_not_ready, node_silent]

  - name: the kubelet says that it is not ready
    objects:
      - kind: Node
        metadata: {name: n1}
        status: {conditions: [{type: Ready, status: "False", message: PLEG is not healthy}]}
    fires: [node_not_ready, node_unready]
    silent: [node_silent, node_unresponsive]
    entity: n1
    says: "Node n1 is not Ready: PLEG is not healthy"

  - name: the kubelet has stopped reporting
    objects:
      - kind: Node
        metadata: {name: n1}
        status:
          conditions:
            - {type: MemoryPressure, status: Unknown, reason: NodeStatusUnknown}
            - {type: Ready, status: Unknown, reason: NodeStatusUnknown}
    fires: [node_not_ready, node_silent, node_unresponsive]
    silent: [node_memory_pressure, node_unready]
    says: "not Ready: NodeStatusUnknown"

  - name: the kubelet's unit is stopped
    series:
      - metric: node_systemd_unit_state
        labels: {node: n1, name: kubelet.service, state: active}
        values: [1, 1, 1, 1, 0, 0, 0]
    fires: [kubelet_stopped, kubelet_down]
    silent: [container_runtime_down]
    entity: n1

  - name: memory pressure
    objects:
      - {kind: Node, metadata: {name: n1}, status: {conditions: [{type: MemoryPressure, status: "True"}]}}
    fires: [node_memory_pressure, node_low_on_memory]
    silent: [node_disk_pressure, node_pid_pressure]

  - name: disk pressure
    objects:
      - {kind: Node, metadata: {name: n1}, status: {conditions: [{type: DiskPressure, status: "True"}]}}
    fires: [node_disk_pressure, node_low_on_disk]
    silent: [node_memory_pressure, node_pid_pressure]

  - name: process id pressure
    objects:
      - {kind: Node, metadata: {name: n1}, status: {conditions: [{type: PIDPressure, status: "True"}]}}
    fires: [node_pid_pressure, node_low_on_pids]
    silent: [node_memory_pressure, node_disk_pressure]

  - name: a DirectPV drive that is Ready
    objects:
      - &drive
        kind: DirectPVDrive
        metadata:
          name: 5f3e
          labels: {directpv.min.io/node: n1, directpv.min.io/drive-name: nvme1n1}
        status: {status: Ready}
    silent: [directpv_drive_lost, directpv_drive_error]

  - name: a lost DirectPV drive
    objects: [{<<: *drive, status: {status: Lost}}]
    fires: [directpv_drive_lost, directpv_lost_drive]
    silent: [directpv_drive_error]
    entity: nvme1n1 on n1

  - name: a DirectPV drive in error
    objects:
      - <<: *drive
        status: {status: Error, conditions: [{type: IOError, status: "True", message: Drive has Input/Output error}]}
    fires: [directpv_drive_error, directpv_faulty_drive]
    silent: [directpv_drive_lost]

  - name: the kubelet refuses to start
    objects: &silent
      - {kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: Unknown}]}}
    logs:
      - {node: n1, repeats: 5, text: 'E0101 10:00:00.0 7 run.go:72] "command failed" err="failed to run Kubelet: running with swap on is not supported"'}
    fires: [kubelet_cannot_start]
    says: swap

  - name: the kubelet exits because its certificate has expired
    objects: *silent
    logs:
      - {node: n1, repeats: 5, text: 'E0101 10:00:00.0 7 bootstrap.go:266] part of the existing bootstrap client certificate is expired: 2026-01-01'}
      - {node: n1, repeats: 5, text: 'E0101 10:00:00.0 7 run.go:72] "command failed" err="failed to run Kubelet: unable to load bootstrap kubeconfig"'}
    fires: [kubelet_certificate_out_of_date]
    silent: [kubelet_cannot_start]

  - name: a kubelet that failed until its node joined
    objects: [{kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: "True"}]}}]
    logs:
      - {node: n1, repeats: 5, text: 'E0101 10:00:00.0 7 run.go:72] "command failed" err="failed to load kubelet config file"'}
    silent: [kubelet_cannot_start]
