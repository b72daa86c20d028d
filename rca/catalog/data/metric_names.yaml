# What a metric that no signal lists measures, going by its name. Names are compared as
# `_snake_case_`, so their case style does not matter. Of the rules that match a name, the first
# with `measures` gives its quantity and the first with `unit` its unit. A site's rules come first.
metric_names:
  - id: not_a_level
    words: '^_(up_$|scrape_|alerts_)|_(info|created)_$|(start|boot|up|_)time_?(stamp)?_s|_timestamp_|_last_activity_'
    measures: nothing
  # Other signals already say what the users of these programs feel.
  - id: infrastructure
    words: '^_(minio|node|cilium|hubble_(drop|flows|tcp|icmp|port)|container|etcd|kube|kubelet|probe|smartctl|directpv)_'
    entity: workload
    measures: other
  - id: housekeeping
    words: '^_(go|promhttp|workqueue)_|_(gc|pause|compilation|reconcile|programming|reload|startup|health|healthcheck)_'
    entity: workload
    measures: other
  - {id: settings, words: '_(limits?|quota|threshold|capacity)_(\w+_)?$|_resource_requests_|^_node_memory_\w*total_', measures: setting}

  - {id: latency, words: 'latenc|duration|_response_time|_(delay|rtt)_', entity: workload, measures: latency}
  - {id: throttling, words: throttl, entity: workload, measures: throttling}
  - {id: errors, words: 'error|fail|_faults?_|_[45]xx_', entity: workload, measures: errors}
  - {id: success, words: 'success|availability', entity: workload, measures: success}
  - {id: cpu, words: '_(milli|v)?cpu', entity: workload, measures: cpu}
  - {id: memory, words: 'memory|_(mem|rss)_', entity: workload, measures: memory}
  - {id: timer, words: '_(milli|micro|nano)?seconds_(sum|count|bucket)_$', entity: workload, measures: latency}
  - {id: sizes, words: '_(bytes|size)_', entity: workload, measures: other}
  - {id: traffic, words: 'request|_responses?_|_(calls|rps|qps|ops|throughput)_', entity: workload, measures: traffic}
  - {id: host_retransmits, words: '^_node_.*retrans', entity: node, measures: retransmits}
  - {id: host_cpu, words: '^_node(_.*)?_(cpu|load\d)', entity: node, measures: cpu}
  - {id: host_memory, words: '^_node_memory_us', entity: node, measures: memory}

  # These describe the calls that a workload makes, so they say nothing of its own speed.
  - {id: outgoing, words: '_(client|outbound|outgoing|egress|upstream)_', outgoing: true}

  # `scale` turns a value into seconds, cores or a share of one.
  - {id: percent, words: '_(percent|percentage|pct)_', unit: '%', scale: 0.01}
  - {id: ratio, words: '_(ratio|fraction)_', unit: ratio}
  - {id: millicores, words: '_(millicores?|millicpu)_|cpu.*_m_$', unit: millicores, scale: 0.001}
  - {id: cores, words: '_cores_|cpu.*_seconds_total_', unit: cores}
  - {id: nanoseconds, words: '_(nano_?seconds|nanos|ns)_', unit: ns, scale: 1.0e-9}
  - {id: microseconds, words: '_(micro_?seconds|micros|us)_', unit: µs, scale: 1.0e-6}
  - {id: milliseconds, words: '_(milli_?seconds|millis|ms)_', unit: ms, scale: 0.001}
  - {id: seconds, words: '_(seconds|secs?|s)_', unit: s}
  - {id: per_second, words: '_(rps|qps)_', unit: /s}
  - {id: bytes, words: _bytes_, unit: bytes}
  - {id: mebibytes, words: '_(mi|mib|mebibytes)_', unit: MiB}

  # Labels that give a request's outcome, and their values for a failure that is the server's fault.
  - id: grpc_status
    words: &grpc_status '^_(rpc_)?grpc_(response_)?(code|status|status_code)_$'
    failing: '(?i)2|4|8|12|13|14|15|unknown|deadline_?exceeded|resource_?exhausted|unimplemented|internal|unavailable|data_?loss'
  - id: status
    words: &status '^_(http_)?(response_)?(code|status|status_code|status_class|code_class|rcode|result|outcome|classification)_$'
    failing: '(?i)5(\d\d|xx)|(status_code_|server_)?error|fail(ed|ure)?|timeout|servfail|internal|unavailable|deadline_?exceeded'
  # Answers that blame the client. Some are normal, so only a surge of them counts as failure.
  - {id: rejected_status, words: *status, measures: rejections, failing: '(?i)4(\d\d|xx)|client_?error'}
  - id: rejected_grpc_status
    words: *grpc_status
    measures: rejections
    failing: '(?i)3|5|7|9|16|invalid_?argument|not_?found|permission_?denied|failed_?precondition|unauthenticated'

thresholds:
  - id: false_alarm_chance
    value: 0.05
    rule: A change counts if noise alone would give one as large, in any of the series looked at, less often than this.
  - id: least_delay
    value: 0.05
    unit: seconds
    rule: Requests that take less than this much longer than before are not slow.
  - id: long_request
    value: 5
    unit: seconds
    rule: Requests that have taken this long since the data began are not called healthy.
  - id: least_failing_share
    value: 0.01
    unit: ratio
    rule: A rise in the share of requests that fail counts only from this share up.
  - id: failing_share
    value: 0.1
    unit: ratio
    rule: This share of failing requests is abnormal even if it was so when the data began.
  - id: least_rejected_share
    value: 0.1
    unit: ratio
    rule: A surge of answers that blame the client, such as HTTP's 4xx, counts only from this share of requests up.
  - id: least_failures
    value: 5
    unit: requests
    rule: Fewer failed requests than this are a blip.
