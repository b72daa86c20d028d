apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "rca.name" . }}
  {{- include "rca.metadata" . | nindent 2 }}
{{- if not .Values.trial }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "rca.name" . }}-worker
  {{- include "rca.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.worker.replicas }}
  selector:
    matchLabels:
      {{- include "rca.selector" . | nindent 6 }}
      app.kubernetes.io/component: worker
  template:
    {{- include "rca.pod" (list . "worker") | nindent 4 }}
      serviceAccountName: {{ include "rca.name" . }}
      # The node that fails must not hold every worker.
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "rca.selector" . | nindent 14 }}
              app.kubernetes.io/component: worker
      containers:
        - name: worker
          args: [worker]
          {{- include "rca.container" . | nindent 10 }}
          {{- if .Values.server.enabled }}
            # The server's record of changes.
            - name: RCA_SOURCES__KUBERNETES__HISTORY__URL
              value: {{ include "rca.serverUrl" . }}
            - name: RCA_SOURCES__KUBERNETES__HISTORY__TOKEN
              valueFrom:
                secretKeyRef: {name: {{ include "rca.serverSecret" . | quote }}, key: RCA_SERVER__TOKEN}
          {{- end }}
          {{- with .Values.worker.existingSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          resources: {{ toJson .Values.worker.resources }}
      volumes:
        - {name: data, emptyDir: {}}
        {{- include "rca.volumes" . | nindent 8 }}
{{- end }}
