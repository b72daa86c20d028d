{{- if .Values.server.enabled }}
{{- $name := printf "%s-server" (include "rca.name" .) }}
{{- $storage := .Values.server.storage }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  {{- include "rca.metadata" . | nindent 2 }}
spec:
  # One server owns the database. Alertmanager retries through a restart.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels:
      {{- include "rca.selector" . | nindent 6 }}
      app.kubernetes.io/component: server
  template:
    {{- include "rca.pod" (list . "server") | nindent 4 }}
      serviceAccountName: {{ include "rca.name" . }} # it watches the API for changes
      containers:
        - name: server
          args: [serve, --host, 0.0.0.0, --port, "8080"]
          {{- include "rca.container" . | nindent 10 }}
          envFrom:
            - secretRef: {name: {{ include "rca.serverSecret" . | quote }}}
            {{- if and .Values.trial .Values.worker.existingSecret }}
            - secretRef: {name: {{ quote .Values.worker.existingSecret }}}
            {{- end }}
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          resources: {{ toJson (ternary .Values.worker .Values.server .Values.trial).resources }}
      volumes:
        - name: data
          {{- $storage.volume | default (dict "persistentVolumeClaim" (dict "claimName" $name)) | toYaml | nindent 10 }}
        {{- include "rca.volumes" . | nindent 8 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  {{- include "rca.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.server.service.type }}
  selector:
    {{- include "rca.selector" . | nindent 4 }}
    app.kubernetes.io/component: server
  ports:
    - {name: http, port: {{ .Values.server.service.port }}, targetPort: http}
{{- if not $storage.volume }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  {{- include "rca.metadata" . | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $storage.className }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ $storage.size }}}
{{- end }}
{{- if not .Values.server.existingSecret }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  {{- include "rca.metadata" . | nindent 2 }}
data:
  # An upgrade keeps the token, or Alertmanager would be locked out.
  {{- $present := lookup "v1" "Secret" .Release.Namespace $name }}
  RCA_SERVER__TOKEN: {{ dig "data" "RCA_SERVER__TOKEN" (randAlphaNum 40 | b64enc) $present | quote }}
{{- end }}
{{- end }}
