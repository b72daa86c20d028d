#!/bin/sh
# Registers the namespace `default` at TEMPORAL_ADDRESS, unless it exists.
set -eu

for _ in $(seq 60); do
    temporal operator namespace describe --namespace default >/dev/null 2>&1 && exit 0
    temporal operator namespace create --namespace default --retention 168h || sleep 2
done
exit 1
