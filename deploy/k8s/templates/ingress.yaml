{{- if .Values.ingress.enabled }}
{{- /* Streams must pass at once and stay open. Synod limits bodies itself, and a restore is large. */}}
{{- $defaults := dict
  "nginx.ingress.kubernetes.io/proxy-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-request-buffering" "off"
  "nginx.ingress.kubernetes.io/proxy-read-timeout" "3600"
  "nginx.ingress.kubernetes.io/proxy-body-size" "0"
  "nginx.ingress.kubernetes.io/backend-protocol" (include "synod.scheme" . | upper) }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "synod.metadata" (list . "") | nindent 2 }}
  annotations: {{ merge (dict) .Values.ingress.annotations $defaults | toJson }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - secretName: {{ quote . }}
      hosts: [{{ quote $.Values.ingress.host }}]
  {{- end }}
  rules:
    - host: {{ quote .Values.ingress.host }}
      http:
        paths:
          {{- range .Values.ingress.paths }}
          - path: {{ quote . }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "synod.name" $ }}
                port: {name: api}
          {{- end }}
{{- end }}
