apiVersion: v2
name: rca-agent
description: Root-cause analysis for Kubernetes, Cilium and MinIO AIStor
type: application
version: 0.1.0
appVersion: "0.1.0"
