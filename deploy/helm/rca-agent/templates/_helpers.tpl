{{- define "rca.name" -}}
{{- $name := ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) (contains .Chart.Name .Release.Name) -}}
{{- $name | trunc 55 | trimSuffix "-" -}}
{{- end }}

{{- define "rca.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "rca.labels" -}}
{{ include "rca.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "rca.metadata" -}}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "rca.labels" . | nindent 2 }}
{{- end }}

{{- define "rca.serverSecret" -}}
{{ .Values.server.existingSecret | default (printf "%s-server" (include "rca.name" .)) }}
{{- end }}

{{- define "rca.serverUrl" -}}
http://{{ include "rca.name" . }}-server.{{ .Release.Namespace }}:{{ .Values.server.service.port }}
{{- end }}

{{/* A pod template's start. Takes the root and the component's name. */}}
{{- define "rca.pod" -}}
{{- $root := first . }}
{{- $own := get $root.Values (last .) -}}
metadata:
  labels:
    {{- include "rca.labels" $root | nindent 4 }}
    app.kubernetes.io/component: {{ last . }}
  annotations:
    checksum/config: {{ toJson $root.Values.config | sha256sum | quote }}
spec:
  # A Service called rca-… would otherwise put RCA_… variables, read as settings, in every pod.
  enableServiceLinks: false
  terminationGracePeriodSeconds: {{ dig "temporal" "drain_seconds" 25 $root.Values.config | add 10 }}
  imagePullSecrets: {{ toJson $root.Values.imagePullSecrets }}
  nodeSelector: {{ toJson $own.nodeSelector }}
  tolerations: {{ toJson $own.tolerations }}
  securityContext:
    runAsNonRoot: true
    fsGroup: 10001
    seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* It ends in `env`, which the caller may continue. */}}
{{- define "rca.container" -}}
image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
volumeMounts:
  - {name: config, mountPath: /etc/rca, readOnly: true}
  - {name: data, mountPath: /var/lib/rca}
  - {name: cache, mountPath: /var/cache/rca}
  - {name: tmp, mountPath: /tmp}
  {{- range .Values.extraVolumeMounts }}
  - {{ toJson . }}
  {{- end }}
env:
  - {name: RCA_CONFIG, value: /etc/rca/config.toml}
{{- end }}

{{- define "rca.volumes" -}}
- name: config
  configMap: {name: {{ include "rca.name" . }}}
- {name: cache, emptyDir: {}}
- {name: tmp, emptyDir: {}}
{{- range .Values.extraVolumes }}
- {{ toJson . }}
{{- end }}
{{- end }}
