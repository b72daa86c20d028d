{{- $config := deepCopy .Values.config }}
{{- if not .Values.trial }}
{{- $_ := required "set config.temporal.address, or trial=true" (dig "temporal" "address" "" $config) }}
{{- else if not .Values.server.enabled }}
{{- fail "trial=true needs server.enabled=true" }}
{{- else if $config.temporal }}
{{- $_ := unset $config.temporal "address" }}
{{- end }}
{{- /* Without this, each message would link to 0.0.0.0. */}}
{{- $config = merge $config (dict "server" (dict "public_url" (include "rca.serverUrl" .))) }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "rca.name" . }}
  {{- include "rca.metadata" . | nindent 2 }}
data:
  config.toml: |
    {{- toToml $config | nindent 4 }}
