# The network between hosts.
signals:
  - id: peer_unreachable
    title: Peers cannot reach a host
    category: network
    entity: node
    severity: HIGH
    lag: 30
    logs:
      - 'host (?P<host>\S+) last pong too old'
      - 're-connecting to (?P<host>\S+?): .*(i/o timeout|no route to host|network is unreachable|deadline exceeded)'
      - 'Marking (?P<host>\S+) (offline temporarily|temporary offline).*(i/o timeout|no route to host|network is unreachable|connection timed out)'
    cleared_by: ['All MinIO sub-systems initialized successfully', 'Client ''(?P<host>[^'']+)'' re-connected']
    lasts: 3600
    mirror: peers_lost
    how: ping -c 5 {node}
  - id: peers_lost
    title: A host is running but cannot reach its peers
    category: network
    entity: node
    severity: HIGH
    lag: 30
    how: ssh {node} ss -tin state syn-sent
  - id: host_unscraped
    title: No exporter on a host answers
    healthy: The host answers scrapes
    category: availability
    entity: node
    severity: HIGH
    test: {below: 0}
  - id: tcp_retransmits
    title: TCP segments are being retransmitted
    healthy: Retransmissions are rare
    category: network
    entity: node
    unit: ratio
    metrics:
      - &retransmitted {metric: node_netstat_Tcp_RetransSegs, per: node_netstat_Tcp_OutSegs, rate: true, min_per: 1}
    test: {rises: 5, floor: 0.02, chronic: false}
  - id: tcp_loss_partial
    title: One host retransmits far more than its peers
    healthy: Retransmissions are no higher than on peers
    category: network
    entity: node
    severity: HIGH
    unit: ratio
    metrics: [*retransmitted]
    test: {rises: 5, floor: 0.03, ceiling: 0.5, over_peers: 2}
    how: ssh {node} nstat -az TcpRetransSegs TcpOutSegs
  - id: tcp_retransmits_severe
    title: Most of what a host sends goes unanswered
    healthy: Most TCP segments get through
    category: network
    entity: node
    severity: HIGH
    unit: ratio
    metrics: [*retransmitted]
    test: {above: 0.5}
  - id: tcp_connects_unanswered
    title: New connections from a host go unanswered
    healthy: New connections are answered
    category: network
    entity: node
    severity: LOW
    unit: retries per connection
    # On a lossy path a handshake needs a second try now and then; on a cut one, try after try.
    metrics:
      - {metric: node_netstat_TcpExt_TCPSynRetrans, per: node_netstat_Tcp_ActiveOpens, rate: true, per_floor: 0.4}
    test: {above: 2, chronic: false}
  - id: tcp_traffic_collapsed
    title: A host has all but stopped sending
    healthy: The host keeps sending
    category: network
    entity: node
    severity: LOW
    unit: segments/s
    metrics: [{metric: node_netstat_Tcp_OutSegs, rate: true}]
    test: {falls: 0.04, floor: 50}
  - id: tcp_resets_sent
    title: A host refuses connections
    healthy: Resets are as rare as usual
    category: network
    entity: node
    severity: LOW
    unit: /s
    metrics: [{metric: node_netstat_Tcp_OutRsts, rate: true}]
    test: {rises: 5, floor: 1, over_peers: 3, chronic: false}
  - id: link_down
    title: A network link went down
    category: network
    entity: node
    logs:
      - '(?P<interface>[\w.-]+):? (NIC Link is Down|Link down)'
      - '\(slave (?P<interface>[\w.-]+)\): link status definitely down|now running without any active interface|NETDEV WATCHDOG'
    cleared_by: ['NIC Link is Up|: Link up|link status definitely up']
    lasts: 86400
  - id: link_flapping
    title: A network link keeps going down and up
    healthy: The link is not flapping
    category: network
    entity: node
    severity: HIGH
    unit: changes
    metrics:
      - {metric: node_network_carrier_changes_total, by: [device], exclude: &virtual {device: '(lo|veth|lxc|cali|cilium|docker|br-|tap|tun|flannel|cni|kube-|vxlan|nodelocal).*'}}
    # Down and up again is two changes: one such blip is not a flapping link.
    test: {increases: 4}
  - id: link_bounced
    title: A network link went down and came back
    healthy: The link has stayed up
    category: network
    entity: node
    severity: LOW
    unit: changes
    metrics: [{metric: node_network_carrier_changes_total, by: [device], exclude: *virtual}]
    test: {increases: 1}
  - id: interface_errors
    title: A network interface counts damaged frames
    healthy: The interface counts no errors
    category: network
    entity: node
    unit: /s
    metrics:
      - {metric: node_network_receive_errs_total, rate: true, by: [device], exclude: *virtual}
      - {metric: node_network_transmit_errs_total, rate: true, by: [device], exclude: *virtual}
    test: {rises: 10, floor: 1, chronic: false}
  - id: mtu_differs
    title: An interface's MTU differs from its peers'
    healthy: The MTU matches the peers'
    category: network
    entity: node
    severity: LOW
    unit: bytes
    metrics: [{metric: node_network_mtu_bytes, by: [device], exclude: *virtual}]
    test: {differs: true}
  - id: packets_too_big
    title: Packets are too big for the path
    healthy: No packets are dropped for size
    category: network
    entity: node
    unit: /s
    metrics:
      - {metric: cilium_drop_count_total, rate: true, combine: sum, match: {reason: '(?i).*fragmentation needed.*'}}
    test: {rises: 5, floor: 0.1}
    logs: ['(?i)frag(mentation)? needed and DF|message too long, mtu=|dropped over-mtu packet']
    how: ping -M do -s 1472 -c 3 {node}
  - id: conntrack_full
    title: The connection tracking table is full
    healthy: The conntrack table has room
    category: network
    entity: node
    severity: HIGH
    unit: ratio
    metrics: [{metric: node_nf_conntrack_entries, per: node_nf_conntrack_entries_limit}]
    test: {above: 0.98}
  - id: conntrack_drops
    title: The kernel drops packets for want of a conntrack entry
    category: network
    entity: node
    severity: HIGH
    logs: ['nf_conntrack: (nf_conntrack: )?table full, dropping packet']
    events: [{reason: ConntrackFull}]
  - id: neighbour_table_full
    title: The ARP table overflows
    category: network
    entity: node
    severity: HIGH
    logs: ['neighbou?r table overflow']

