# The numbers that steer a verdict. To change one, repeat its `id` and `value` in a site's catalog.
thresholds:
  - id: clock_error
    value: 30
    unit: seconds
    rule: Two times from different machines may be this far apart and still be the same moment.
  - id: recent
    value: 3600
    unit: seconds
    rule: A change, or an item that a person gave, may bear on the incident for this long.
  - id: long_apart
    value: 1200
    unit: seconds
    rule: Trouble that begins this long after the incident, or ends this long before its symptoms, is not its cause.
  - id: promptly
    value: 30
    unit: seconds
    rule: A change this shortly before a fault led to it, even if the error does not speak of it.
  - id: clean_past
    value: 60
    unit: seconds
    rule: An error is new if its writer worked this long without it.
  - id: recurring_error
    value: 3
    unit: lines
    rule: An error must be logged this often to count by itself.
  - id: noticeable_error
    value: 0.05
    unit: share of lines
    rule: A new error counts by itself once it is this much of what its writer logs.
  - id: dominant_error
    value: 0.3
    unit: share of lines
    rule: An error as old as its log counts by itself once it is this much of what its writer logs.
  - id: dominant_warning
    value: 0.5
    unit: share of lines
    rule: A warning of a known kind counts by itself once it is this much of what its writer logs.
  - id: failing_share
    value: 0.05
    unit: share of requests
    rule: Requests are failing when this many in an access log get a 5xx status.
  - id: refused_share
    value: 0.2
    unit: share of requests
    rule: A 4xx status that was not usual counts as a failure once this many requests get it.
  - id: slow_factor
    value: 4
    unit: times
    rule: Requests in an access log are slow when they take this many times as long as before.
  - id: slow_floor
    value: 0.25
    unit: seconds
    rule: They must also take at least this long.
  - id: slow_always
    value: 1
    unit: seconds
    rule: Requests that have taken this long ever since their log began are not called healthy.
  - id: silence
    value: 60
    unit: seconds
    rule: A workload that logged steadily has fallen silent after this long, and five times its longest pause.
  - id: recovery_holds
    value: 20
    unit: seconds
    rule: Errors are over once the data goes on this long without them, and three times their longest pause.
  - id: still_asked_about
    value: 600
    unit: seconds
    rule: An outage that is over still counts for this long.
  - id: outage
    value: 60
    unit: seconds
    rule: Trouble briefer than this, or as old as its log, counts after its end for half as long as it lasted.
  - id: reboot_felt
    value: 180
    unit: seconds
    rule: A reboot this near to the incident's time is trouble for the pods on the node.
