# What `rca scan` watches for running out, and how it orders what it finds.
signals:
  - id: volume_space
    title: Free space on a volume
    category: storage
    entity: volume
    on_demand: true
    metrics:
      - {metric: kubelet_volume_stats_available_bytes, per: kubelet_volume_stats_capacity_bytes, combine: min}
  - id: volume_inodes
    title: Free inodes on a volume
    category: storage
    entity: volume
    on_demand: true
    metrics:
      - {metric: kubelet_volume_stats_inodes_free, per: kubelet_volume_stats_inodes, combine: min}

thresholds:
  - id: little_left
    value: 0.1
    unit: ratio
    rule: A scan lists a drive, volume, BPF map or quota with no more than this left.
  - id: runs_out_within
    value: 86400
    unit: seconds
    rule: A scan lists one that has been filling steadily, and at that rate will be full this soon.
  - id: trend_needs
    value: 600
    unit: seconds
    rule: A rate of filling is taken only from this much data or more.
  - id: standing_fault
    value: 86400
    unit: seconds
    rule: A scan lists a fault that began longer ago than this after all newer ones.
