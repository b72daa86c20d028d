# Errors as programs of many languages word them, by the kind that each must be given.
name_not_found:
  - 'dial tcp: lookup rates.pricing on 10.96.0.10:53: no such host'
  - 'java.net.UnknownHostException: ledger-db'
  - 'socket.gaierror: [Errno -2] Name or service not known'
  - 'SocketError: getaddrinfo: Name or service not known'
  - 'php_network_getaddresses: getaddrinfo for db failed: Name does not resolve'
  - 'error sending request: dns error: failed to lookup address information'
  - 'System.Net.Http.HttpRequestException: Name or service not known (stock:80)'
  - "Can't connect to stock:80 (Bad hostname)"
dns_unanswered:
  - 'lookup api.shop on 10.96.0.10:53: read udp 10.244.1.5:40112->10.96.0.10:53: i/o timeout'
connection_refused:
  - 'connect ECONNREFUSED 10.96.4.2:5672'
  - "(2003, \"Can't connect to MySQL server on 'db' ([Errno 111] Connection refused)\")"
  - "ERROR 2002 (HY000): Can't connect to server on 'db' (111)"
connect_timeout:
  - 'dial tcp 10.96.216.253:5432: i/o timeout'
  - 'java.net.http.HttpConnectTimeoutException: HTTP connect timed out'
  - 'Failed to open TCP connection to stock:80 (execution expired)'
call_unanswered:
  - 'rpc error: code = DeadlineExceeded desc = context deadline exceeded'
  - 'Net::ReadTimeout with #<TCPSocket:(closed)>'
  - 'TaskCanceledException: The request was canceled due to the configured HttpClient.Timeout of 5 seconds elapsing'
  - 'AbortError: This operation was aborted'
connection_lost:
  - 'read tcp 10.244.1.5:40112->10.96.4.2:6379: read: connection reset by peer'
  - 'EOFError: end of file reached'
  - 'missed heartbeats from client, timeout: 60s'
server_failing:
  - 'requests.exceptions.HTTPError: 503 Server Error: Service Unavailable for url: http://stock/items'
  - 'Request failed with status code 502'
protocol_mismatch:
  - 'http: server gave HTTP response to HTTPS client'
  - '[SSL: WRONG_VERSION_NUMBER] wrong version number (_ssl.c:1006)'
  - 'Client sent an HTTP request to an HTTPS server.'
  - "Client does not support authentication protocol requested by server"
certificate_out_of_date:
  - 'x509: certificate has expired or is not yet valid: current time 2027-01-04T17:20:03Z is after 2027-01-03T00:00:00Z'
  - 'CERT_HAS_EXPIRED'
  - 'invalid peer certificate: Expired'
certificate_wrong_name:
  - "certificate verify failed: Hostname mismatch, certificate is not valid for 'pay'"
  - 'invalid peer certificate: NotValidForName'
  - 'The remote certificate is invalid according to the validation procedure: RemoteCertificateNameMismatch'
certificate_unknown_issuer:
  - 'PKIX path building failed: unable to find valid certification path to requested target'
  - 'invalid peer certificate: UnknownIssuer'
certificate_refused:
  - 'remote error: tls: certificate required'
key_material_invalid:
  - 'tls: private key does not match public key'
credentials_refused:
  - 'FATAL:  password authentication failed for user "shop"'
  - "ER_ACCESS_DENIED_ERROR: Access denied for user 'shop'@'10.244.1.5' (using password: YES)"
  - 'ACCESS_REFUSED - Login was refused using authentication mechanism PLAIN'
  - 'MongoServerError: Authentication failed.'
  - "PLAIN login refused: user 'mailer' - invalid credentials"
  - 'SASL authentication error: Authentication failed: Invalid username or password'
  - 'ERR AUTH <password> called without any password configured for the default user'
  - 'ORA-01017: invalid username/password; logon denied'
token_refused:
  - 'jwt expired'
  - 'IDX10214: Audience validation failed'
rbac_forbidden:
  - 'pods is forbidden: User "system:serviceaccount:batch:worker" cannot list resource "pods"'
