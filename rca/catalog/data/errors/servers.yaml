# What a server answers when it is reached and says no: databases, caches, brokers, S3 and HTTP APIs.
error_kinds:
  - id: credentials_refused
    title: Credentials refused
    locus: either
    layer: configuration
    set_off_by: 'secret|pass|auth|user|token|key|credential|acl'
    statement: "{server} refuses the credentials of {client}, so authentication fails"
    patterns:
      - '(?i)authentication (failed|failure|required|error)|Access denied for user .*using password|ER_ACCESS_DENIED_ERROR|\b(NOAUTH|WRONGPASS)\b|(invalid|bad|wrong|incorrect) (user ?name|password|credentials|api.?key|client.secret)|Login (failed|was refused)|ACCESS.REFUSED - Login|Authori[sz]ation.Violation|not authori[sz]ed$|Connection Refused: not authori|Access Key Id you provided does not exist|InvalidAccessKeyId|SignatureDoesNotMatch|request signature we calculated|(account|user) is (locked|disabled)|password has expired|Your account is disabled|role \S+ (does not exist|is not permitted to log in)|no pg_hba.conf entry|is not allowed to connect|invalid user ID or password|user name is empty|AuthenticationError|no password supplied|without any password configured|Client sent AUTH, but no password|requires authentication'
    actions:
      - type: verification
        text: See which Secrets the namespace has, and when each was made.
        command: kubectl -n {namespace} get secrets
      - type: mitigation
        text: Make the client's Secret and the server's account agree, then restart the client.

  - id: token_refused
    title: Token refused
    locus: either
    layer: configuration
    generic: true
    set_off_by: 'secret|token|key|jwt|auth|issuer|audience|automount'
    statement: "{server} does not accept the token or key with which {client} authenticates"
    patterns:
      - '(?i)(token|jwt|signature|session) (has |is )?(expired|invalid|revoked|not yet valid)|(invalid|expired|bad) (bearer |auth |access )?(token|signature|audience|issuer|jwt)|ExpiredToken|ExpiredSignature|signature verification failed|JsonWebTokenError|(audience|issuer|lifetime|signature) validation failed|\b401\b.{0,25}Unauthori[sz]ed|(HTTP( Error)?|status( ?code)?|returned|responded( with)?|answered)[ :=]{1,3}401\b|Unauthenticated|\bUnauthorized\b'
    actions:
      - type: mitigation
        text: Issue a new token, or give both ends the same signing key.

  - id: rbac_forbidden
    title: Forbidden by RBAC
    locus: own
    layer: kubernetes
    set_off_by: 'Role|serviceAccount'
    statement: RBAC does not give the service account of {client} a permission that it needs
    patterns:
      - 'is forbidden: User \S+ cannot \w+ (resource|path)|User \S+ cannot \w+ resource'
    actions:
      - type: verification
        text: See the namespace's roles and bindings.
        command: kubectl -n {namespace} get roles,rolebindings -o wide
      - type: mitigation
        text: Restore the Role or RoleBinding that granted it.

  - id: privilege_missing
    title: Not permitted by the server
    locus: server
    layer: configuration
    shared: true
    set_off_by: 'acl|polic|grant|user|role|permission'
    statement: "{server} denies {client} a permission that it needs"
    patterns:
      - '(?i)command denied to user|Access denied for user \S+ to database|ER_(TABLE|DB|COLUMN)ACCESS_DENIED|permission denied for (table|relation|schema|database|sequence|function)|must be owner of|\bNOPERM\b|no permissions to|Permissions.Violation|ACCESS.REFUSED|not authori[sz]ed (on|to)|(Topic|Group)Authorization|\bAccess ?Denied\b|etcdserver: permission denied|code = PermissionDenied|Denied (PUBLISH|SUBSCRIBE)|\b403\b.{0,25}Forbidden|(HTTP( Error)?|status( ?code)?|returned|responded( with)?|answered)[ :=]{1,3}403\b'
    actions:
      - type: mitigation
        text: Grant the client's account the privilege again.

  - id: connections_exhausted
    title: Too many connections
    locus: server
    shared: true
    set_off_by: 'conn|pool|worker|replicas|scaled|client|concurren'
    statement: "{server} has reached its connection limit, and turns {client} away"
    patterns:
      - '(?i)too many (open )?connections|ER_CON_COUNT_ERROR|(has exceeded the .)?max_user_connections(. resource)?|reached the negotiated channel_max|too many clients|remaining connection slots|max(imum)? (number of )?(clients|connections) (reached|exceeded)|max_(client_)?conn\w* (reached|exceeded)|no more connections allowed|connection limit .{0,20}(reached|exceeded)|blocked because of many connection errors'
    actions:
      - type: mitigation
        text: Find the client that holds the connections and cut it back, or raise the limit.

  - id: server_read_only
    title: Server is read-only
    locus: server
    shared: true
    set_off_by: 'read.?only|replica|host|selector'
    statement: "{server} is read-only, and refuses the writes of {client}"
    patterns:
      - '(?i)--(super-)?read-only option|in a read.only transaction|READONLY You can.t write|NotWritablePrimary|not (master|primary)\b|(database|server|instance) is (in )?read.?only|readonly database|ER_OPTION_PREVENTS_STATEMENT|table \S+ is read only|\bNOREPLICAS\b|NOT_?ENOUGH_?REPLICAS'
    actions:
      - type: verification
        text: See which pods stand behind each Service.
        command: kubectl -n {namespace} get endpointslices,pods -o wide
      - type: mitigation
        text: Point the client at the primary, or make the server writable again.

  - id: server_disk_limit
    title: Server short of disk
    locus: server
    layer: storage
    shared: true
    set_off_by: 'storage|disk|quota|watermark'
    statement: "{server} is short of disk space or cannot save to it, and blocks the writes of {client}"
    patterns:
      - '(?i)flood.stage|disk watermark|read.only.allow.delete|disk (resource limit|free) alarm|low on disk|free disk space is insufficient|\bMISCONF\b|XMinioStorageFull|minimum free (drive|disk) threshold|database space exceeded|insufficient (storage )?resources'
    actions:
      - type: mitigation
        text: Free space on the server's volume, or enlarge it; then lift the block if it does not lift itself.

  - id: server_memory_limit
    title: Server at its memory limit
    locus: server
    shared: true
    set_off_by: 'memory|evict|to 0 replicas'
    statement: "{server} has reached its memory limit, and refuses the writes of {client}"
    patterns:
      - '(?i)command not allowed when used memory|out of memory (storing|writing|reading)|memory (resource limit )?alarm|low on memory|ConnectionBlockedTimeout|vm_memory_high_watermark set|circuit_breaking_exception|Memory limit \(.*\) exceeded'
    actions:
      - type: mitigation
        text: Raise the server's limit, let it evict, or remove what filled it.

  - id: quota_reached
    title: Quota reached
    locus: server
    layer: configuration
    shared: true
    set_off_by: 'quota|limit|max|to 0 replicas'
    statement: A quota or limit on {server} is used up, so it refuses {client}
    patterns:
      - '(?i)quota.?exceeded|exceed\w* .{0,20}quota|has exceeded the \S+ resource|exceeded the limit on|maximum (messages|bytes|subscriptions|consumers).{0,12}(exceeded|reached)|maximum shards open|Limit of total fields|reached maximum value of sequence|out of range value for column|integer out of range|messages are being dropped|slow consumer|NackError|Nack.?ed by broker|message nacked|queue length limit|max-length'
    actions:
      - type: mitigation
        text: Raise the limit, or remove what uses it up.

  - id: nobody_listens
    title: No consumer
    locus: server
    shared: true
    set_off_by: 'to 0 replicas|subject|topic|queue|routing'
    statement: Nothing is subscribed to what {client} sends through {server}
    patterns:
      - '(?i)no responders|\bNO_(ROUTE|CONSUMERS)\b|\bno (active )?(consumers|subscribers)\b|UnroutableError|NotRoutable'
    actions:
      - type: mitigation
        text: Bring back the consumer, or make both ends use the same subject or routing key.

  - id: rate_limited
    title: Rate limited
    locus: server
    generic: true
    shared: true
    set_off_by: 'rate|limit|burst|replicas|scaled'
    statement: "{server} applies a rate limit to {client}"
    patterns:
      - '(?i)Too Many Requests|rate.?limit(ed|.exceeded|.reached)|(HTTP( Error)?|status( ?code)?|returned|responded( with)?|answered)[ :=]{1,3}429\b|TooManyRequests|limiting requests|ThrottlingException|ResourceExhausted'
    actions:
      - type: mitigation
        text: Slow the callers down, or raise the limit.

  - id: payload_too_large
    title: Payload too large
    locus: either
    layer: configuration
    shared: true
    set_off_by: 'size|max|limit|batch|image'
    statement: What {client} sends is over the size limit of {server}
    patterns:
      - '(?i)(entity|payload|body|message|packet|request|record|object|header|value) (is )?too (large|big)|max_allowed_packet|max(imum)?.payload|larger than (the )?(configured )?max|RecordTooLarge|JOB_TOO_BIG|oversize packet|(HTTP( Error)?|status( ?code)?|returned|responded( with)?|answered)[ :=]{1,3}413\b'
    actions:
      - type: mitigation
        text: Raise the limit, or send less at a time.

  - id: body_over_proxy_limit
    title: Request body over a proxy's limit
    locus: own
    layer: configuration
    set_off_by: 'size|max|limit|Ingress|image'
    statement: "{client} refuses requests whose body is over its size limit"
    patterns:
      - 'client intended to send too large (chunked )?body'
    actions:
      - type: mitigation
        text: Raise client_max_body_size, or the annotation proxy-body-size of the Ingress.

  - id: schema_mismatch
    title: Schema mismatch
    locus: either
    shared: true
    set_off_by: 'image|Job|migrat'
    statement: The schema in {server} lacks a table or column that {client} uses
    patterns:
      - '(?i)(relation|column|table|function|type) \S+( of relation \S+)? (does not|doesn.t) exist|Unknown column|no such (table|column)|Undefined(Table|Column)|ER_(NO_SUCH_TABLE|BAD_FIELD_ERROR)|Invalid (object|column) name|doesn.t have a default value|Column count doesn.t match|migrations? (are|is) pending|pending migration|Dirty database version|schema version|mapper_parsing_exception'
    actions:
      - type: mitigation
        text: Undo or finish the migration, or run the version of the client that fits the schema.

  - id: constraint_violated
    title: Constraint violated
    locus: either
    shared: true
    set_off_by: 'image|Job|migrat'
    statement: "{server} rejects the rows that {client} writes, for a constraint of its schema"
    patterns:
      - '(?i)duplicate (key|entry)|violates \S+( key)? constraint|constraint (\S+ )?fail|IntegrityError|Document failed validation|Column \S+ cannot be null|(Data|value) too long for|Data truncat|Incorrect \w+ value|WRONGTYPE'
    actions:
      - type: mitigation
        text: "Find what changed: the constraint, a sequence, or the data that the client writes."

  - id: lock_contention
    title: Waiting for a lock
    locus: server
    shared: true
    set_off_by: 'Job|migrat|image'
    statement: The queries of {client} are blocked in {server}, waiting for a lock that another session holds
    patterns:
      - '(?i)lock wait timeout|still waiting for \w+Lock|due to lock timeout|deadlock (detected|found)|could not obtain lock on|lock not available|Waiting for (table|global read|backup) .{0,10}lock|ER_LOCK_(WAIT|DEADLOCK)'
    actions:
      - type: mitigation
        text: Find the session that holds the lock, and let it finish or end it.

  - id: query_cancelled
    title: Query ran out of time
    locus: call
    shared: true
    set_off_by: 'timeout|Job|image'
    statement: The queries of {client} are too slow in {server}, and are cancelled at their timeout
    patterns:
      - '(?i)canceling statement due to statement timeout|max(imum)?.(statement|execution).time.exceeded|Query execution was interrupted|operation exceeded time limit'
    actions:
      - type: mitigation
        text: "Find what the queries wait for: a lock, a missing index or a slow disk."

  - id: resource_missing
    title: Missing on the server
    locus: server
    layer: configuration
    shared: true
    set_off_by: 'bucket|database|\bdb|queue|topic|stream|index|vhost'
    statement: The database, bucket, queue or topic that {client} uses does not exist on {server}
    patterns:
      - '(?i)NoSuchBucket|bucket (\S+ )?(does not exist|not found)|Unknown database|database \S+ does not exist|NOT.FOUND - no (queue|exchange)|vhost \S+ not found|UNKNOWN.TOPIC|(topic|queue|stream|consumer|exchange|keyspace|collection) (\S+ )?(not found|does not exist|not present)|no (stream matches|response from stream)|index_not_found|no such index|\bNOGROUP\b|DB index is out of range'
    actions:
      - type: mitigation
        text: Create it again, or correct its name in the client's settings.

  - id: api_mismatch
    title: Request not understood
    locus: either
    generic: true
    set_off_by: 'image|url|path|route|prefix|version|selector|ConfigMap'
    statement: "{server} does not have or does not accept what {client} asks for"
    patterns:
      - '(?i)\b(404\b.{0,25}Not Found|400\b.{0,25}Bad Request|405\b.{0,25}Not Allowed|410 Gone|415 Unsupported|422 Unprocessable)|(HTTP( Error)?|status( ?code)?|returned|responded( with)?|answered)[ :=]{1,3}4(00|04|05|10|15|22)\b|code = Unimplemented|AuthorizationHeaderMalformed|PermanentRedirect|PRECONDITION.FAILED|ERR unknown command|error in your SQL syntax|syntax error at or near|too many redirects|server could not find the requested resource|no matches for kind'
    actions:
      - type: mitigation
        text: Run versions of the two that fit each other, or correct the path in the client's settings.

  - id: server_sealed
    title: Server sealed or in maintenance
    locus: server
    set_off_by: 'maintenance|mode|protected'
    statement: "{server} is sealed or in maintenance mode, and serves {client} nothing"
    patterns:
      - '(?i)\b(vault|server|key ?store) is sealed|(is )?in (maintenance|offline) mode|running in protected mode|(server|reported|error:) DRAINING\b|lame duck'
    actions:
      - type: mitigation
        text: Unseal the server, or take it out of that mode.

  - id: clocks_differ
    title: Clocks differ
    locus: either
    layer: os
    statement: The clocks of {client} and {server} are too far apart
    patterns:
      - '(?i)RequestTimeTooSkewed|clock skew|times are too far apart|time difference too large|token used before issued|ImmatureSignature'
    actions:
      - type: verification
        text: On {node}, see whether the clock is synchronised.
        command: timedatectl
      - type: mitigation
        text: Bring time synchronisation back on the node that is off.

  - id: identity_shared
    title: Clients share one identity
    locus: either
    layer: configuration
    shared: true
    set_off_by: 'replicas|scaled|id|name'
    statement: "{server} keeps dropping {client}, because several connect with the same client id"
    patterns:
      - '(?i)already connected, closing old|session taken over|duplicate (client|member|consumer|broker).?id|client.?id .{0,30}already|FencedInstanceId|ProducerFenced|RESOURCE.LOCKED|consumer is already bound|in exclusive use'
    actions:
      - type: mitigation
        text: Give each replica an id of its own, or run only one.

  - id: proxy_refuses
    title: Refused by a proxy
    locus: server
    layer: configuration
    set_off_by: 'allow|deny|acl|filter|block|proxy'
    statement: "{server} is a proxy whose rules deny {client} the host that it asks for"
    patterns:
      - '(?i)Tunnel connection failed: 40[37]|Proxying refused|TCP_DENIED|CONNECT tunnel failed, response 40[37]|Proxy Authentication Required|proxyconnect .{0,40}Forbidden'
    actions:
      - type: mitigation
        text: Allow the host in the proxy's rules.
