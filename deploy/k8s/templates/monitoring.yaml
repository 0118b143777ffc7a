{{- if .Values.monitoring.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "synod.metadata" (list . "") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  # The peers' Service lists each pod once, ready or not.
  selector:
    matchLabels:
      {{- include "synod.labels" . | nindent 6 }}
      app.kubernetes.io/component: peers
  endpoints:
    - port: api
      path: /metrics
      interval: 30s
      scheme: {{ include "synod.scheme" . }}
      {{- if .Values.tls.secret }}
      tlsConfig:
        serverName: {{ include "synod.serverName" . | quote }}
        {{- with .Values.tls.authorityKey }}
        ca:
          secret: {name: {{ quote $.Values.tls.secret }}, key: {{ quote . }}}
        {{- end }}
      {{- end }}
{{- end }}
{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "synod.metadata" (list . "") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- $cluster := printf "namespace=%q, job=\"%s-peers\"" .Release.Namespace (include "synod.name" .) }}
  {{- .Files.Get "files/alerts.yaml" | replace "CLUSTER" $cluster | nindent 2 }}
{{- end }}
{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "synod.metadata" (list . "-dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  synod.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
