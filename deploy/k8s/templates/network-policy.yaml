{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "synod.metadata" (list . "") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "synod.nodeLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {port: 7500, protocol: TCP}
        - {port: 7600, protocol: TCP}
        - {port: 7600, protocol: UDP}
      from:
        - podSelector:
            matchLabels:
              {{- include "synod.nodeLabels" . | nindent 14 }}
    - ports:
        - {port: 7400, protocol: TCP}
      {{- with .Values.networkPolicy.clients }}
      from:
        # The chart's own jobs.
        - podSelector:
            matchLabels:
              {{- include "synod.labels" $ | nindent 14 }}
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
