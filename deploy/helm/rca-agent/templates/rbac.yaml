{{- if .Values.rbac.create }}
{{- $name := printf "%s-%s" (include "rca.name" .) .Release.Namespace }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "rca.labels" . | nindent 4 }}
{{- /* The rules have one source: this file is a link to deploy/rbac.yaml. */}}
{{- range .Files.Get "rbac.yaml" | required "copy deploy/rbac.yaml into the chart" | splitList "\n---\n" }}
{{- with (fromYaml .).rules }}
rules:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "rca.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "rca.name" . }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
