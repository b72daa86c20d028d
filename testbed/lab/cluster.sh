#!/bin/bash
# Process 1 of the cluster's own mount, network and PID namespaces: the control plane, a registry
# and the nodes. Everything ends with it. usage: cluster.sh DIR NODE...
set -euo pipefail
[ $$ = 1 ] || { echo "start this with testbed.lab, which makes the namespaces" >&2; exit 2; }
here=$(dirname "$0") dir=$1
shift
cd "$dir"
NET=192.0.2

start() { "${@:2}" >"log/$1" 2>&1 & }
wait_for() {
    for _ in $(seq 120); do "$@" &>/dev/null && return; sleep 1; done
    echo "gave up waiting for: $*" >&2
    return 1
}

# The machine's cgroups and kernel-wide settings are not the cluster's to change.
for point in $(findmnt -rno TARGET -t cgroup,cgroup2); do mount -o remount,bind,ro "$point"; done
for point in /proc/sys/vm /proc/sys/kernel /proc/sys/fs; do mount --bind -o ro $point $point; done
# The kubelet stops unless these read as it wants them, so it is shown plain files.
for setting in kernel/panic=10 kernel/panic_on_oops=1 vm/overcommit_memory=1; do
    file=$(basename "${setting%=*}")
    echo "${setting#*=}" >"$file"
    mount --bind "$file" "/proc/sys/${setting%=*}"
done

printf '%s\n' "127.0.0.1 localhost" "$NET.254 registry.lab api.lab" >hosts
mount --bind hosts /etc/hosts
ip link set lo up
ip link add br0 address 02:00:00:00:00:fe type bridge
ip addr add $NET.254/24 dev br0
ip link set br0 up

openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=lab -keyout tls.key -out tls.crt \
    -addext "subjectAltName=IP:$NET.254,IP:10.96.0.1,IP:127.0.0.1,DNS:api.lab,DNS:kubernetes.default.svc" 2>/dev/null
account() { # FILE USER GROUP
    local token
    token=$(openssl rand -hex 16)
    echo "$token,$2,$2,$3" >>tokens.csv
    jq -n --arg token "$token" --arg ca "$(base64 -w0 tls.crt)" --arg url https://$NET.254:6443 \
        '{apiVersion: "v1", kind: "Config", "current-context": "lab",
          clusters: [{name: "lab", cluster: {server: $url, "certificate-authority-data": $ca}}],
          users: [{name: "lab", user: {token: $token}}],
          contexts: [{name: "lab", context: {cluster: "lab", user: "lab"}}]}' >"$1.kubeconfig"
}
account admin admin system:masters
for node in "$@"; do account "$node" "system:node:$node" system:nodes; done

jq -n --arg root "$dir/registry" \
    '{version: "0.1", log: {level: "error"}, http: {addr: ":5000"}, storage: {filesystem: {rootdirectory: $root}}}' >registry.yml
start registry docker-registry serve registry.yml
mkdir etcd && mount -t tmpfs etcd etcd
start etcd etcd --data-dir etcd/data
start kube-apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 \
    --advertise-address $NET.254 --service-cluster-ip-range 10.96.0.0/16 \
    --tls-cert-file tls.crt --tls-private-key-file tls.key --token-auth-file tokens.csv \
    --service-account-key-file tls.key --service-account-signing-key-file tls.key \
    --service-account-issuer https://kubernetes.default.svc --authorization-mode Node,RBAC \
    --kubelet-preferred-address-types InternalIP --allow-privileged
wait_for kubectl get --raw /readyz
start kube-controller-manager kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false \
    --service-account-private-key-file tls.key --root-ca-file tls.crt --secure-port 0
start kube-scheduler kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0

bash "$here/image.sh" busybox:1
bash "$here/image.sh" coredns:1 coredns

number=0
for node in "$@"; do
    number=$((number + 1))
    mkdir "$node"
    start "$node" unshare -mnu bash "$here/node.sh" "$dir" "$node" $number $#
    echo $! >"$node/pid"
    wait_for test -e "$node/booted"
    ip link add "port$number" master br0 up type veth peer eth0 netns $!
    ip route add "10.244.$number.0/24" via "$NET.$number"
done
ip route add 10.96.0.0/16 via $NET.1

for node in "$@"; do wait_for kubectl wait --for condition=Ready "node/$node"; done
kubectl apply -f "$here/coredns.yaml"
kubectl -n kube-system rollout status deployment/coredns --timeout 300s
touch ready
wait
