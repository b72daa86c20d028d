signals:
  - {id: node_not_ready, title: A node is not ready, category: kubernetes, entity: node, events: [{reason: NodeNotReady}]}
  - {id: sandbox_failed, title: A pod sandbox cannot be created, category: kubernetes, entity: workload, events: [{reason: FailedCreatePodSandBox}]}
  - {id: cilium_agent_down, title: x, category: kubernetes, entity: node}
  - {id: directpv_drive_lost, title: x, category: kubernetes, entity: drive}
  - {id: directpv_drive_error, title: x, category: kubernetes, entity: drive}
