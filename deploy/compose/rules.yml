groups:
  - name: rca-agent
    rules:
      - alert: TargetDown
        expr: up == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Prometheus cannot scrape {{ $labels.job }} at {{ $labels.instance }}"
      - alert: RcaRefusingAlerts
        expr: increase(rca_unavailable_total[5m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: rca-agent cannot reach Temporal, and answers 503
      - alert: RcaDeliveryFailing
        expr: increase(rca_deliveries_total{outcome="failed"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "rca-agent could not post to its {{ $labels.channel }} channel"
      - alert: RcaUnhealthy
        expr: rca_healthy == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "rca-agent has trouble with its {{ $labels.part }}; its page says what to do"
