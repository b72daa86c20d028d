# Databases and their clients. The patterns are those of the servers and of their usual drivers.
signals:
  - {id: database_down, title: A database has no ready pod, healthy: The database has ready pods, category: database, entity: workload, severity: HIGH}
  - {id: database_port_wrong, title: A client's port is not its database's, category: configuration, entity: workload, severity: HIGH}
  - id: database_connect_failed
    title: A client cannot connect to its database
    category: database
    entity: workload
    severity: LOW
    lasts: 900
    logs:
      - 'Communications link failure|Can.t connect to (MySQL )?server on|Unable to connect to any of the specified MySQL hosts|Cannot enqueue \w+ after fatal error|Sequelize(Connection|Host)\w*Error'
      - 'Connection to \S+ refused\. Check that the hostname and port|connection to server at .* failed: (Connection refused|Connection timed out|timeout expired)|could not connect to server: |Mongo(SocketOpenException|ServerSelectionError|NetworkError)'
  - id: database_login_refused
    title: A database refuses a client's login
    category: database
    entity: workload
    severity: LOW
    lasts: 900
    logs:
      # The server's line names the client by its address.
      - 'Access denied for user .[^'']*.@.(?P<service>\d+\.\d+\.\d+\.\d+). \(using password'
      - '(Exception|Error|ERROR).*Access denied for user|ER_ACCESS_DENIED_ERROR|password authentication failed for user|WRONGPASS invalid|NOAUTH Authentication required|Login failed for user|MongoSecurityException|MongoServerError: Authentication failed'
  - id: database_connections_refused
    title: A database turns clients away for lack of connections
    category: database
    entity: workload
    severity: HIGH
    lasts: 900
    # Anchored to the end of the line: mail servers and ZooKeeper use the same words, and then more.
    logs: ['Too many connections($|[^,\s]|\s[^a-z])|ER_CON_COUNT_ERROR|max_user_connections. (resource|active)|too many clients already|remaining connection slots are reserved|max number of clients reached|because too many open connections']
  - id: database_write_refused
    title: A database refuses writes as read-only
    category: database
    entity: workload
    severity: HIGH
    lasts: 900
    logs: ['running with the --(super-)?read-only option|cannot execute [A-Z ]+ in a read-only transaction|READONLY You can.t write against|NotWritablePrimary|because the database is read-only']

groups:
  is_database: normal database_down | database_down
  client_fails: $workload_unwell | errors_high | success_low
  database_fallout: $workload_fallout | database_connect_failed | rolled_out @callers