privilege_missing:
  - "INSERT command denied to user 'shop'@'10.244.1.5' for table `shop`.`orders`"
  - "ACCESS_REFUSED - access to queue 'mail' in vhost '/' refused for user 'mailer'"
  - 'not authorized on shop to execute command { insert: "orders" }'
connections_exhausted:
  - 'FATAL:  sorry, too many clients already'
  - "User 'shop' has exceeded the 'max_user_connections' resource (current value: 2)"
  - 'connection refused because too many open connections: 20'
  - "NOT_ALLOWED - access to vhost '/' refused for user 'mailer': connection limit (1) is reached"
  - "NOT_ALLOWED - number of channels opened (10) has reached the negotiated channel_max (10)"
server_read_only:
  - "READONLY You can't write against a read only replica."
server_disk_limit:
  - 'index [logs] blocked by: [TOO_MANY_REQUESTS/12/disk usage exceeded flood-stage watermark]'
  - 'etcdserver: mvcc: database space exceeded'
server_memory_limit:
  - "OOM command not allowed when used memory > 'maxmemory'."
  - 'memory resource limit alarm set on node rabbit@mq-0'
quota_reached:
  - 'Bucket quota exceeded'
  - 'nats: maximum messages exceeded'
  - 'publish rejected: queue length limit (max-length) reached'
  - 'NackError: 0 unroutable messages returned by broker'
rate_limited:
  - '429 Client Error: Too Many Requests for url: http://rates/today'
payload_too_large:
  - "Got a packet bigger than 'max_allowed_packet' bytes"
  - 'PRECONDITION_FAILED - message size 70000 is larger than configured max size 65536'
  - 'JOB_TOO_BIG'
body_over_proxy_limit:
  - 'client intended to send too large body: 2097152 bytes'
pod_spec_invalid:
  - 'Pod "db-0" is invalid: spec.containers[0].volumeMounts[1].name: Not found: "logs"'
schema_mismatch:
  - "Table 'shop.orders' doesn't exist"
constraint_violated:
  - "Duplicate entry '7' for key 'PRIMARY'"
  - 'MongoServerError: Document failed validation'
lock_contention:
  - 'Lock wait timeout exceeded; try restarting transaction'
query_cancelled:
  - 'canceling statement due to statement timeout'
resource_missing:
  - "NOT_FOUND - no exchange 'orders' in vhost '/'"
  - 'The specified bucket does not exist'
nobody_listens:
  - "Returned message: 312 NO_ROUTE"
  - 'nats: no responders available for request'
api_mismatch:
  - "PRECONDITION_FAILED - inequivalent arg 'durable' for queue 'mail'"
  - '404 Client Error: Not Found for url: http://stock/v2/items'
server_sealed:
  - 'Vault is sealed'
clocks_differ:
  - 'RequestTimeTooSkewed'
identity_shared:
  - 'Client sensor already connected, closing old connection.'
proxy_refuses:
  - 'Tunnel connection failed: 403 Forbidden'
disk_full:
  - 'upload failed: disk usage at 100%: no space left on device'
  - 'write /data/wal: no space left on device'
  - "The table 'orders' is full"
  - 'sqlite3.OperationalError: database or disk is full'
  - 'OSError: [Errno 122] Disk quota exceeded'
watches_exhausted:
  - 'failed to create fsnotify watcher: too many open files'
descriptors_exhausted:
  - 'accept4: too many open files'
threads_exhausted:
  - 'java.lang.OutOfMemoryError: unable to create native thread'
memory_exhausted:
  - 'FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory'
filesystem_read_only:
  - "OSError: [Errno 30] Read-only file system: '/tmp/a'"
file_permission_denied:
  - "EACCES: permission denied, open '/data/a'"
storage_not_writable:
  - 'Unable to write to the backend'
port_not_permitted:
  - 'listen tcp :80: bind: permission denied'
port_taken:
  - 'listen EADDRINUSE: address already in use :::8080'
io_failure:
  - 'read /data/a: input/output error'
data_corrupt:
  - 'Bad file format reading the append only file'
data_locked:
  - 'sqlite3.OperationalError: database is locked'
file_missing:
  - "jinja2.exceptions.TemplateNotFound: invoice.html"
  - "FileNotFoundError: [Errno 2] No such file or directory: '/etc/rates.json'"
  - 'open /etc/app/rules.json: no such file or directory'
