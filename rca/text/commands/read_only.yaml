# The commands that change nothing. Whatever is not listed here counts as a change.

# No argument makes one of these write, or run another program.
harmless: >-
  cat head tail grep egrep fgrep zgrep zcat wc cut tr column tac nl base64 jq echo ls stat df du
  free uptime uname id whoami nproc lscpu lsmem lsblk lsmod lspci lsscsi lsof findmnt readlink
  realpath ps pgrep pidof iostat mpstat vmstat pidstat netstat printenv getfacl namei md5sum
  sha256sum diff cmp getenforce sestatus systemd-cgls true

# A key names one or more programs. Its value is a form in which they only read, or a list of forms.
#   verbs     its operands must begin with one of these
#   flags     the flags that it may have
#   valued    those that take a value
#   values    those that take a value, with a pattern that the value must match
#   needs     it must have one of these flags
#   operands  a pattern for the operands after the verb, joined by spaces
#   contacts  where it takes the address of another host: flags, or `operands`
#   runs      it runs another command, which must only read: as `words`, as words that it joins
#             into a shell `line`, or as one word that holds a `script`
#   after     how many operands come before that command
programs:
  kubectl oc:
    - verbs: [get, describe, logs, events, top, explain, version, api-resources, api-versions,
        auth can-i, auth whoami, rollout history, rollout status, config current-context,
        config get-contexts, directpv list, directpv info]
      flags: >-
        -A --all-namespaces --all --all-containers --all-pods --containers -f --follow -p --previous
        --prefix --timestamps --show-labels --show-kind --show-managed-fields --no-headers -w
        --watch --ignore-errors --ignore-not-found --list --recursive
      valued: &kubectl >-
        -n --namespace --context -o --output -l --selector -L --label-columns --field-selector -c
        --container --tail --since --since-time --sort-by --template --types --for --as --revision
        --timeout --request-timeout --max-log-requests --nodes --drives --drive-id --status
        --pod-names --pod-namespaces --verbs --api-group
      values: {--raw: '/(healthz|livez|readyz|metrics|version|apis)(?!.*(proxy|\.\.|%)).*'}
    - {verbs: [cluster-info], operands: ""}
    - {verbs: [set env], flags: --list, valued: *kubectl, needs: --list, operands: '[^ =]*[^ =-]( [^ =]*[^ =-])?'}
    - {verbs: [exec], flags: -i -t --stdin --tty, valued: -n --namespace --context -c --container, operands: '\S+', runs: words}
  helm:
    verbs: [list, ls, status, history, get, version]
    flags: -A --all-namespaces -a --all
    valued: -n --namespace --kube-context -o --output --revision --max
  crictl:
    verbs: [ps, pods, images, info, inspect, inspectp, logs, stats, imagefsinfo, version]
    flags: -a --all -q
    valued: -o --output --name --namespace --pod --state --tail --since
  etcdctl:
    verbs: [endpoint status, endpoint health, member list, alarm list, get, version]
    flags: --cluster --prefix --keys-only --count-only
    valued: -w --write-out --endpoints --cacert --cert --key --limit
    contacts: --endpoints
  kubeadm: {verbs: [certs check-expiration, version]}

  cilium cilium-dbg:
    verbs: [status, version, config view, config get, endpoint list, endpoint get, identity list,
      identity get, service list, node list, ip list, map list, map get, metrics list, policy get,
      bpf ct list, bpf nat list, bpf lb list, bpf ipcache list, bpf policy get, bpf tunnel list,
      bpf bandwidth list, bgp peers, bgp routes, encrypt status, fqdn cache list, monitor]
    flags: --verbose --all --brief --all-addresses --all-controllers
    valued: -n --namespace -o --output -p --match-pattern -t --type
  cilium-health: {verbs: [status], flags: --verbose --succinct, valued: -o}
  hubble:
    verbs: [observe, status]
    flags: -f --follow
    valued: >-
      -n --namespace -o --output -t --type --verdict --node-name --last --since --pod --from-pod
      --to-pod --from-namespace --to-namespace --port --to-port --protocol --ip --label

  mc:
    - verbs: [ls, stat, du, ready, ping, admin info, admin trace, admin logs, admin config get,
        admin user list, admin user info, admin policy list, admin policy info, admin scanner status,
        admin replicate status, admin decommission status, admin rebalance status, replicate status,
        quota info, ilm rule ls, version info, anonymous get]
      flags: --json --insecure -r --recursive --versions --stats -v --verbose -e --errors
      valued: --last --type --count --call
    # With a bucket it starts a heal. With an alias alone it shows how healing stands.
    - {verbs: [admin heal], flags: --json -v --verbose, operands: '[^/ ]+'}

  psql:
    flags: -A -t -x -X -l
    valued: -U --username -h --host -p --port
    values:
      -d: '[\w.$<>-]+'
      # A function can do anything, as pg_terminate_backend does, so only a few are allowed.
      -c: >-
        (?ix) \\(l|d[tunx]?)\+?(\ [\w.*]+)?
        | (?!.*\b(into|update)\b) (select|show)\s
        ( [^;(\\"] | (?<=\s)(count|sum|min|max|now|age|left|in|pg_blocking_pids|pg_size_pretty|pg_is_in_recovery)\ ?\( )* ;?
    needs: -c -l
    operands: '[\w.-]*'
    contacts: -h --host
  pg_isready: {valued: -U -h -p -d, operands: "", contacts: -h}
  redis-cli:
    valued: -h -p -n
    operands: (?i)(ping|dbsize|role|info( \w+)?|config get \S+|client list|memory (stats|doctor)|slowlog get( \d+)?|cluster (info|nodes))
    contacts: -h

  systemctl:
    verbs: [status, show, cat, is-active, is-enabled, is-failed, list-units, list-timers, list-unit-files]
    flags: --no-pager -l --full -a --all --failed
    valued: -p --property -t --type --state -n --lines
  journalctl:
    flags: -k --dmesg -b --boot -f --follow -e -x -r --reverse --no-pager --utc --list-boots --disk-usage -1
    valued: -u --unit -n --lines -S --since -U --until -p --priority -o --output -t --identifier -g --grep
  dmesg: {flags: -T --ctime -H -k -w -x, valued: -l --level --since}
  sysctl: {flags: -a --all -n, operands: '[^=]*'}
  timedatectl: {operands: (status|show|timesync-status)?}
  chronyc: {flags: -n -v, operands: tracking|sources|sourcestats|activity}
  date: {flags: -u --utc -R, operands: (\+.*)?}
  mount: {operands: ""}
  ulimit: {flags: -a -n -u -H -S, operands: ""}
  top: {flags: -b -H, valued: -n -o -p}

  smartctl: {flags: -a --all -x --xall -i --info -H --health -A --attributes -j --json --scan, valued: -d --device, values: {-l: error|selftest|xerror|devstat}}
  nvme: {verbs: [list, list-subsys, smart-log, error-log, id-ctrl, id-ns, fw-log], flags: -H, valued: -o -e}
  xfs_info: {}
  xfs_repair: {flags: -n, needs: -n}
  blkid: {}
  mdadm: {flags: -D --detail -E --examine --scan, needs: -D --detail -E --examine}
  multipath: {flags: -l -ll, needs: -l -ll}
  lvs vgs pvs: {flags: -a, valued: -o}
  find:
    flags: -xdev -print -ls -empty -not -o -a
    valued: -name -iname -path -type -size -mtime -mmin -maxdepth -mindepth -user -perm -newer -lname

  ip:
    flags: -4 -6 -s -statistics -stats -d -details -br -brief -o -j -json -c
    operands: (a|addr|address|link|r|route|n|neigh|neighbor|rule|netns|xfrm (state|policy))( (show|list|get)( .*)?)?
  tc: {flags: -s -d, operands: '(qdisc|class|filter)( (show|list)( .*)?)?'}
  ss: {flags: -t -u -l -n -p -a -i -s -e -m -o -x -4 -6 -H}
  nstat: {flags: -a -z -s}
  ethtool: {flags: -S -i -k -g -m, operands: '\S+'}
  conntrack: {flags: -L -S -C, valued: -p -s -d --dport, needs: -L -S -C}
  nft: {verbs: [list], operands: '[\w .-]*'}
  iptables ip6tables: {flags: -L -S -n -v --line-numbers, valued: -t, needs: -L -S}
  iptables-save ip6tables-save: {flags: -c, valued: -t}
  ipvsadm: {flags: -L -l -n --stats, needs: -L -l}

  ping: {flags: -4 -6 -n -q, valued: -c -s -M -W -w -I, contacts: operands}
  tracepath traceroute: {flags: -n -4 -6, contacts: operands}
  mtr: {flags: -n -r --report -w -T --tcp, valued: -c --report-cycles -P --port, contacts: operands}
  dig nslookup host: {flags: -4 -6 -x, valued: -t -type -p, contacts: operands}
  getent: {verbs: [hosts, ahosts, passwd, group]}
  nc: {flags: -z -v -u -n, valued: -w, needs: -z, contacts: operands}
  curl:
    flags: -s --silent -S --show-error -v --verbose -k --insecure -i -I --head -f --fail -4 -6
    valued: -m --max-time --connect-timeout --cacert -u --user
    values: {-X: GET|HEAD, --request: GET|HEAD, -o: /dev/null, -w: '(?!@|.*%output).*', -H: '(?i)(accept|host|content-type|authorization):.*'}
    operands: '(https?://)?(?!(?i:dict|ftp|imap|ldap|smtp|pop3)\.)(?!\S*://)\S+'
    contacts: operands
  openssl:
    - {verbs: [s_client], flags: -showcerts -brief, valued: -connect -servername -CAfile, operands: "", contacts: -connect}
    - {verbs: [x509, verify], flags: -noout -text -subject -issuer -dates -enddate -fingerprint, valued: -in -ext -CAfile -checkend}

  sort: {flags: -h -n -r -u -V -g, valued: -k -t}
  uniq: {flags: -c -d -u, operands: ""}
  awk: {valued: -F, operands: '(NR ?[=>]=? ?\d+ ?)?\{ ?print( ?\$(\d+|NF),?)* ?\}( [\w/.-]+)*'}

  sudo: {runs: words}
  timeout: {runs: words, after: 1}
  watch: {flags: -d, valued: -n, runs: line}
  ssh: {flags: -t, runs: line, after: 1, contacts: operands}
  sh bash: {flags: -c, needs: -c, runs: script}

  rca: {verbs: [doctor, list, show, changes, search]}

# Not a list of what is allowed: these names only help to spot a command in a sentence.
in_prose:
  with_verbs: kubectl kubeadm systemctl etcdctl crictl redis-cli sudo
  others: >-
    rm cp mv dd sh bash curl wget nc chmod chown mkfs wipefs shred truncate xfs_repair fsck kill
    pkill iptables sysctl umount python perl psql mysql
