image:
  repository: rca-agent # build the Dockerfile and push it to your own registry
  tag: "" # default: the chart's appVersion
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One pod that needs no Temporal cluster: the server runs the embedded one, and a worker. Use an
# image built with `--target trial`. `config.temporal.address` and `worker.replicas` are not used.
trial: false

# The settings file, as YAML. No secrets here: they go in the Secrets named below.
config:
  temporal:
    address: temporal-frontend.temporal:7233
  # sources:
  #   prometheus: {url: "http://prometheus-operated.monitoring:9090"}
  #   opensearch: {url: "https://logs.example.com:9200", index: "fluent-bit-*"}
  # knowledge:
  #   opensearch: {url: "https://logs.example.com:9200"}
  # server:
  #   public_url: https://rca.example.com

# In both the workers and the server: a CA, client certificates, an embedding model.
extraVolumes: []
extraVolumeMounts: []

rbac:
  create: true # the read-only role of the workers and the server

worker:
  replicas: 2
  # A Secret of variables, such as OPENAI_API_KEY or RCA_SOURCES__OPENSEARCH__PASSWORD.
  existingSecret: ""
  resources:
    requests: {cpu: 250m, memory: 768Mi}
    limits: {memory: 3Gi}
  nodeSelector: {}
  tolerations: []

server:
  # Turn this off to run the server outside the cluster, where an outage cannot take it too.
  enabled: true
  # A Secret with RCA_SERVER__TOKEN, and any of RCA_SERVER__SLACK_URL, RCA_SERVER__WEBHOOK_URL and
  # RCA_SERVER__WEBHOOK_TOKEN. Without one, the chart makes a Secret with a random token.
  existingSecret: ""
  service:
    type: ClusterIP
    port: 8080
  storage:
    # Any volume source, such as {nfs: {server: ..., path: ...}}. Choose storage that rca-agent
    # does not diagnose. Without one, the chart makes a claim, which uninstalling leaves in place.
    volume: {}
    className: ""
    size: 5Gi
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}
  nodeSelector: {}
  tolerations: []