executable_missing:
  - 'exec /app/server: exec format error'
module_missing:
  - "Error: Cannot find module 'pg'"
setting_missing:
  - "KeyError: 'DATABASE_URL'"
  - 'DATABASE_URL is not set'
setting_invalid:
  - 'unknown directive "proxy_pas" in /etc/nginx/nginx.conf:12'
  - "unknown variable 'innodb_bufer_pool_size=1G'"
  - "zoneinfo._common.ZoneInfoNotFoundError: 'No time zone found with key Asia/Seol'"
data_unparsable:
  - "ValueError: invalid literal for int() with base 10: '5s'"
code_fault:
  - "TypeError: Cannot read properties of undefined (reading 'id')"
  - "thread 'main' panicked at src/main.rs:4:5"
  - "Can't call method \"total\" on an undefined value at /app/cart.pl line 7."
  - 'PHP Fatal error:  Uncaught Error: Call to a member function total() on null'
pool_exhausted:
  - 'HikariPool-1 - Connection is not available, request timed out after 30000ms.'
  - 'Timeout waiting for connection from pool'
ports_exhausted:
  - 'connect: cannot assign requested address'
unspecified:
  - 'request failed'
pod_addresses_exhausted:
  - 'failed to allocate for range 0: no IP addresses available in range set: 10.244.1.1-10.244.1.254'
network_plugin_missing:
  - 'NetworkReady=false reason:NetworkPluginNotReady message:cni plugin not initialized'
hook_failed:
  - 'PostStartHook failed'
runs_as_root:
  - 'container has runAsNonRoot and image will run as root'
requests_missing:
  - 'failed to get cpu utilization: missing request for cpu in container proxy'
volume_source_missing:
  - 'hostPath type check failed: /var/lib/media is not a directory'
peers_disagree:
  - 'Server has incorrect configuration: Expected same MINIO_ environment variables and values'
drive_layout_changed:
  - 'Drive /data1 is already being used in another erasure deployment'
root_credentials_invalid:
  - 'Unable to validate credentials inherited from the shell environment'
licence_invalid:
  - 'license has expired'
telemetry_lost:
  - 'failed to export spans: dial tcp: lookup otel-collector: no such host'
client_left:
  - "Aborted connection 12 to db: 'shop' user: 'shop' (Got an error reading communication packets)"
defaults_used:
  - 'flag file /etc/flags.json not found, using defaults'
advisory:
  - 'sync finished with 0 errors'
query_answered:
  - '[INFO] 10.1.0.7:50312 - 4242 "A IN db.shop.svc.cluster.local.lan. udp 47 false 512" NXDOMAIN qr,aa,rd 140 0.0001s'
data_of_another_version:
  - 'Unable to initialize backend: decodeXLHeaders: Unknown xl meta version 3'
drive_unsuitable:
  - 'Unable to use the drive /export1: drive does not support O_DIRECT'
  - 'Drive /data2 is part of root drive, will not be used'
sandbox_image_missing:
  - 'failed to get sandbox image "mirror.test/pause:3.9": failed to pull image: dial tcp 192.0.2.9:443: i/o timeout'
cgroups_mismatch:
  - 'runc create failed: expected cgroupsPath to be of format "slice:prefix:name" for systemd cgroups'
  - 'misconfiguration: kubelet cgroup driver: "systemd" is different from docker cgroup driver: "cgroupfs"'
runtime_incomplete:
  - 'failed to get sandbox runtime: no runtime for "nvidia" is configured'
  - 'failed to create containerd container: get apparmor_parser version: exec: "apparmor_parser": executable file not found in $PATH'
kernel_lacks_feature:
  - "iptables v1.8.8 (legacy): can't initialize iptables table `raw': Table does not exist"
  - 'modprobe: FATAL: Module nbd not found in directory /lib/modules/6.8.0'
bpf_map_at_limit:
  - 'update map cilium_ipcache: no space left on device'
kernel_limit_reached:
  - 'unable to join session keyring: unable to create session key: disk quota exceeded'
  - 'mkdir /sys/fs/cgroup/memory/kubepods/pod1: cannot allocate memory'
