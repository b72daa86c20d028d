{{- $_ := required "set config.temporal.address" (dig "temporal" "address" "" .Values.config) -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "rca.name" . }}
  {{- include "rca.metadata" . | nindent 2 }}
data:
  config.toml: |
    {{- toToml .Values.config | nindent 4 }}
