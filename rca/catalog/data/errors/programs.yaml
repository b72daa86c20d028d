# Servers that clients reach by a protocol of their own, whose errors seldom give an address.
programs:
  - id: postgresql
    names: 'postgres|postgis|spilo|timescale|cockroach|pgbouncer'
    ports: [5432, 6432, 26257]
    errors: '\bpq: |psycopg|asyncpg|PSQLException|Npgsql|PG::|pgx|pg_hba|pg-protocol|pgsql|(?i:postgres)|\(SQLSTATE \w{5}\)|relation "[^"]+" does not exist'
  - id: mysql
    names: 'mysql|mariadb|percona|proxysql'
    ports: [3306]
    errors: '(?i:mysql|mariadb)|\bER_[A-Z_]{4,}|(Error|ERROR) [123]\d{3}( \(\w{5}\))?:|Error[:(] ?\(?[123]\d{3},|SQLSTATE\[\w{5}\].{0,60}\b[12]\d{3}\b|Communications link failure|Access denied for user|Lock wait timeout exceeded|\(conn=\d+\)'
  - id: mongodb
    names: 'mongo|ferretdb'
    ports: [27017]
    errors: '(?i:mongo)|NotWritablePrimary|E11000'
  - id: sql_server
    names: 'mssql|sqlserver'
    ports: [1433]
    errors: 'SqlClient|SQLServerException|Login failed for user'
  - id: cassandra
    names: 'cassandra|scylla'
    ports: [9042]
    errors: '(?i:cassandra)|gocql|NoHostAvailable'
  - id: clickhouse
    names: 'clickhouse'
    ports: [8123]
    errors: '(?i:clickhouse)|DB::Exception'
  - id: redis
    names: 'redis|valkey|keydb|dragonfly'
    ports: [6379]
    errors: '(?i:redis|jedis|valkey)|\b(NOAUTH|WRONGPASS|NOPERM|MISCONF|WRONGTYPE|NOREPLICAS|CLUSTERDOWN|MASTERDOWN|LOADING)\b|command not allowed when used memory|READONLY You|max number of clients reached'
  - id: memcached
    names: 'memcache'
    ports: [11211]
    errors: '(?i:memcache|dalli)|\bSERVER_ERROR\b'
  - id: rabbitmq
    names: 'rabbit|lavinmq'
    ports: [5672, 5671]
    errors: '(?i:amqp|rabbit)|\bpika\b|Bunny|kombu|ACCESS[_-]REFUSED|PRECONDITION[_-]FAILED|NOT_FOUND - no|CONNECTION_FORCED|NOT_ALLOWED - '
  - id: kafka
    names: 'kafka|redpanda'
    ports: [9092, 9093]
    errors: '(?i:kafka)|sarama|UNKNOWN_TOPIC|LEADER_NOT_AVAILABLE|NOT_ENOUGH_REPLICAS|NoBrokersAvailable|Broker: '
  - id: nats
    names: '\bnats'
    ports: [4222]
    errors: '(?i:\bnats|jetstream)|(Authorization|Permissions) Violation'
  - id: mqtt
    names: 'mosquitto|emqx|vernemq|hivemq|mqtt'
    ports: [1883, 8883]
    errors: '(?i:mqtt|paho|connack)|Connection [Rr]efused: ([Nn]ot authori[sz]ed|[Bb]ad user)'
  - id: beanstalkd
    names: 'beanstalk'
    ports: [11300]
    errors: '(?i:beanstalk)|JOB_TOO_BIG'
  - id: etcd
    names: 'etcd'
    ports: [2379]
    errors: '(?i:etcd)|mvcc: '
  - id: opensearch
    names: 'opensearch|elasticsearch'
    ports: [9200]
    errors: '(?i:opensearch|elasticsearch)|(cluster_block|index_not_found|mapper_parsing|circuit_breaking|search_phase_execution)_exception'
  - id: vault
    names: 'vault$|openbao'
    ports: [8200]
    errors: 'Vault is sealed|\bvault: |VaultError|hvac'
  - id: kes
    names: '\bkes$|minkms'
    ports: [7373]
    errors: '\b(kms|kes)\.Error|\bKES\b'
  - id: minio
    names: 'minio|aistor'
    errors: 'XMinio|\bs3a?://|S3Error|S3Exception|botocore|(Put|Get|Head|List|Delete)Object|NoSuchBucket|InvalidAccessKeyId|SignatureDoesNotMatch|SlowDown|Access Key Id|specified bucket|Bucket quota|reduce your request rate|Server not initialized|minimum free (drive|disk) threshold|request signature we calculated'
  - id: proxy
    names: 'squid|tinyproxy|privoxy|smokescreen|egress'
    ports: [3128]
  - id: ldap
    names: 'ldap|slapd|dirsrv'
    ports: [389, 636, 1389]
    errors: '(?i:ldap)|javax\.naming'
  - id: smtp
    names: 'postfix|exim|smtp|mailhog|mailpit'
    ports: [25, 587]
    errors: '(?i:smtp)'
  - id: cluster_dns
    names: 'coredns|kube-dns|dns-default|node-local-dns'
  - id: node_agent
    names: '^(cilium|calico-node|canal|kube-flannel\S*|kube-proxy|weave-net|aws-node|ovnkube-node)$'
  - id: ingress
    names: '(ingress-nginx|nginx-ingress|haproxy-ingress|kubernetes-ingress)($|.*-controller)|traefik$'
  - id: control_plane
    names: '^kube-(apiserver|controller-manager|scheduler)$'