groups:
  network_fallout: >-
    latency_origin @any | node_latency_origin @any |
    $storage_fallout | servers_offline @any | peer_unreachable @any | peers_lost @any
    | tcp_retransmits @any | tcp_connects_unanswered @any | retransmits_high @any | tcp_traffic_collapsed @any
    | cilium_nodes_unreachable @any | traffic_low @any
  host_cut_off: '* | * @parts'
  host_losing_packets: tcp_retransmits_severe | minio_unscraped | host_unscraped

failure_modes:
  - id: network_partition
    title: Network partition
    layer: network
    entity: node
    statement: A network partition cuts {name} off from {peers}; the host itself is running.
    requires:
      - peer_unreachable | peers_lost | tcp_retransmits_severe
      - peers_lost | tcp_retransmits_severe | tcp_connects_unanswered
    supports: [tcp_connects_unanswered @any, servers_offline @any, cilium_nodes_unreachable @any]
    # A lossy path drops a connection now and then too, and logs the same lines.
    confirmed_by: tcp_connects_unanswered @any | tcp_retransmits_severe | host_unscraped | $quorum_lost
    explains: [$network_fallout, $host_losing_packets, minio_unscraped @any]
    rivals: [minio_process_down, packet_loss, host_unreachable]
    takes_offline: true
    chain:
      - {layer: network, text: "What it sends goes unanswered, and connections time out on both sides.", shown_by: tcp_retransmits_severe | peers_lost | peer_unreachable}
      - {layer: storage, text: "Each side counts the other's drives offline.", shown_by: $drives_counted_offline | servers_offline @any}
      - {layer: storage, text: "The side that is cut off has no quorum.", shown_by: $quorum_lost}
      - {layer: service, text: "Requests stall or fail.", shown_by: $s3_failing | s3_latency_high @any | s3_requests_abandoned @any | s3_requests_piling_up @any}
    actions:
      - {type: verification, text: "From a peer, find where packets to {name} stop.", command: "mtr --report --tcp --port 9000 {name}"}
      - {type: verification, text: "On {name}, check links, routes and firewall rules.", command: "ip -brief link; ip route; nft list ruleset"}
      - {type: mitigation, text: "Take {name} out of the load balancer, and undo any recent change to its switch port, firewall or network policy."}
      - {type: prevention, text: "Give each storage host two bonded links to separate switches."}
    meaning: >-
      A host is up, but its traffic to some or all peers is dropped, in one direction or both. Both sides log
      "last pong too old" and "i/o timeout"; the host that has lost the most peers is the one cut off. Scrapes
      of healthy hosts may time out too.
    impact: The cluster runs without that host's drives. Clients that reach the cut-off host get 5xx or hang.

  - id: packet_loss
    title: Packet loss
    layer: network
    entity: node
    statement: The network path of {name} is losing packets; it retransmits far more TCP segments than its peers.
    requires: [tcp_loss_partial]
    supports: [tcp_retransmits @others, interface_errors, s3_latency_high @any | latency_high @any]
    contradicts: [tcp_connects_unanswered | tcp_traffic_collapsed]
    explains: [$network_fallout, $host_losing_packets, minio_unscraped @any, tcp_loss_partial @others, interface_errors]
    rivals: [network_partition, minio_process_down, minio_overload]
    chain:
      - {layer: network, text: "Its peers retransmit too, on their connections to it.", shown_by: tcp_retransmits @others}
      - {layer: storage, text: "Connections between servers drop now and then.", shown_by: peer_unreachable @any | peers_lost @any | servers_offline @any}
      - {layer: service, text: "Requests wait for the retransmissions, on every server.", shown_by: $s3_slow | latency_high @any}
    actions:
      - &loss {type: verification, text: "From a peer, measure the loss at each hop to {name}.", command: "mtr --report --report-cycles 100 {name}"}
      - {type: verification, text: "On {name}, read the interface counters. If they are clean, the loss is beyond the host: check the switch port.", command: "ip -statistics link"}
      - {type: mitigation, text: "Move {name} to its other link, or replace the cable, optic or switch port."}
      - {type: prevention, text: "Alert when one host's share of retransmitted segments is several times its peers'."}
    meaning: >-
      Some of the packets to or from one host are lost. It retransmits on all its connections and each peer only
      on those to it, so it stands out. Logs may stay silent, and interface counters clean.
    impact: Throughput falls on every server, because each request involves that host.

  - id: host_unreachable
    title: Host unreachable
    layer: network
    entity: node
    at_most: MEDIUM
    statement: Host {name} is unreachable; it is either down or cut off from the network.
    requires:
      - host_unscraped | peer_unreachable
    supports: [peer_unreachable, servers_offline @any, cilium_nodes_unreachable @any]
    contradicts: [normal host_unscraped, peers_lost, normal node_not_ready]
    explains: [$network_fallout, minio_unscraped, node_not_ready | node_silent]
    rivals: [network_partition, minio_process_down]
    takes_offline: true
    chain:
      - {layer: storage, text: "MinIO carries on without its drives.", shown_by: $drives_counted_offline | servers_offline @any}
      - {layer: service, text: "Requests stall or fail.", shown_by: $s3_failing | s3_latency_high @any}
    actions:
      - {type: verification, text: "See whether {name} answers; if not, open its console through the BMC.", command: "ping -c 5 {name}"}
      - {type: mitigation, text: "If it is off or has crashed, start it. If it is running, repair its link."}
      - {type: prevention, text: "Keep out-of-band access to every host, and collect its hardware event log."}
    meaning: Nothing on the host answers and nothing comes from it, so a power loss, a crash and a dead link look the same.
    impact: Its pods and drives are out of service.

  - id: link_flap
    title: Failing network link
    layer: hardware
    entity: node
    statement: A network link of {name} is down or flapping.
    requires:
      - link_flapping | link_down
      # An unused port is down too: it must flap, or the host must suffer for it.
      - link_flapping | tcp_retransmits | peer_unreachable | peers_lost | host_unscraped | node_not_ready
    supports: [link_bounced, interface_errors]
    explains: [$network_fallout, $host_cut_off]
    chain:
      - {layer: network, text: "Packets are lost whenever it is down.", shown_by: tcp_retransmits | peer_unreachable | peers_lost}
      - {layer: service, text: "Requests stall or fail.", shown_by: $s3_slow | $s3_failing | latency_high @any | errors_high @any}
    actions:
      - {type: verification, text: "On {name}, see which link changes state and how often.", command: "journalctl -k --since '-1h' | grep -iE 'link (is )?(up|down)'"}
      - {type: mitigation, text: "Take that link out of its bond, then replace its cable or optic."}
      - {type: prevention, text: "Alert on carrier changes, and set a bond's updelay so that a flapping link stays out."}
    meaning: The interface loses its carrier, usually from a bad cable, optic or switch port.
    impact: Each drop stalls every connection of the host.

  - id: frames_damaged
    title: Damaged frames
    layer: hardware
    entity: node
    statement: A network link of {name} damages frames.
    requires: [interface_errors]
    confirmed_by: $s3_slow | $s3_failing | latency_high @any | errors_high @any
    contradicts: [mtu_differs]
    explains: [$network_fallout]
    chain:
      - {layer: service, text: "Requests stall or fail.", shown_by: $s3_slow | $s3_failing | latency_high @any | errors_high @any}
    actions:
      - {type: verification, text: "On {name}, see which interface counts errors, and of what kind.", command: "ip -statistics -statistics link"}
      - {type: mitigation, text: "Take that link out of its bond, then replace its cable or optic."}
    meaning: A frame that fails its checksum is discarded and must be sent again, usually because of a bad cable, optic or switch port.
    impact: Every request that crosses that node's link is slow.

  - id: mtu_mismatch
    title: MTU mismatch
    layer: network
    entity: node
    statement: The MTU on {name} does not match its network path, so large packets are dropped.
    requires:
      - mtu_differs | packets_too_big
      # An interface counts a frame that is too long for it as an error.
      - packets_too_big | interface_errors | tcp_retransmits | retransmits_high | peer_unreachable | peers_lost
    explains: [$network_fallout, $host_losing_packets, tcp_loss_partial, interface_errors]
    rivals: [packet_loss]
    chain:
      - {layer: network, text: "Small packets pass, and full-sized ones are sent again and again.", shown_by: tcp_retransmits | retransmits_high}
      - {layer: service, text: "Large transfers hang.", shown_by: $s3_slow | latency_high @any}
    actions:
      - {type: verification, text: "From a peer, find the largest packet that reaches {name}.", command: "tracepath -n {name}"}
      - {type: mitigation, text: "Set the same MTU on every host and switch port of the network, and leave room for the tunnel header in Cilium's."}
      - {type: prevention, text: "Alert when node_network_mtu_bytes differs between hosts."}
    meaning: Health checks and handshakes are small and pass, while full-sized packets are dropped on the way.
    impact: Connections open and then hang as soon as they carry real data.

  - id: conntrack_exhausted
    title: Connection tracking table full
    layer: os
    entity: node
    statement: The conntrack table on {name} is full, so the kernel drops new connections.
    requires:
      - conntrack_full | conntrack_drops
    supports: [tcp_connects_unanswered @any]
    explains: [$network_fallout, $host_cut_off]
    chain:
      - {layer: service, text: "New connections time out, while open ones go on working.", shown_by: tcp_connects_unanswered @any | latency_high @any | errors_high @any | $s3_slow}
    actions:
      - {type: verification, text: "On {name}, compare the entries with the limit.", command: "sysctl net.netfilter.nf_conntrack_count net.netfilter.nf_conntrack_max"}
      - {type: mitigation, text: "On {name}, raise the limit, then find the client that opens so many connections.", command: "sysctl -w net.netfilter.nf_conntrack_max=1048576"}
      - {type: prevention, text: "Reuse connections in clients, and alert at 80% of the limit."}
    meaning: Netfilter keeps an entry for each connection, and logs "table full, dropping packet" at its limit.
    impact: New connections and DNS lookups through that node fail at random.

  - id: neighbour_table_overflow
    title: ARP table overflow
    layer: os
    entity: node
    statement: The ARP (neighbour) table on {name} overflows its gc_thresh limit, so it cannot reach new addresses.
    requires: [neighbour_table_full]
    explains: [$network_fallout, $host_cut_off]
    actions:
      - {type: verification, text: "On {name}, count the entries.", command: "ip -4 neigh show nud all | wc -l"}
      - {type: mitigation, text: "On {name}, raise the limit.", command: "sysctl -w net.ipv4.neigh.default.gc_thresh3=16384"}
      - {type: prevention, text: "Set the three gc_thresh limits for the size of the cluster in every node's image."}
    meaning: The kernel holds at most gc_thresh3 neighbours, 1,024 by default, which a large flat network exceeds.
    impact: Connections to addresses that are not yet in the table fail at random.
