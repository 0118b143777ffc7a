{{/*
The spec of a Job that runs one synod command. Takes a dict of root and args, and
either an account, to call Kubernetes with, or a host, to call Synod at. A volume
is mounted at path.
*/}}
{{- define "synod.jobSpec" -}}
{{- $root := .root -}}
backoffLimit: 2
template:
  metadata:
    labels:
      {{- include "synod.labels" $root | nindent 6 }}
      app.kubernetes.io/component: job
    annotations: {{ toJson $root.Values.jobs.podAnnotations }}
  spec:
    {{- include "synod.pod" $root | nindent 4 }}
    restartPolicy: Never
    automountServiceAccountToken: {{ hasKey . "account" }}
    {{- with .account }}
    serviceAccountName: {{ . }}
    {{- end }}
    containers:
      - {{ include "synod.container" $root | indent 8 | trim }}
        args: {{ toJson .args }}
        resources: {{ toJson $root.Values.jobs.resources }}
    {{- if .host }}
        env:
          {{- include "synod.callerEnv" (list $root .host) | nindent 10 }}
          {{- include "synod.goMemoryLimit" $root.Values.jobs.resources | nindent 10 }}
        volumeMounts:
          {{- include "synod.callerMounts" $root | nindent 10 }}
          {{- with .path }}
          - {name: files, mountPath: {{ . }}}
          {{- end }}
    volumes:
      {{- include "synod.callerVolumes" $root | nindent 6 }}
      {{- with .volume }}
      - {{ set . "name" "files" | toJson }}
      {{- end }}
    {{- end }}
{{- end }}

{{/* A Job that is a hook. Also takes a name, events, and perhaps a weight. */}}
{{- define "synod.hookJob" -}}
{{- $spec := include "synod.jobSpec" . -}}
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* A Job cannot be changed, so `kubectl apply` needs a new name for a new spec. */}}
  {{- include "synod.metadata" (list .root (printf "-%s-%s" .name (sha256sum $spec | trunc 6))) | nindent 2 }}
  annotations:
    helm.sh/hook: {{ .events }}
    helm.sh/hook-weight: {{ .weight | default 0 | quote }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  ttlSecondsAfterFinished: 86400
  {{- $spec | nindent 2 }}
{{- end }}
