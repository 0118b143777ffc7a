{{- /*
A scale-down stops its pods together, and two of them may be a shard's majority.
The job calls the first pod, since the Service may lead to one that is leaving.
*/ -}}
{{- $from := max (include "synod.presentReplicas" .) (.Values.scaleDownFrom | default 0) }}
{{- with include "synod.podNames" (list . (include "synod.replicas" .) $from) }}
{{ include "synod.hookJob" (dict "root" $ "name" "drain" "events" "pre-upgrade"
  "host" (printf "%s-0.%s" (include "synod.name" $) (include "synod.peersHost" $))
  "args" (concat (list "drain" "--if-exists") (splitList "," .))) }}
{{- end }}
