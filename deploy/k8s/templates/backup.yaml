{{- $job := dict "root" . "host" (include "synod.serviceHost" .)
  "path" "/backups" "volume" (dict "persistentVolumeClaim" (dict "claimName" .Values.backup.claim)) }}
{{- if .Values.backup.enabled }}
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "synod.metadata" (list . "-backup") | nindent 2 }}
spec:
  schedule: {{ quote .Values.backup.schedule }}
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      # One that hangs would otherwise hold up all later ones.
      activeDeadlineSeconds: 43200
      {{- $args := list "backup" "/backups" (printf "--keep=%d" (int .Values.backup.keep)) }}
      {{- include "synod.jobSpec" (merge (dict "args" $args) $job) | nindent 6 }}
{{- end }}
{{- with .Values.restore.from }}
---
{{- $args := list "restore" (ternary "/backups" (printf "/backups/%s" .) (eq . "latest")) "--wait=10m" }}
{{ include "synod.hookJob" (merge (dict "name" "restore" "events" "post-install" "args" $args) $job) }}
{{- end }}
