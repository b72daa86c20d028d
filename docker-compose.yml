# Everything on one host, outside the cluster that it watches. See docs/going-live.md.
#
#   echo "RCA_TOKEN=$(openssl rand -hex 24)" > .env
#   docker compose up --build --detach --wait
name: rca-agent

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # rotates; the default driver fills the disk

x-rca: &rca
  <<: *service
  image: rca-agent:0.1.0
  pull_policy: never # `worker` builds it
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  stop_grace_period: 30s

# Runs once at each start, and exits.
x-setup: &setup
  image: temporalio/admin-tools:1.29.1-tctl-1.18.4-cli-1.5.0
  entrypoint: [/bin/sh]
  volumes:
    - ./deploy/compose/temporal-schema.sh:/scripts/temporal-schema.sh:ro
    - ./deploy/compose/temporal-namespace.sh:/scripts/temporal-namespace.sh:ro

x-settings: &settings
  RCA_CONFIG: /etc/rca/config.toml
  RCA_TEMPORAL__ADDRESS: temporal:7233
  RCA_KNOWLEDGE__OPENSEARCH__URL: http://opensearch:9200

x-check: &check
  interval: 5s
  timeout: 5s
  retries: 30

services:
  postgres:
    <<: *service
    image: postgres:16.10-bookworm
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-temporal}
    networks: [database]
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      <<: *check
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, temporal]

  temporal-schema:
    <<: *setup
    command: [/scripts/temporal-schema.sh]
    environment:
      SQL_HOST: postgres
      SQL_PORT: "5432"
      SQL_USER: temporal
      SQL_PASSWORD: ${POSTGRES_PASSWORD:-temporal}
    networks: [database]
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    <<: *service
    image: temporalio/server:1.29.1
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${POSTGRES_PASSWORD:-temporal}
      BIND_ON_IP: 0.0.0.0
      TEMPORAL_BROADCAST_ADDRESS: 127.0.0.1
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/rca.yaml
    networks: [default, database]
    volumes: [./deploy/compose/temporal.yaml:/etc/temporal/rca.yaml:ro]
    ports: ["127.0.0.1:7233:7233"]
    depends_on:
      temporal-schema: {condition: service_completed_successfully}
    healthcheck:
      <<: *check
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  temporal-namespace:
    <<: *setup
    command: [/scripts/temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: {condition: service_healthy}

  temporal-ui:
    <<: *service
    image: temporalio/ui:2.34.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]
    depends_on:
      temporal: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]

  # The index of runbooks and past incidents. The cluster's logs stay in the site's own OpenSearch.
  opensearch:
    <<: *service
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      DISABLE_SECURITY_PLUGIN: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes: [opensearch:/usr/share/opensearch/data]
    ports: ["127.0.0.1:9200:9200"]
    healthcheck:
      <<: *check
      test: [CMD, curl, -fsS, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]

  worker:
    <<: *rca
    build: .
    command: [worker]
    environment:
      <<: *settings
      OPENAI_API_KEY:
      RCA_SOURCES__KUBERNETES__HISTORY__URL: http://server:8080 # its record of changes
      RCA_SOURCES__KUBERNETES__HISTORY__TOKEN: ${RCA_TOKEN:-}
    volumes:
      - ./deploy/compose/rca:/etc/rca:ro
      - worker:/var/lib/rca
      - cache:/var/cache/rca
    depends_on:
      temporal-namespace: {condition: service_completed_successfully}
    healthcheck:
      <<: *check
      # It serves no port: look for an open connection (01) to Temporal's port (0x1C41).
      test: [CMD, grep, -qs, ":1C41 01", /proc/net/tcp, /proc/net/tcp6]

  server:
    <<: *rca
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *settings
      RCA_TEMPORAL__UI_URL: ${RCA_TEMPORAL_UI_URL:-http://127.0.0.1:8233}
      RCA_SERVER__TOKEN: ${RCA_TOKEN:-} # without one the server says so and stops
      RCA_SERVER__PUBLIC_URL: ${RCA_PUBLIC_URL:-http://127.0.0.1:8080}
      RCA_SERVER__SLACK_URL: ${RCA_SLACK_URL:-}
      RCA_SERVER__WEBHOOK_URL: ${RCA_WEBHOOK_URL:-}
      RCA_SERVER__WEBHOOK_TOKEN: ${RCA_WEBHOOK_TOKEN:-}
    volumes:
      - ./deploy/compose/rca:/etc/rca:ro
      - results:/var/lib/rca
      - cache:/var/cache/rca
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      worker: {condition: service_started}
      temporal: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/healthz')"]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    volumes:
      - ./deploy/compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/compose/rules.yml:/etc/prometheus/rules.yml:ro
      - prometheus:/prometheus
    secrets: [rca_token]
    ports: ["127.0.0.1:9090:9090"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  alertmanager:
    <<: *service
    image: prom/alertmanager:v0.28.1
    volumes:
      - ./deploy/compose/alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro
      - alertmanager:/alertmanager
    secrets: [rca_token]
    ports: ["127.0.0.1:9093:9093"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9093/-/ready"]

secrets:
  rca_token:
    environment: RCA_TOKEN

networks:
  database:
    internal: true

volumes:
  alertmanager:
  cache:
  opensearch:
  postgres:
  prometheus:
  results:
  worker:
