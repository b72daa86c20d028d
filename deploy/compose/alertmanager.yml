route:
  receiver: rca
  group_by: [alertname, namespace]
  group_wait: 10s
  group_interval: 1m

receivers:
  - name: rca
    webhook_configs:
      - url: http://server:8080/alerts
        send_resolved: true
        http_config:
          authorization:
            credentials_file: /run/secrets/rca_token
