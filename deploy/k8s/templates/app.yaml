{{- /* A cluster that waits for a restore by hand gets its app from the backup. */ -}}
{{- if and .Values.app.configMap (not (and .Values.restore.await .Release.IsInstall)) }}
{{ include "synod.hookJob" (dict "root" . "name" "app" "events" "post-install,post-upgrade" "weight" 1
  "host" (include "synod.serviceHost" .) "args" (list "deploy" "/app" "--wait=10m")
  "path" "/app" "volume" (dict "configMap" (dict "name" .Values.app.configMap "items" .Values.app.items))) }}
{{- end }}
