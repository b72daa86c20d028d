# Drives, their filesystems, and the DirectPV objects that stand for them.
signals:
  - id: disk_latency_high
    title: Disk I/O is slow
    healthy: Disk latency is normal
    category: storage
    entity: drive
    severity: HIGH
    unit: s
    # A nearly idle disk shows several times its usual latency from a handful of writes.
    metrics:
      - {metric: node_disk_write_time_seconds_total, per: node_disk_writes_completed_total, rate: true, min_per: 1}
      - {metric: node_disk_read_time_seconds_total, per: node_disk_reads_completed_total, rate: true, min_per: 1}
      - {metric: disk_latency_seconds}  # a chart exported from Grafana
    # A disk that was always slower than its peers may just be a slower kind of disk.
    test: {rises: 5, floor: 0.015, over_peers: 3, chronic: false}
  - id: disk_latency_risen
    title: Disk writes take far longer than before
    healthy: Disk writes take as long as before
    category: storage
    entity: drive
    unit: s
    # When all the disks slow down together, as on a shared array, none stands out from its peers.
    metrics:
      - {metric: node_disk_write_time_seconds_total, per: node_disk_writes_completed_total, rate: true, min_per: 5}
    test: {rises: 20, floor: 0.2, chronic: false}
  - id: drive_latency_high
    title: MinIO's calls to a drive are slow
    healthy: MinIO's drive latency is normal
    category: storage
    entity: drive
    severity: HIGH
    lag: 65
    unit: s
    metrics:
      - {metric: minio_system_drive_api_latency_micros, scale: 1.0e-6, exclude: &remote {api: 'storage\.(CreateFile|ReadFileStream|WalkDir|NSScanner)'}}
      - {metric: minio_node_drive_latency_us, scale: 1.0e-6, exclude: *remote}
    test: {above: 1, rises: 4, floor: 0.025, over_peers: 4}
  - id: disk_busy
    title: A disk is busy
    healthy: Disk load is normal
    category: storage
    entity: drive
    severity: LOW
    unit: ratio
    metrics: [{metric: node_disk_io_time_seconds_total, rate: true}]
    test: {rises: 3, floor: 0.3}
  - id: disk_stalled
    title: A disk is busy but completes no writes
    healthy: Writes complete
    category: storage
    entity: drive
    severity: HIGH
    # Seconds of busy time for each write. With no writes that is no true figure, so it has no unit
    # and sentences leave it out.
    metrics:
      - {metric: node_disk_io_time_seconds_total, per: node_disk_writes_completed_total, rate: true, per_floor: 0.02}
    test: {above: 40, chronic: false}
  # Read by the check for stalled disks; alone, it is never abnormal.
  - id: disk_reads
    title: Reads that a disk completes
    category: storage
    entity: drive
    severity: LOW
    metrics: [{metric: node_disk_reads_completed_total, rate: true}]
  - id: disk_queue_long
    title: I/O is queueing at a disk
    healthy: I/O is not queueing
    category: storage
    entity: drive
    severity: LOW
    unit: waiting
    metrics:
      - {metric: node_disk_io_now}
      - {metric: minio_system_drive_waiting_io}
      - {metric: minio_node_drive_io_waiting}
    test: {rises: 4, floor: 6}
  - id: drive_timed_out
    title: MinIO took a drive offline for not answering
    category: storage
    entity: drive
    severity: HIGH
    lag: 60
    logs: ['taking (drive|disk) (?P<drive>/\S+) offline: unable to write\+read']
    cleared_by: [&back 'bringing (drive|disk) (?P<drive>/\S+) online']
    lasts: 86400
  - id: drive_timeouts
    title: MinIO counts timeouts on a drive
    healthy: MinIO counts no new timeouts
    category: storage
    entity: drive
    lag: 65
    unit: timeouts
    metrics:
      - {metric: minio_system_drive_timeout_errors_total}
      - {metric: minio_node_drive_errors_timeout, match: {drive: '.+'}}
    test: {increases: 1}
  - id: drive_io_errors
    title: A drive returns I/O errors
    category: storage
    entity: drive
    severity: HIGH
    logs:
      - 'taking (drive|disk) (?P<drive>/\S+) offline: unable to (write|read): '
      # Not an empty optical, floppy or network device (sr0, fd0, nbd0), which fails whenever it is probed.
      - &block_error '(I/O|medium|timeout) error, dev (?P<device>(sd|vd|xvd|hd|nvme|dm-|md|mmcblk|loop|rbd|pmem)[\w-]*), sector'
      - '\b(readdirent|open|read|write|l?stat|mkdir|rename|f?sync) (?P<drive>(/[^\s:/.][^\s:/]*)+)[^\s:]*: input/output error'
    cleared_by: [*back]
    lasts: 3600
  # A program's "input/output error" may come from the filesystem. The block layer's does not.
  - id: block_errors
    title: The kernel reports that requests to a device fail
    category: hardware
    entity: drive
    severity: HIGH
    logs: [*block_error]
    lasts: 3600
  - id: nvme_timeouts
    title: The kernel reports NVMe timeouts or a controller reset
    category: hardware
    entity: node
    severity: HIGH
    logs:
      - '(?P<controller>nvme\d+): .*(QID \d+ timeout, (aborting|reset controller|disable controller)|controller is down; will reset|Device not ready; aborting|Removing after probe failure)'
    lasts: 3600
  - id: controller_errors
    title: The kernel reports faults of a storage controller
    category: hardware
    entity: node
    severity: HIGH
    logs:
      # A network card or a GPU has bus errors too.
      - '(nvme|megaraid_sas|mpt\dsas|smartpqi|hpsa|aacraid|ahci) \S+ (AER: )?PCIe Bus Error: severity=Uncorrect'
      # These drivers also print "Online Controller Reset", "message unit reset" and "diag reset" at boot.
      - '(megaraid_sas|mpt\dsas|smartpqi|hpsa|aacraid).*([Rr]esetting|[Rr]eset (successful|failed|adapter|request)|([Hh]ost|[Aa]dapter|[Cc]ontroller|bus) reset|fault_state|FW in FAULT|lockup)'
    lasts: 3600
  - id: smart_failing
    title: SMART reports a failing drive
    healthy: SMART raises no warning
    category: hardware
    entity: drive
    severity: HIGH
    lag: 60
    on_demand: true
    how: smartctl --all /dev/{device}
    metrics: [{metric: smartctl_device_critical_warning}]
    test: {above: 1}
    logs:
      - 'overall-health self-assessment test result: FAILED|[Cc]ritical[ _][Ww]arning\s*:\s*(0x0?[1-9a-f]|[1-9])|SMART Health Status: (FAIL|HARDWARE)'
    lasts: 86400
  - id: smart_status_failed
    title: A drive fails its SMART self-assessment
    healthy: The SMART self-assessment passes
    category: hardware
    entity: drive
    severity: HIGH
    lag: 60
    metrics: [{metric: smartctl_device_smart_status}]
    test: {below: 0}
  - id: smart_status_critical
    title: AIStor rates a drive's SMART status as critical
    healthy: AIStor finds nothing critical in the SMART data
    category: hardware
    entity: drive
    severity: HIGH
    lag: 60
    # 0 is unknown, 1 healthy, 2 a warning and 3 critical.
    metrics: [{metric: minio_system_drive_smart_status}]
    test: {above: 3}
  - id: smart_status_warning
    title: AIStor's SMART status of a drive has turned to a warning
    healthy: AIStor has no new SMART warning
    category: hardware
    entity: drive
    severity: LOW
    lag: 60
    metrics: [{metric: minio_system_drive_smart_status}]
    test: {above: 2, ceiling: 3, chronic: false}
  - id: media_errors
    title: A drive counts media errors
    healthy: There are no new media errors
    category: hardware
    entity: drive
    lag: 60
    unit: errors
    metrics:
      - {metric: smartctl_device_media_errors}
      - {metric: smartctl_device_attribute, match: {attribute_name: 'Current_Pending_Sector|Offline_Uncorrectable', attribute_value_type: raw}}
      - {metric: minio_system_drive_smart_media_errors}
      - {metric: minio_system_drive_smart_pending_sectors}
      - {metric: minio_system_drive_smart_offline_uncorrectable}
    test: {increases: 1}
    logs: ['critical medium error, dev (?P<device>[\w-]+)', '(Media and Data Integrity Errors|media_errors)\s*:\s*[1-9]']
    lasts: 86400
  - id: drive_worn
    title: A drive has used up its rated endurance
    healthy: Wear is within the rating
    category: hardware
    entity: drive
    unit: ratio
    metrics:
      - {metric: smartctl_device_percentage_used, scale: 0.01}
      - {metric: minio_system_drive_smart_percentage_used, scale: 0.01}
    test: {above: 1}
    logs: ['(Percentage Used|percentage_used)\s*:\s*[12]\d\d ?%']
    lasts: 86400
  - id: filesystem_full
    title: A filesystem has almost no free space
    healthy: There is free space
    category: storage
    entity: drive
    severity: HIGH
    unit: ratio free
    metrics:
      - metric: node_filesystem_avail_bytes
        per: node_filesystem_size_bytes
        combine: min
        exclude: &not_a_drive
          fstype: tmpfs|ramfs|squashfs|overlay|iso9660|erofs|nsfs|fuse\..*
          mountpoint: /run(/.*)?|/snap/.*|/var/lib/(kubelet|containerd|docker)/.+
      - {metric: minio_system_drive_free_bytes, per: minio_system_drive_total_bytes}
      - {metric: minio_node_drive_free_bytes, per: minio_node_drive_total_bytes, match: {drive: '.+'}}
    test: {below: 0.01}
  - id: free_space_gone
    title: A filesystem's free space has all but gone
    category: storage
    entity: drive
    severity: LOW
    unit: bytes
    metrics: [{metric: node_filesystem_avail_bytes, combine: min, exclude: *not_a_drive}]
    test: {falls: 0.001, floor: 1.0e+8}
  - id: drive_access_denied
    title: MinIO is not permitted to use a drive
    category: storage
    entity: drive
    severity: HIGH
    logs:
      # The drive's path ends where MinIO's own folder, .minio.sys, begins.
      - '(https?://(?P<host>[^/\s]+))?(?P<drive>(/[^\s:`'',)/.][^\s:`'',)/]*)+)\S* .*(drive|disk|file) access denied'
    cleared_by: ['All MinIO sub-systems initialized successfully']
  - id: inodes_exhausted
    title: A filesystem has almost no free inodes
    healthy: There are free inodes
    category: storage
    entity: drive
    severity: HIGH
    unit: ratio free
    metrics:
      - {metric: node_filesystem_files_free, per: node_filesystem_files, combine: min, exclude: *not_a_drive}
      - {metric: minio_system_drive_free_inodes, per: minio_system_drive_total_inodes}
    test: {below: 0.01}
  - id: drive_full_logged
    title: MinIO cannot write to a full drive
    category: storage
    entity: drive
    severity: HIGH
    logs:
      - '(drive|disk):(?P<drive>/[^\s,]+),.*(drive|disk) path full'
      - 'https?://(?P<host>[^/\s]+)(?P<drive>/[^\s:,)]+).*(drive|disk) path full'
  - id: storage_full_logged
    title: MinIO reports that storage is full
    category: storage
    entity: cluster
    logs: ['(drive|disk) path full|Storage reached its minimum free (drive|disk) threshold']
  - id: filesystem_vanished
    title: A filesystem is no longer mounted
    healthy: The filesystem is mounted
    category: storage
    entity: drive
    severity: HIGH
    metrics: [{metric: node_filesystem_size_bytes, exclude: *not_a_drive}]
    test: {vanishes: true}
  - id: drive_unreported
    title: MinIO has stopped reporting a drive
    healthy: MinIO reports the drive
    category: storage
    entity: drive
    severity: HIGH
    lag: 65
    metrics:
      - {metric: minio_system_drive_health, match: {drive: '.+'}}
      - {metric: minio_node_drive_total_bytes, match: {drive: '.+'}}
    test: {vanishes: true, below: 0}
  - id: drive_on_root
    title: A drive's path is an empty folder on the root filesystem
    category: storage
    entity: drive
    severity: HIGH
    logs: ['(https?://(?P<host>[^/\s]+))?(?P<drive>/[^\s:`'']+)\S* (.*(drive|disk) )?is (part of|a) root (drive|disk)']
    lasts: 3600
  - id: filesystem_shut_down
    title: The kernel has shut a filesystem down or found it corrupt
    category: storage
    entity: drive
    severity: HIGH
    logs:
      - 'XFS \((?P<device>[\w-]+)\): .*(Shutting down filesystem|Filesystem has been shut down|Unmount and run xfs_repair)'
      - 'EXT4-fs \((?P<device>[\w-]+)\): Remounting filesystem read-only'
    cleared_by: ['XFS \((?P<device>[\w-]+)\): Ending (clean mount|recovery)']
    events: [{reason: XfsHasShutdown, message: '(XFS \((?P<device>[\w-]+)\))?'}]
    lasts: 86400
  - id: filesystem_unwritable
    title: A filesystem has turned read-only or unreadable
    healthy: The filesystem is writable
    category: storage
    entity: drive
    severity: HIGH
    metrics:
      - {metric: node_filesystem_readonly, exclude: *not_a_drive}
      - {metric: node_filesystem_device_error, exclude: *not_a_drive}
    test: {above: 1, chronic: false}
  # The MinIO Operator scrapes the tenant's Service, which stands for no one server or drive.
  - id: minio_service_unscraped
    title: MinIO's Service gives no metrics, which a bad token or certificate can cause as well
    healthy: MinIO's Service answers scrapes
    category: availability
    entity: workload
    test: {below: 0}
  - id: task_hung
    title: The kernel reports tasks blocked on I/O
    category: os
    entity: node
    logs: ['INFO: task \S+ blocked for more than \d+ seconds']
    events: [{reason: TaskHung}]

