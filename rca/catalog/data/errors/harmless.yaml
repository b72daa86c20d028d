# Errors that cost the users of their writer nothing. They never count as a symptom or a cause.
error_kinds:
  - id: telemetry_lost
    title: Telemetry is not delivered
    locus: nowhere
    patterns:
      - '(?i)\b(export|send|push|flush|report|upload|emit)\w* (\S+ ){0,3}(spans?|traces|metrics|telemetry|usage (data|report|stat\w*)|statsd?)\b|\b(spans?|traces?|metrics|telemetry|statsd)\b.{0,12}(export|push|flush|upload)|\bstatsd\b|dropping (spans|traces|metrics)|otlp|otel-?coll|opentelemetry|/v1/traces|zipkin|jaeger|datadog|\bsentry|update check|check\w* for updates'

  - id: client_left
    title: A client went away
    locus: nowhere
    patterns:
      - '(?i)Aborted connection \d+|TLS handshake error from \S+ (EOF|read tcp)|could not receive data from client|incomplete startup packet|client (\S+ )?(prematurely )?(closed|disconnected)|Socket error on client|context canceled$|ClientAbortException|client unexpectedly closed|Connection closed during SSL handshake|favicon\.ico|robots\.txt'

  # A resolver tries each search domain in turn, so most of a DNS server's answers are NXDOMAIN.
  - id: query_answered
    title: A DNS server logs a query that it answered
    locus: nowhere
    patterns:
      - ' IN \S+ (udp|tcp) \d+ \w+ \d+" (NXDOMAIN|NOERROR) '

  - id: defaults_used
    title: The program carries on with its defaults
    locus: nowhere
    patterns:
      - '(?i)(using|falling back to|fallback to) (the )?defaults?\b'

  - id: advisory
    title: Advice, or a routine retry
    locus: nowhere
    generic: true
    patterns:
      - '(?i)deprecat|the object has been modified; please apply|too old resource version|watch (of \S+ )?(ended|closed)|Nameserver limits|overcommit|No files matching import glob|client-side throttling|\b(0|no|zero|without) (errors?|failures?|failed)\b|\b(errors?|failures?|failed)[=:] ?(0|<nil>|null|none|false)\b'
