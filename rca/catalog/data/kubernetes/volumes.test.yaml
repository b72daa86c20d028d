tests:
  - name: a volume fills up
    series:
      - &capacity
        metric: kubelet_volume_stats_capacity_bytes
        labels: &claim {namespace: shop, persistentvolumeclaim: data}
        values: [1000, 1000, 1000, 1000, 1000, 1000]
      - {metric: kubelet_volume_stats_available_bytes, labels: *claim, values: [90, 60, 30, 0, 0, 0]}
    fires: [volume_full]
    entity: shop/data

  - name: a volume with a tenth free
    series:
      - *capacity
      - {metric: kubelet_volume_stats_available_bytes, labels: *claim, values: [110, 110, 105, 100, 100, 100]}
    silent: [volume_full]

  - name: a program finds its disk full
    logs: [{pod: db-0, text: "ERROR write /data/wal: no space left on device", repeats: 5}]
    fires: [disk_full]
    silent: [write_refused_read_only]
