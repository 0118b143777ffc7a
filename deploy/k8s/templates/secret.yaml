{{- /*
The Secret is never part of the release, so no upgrade, rollback, uninstall or
prune touches it. Helm creates it as a hook, if it is missing. Where Helm cannot
look (helm template, Argo CD), a random value would differ at every rendering, so
a Job creates it instead. A lookup of a list is empty only there.
*/ -}}
{{- $name := include "synod.secretName" . }}
{{- if or .Values.secret.existing (lookup "v1" "Secret" .Release.Namespace $name) }}
{{- else if lookup "v1" "Secret" .Release.Namespace "" }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "synod.metadata" (list . "-secret") | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-2"
    helm.sh/resource-policy: keep
data:
  secret: {{ printf "%s\n" (randAlphaNum 64) | b64enc }}
{{- else }}
{{- $account := printf "%s-secret" (include "synod.name" .) }}
{{- $hook := dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-weight" "-2" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "synod.metadata" (list . "-secret") | nindent 2 }}
  annotations: {{ toJson $hook }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "synod.metadata" (list . "-secret") | nindent 2 }}
  annotations: {{ toJson $hook }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "synod.metadata" (list . "-secret") | nindent 2 }}
  annotations: {{ toJson $hook }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $account }}}
subjects:
  - {kind: ServiceAccount, name: {{ $account }}, namespace: {{ quote .Release.Namespace }}}
---
{{ include "synod.hookJob" (dict "root" . "name" "secret" "events" "pre-install,pre-upgrade" "weight" -1
  "account" $account "args" (list "secret" "--kubernetes-secret" $name)) }}
{{- end }}
