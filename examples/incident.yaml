# A made-up incident that brings its own evidence: one host's drive has filled up.
#   rca investigate examples/incident.yaml
incident:
  id: INC-20260928-002
  timestamp: 2026-09-28T10:30:00+09:00
  severity: P2
  alert_name: MinIOHealErrors
  description: Heal errors are rising on every server. Uploads still succeed.

environment:
  cluster: prod-kr01-k8s
  storage: AIStor

target:
  namespace: storage
  service: minio

evidence:
  logs:
    - id: EV-001
      timestamp: 2026-09-28T10:26:41+09:00
      entity: kr01-aistor-dn02
      source: opensearch
      raw: "Error: drive:/data/nvme02, srcVolume: .minio.sys/tmp, dstVolume: objects - error drive path full"

  # Items with one entity and name are one series. `host:/path` names a drive.
  metrics:
    - {name: node_filesystem_avail_bytes, entity: "kr01-aistor-dn02:/data/nvme02", value: 412e9, timestamp: "2026-09-28T09:30:00+09:00"}
    - {name: node_filesystem_avail_bytes, entity: "kr01-aistor-dn02:/data/nvme02", value: 190e9, timestamp: "2026-09-28T10:00:00+09:00"}
    - {name: node_filesystem_avail_bytes, entity: "kr01-aistor-dn02:/data/nvme02", value: 204800, timestamp: "2026-09-28T10:27:00+09:00"}
    - {name: node_filesystem_avail_bytes, entity: "kr01-aistor-dn02:/data/nvme01", value: 3.1e12, timestamp: "2026-09-28T10:27:00+09:00"}
    - {name: node_filesystem_avail_bytes, entity: "kr01-aistor-dn01:/data/nvme02", value: 3.0e12, timestamp: "2026-09-28T10:27:00+09:00"}