failure_modes:
  - id: database_wrong_credentials
    title: Wrong database credentials
    layer: configuration
    entity: workload
    statement: "{entity} fails authentication at its database, which does not accept the user name or password that it has."
    requires: [database_login_refused, $client_fails]
    supports: [normal database_down @callees]
    # A server logs the failed logins of all its clients.
    contradicts: [$is_database]
    explains: [$client_fallout]
    rivals: [database_unreachable_from_client]
    chain: &client
      - {layer: kubernetes, text: "Without its database, it does not stay ready.", shown_by: $workload_unwell}
      - &requests {layer: service, text: "Requests to it fail.", shown_by: $requests_fail}
    actions:
      - &sources {type: verification, text: "See where it takes its database settings from. A password written in the spec itself is printed too.", command: "kubectl -n {namespace} set env {controller} --list"}
      - {type: mitigation, text: "Put the database's current user and password in its Secret, then restart it.", command: "kubectl -n {namespace} rollout restart {controller}"}
      - {type: prevention, text: "Rotate a password by adding the new one, moving the clients, and only then removing the old."}
    meaning: The server is reached, and answers "Access denied" or "password authentication failed".
    impact: That client fails. Others of the same database do not.

  - id: database_wrong_port
    title: Wrong database port
    layer: configuration
    entity: workload
    statement: "{entity} is set to reach its database at {address}, a port that the database does not offer."
    requires: [database_port_wrong]
    supports: [database_connect_failed, normal database_down @callees]
    explains: [$client_fallout]
    chain: *client
    actions: &port_actions
      - *sources
      - {type: mitigation, text: "Set the host and port to those of the database's Service, then restart it.", command: "kubectl -n {namespace} get services"}
      - {type: prevention, text: "Keep the database's address in one place that all clients read."}
    meaning: The name resolves, and the connection is refused or times out.
    impact: That client fails. Others of the same database do not.

  - id: database_unreachable_from_client
    title: One client cannot reach a healthy database
    layer: configuration
    entity: workload
    at_most: MEDIUM
    statement: "{entity} cannot connect to its database, though the database has ready pods."
    requires:
      - database_connect_failed
      - $client_fails
      - normal database_down @callees | normal database_down @any
    contradicts:
      - database_login_refused | database_connections_refused | lookup_failed | $is_database
      - 3+ database_connect_failed @others
    explains: [$workload_fallout]
    chain: *client
    actions: *port_actions
    meaning: The name resolves and other clients connect, but this one never gets as far as a login. Its settings are in a Secret, which is not read.
    impact: That client fails. Others of the same database do not.

  - id: database_connection_exhaustion
    title: Database out of connections
    layer: application
    entity: workload
    statement: Database {entity} has no free connections, and turns clients away.
    requires: [database_connections_refused | database_connections_refused @near, $is_database]
    supports: [database_connections_refused, container_crashing @callers | errors_high @callers]
    explains: [$database_fallout, database_connections_refused @any]
    chain:
      - &clients {layer: service, text: "Its clients fail.", shown_by: container_crashing @callers | errors_high @callers | success_low @callers | service_unreachable @callers}
    actions: &connection_actions
      - {type: verification, text: "As its administrator, count the sessions by client (SHOW PROCESSLIST, or pg_stat_activity) and compare them with max_connections."}
      - {type: mitigation, text: "Raise max_connections if it was lowered; else end idle sessions and shrink the largest client's pool."}
      - {type: prevention, text: "Keep the sum of all pools, at the highest replica counts, below max_connections."}
    meaning: Every connection slot is taken, and new clients get "Too many connections".
    impact: Clients that are connected go on. Any that starts or reconnects fails.

  - id: database_read_only
    title: Database read-only
    layer: application
    entity: workload
    at_most: MEDIUM
    statement: Database {entity} is in read-only mode, and rejects its clients' writes.
    requires: [database_write_refused | database_write_refused @near, $is_database]
    supports: [2+ database_write_refused @callers]
    explains: [$database_fallout, database_write_refused @callers]
    chain:
      - {layer: application, text: "Its clients' writes fail; reads still work.", shown_by: database_write_refused @callers}
      - *clients
    actions: &read_only_actions
      - {type: verification, text: "Ask the server that the clients reach whether it is the primary (SELECT @@read_only, or pg_is_in_recovery())."}
      - {type: mitigation, text: "If it is a replica, point the clients' Service at the primary. Make it writable only once you are sure that no other server is."}
      - {type: prevention, text: "Probe the primary's Service with a write."}
    meaning: The clients report it, after a failover or a change of setting. The server's own state is not read.
    impact: Every write fails, while all pods stay ready.

  - id: outside_database_exhausted
    title: A client's database is out of connections
    layer: application
    entity: workload
    at_most: MEDIUM
    statement: The database that {entity} uses has no free connections.
    requires: [database_connections_refused]
    contradicts: [$is_database | normal database_down @callees | database_down @callees]
    explains: [$client_fallout, database_connections_refused @any | container_crashing @any | pod_not_ready @any | replicas_unavailable @any]
    chain: *client
    actions: *connection_actions
    meaning: The client gets "Too many connections" from a database that is not among the objects read.
    impact: Any client of it that starts or reconnects fails.

  - id: outside_database_read_only
    title: A client's database is read-only
    layer: application
    entity: workload
    at_most: LOW
    statement: The database that {entity} writes to is read-only.
    requires: [database_write_refused]
    contradicts: [$is_database | normal database_down @callees | database_down @callees]
    explains: [$workload_fallout, database_write_refused @any]
    chain: [*requests]
    actions: *read_only_actions
    meaning: The client's writes are refused by a database that is not among the objects read.
    impact: Every write fails.
