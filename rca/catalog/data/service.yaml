# What a service's users feel. These signals are read from metrics of any name; see
# rca/detect/unfamiliar.py.
signals:
  - {id: latency_high, title: Requests are slow, category: service, entity: workload, user_facing: true}
  - {id: errors_high, title: Requests fail, category: service, entity: workload, severity: HIGH, user_facing: true}
  - {id: traffic_low, title: Traffic has fallen, category: service, entity: workload, severity: LOW}
  - {id: traffic_high, title: Traffic has risen, category: service, entity: workload, severity: LOW}
  - {id: cpu_high, title: CPU use has risen, category: resources, entity: workload, severity: LOW}
  - {id: cpu_throttled, title: CPU is throttled, category: resources, entity: workload, severity: LOW}
  - {id: memory_high, title: Memory use has risen, category: resources, entity: workload, severity: LOW}
  - {id: retransmits_high, title: TCP retransmissions have risen, category: network, entity: node, severity: LOW}
