{{- /* What the schema could refuse only with an obscure message. */ -}}
{{- with .Values }}
{{- if and .replicas (lt (int .replicas) (int .cluster.copies)) }}
{{- fail (printf "replicas is %v, but %v copies of each shard need as many pods (cluster.copies)" .replicas .cluster.copies) }}
{{- end }}
{{- if and .scaleDownFrom (not .replicas) }}
{{- fail "scaleDownFrom needs replicas, the number to scale down to" }}
{{- end }}
{{- if and .tokens.jwksURL (not (and .tokens.issuer .tokens.audience)) }}
{{- fail "tokens.jwksURL needs tokens.issuer and tokens.audience" }}
{{- end }}
{{- if and .ingress.enabled (not .ingress.host) }}
{{- fail "ingress.enabled needs ingress.host" }}
{{- end }}
{{- if and (or .backup.enabled .restore.from) (not .backup.claim) }}
{{- fail "backup.enabled and restore.from need backup.claim" }}
{{- end }}
{{- if and .monitoring.alerts (not .monitoring.serviceMonitor) }}
{{- fail "monitoring.alerts needs monitoring.serviceMonitor, whose labels the alerts select" }}
{{- end }}
{{- end }}
