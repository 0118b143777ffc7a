apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "synod.metadata" (list . "") | nindent 2 }}
spec:
  replicas: {{ include "synod.replicas" . }}
  serviceName: {{ include "synod.name" . }}-peers
  # No pod is ready until a majority runs, so they must start together.
  podManagementPolicy: Parallel
  # Lets load balancers take a pod back before an update stops the next.
  minReadySeconds: 5
  selector:
    matchLabels:
      {{- include "synod.nodeLabels" . | nindent 6 }}
  # Nothing below may depend on replicas, or scaling would restart every pod.
  template:
    metadata:
      labels: {{ merge (include "synod.nodeLabels" . | fromYaml) .Values.podLabels | toJson }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      {{- include "synod.pod" . | nindent 6 }}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: {{ add .Values.cluster.stopDelaySeconds 25 }}
      topologySpreadConstraints:
        {{- range $key, $otherwise := dict "kubernetes.io/hostname" .Values.spread.nodes "topology.kubernetes.io/zone" .Values.spread.zones }}
        - topologyKey: {{ $key }}
          maxSkew: 1
          whenUnsatisfiable: {{ $otherwise }}
          nodeTaintsPolicy: Honor
          labelSelector:
            matchLabels:
              {{- include "synod.nodeLabels" $ | nindent 14 }}
        {{- end }}
      containers:
        - {{ include "synod.container" . | indent 10 | trim }}
          args:
            - serve
            - --data-dir=/var/lib/synod/node
            - --http=:7400
            - --peer=:7500
            - --gossip=:7600
            - --join={{ include "synod.peersHost" . }}.:7600
            - --founders={{ include "synod.podNames" (list . 0 .Values.cluster.copies) }}
            - --replicas={{ .Values.cluster.copies }}
            - --shards={{ .Values.cluster.shards }}
            - --dead-after={{ .Values.cluster.deadAfter }}
            - --cache-size={{ .Values.cluster.cacheSize }}
            - --log-level={{ .Values.cluster.logLevel }}
            - --stop-delay={{ .Values.cluster.stopDelaySeconds }}s
            {{- if or .Values.restore.await .Values.restore.from }}
            - --await-restore
            {{- end }}
            {{- if .Values.tls.secret }}
            - --tls-cert=/etc/synod/tls/tls.crt
            - --tls-key=/etc/synod/tls/tls.key
            {{- end }}
            {{- if .Values.tokens.jwtSecret }}
            - --jwt-secret-file=/etc/synod/jwt/secret
            {{- end }}
            {{- range $flag, $value := dict "jwks-url" .Values.tokens.jwksURL "jwt-issuer" .Values.tokens.issuer "jwt-audience" .Values.tokens.audience }}
            {{- if $value }}
            - {{ printf "--%s=%s" $flag $value | quote }}
            {{- end }}
            {{- end }}
          env:
            - name: SYNOD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: SYNOD_ADVERTISE
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
            # Empty, and so no zone, where Kubernetes does not label the pod.
            - name: SYNOD_ZONE
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['{{ .Values.spread.zoneLabel }}']"}}
            {{- include "synod.callerEnv" (list . "127.0.0.1") | nindent 12 }}
            {{- include "synod.goMemoryLimit" .Values.resources | nindent 12 }}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: api, containerPort: 7400}
            - {name: peer, containerPort: 7500}
            - {name: gossip, containerPort: 7600}
            - {name: gossip-udp, containerPort: 7600, protocol: UDP}
          {{- $scheme := include "synod.scheme" . | upper }}
          # Opening the data after a crash can take minutes.
          startupProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 450
          livenessProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: api, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 2
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            - {name: data, mountPath: /var/lib/synod}
            {{- include "synod.callerMounts" . | nindent 12 }}
            {{- if .Values.tls.secret }}
            - {name: tls, mountPath: /etc/synod/tls, readOnly: true}
            {{- end }}
            {{- if .Values.tokens.jwtSecret }}
            - {name: jwt, mountPath: /etc/synod/jwt, readOnly: true}
            {{- end }}
      volumes:
        {{- include "synod.callerVolumes" . | nindent 8 }}
        {{- range $name, $secret := dict "tls" .Values.tls.secret "jwt" .Values.tokens.jwtSecret }}
        {{- if $secret }}
        - name: {{ $name }}
          secret:
            secretName: {{ quote $secret }}
            defaultMode: 288 # 0440
        {{- end }}
        {{- end }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.storage.size }}
