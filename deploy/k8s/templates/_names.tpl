{{/* Short enough for a CronJob's name and a StatefulSet's revision label. */}}
{{- define "synod.name" -}}
{{- $name := ternary .Release.Name (printf "%s-synod" .Release.Name) (contains "synod" .Release.Name) | replace "." "-" -}}
{{- if gt (len $name) 44 -}}
{{- $name = printf "%s-%s" (trunc 35 $name) (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{- define "synod.secretName" -}}
{{ .Values.secret.existing | default (printf "%s-secret" (include "synod.name" .)) }}
{{- end }}

{{/* No version here: pods would restart for a new chart that changes nothing else. */}}
{{- define "synod.labels" -}}
app.kubernetes.io/name: synod
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "synod.nodeLabels" -}}
{{ include "synod.labels" . }}
app.kubernetes.io/component: node
{{- end }}

{{/* Takes the root and a suffix for the name. */}}
{{- define "synod.metadata" -}}
{{- $ := first . -}}
name: {{ include "synod.name" $ }}{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "synod.labels" $ | nindent 2 }}
{{- end }}

{{- define "synod.scheme" -}}
{{ ternary "https" "http" (ne .Values.tls.secret "") }}
{{- end }}

{{- define "synod.serviceHost" -}}
{{ include "synod.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "synod.peersHost" -}}
{{ include "synod.name" . }}-peers.{{ .Release.Namespace }}.svc.{{ .Values.clusterDomain }}
{{- end }}

{{- define "synod.serverName" -}}
{{ .Values.tls.serverName | default (include "synod.serviceHost" .) }}
{{- end }}

{{/* Takes the root and a range of ordinals. Yields the pods' names, with commas. */}}
{{- define "synod.podNames" -}}
{{- $names := list -}}
{{- range untilStep (int (index . 1)) (int (index . 2)) 1 -}}
{{- $names = append $names (printf "%s-%d" (include "synod.name" (first $)) .) -}}
{{- end -}}
{{ join "," $names }}
{{- end }}

{{/* 0 before the install, and under `helm template`. */}}
{{- define "synod.presentReplicas" -}}
{{ lookup "apps/v1" "StatefulSet" .Release.Namespace (include "synod.name" .) | dig "spec" "replicas" 0 }}
{{- end }}

{{- define "synod.replicas" -}}
{{ .Values.replicas | default (max (include "synod.presentReplicas" .) .Values.cluster.copies) }}
{{- end }}
