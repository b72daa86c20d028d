#!/bin/bash
# Pushes registry.lab:5000/NAME: busybox, the given programs and the libraries that they load.
# usage: image.sh NAME:TAG [PROGRAM...]
set -euo pipefail
name=$1
shift
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

mkdir -p root/{bin,etc,tmp}
chmod 1777 root/tmp
cp "$(command -v busybox)" root/bin/
busybox --list | grep -vx busybox | while read -r applet; do ln -s busybox "root/bin/$applet"; done
for program in "$@"; do
    path=$(command -v "$program")
    cp --remove-destination "$path" root/bin/
    for library in $(ldd "$path" 2>/dev/null | grep -o '/[^ ]*' || true); do
        install -D "$library" "root/lib/$(basename "$library")"
    done
done
# A Go program may need the loader though ldd lists nothing for it.
loader=$(ldd /bin/sh | grep -o '/[^ ]*ld-linux[^ ]*')
install -D "$loader" "root$loader"

tar -C root -cf layer.tar .
# With no command given, a container waits until it is stopped, as a pod's sandbox must.
jq -n --arg layer "sha256:$(sha256sum <layer.tar | cut -d' ' -f1)" --arg arch "$(dpkg --print-architecture)" \
    '{architecture: $arch, os: "linux", rootfs: {type: "layers", diff_ids: [$layer]},
      config: {Cmd: ["sh", "-c", "trap exit TERM; sleep 365d & wait"], Env: ["PATH=/bin"]}}' >config.json
echo '[{"Config": "config.json", "Layers": ["layer.tar"]}]' >manifest.json
tar -cf image.tar config.json layer.tar manifest.json
skopeo --insecure-policy copy -q --dest-tls-verify=false --dest-compress-level 1 \
    docker-archive:image.tar "docker://registry.lab:5000/$name"
