# An application, a Prometheus that scrapes it, an Alertmanager, and a stand-in for Slack that logs
# what it is sent. The test fills in each `@NAME@`.
apiVersion: v1
kind: ConfigMap
metadata: {name: monitoring}
data:
  prometheus.yml: |
    global: {scrape_interval: 1s, evaluation_interval: 1s}
    rule_files: [/etc/monitoring/rules.yml]
    alerting: {alertmanagers: [{static_configs: [{targets: ["alertmanager:9093"]}]}]}
    scrape_configs:
      - job_name: ledger
        static_configs: [{targets: ["ledger:8080"], labels: {namespace: "@NAMESPACE@", deployment: ledger}}]
  rules.yml: |
    groups:
      - name: ledger
        rules:
          - alert: LedgerDown
            expr: up == 0 and max_over_time(up[10m]) == 1
            for: 10s
            labels: {severity: critical}
  alertmanager.yml: |
    route: {receiver: rca, group_wait: 0s, group_interval: 2s}
    receivers:
      - name: rca
        webhook_configs:
          - url: "@SERVER@/alerts"
            http_config: {authorization: {credentials: "@TOKEN@"}}
  slack.py: |
    from http.server import BaseHTTPRequestHandler, HTTPServer

    class Slack(BaseHTTPRequestHandler):
        def do_POST(self):
            print(self.rfile.read(int(self.headers["Content-Length"])).decode(), flush=True)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    HTTPServer(("", 8080), Slack).serve_forever()
---
apiVersion: v1
kind: Pod
metadata: {name: monitoring, labels: {app: monitoring}}
spec:
  nodeName: node-a
  terminationGracePeriodSeconds: 1
  volumes:
    - {name: config, configMap: {name: monitoring}}
    - {name: templates, hostPath: {path: /usr/share/prometheus}} # Debian's Alertmanager reads these
  containers:
    - name: prometheus
      image: "@MONITORING_IMAGE@"
      command: [prometheus, --config.file=/etc/monitoring/prometheus.yml, --rules.alert.resend-delay=2s]
      volumeMounts: &config [{name: config, mountPath: /etc/monitoring}]
    - name: alertmanager
      image: "@MONITORING_IMAGE@"
      command: [prometheus-alertmanager, --config.file=/etc/monitoring/alertmanager.yml, --cluster.listen-address=]
      volumeMounts:
        - {name: config, mountPath: /etc/monitoring}
        - {name: templates, mountPath: /usr/share/prometheus, readOnly: true}
    - name: slack
      image: "@RCA_IMAGE@"
      command: [python, /etc/monitoring/slack.py]
      volumeMounts: *config
---
apiVersion: v1
kind: Service
metadata: {name: alertmanager}
spec:
  selector: {app: monitoring}
  ports: [{name: alertmanager, port: 9093}, {name: prometheus, port: 9090}, {name: slack, port: 8080}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: ledger}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: ledger
          image: registry.lab:5000/busybox:1
          command: [sh, -c, "echo 'entries 1' >/tmp/metrics; httpd -f -p 8080 -h /tmp"]
---
apiVersion: v1
kind: Service
metadata: {name: ledger}
spec:
  selector: {app: ledger}
  ports: [{port: 8080}]
