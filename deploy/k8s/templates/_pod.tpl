{{/* What the nodes' pods and the jobs' pods have in common. */}}
{{- define "synod.pod" -}}
# Service links would set SYNOD_PORT and the like, which Synod reads as flags.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
  {{- with .Values.runAs }}
  runAsUser: {{ int64 . }}
  runAsGroup: {{ int64 . }}
  fsGroup: {{ int64 . }}
  {{- end }}
  fsGroupChangePolicy: OnRootMismatch
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $key, $value := pick .Values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "synod.container" -}}
name: synod
image: {{ printf "%s:%s" .Values.image.repository .Values.image.tag | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Takes the root and a host. Lets `synod status` and its kin run with no flags. */}}
{{- define "synod.callerEnv" -}}
{{- $ := first . -}}
- {name: SYNOD_SECRET_FILE, value: /etc/synod/cluster/secret}
- {name: SYNOD_URL, value: "{{ include "synod.scheme" $ }}://{{ last . }}:7400"}
{{- if $.Values.tls.secret }}
- {name: SYNOD_SERVER_NAME, value: {{ include "synod.serverName" $ | quote }}}
{{- if $.Values.tls.authorityKey }}
- {name: SYNOD_CA_FILE, value: /etc/synod/authority/ca.crt}
{{- end }}
{{- end }}
{{- end }}

{{/* Whole folders, since Kubernetes never updates a file mounted by subPath. */}}
{{- define "synod.callerMounts" -}}
- {name: cluster, mountPath: /etc/synod/cluster, readOnly: true}
{{- if and .Values.tls.secret .Values.tls.authorityKey }}
- {name: authority, mountPath: /etc/synod/authority, readOnly: true}
{{- end }}
{{- end }}

{{- define "synod.callerVolumes" -}}
- name: cluster
  secret:
    secretName: {{ include "synod.secretName" . | quote }}
    defaultMode: 288 # 0440
    items: [{key: secret, path: secret}]
{{- if and .Values.tls.secret .Values.tls.authorityKey }}
- name: authority
  secret:
    secretName: {{ quote .Values.tls.secret }}
    optional: true # Only the command line needs it, and says so if it is missing.
    items: [{key: {{ quote .Values.tls.authorityKey }}, path: ca.crt}]
{{- end }}
{{- end }}

{{/* The rest is for stacks, the binary, and garbage that is not collected yet. */}}
{{- define "synod.goMemoryLimit" -}}
{{- with (.limits | default dict).memory -}}
{{- $unit := get (dict "M" 1e6 "G" 1e9 "Mi" 1048576 "Gi" 1073741824) (regexFind "[A-Za-z]+$" (toString .)) -}}
{{- if $unit -}}
- {name: GOMEMLIMIT, value: "{{ divf (mulf (regexFind "^[0-9.]+" .) $unit 0.8) 1048576 | int64 }}MiB"}
{{- end -}}
{{- end -}}
{{- end }}
