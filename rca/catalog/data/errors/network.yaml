# Calls that do not get through, and TLS.
error_kinds:
  - id: name_not_found
    title: Name does not resolve
    locus: call
    layer: network
    set_off_by: 'host|addr|url|endpoint|dns|Service|Corefile|egress'
    statement: "{client} calls {address}, a host name that does not resolve in DNS"
    patterns:
      - '(?i)no such host|\bENOTFOUND\b|UnknownHostException|Name or service not known|Name does not resolve|nodename nor servname|NXDOMAIN|could not (resolve|translate) (host|address)|host not found in|could not be resolved|Unknown (MySQL )?server host|getaddrinfo\b.{0,60}fail|No address associated with|NameResolutionError|Failed to resolve|lookup \S+( on \S+)?: server misbehaving|bad address ''|EAI_AGAIN|Temporary failure in name resolution|failed to lookup address|Bad hostname|Name or service unknown|UnresolvedAddress'
    actions:
      - type: verification
        text: See which Services exist.
        command: kubectl -n {namespace} get services
      - type: mitigation
        text: Correct the host name, or create the Service that it stands for.

  - id: dns_unanswered
    title: DNS does not answer
    locus: call
    layer: network
    set_off_by: 'dns|Corefile|polic|egress'
    statement: The DNS queries of {client} get no answer
    patterns:
      - '(?i)lookup \S+( on \S+)?: ((read|write|dial) udp.*|i/o timeout)|Timeout while contacting DNS servers|no servers could be reached|DNS (query |lookup |resolution )?time(d )?out|query\w+ (ETIMEOUT|ECONNREFUSED)'
    actions:
      - type: verification
        text: See whether the cluster's DNS is up.
        command: kubectl -n kube-system get pods -l k8s-app=kube-dns -o wide
      - type: mitigation
        text: Restore the pod's way to the cluster's DNS.

  - id: connection_refused
    title: Connection refused
    locus: call
    layer: network
    set_off_by: 'port|host|addr|url|endpoint|selector|bind|listen|scaled|Service|label'
    statement: "{client} cannot connect to {server}, where nothing accepts connections on that port"
    patterns:
      - '(?i)connection refused|ECONNREFUSED|ConnectionRefused|actively refused|connect to (MySQL )?server on \S+ \(111\)|Errno 111|Couldn.t connect to server'
    actions:
      - type: verification
        text: See which pods stand behind each Service.
        command: kubectl -n {namespace} get endpointslices,pods -o wide
      - type: mitigation
        text: Correct the address or port, or bring back what should listen there.

  - id: connect_timeout
    title: Cannot connect
    locus: call
    layer: network
    says_why: false
    set_off_by: 'polic|port|host|addr|url|endpoint|selector|Service|egress|ingress'
    statement: "{client} cannot reach {server}"
    patterns:
      - '(?i)dial tcp \S+ i/o timeout|connect(ion)?:? (attempt )?time(d )?out|ConnectTimeout|connect ETIMEDOUT|timed out.{0,30}(while )?connecting|no route to host|E(HOST|NET)UNREACH|(network|host) is unreachable|NoRouteToHost|OpenTimeout|open TCP connection to \S+ \(execution expired|Layer4 (timeout|connection problem)|(connect|write|sendto): operation not permitted'
    actions:
      - type: verification
        text: See which pods stand behind each Service.
        command: kubectl -n {namespace} get endpointslices,pods -o wide
      - type: mitigation
        text: Restore the network path, or the policy that allows it.

  - id: call_unanswered
    title: No answer in time
    locus: call
    generic: true
    set_off_by: 'timeout|deadline|image|cpu|polic'
    statement: "{server} does not answer {client} in time: it is slow or hung, or the timeout is too short"
    patterns:
      - '(?i)read(ing)? time(d )?out|ReadTimeout|SocketTimeout|deadline.?exceeded|timeout exceeded while awaiting|upstream timed out|(request|operation|query|command) time(d )?out|Timeout(Error|Exception)|\btimed out\b|i/o timeout|\bETIMEDOUT|ESOCKETTIMEDOUT|aborted due to timeout|operation was aborted|execution expired|timeout (of|after) \d+|Gateway Time-?out|Layer7 timeout|\btimeout$'
    actions:
      - type: verification
        text: See which pods stand behind each Service.
        command: kubectl -n {namespace} get endpointslices,pods -o wide
      - type: mitigation
        text: Find what the server is waiting for, or restore the timeout that the caller had.

  - id: connection_lost
    title: Connection lost
    locus: call
    layer: network
    says_why: false
    generic: true
    set_off_by: 'tls|ssl|port|image|scaled|timeout|Service|selector|max'
    statement: "{server} drops the connections of {client}, or takes none"
    patterns:
      - '(?i)connection (was )?(reset|closed|aborted|lost|terminated|failed|error)|ECONNRESET|broken pipe|\bEPIPE\b|socket hang up|end of file reached|missed heartbeats|unexpected EOF|: EOF$|RemoteDisconnected|prematurely closed|server has gone away|Lost connection to|Communications link failure|(can.?t|cannot|could not|unable to|failed to|error) (re)?connect|not connected|bad connection|no servers? available|NoBrokersAvailable|other side closed|fetch failed|Unable to connect to proxy|ConnectException|ConnectionError|closed the connection|Empty reply'
    actions:
      - type: verification
        text: See which pods stand behind each Service.
        command: kubectl -n {namespace} get endpointslices,pods -o wide

  - id: server_failing
    title: Server answers with an error
    locus: call
    says_why: false
    generic: true
    statement: "{server} answers {client} with errors"
    patterns:
      - '(?i)\b50[0-4] (Internal Server|Server Error|Bad Gateway|Service (Temporarily )?Unavailable)|(HTTP( Error)?|status( ?code)?|returned|responded( with)?|answered|upstream\S*|code)[ :=]{1,3}50[0-4]\b|Request failed with status code 5\d\d|no (healthy|live) upstream|upstream connect error|has no server available|Server \S+ is DOWN|code = (Unavailable|Internal|Unknown)|circuit.{0,12}open|no endpoints available|Server not initialized|(is|system is) (starting up|shutting down|loading)|SlowDown|reduce your request rate|no leader|LEADER_NOT_AVAILABLE|CLUSTERDOWN'
    actions:
      - type: verification
        text: See which pods stand behind each Service.
        command: kubectl -n {namespace} get endpointslices,pods -o wide

  - id: protocol_mismatch
    title: Wrong protocol
    locus: either
    layer: configuration
    set_off_by: 'tls|ssl|http|port|url|scheme|proto|image|secure'
    statement: "{client} and {server} do not speak the same protocol, or the same version of TLS"
    patterns:
      - '(?i)wrong.version.number|HTTP response to HTTPS client|HTTP request (was sent )?to (an )?HTTPS|does not look like a TLS handshake|unsupported.protocol|protocol.version|no (shared cipher|cipher suite|protocols available)|alert.handshake.failure|tls: handshake failure|malformed HTTP (response|status)|BadStatusLine|HPE_INVALID|\bEPROTO\b|record.layer.failure|packet.length.too.long|plaintext connection|Unsupported SSL request|insecure transport are prohibited|(SSL|TLS|secure connection) (is |connection is )?(required|not enabled)|does not support SSL|does not support authentication protocol|unsupported versions'
    actions:
      - type: verification
        text: See which pods stand behind each Service.
        command: kubectl -n {namespace} get endpointslices,pods -o wide
      - type: mitigation
        text: Make both ends agree on the port, the scheme and the TLS settings.

  - id: certificate_out_of_date
    title: Certificate expired
    locus: either
    layer: configuration
    set_off_by: 'tls|cert|secret'
    statement: A TLS certificate between {client} and {server} has expired or is not yet valid
    patterns:
      - '(?i)cert(ificate)?.(has.|is.)?(expired|not.yet.valid)|expired certificate|peer certificate: (Expired|NotValidYet)|Certificate(Expired|NotYetValid)Exception|validity check failed|NotAfter: '
    actions:
      - type: verification
        text: List the namespace's TLS Secrets, and when each was made.
        command: kubectl -n {namespace} get secrets --field-selector type=kubernetes.io/tls
      - type: mitigation
        text: Renew the certificate, and restart what has loaded the old one.

  - id: certificate_wrong_name
    title: Certificate for another name
    locus: either
    layer: configuration
    set_off_by: 'tls|cert|secret|host|url|addr'
    statement: The TLS certificate of {server} is not valid for the host name by which {client} calls it
    patterns:
      - '(?i)certificate is (not )?valid for|hostname.? mismatch|ALTNAME_INVALID|NotValidForName|CertificateNameMismatch|not in the cert.s (altnames|list)|No (subject alternative|name matching)|doesn.t contain any IP SANs|hostname \S+ (does not|doesn.t) match|does not match (the )?(host|server cert|expected CN)|no alternative certificate subject name|legacy Common Name'
    actions:
      - type: mitigation
        text: Issue the certificate with that name among its subject alternative names, or call it by a name that it has.

  - id: certificate_unknown_issuer
    title: Certificate not trusted
    locus: either
    layer: configuration
    set_off_by: 'tls|cert|secret|\bca\b|trust'
    statement: "{client} and {server} do not trust the issuer (CA) of a TLS certificate between them"
    patterns:
      - '(?i)signed by unknown authority|unable to (get (local )?issuer|verify the first|find valid certification)|UNABLE_TO_(VERIFY|GET_ISSUER)|self.signed.cert|unknown.(ca\b|certificate authority)|PKIX path|UnknownIssuer|UntrustedRoot|certificate signature failure'
    actions:
      - type: mitigation
        text: Give the client the CA that signed the certificate, or restore the certificate that it trusted.

  - id: certificate_refused
    title: TLS handshake fails
    locus: either
    layer: configuration
    generic: true
    set_off_by: 'tls|ssl|cert|secret|verify'
    statement: The TLS handshake between {client} and {server} fails on a certificate
    patterns:
      - '(?i)certificate.verify.failed|bad.certificate|certificate.(required|unknown|revoked)|did(n.t| not) (provide|return) a certificate|No required SSL certificate|SSLHandshakeException|SSL handshake fail|x509: '
    actions:
      - type: mitigation
        text: "Check both ends' certificates: their dates, names and issuers."

  - id: key_material_invalid
    title: Unusable certificate or key
    locus: own
    layer: configuration
    set_off_by: 'tls|cert|secret|key'
    statement: "{client} cannot load its TLS certificate or private key"
    patterns:
      - '(?i)key.values.mismatch|private key does not match|inconsistencies between private key|(cannot|unable to|could not|failed to) (load|read|parse|find any) .{0,20}(certificate|private key|PEM|key ?pair|keystore)|no.start.line|PEM lib|bad decrypt|keystore password was incorrect'
    actions:
      - type: verification
        text: See how the pod is set up.
        command: kubectl -n {namespace} describe pod {pod}
      - type: mitigation
        text: Put a matching certificate and key, in PEM, into its Secret.
