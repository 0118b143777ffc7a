apiVersion: v1
kind: Service
metadata:
  {{- include "synod.metadata" (list . "") | nindent 2 }}
  annotations: {{ toJson .Values.service.annotations }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "synod.nodeLabels" . | nindent 4 }}
  ports:
    - {name: api, port: 7400, targetPort: api, appProtocol: {{ include "synod.scheme" . }}}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "synod.metadata" (list . "-peers") | nindent 2 }}
    app.kubernetes.io/component: peers
spec:
  clusterIP: None
  # Pods must find each other in order to become ready.
  publishNotReadyAddresses: true
  selector:
    {{- include "synod.nodeLabels" . | nindent 4 }}
  ports:
    - {name: api, port: 7400, targetPort: api}
    - {name: peer, port: 7500, targetPort: peer}
    - {name: gossip, port: 7600, targetPort: gossip}