groups:
  smart_alarm: smart_failing | smart_status_failed | smart_status_critical
  drive_out_of_service: drive_unreported | drive_timeouts | drive_timed_out
  drive_struggling: disk_latency_high | disk_latency_risen | drive_latency_high | disk_busy | disk_queue_long | task_hung @host
  storage_pod_trouble: '* @parts'

failure_modes:
  - id: slow_drive
    title: Slow drive
    layer: hardware
    entity: drive
    product: AIStor
    statement: Drive {entity} is slow; its I/O takes many times longer than is usual.
    requires:
      - disk_latency_high | drive_latency_high
    supports:
      - disk_busy
      - disk_queue_long
      - drive_io_errors
      - smart_failing
      - s3_latency_high @any | s3_requests_piling_up @any
    contradicts:
      - disk_stalled | drive_timed_out
    explains: [$s3_slow, $s3_failing, $drive_struggling, drive_timeouts, cpu_high @host, latency_high @any, call_failed @any, etcd_disk_slow @any]
    rivals: [hung_drive, drive_full, storage_controller_fault, packet_loss, minio_overload]
    chain:
      - {layer: storage, text: "MinIO's operations on that drive take longer.", shown_by: drive_latency_high}
      - {layer: application, text: "A write waits for every drive of its erasure set, so requests queue on every server.", shown_by: s3_requests_piling_up @any}
      - {layer: service, text: "S3 requests are slow or time out.", shown_by: s3_latency_high @any | s3_requests_abandoned @any | $s3_failing}
    actions:
      - &smart {type: verification, text: "On {node}, read the drive's SMART data and error log.", command: "smartctl --all /dev/{device}"}
      - {type: verification, text: "On {node}, compare it with the other drives, and look for another process that loads it.", command: "iostat -xz 5 3"}
      - {type: mitigation, text: "If its erasure set has a drive to spare, take the drive out of service: MinIO is faster without it than waiting for it. Then replace it.", command: "kubectl directpv suspend drives {drive_id} --dangerous"}
      - {type: prevention, text: "Alert when one drive's latency is several times the median of its peers; MinIO's own health check only notices a stall of 30 s."}
    meaning: >-
      One drive answers far more slowly than the others, yet within MinIO's 30 s deadline, so it stays
      online, logs nothing and counts no error. Worn flash, a failing disk, a bad cable or another process
      on the drive can each cause it.
    impact: Every write to its erasure set waits for it, so PUT latency rises on all servers. Reads suffer less.

  - id: hung_drive
    title: Hung drive
    layer: hardware
    entity: drive
    product: AIStor
    statement: Drive {entity} is hung; writes to it do not complete.
    requires:
      - disk_stalled | drive_timed_out
      - disk_queue_long | drive_timed_out | drive_timeouts
    supports: [drive_unreported, drive_timeouts, task_hung @host, nvme_timeouts @host, smart_failing]
    explains: [$storage_fallout, $drive_struggling, $drive_out_of_service, cpu_high @host]
    rivals: [slow_drive, drive_full, drive_missing, network_partition]
    takes_offline: true
    chain:
      - {layer: os, text: "Operations queue at the device.", shown_by: disk_queue_long | task_hung @host}
      - {layer: service, text: "Requests stall on every server while MinIO waits for it.", shown_by: s3_requests_piling_up @any | s3_latency_high @any | s3_requests_abandoned @any}
      - {layer: storage, text: "MinIO gives up on the drive and takes it offline.", shown_by: $drive_out_of_service | own_drives_offline @host}
    actions:
      - &kernel {type: verification, text: "On {node}, read what the kernel says about the device.", command: "journalctl -k --since '-1h' | grep -E -e {device} -e 'blocked for more'"}
      - *smart
      - &devices {type: verification, text: "On {node}, see which devices are there and where each is mounted.", command: "lsblk --fs"}
      - &replace {type: mitigation, text: "Replace the drive. MinIO heals the new one by itself."}
      - {type: prevention, text: "Alert on a disk that is fully busy with no completed writes, and keep drive firmware current."}
    meaning: >-
      The device is busy all the time and no write completes, so its latency reads as nothing at all, not as
      high. MinIO still calls it healthy for up to a minute, then logs "taking drive offline: unable to write+read".
    impact: Requests to its erasure set stall on every server until it is taken offline. The set then has one drive fewer.

  - id: drive_full
    title: Full drive
    layer: storage
    entity: drive
    product: AIStor
    statement: Drive {entity} is full.
    requires:
      - filesystem_full | drive_full_logged | free_space_gone
    supports: [storage_full_logged @any, heal_errors @any, normal inodes_exhausted]
    contradicts: [normal filesystem_full]
    # Running out of inodes gives the same line in the log.
    confirmed_by: filesystem_full | free_space_gone
    explains: [$storage_fallout, $storage_pod_trouble]
    rivals: [drive_inodes_exhausted, hung_drive, drive_missing]
    takes_offline: true
    chain:
      - {layer: storage, text: "MinIO cannot write its shards there.", shown_by: drive_full_logged | storage_full_logged @any}
      - {layer: storage, text: "New objects lack that shard, and healing them fails.", shown_by: heal_errors @any}
      - {layer: service, text: "Writes fail.", shown_by: $s3_failing}
    actions:
      - {type: verification, text: "On {node}, see what takes the space: drives of one set fill evenly, so one full drive holds something else.", command: "du -xh --max-depth=2 {mount} | sort -h | tail"}
      - {type: verification, text: "On {node}, see how full each filesystem is.", command: "df -h"}
      - {type: mitigation, text: "Remove files that are not MinIO's, or expire old versions through MinIO. Never delete its shards by hand."}
      - {type: prevention, text: "Alert at 80% use, and give MinIO its drives to itself."}
    meaning: >-
      The filesystem is over 99% full, MinIO's limit. The drive stays online and counts no errors, and its
      server logs "drive path full".
    impact: >-
      Writes still succeed while the other drives make a quorum, but with less redundancy. Once too many are
      full, clients get 507 XMinioStorageFull.

  - id: drive_inodes_exhausted
    title: No free inodes
    layer: storage
    entity: drive
    product: AIStor
    statement: Drive {entity} has run out of inodes.
    requires: [inodes_exhausted]
    supports: [drive_full_logged | storage_full_logged @any, normal filesystem_full]
    contradicts: [filesystem_full | free_space_gone]
    explains: [$storage_fallout, $storage_pod_trouble]
    rivals: [drive_full]
    takes_offline: true
    chain:
      - {layer: storage, text: "No file can be created there, which is reported as a full drive.", shown_by: drive_full_logged | storage_full_logged @any}
      - {layer: service, text: "Writes fail.", shown_by: $s3_failing}
    actions:
      - {type: verification, text: "On {node}, confirm the inode count.", command: "df -i"}
      - {type: mitigation, text: "On {node}, delete small files that are not needed, or on XFS let inodes take more of the space.", command: "xfs_growfs -m 50 {mount}"}
      - {type: prevention, text: "Alert on free inodes as well as free bytes, and expire small objects and old versions."}
    meaning: Very many small files have used every inode. The error text is that of a full disk, "no space left on device".
    impact: Nothing new can be written to the drive.

  - id: drive_missing
    title: Missing drive
    layer: os
    entity: drive
    product: AIStor
    statement: Drive {entity} is missing; its filesystem is not mounted, so its path is only a folder on the root disk.
    requires:
      - filesystem_vanished | drive_on_root
    supports: [drive_unreported, own_drives_offline @host | drives_offline @any, nvme_timeouts @host]
    contradicts:
      - normal filesystem_vanished
      - disk_stalled | drive_timed_out | drive_timeouts | filesystem_shut_down
    explains: [$storage_fallout, directpv_drive_lost, $storage_pod_trouble]
    rivals: [hung_drive, drive_full, minio_process_down]
    takes_offline: true
    chain:
      - {layer: storage, text: "MinIO no longer finds the drive and counts it offline.", shown_by: drive_unreported | $drives_counted_offline}
      - {layer: service, text: "Requests fail.", shown_by: $s3_failing}
    actions:
      - *devices
      - *kernel
      - {type: mitigation, text: "On {node}, mount it again if the device is there; if not, reseat or replace it. MinIO then heals it.", command: "mount {mount}"}
      - {type: prevention, text: "Mount drives by UUID or label, and alert on MinIO's count of offline drives."}
    meaning: >-
      The drive's filesystem is gone from the host. MinIO logs nothing; the drive's series simply end, and up
      to a minute later it counts one drive offline.
    impact: Its erasure set has one drive fewer. Clients notice nothing while the set keeps its quorum.

  - id: drive_unavailable
    title: Drive out of use
    layer: storage
    entity: drive
    product: AIStor
    at_most: MEDIUM
    statement: MinIO has lost the use of drive {entity}; the data does not show why.
    requires: [drive_unreported]
    supports: [own_drives_offline @host | drives_offline @any]
    contradicts:
      - filesystem_vanished | drive_on_root | drive_access_denied | directpv_drive_lost | directpv_drive_error
      - disk_stalled | drive_timed_out | drive_timeouts | filesystem_shut_down | drive_io_errors
    explains: [$storage_fallout, $storage_pod_trouble]
    rivals: [drive_missing, hung_drive, drive_permissions, minio_process_down]
    takes_offline: true
    chain:
      - {layer: service, text: "Requests fail.", shown_by: $s3_failing}
    actions:
      - *devices
      - *kernel
      - {type: mitigation, text: "Mount it, repair its filesystem or correct its owner, as those checks show. MinIO then heals it."}
    meaning: MinIO's series for the drive have ended or read offline. An unmounted drive, a dead filesystem and wrong permissions all look so.
    impact: Its erasure set has one drive fewer.

  - id: drive_offline
    title: Drive offline
    layer: storage
    entity: node
    product: AIStor
    at_most: MEDIUM
    statement: MinIO counts a drive on {name} offline; the data does not show which, or why.
    requires: [own_drives_offline]
    supports: [drives_offline @any]
    explains: [$storage_fallout]
    actions:
      - {type: verification, text: "On {name}, see which drive is absent or not mounted.", command: "lsblk --fs"}
      - {type: mitigation, text: "Mount or replace that drive; MinIO then heals it."}
    meaning: The server reports fewer drives online than it has, and the drive went before the data begins.
    impact: Its erasure set has one drive fewer.

  - id: drive_media_failure
    title: Failing drive
    layer: hardware
    entity: drive
    product: AIStor
    statement: Drive {entity} is failing; the device itself reports errors.
    requires:
      - media_errors | $smart_alarm | block_errors
    supports: [drive_worn, drive_io_errors, nvme_timeouts @host, disk_latency_high | drive_latency_high]
    explains:
      - $storage_fallout | $drive_struggling | $drive_out_of_service | $storage_pod_trouble
      - drive_io_errors | disk_stalled | filesystem_shut_down | filesystem_unwritable | directpv_drive_error | cpu_high @host
    rivals: [storage_controller_fault]
    chain:
      - {layer: os, text: "Its I/O is slow or fails.", shown_by: disk_latency_high | drive_latency_high | filesystem_shut_down}
      - {layer: storage, text: "MinIO takes it out of service.", shown_by: $drive_out_of_service | own_drives_offline @host}
      - {layer: service, text: "S3 requests wait for it or fail.", shown_by: $s3_slow | $s3_failing}
    actions:
      - *smart
      - *devices
      - *replace
      - {type: prevention, text: "Export SMART data with smartctl_exporter, and replace a drive at its first media errors."}
    meaning: The drive cannot read or write some blocks, or its own self-assessment says that it is about to fail.
    impact: Requests that touch bad blocks are slow while the drive retries. Its erasure set is about to lose a drive.

  - id: drive_io_failing
    title: I/O errors on a drive
    layer: storage
    entity: drive
    product: AIStor
    at_most: MEDIUM
    statement: Reads or writes on drive {entity} fail with I/O errors; the data does not show whether the device or its filesystem is at fault.
    requires: [drive_io_errors]
    supports: [$drive_out_of_service]
    contradicts: [block_errors @any | media_errors | $smart_alarm | filesystem_shut_down | filesystem_unwritable]
    explains: [$storage_fallout, $drive_struggling, $drive_out_of_service, $storage_pod_trouble, directpv_drive_error]
    rivals: [drive_media_failure, filesystem_shutdown]
    chain:
      - {layer: storage, text: "MinIO takes it out of service.", shown_by: $drive_out_of_service | own_drives_offline @host}
      - {layer: service, text: "S3 requests wait for it or fail.", shown_by: $s3_slow | $s3_failing}
    actions:
      - {type: verification, text: "On {node}, see whether the kernel blames the device or the filesystem.", command: "journalctl -k --since '-1h' | grep -E 'error, dev|XFS|EXT4-fs|nvme'"}
      - *smart
      - {type: mitigation, text: "Replace the drive if the device reports errors. If only the filesystem does, unmount and repair it."}
      - {type: prevention, text: "Ship the kernel log, which tells the two apart."}
    meaning: A failing device and a filesystem that has shut down both answer a program with "input/output error".
    impact: Its erasure set has one drive fewer, or soon will.

  - id: nvme_unresponsive
    title: NVMe drive not responding
    layer: hardware
    entity: node
    product: AIStor
    statement: An NVMe drive on {name} ({controller}) stops responding to the kernel's commands.
    requires: [nvme_timeouts]
    supports: [task_hung, own_drives_offline, drive_io_errors @parts]
    explains: [$storage_fallout, drive_io_errors @parts | block_errors @parts | filesystem_shut_down @parts, cpu_high]
    chain:
      - {layer: os, text: "I/O to it waits out the timeout, or fails.", shown_by: task_hung | drive_io_errors @parts}
      - {layer: service, text: "S3 requests wait for it or fail.", shown_by: $s3_slow | $s3_failing}
    actions:
      - {type: verification, text: "On {name}, read the drive's error log.", command: "nvme error-log /dev/{controller}"}
      - {type: mitigation, text: "Update its firmware, and turn off deep power states (nvme_core.default_ps_max_latency_us=0). If it goes on, replace it."}
      - {type: prevention, text: "Ship the kernel log, and alert on NVMe timeouts."}
    meaning: The kernel waits 30 s for each command, then aborts it and resets the controller. Firmware, power saving and a failing drive all cause it.
    impact: Requests to its erasure set stall for the length of each timeout, and the drive may drop off the bus.

  - id: drive_permissions
    title: Drive not writable by MinIO
    layer: configuration
    entity: drive
    product: AIStor
    statement: MinIO has no permission to use drive {entity}; access to its files is denied.
    requires: [drive_access_denied]
    supports: [$drives_counted_offline]
    contradicts: [filesystem_shut_down | filesystem_unwritable | filesystem_vanished]
    explains: [$storage_fallout, drive_unreported]
    actions:
      - {type: verification, text: "On {node}, compare the owner with the user that MinIO runs as.", command: "ls -lan {mount}"}
      - *devices
      - {type: mitigation, text: "Give the drive's files to that user, or run MinIO as their owner again."}
      - {type: prevention, text: "Pin runAsUser, and never start MinIO as root on drives that another user will take over."}
    meaning: MinIO logs "file access denied" or "drive access denied", usually after a change of user or a restore as root.
    impact: The drive counts as offline. If all of them do, the server does not start.

  - id: drive_worn_out
    title: Worn-out drive
    layer: hardware
    entity: drive
    product: AIStor
    statement: Drive {entity} is worn out; it is past its rated endurance, and is slow or failing.
    requires:
      - drive_worn
      - disk_latency_high | drive_latency_high | $smart_alarm | media_errors | filesystem_unwritable
    explains: [$storage_fallout, $drive_struggling, $drive_out_of_service, drive_io_errors | block_errors]
    chain:
      - {layer: service, text: "S3 requests wait for it.", shown_by: $s3_slow}
    actions:
      - *smart
      - *devices
      - *replace
      - {type: prevention, text: "Drives of one set wear at the same rate: check the others, and stagger their replacement."}
    meaning: Flash that has been written past its rating slows down as spare blocks run out, and may turn read-only.
    impact: Writes to its erasure set slow down, and its peers are likely to follow.

  - id: storage_controller_fault
    title: Storage controller fault
    layer: hardware
    entity: node
    product: AIStor
    statement: Storage on {name} is in trouble beyond any one drive, which points to what its drives share, such as a controller, backplane or cable.
    requires:
      - >-
        2+ disk_latency_high @parts | 2+ drive_latency_high @parts | 2+ disk_stalled @parts
        | 2+ drive_timed_out @parts | 2+ drive_io_errors @parts | 2+ filesystem_vanished @parts | controller_errors
    supports: [nvme_timeouts, task_hung, own_drives_offline]
    contradicts: [peers_lost | peer_unreachable | tcp_loss_partial | host_unscraped | node_rebooted]
    # Load, a reboot or a hypervisor also upsets several drives at once.
    confirmed_by: controller_errors | 2+ block_errors @parts
    explains: [$storage_fallout, '* @parts', cpu_high]
    chain:
      - {layer: storage, text: "MinIO takes those drives offline.", shown_by: own_drives_offline | drive_timed_out @parts | drive_unreported @parts}
      - {layer: service, text: "S3 requests wait for them or fail.", shown_by: $s3_slow | $s3_failing}
    actions:
      - {type: verification, text: "On {name}, look for controller resets and bus errors.", command: "journalctl -k --since '-1h' | grep -iE 'pcie|reset|megaraid|mpt3sas|nvme'"}
      - {type: mitigation, text: "If every erasure set can spare this node, take it out of service and repair the controller. Do not replace the drives yet.", command: "kubectl cordon {name}"}
      - {type: prevention, text: "Keep controller firmware current, and spread each erasure set over hosts."}
    meaning: Drives rarely fail at the same moment. When several on one host do, the part that they share is at fault.
    impact: Each erasure set with drives on that host slows down or loses them together.

  - id: filesystem_shutdown
    title: Filesystem shut down
    layer: os
    entity: drive
    product: AIStor
    statement: The filesystem on drive {entity} has stopped working; it is shut down, corrupt or read-only.
    requires:
      - filesystem_shut_down | filesystem_unwritable
    supports: [drive_io_errors, $drive_out_of_service]
    explains: [$storage_fallout, $storage_pod_trouble, directpv_drive_error]
    takes_offline: true
    chain:
      - {layer: storage, text: "Every operation on it fails, and MinIO takes it offline.", shown_by: drive_io_errors | $drive_out_of_service | own_drives_offline @host}
    actions:
      - *kernel
      - *devices
      - {type: mitigation, text: "On {node}, unmount it and check it without writing; repair it only if SMART shows a sound drive.", command: "xfs_repair -n /dev/{device}"}
      - {type: prevention, text: "Ship the kernel log, and alert on filesystem shutdowns."}
    meaning: XFS shuts down, and ext4 turns read-only, when it finds corruption or cannot write its journal.
    impact: The drive is unusable until it is repaired and mounted again.
