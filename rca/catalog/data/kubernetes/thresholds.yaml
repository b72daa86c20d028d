# The numbers that steer the checks on API objects.
thresholds:
  - id: startup_grace
    value: 60
    unit: seconds
    rule: A new pod, claim or workload may be unready for this long, and five times as long while it pulls images.
  - id: still_current
    value: 900
    unit: seconds
    rule: A warning, an eviction or an OOM kill still counts for this long after it was last seen.
  - id: hasty_probe
    value: 15
    unit: seconds
    rule: A liveness probe that gives up within this long of the container's start is itself the fault.
  - id: patient_probe
    value: 120
    unit: seconds
    rule: A liveness probe that waits longer than this is never blamed for a slow start.
  - id: overdue_job
    value: 2
    unit: times
    rule: A CronJob is late, or its Job is stuck, after this many times its usual gap or length.
