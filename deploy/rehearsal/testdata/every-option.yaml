image: {repository: registry.example.com/synod, tag: "1", pullPolicy: Always, pullSecrets: [registry]}
replicas: 3
cluster: {shards: 4, deadAfter: 10m, cacheSize: 64MiB, logLevel: info, stopDelaySeconds: 3}
secret: {existing: mine}
storage: {size: 1Gi, className: fast}
resources:
  requests: {cpu: 1, memory: 2Gi}
  limits: {cpu: 2, memory: 2Gi}
spread: {nodes: ScheduleAnyway, zones: DoNotSchedule}
service: {type: NodePort, annotations: {example.com/a: b}}
networkPolicy:
  clients:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: ingress}}
tls: {secret: certificate, serverName: sync.example.com, authorityKey: root.pem}
ingress:
  enabled: true
  className: nginx
  host: sync.example.com
  tlsSecret: certificate
  paths: [/v1, /readyz]
  annotations: {example.com/a: b}
tokens: {jwtSecret: backend, jwksURL: "http://10.213.0.1:8080/keys", issuer: "https://id.example.com", audience: sync}
app:
  configMap: app
  items:
    - {key: app.yaml, path: app.yaml}
    - {key: ping.star, path: scripts/ping.star}
backup: {enabled: true, claim: backups, schedule: "0 * * * *", keep: 2}
monitoring: {serviceMonitor: true, alerts: true, dashboard: true, labels: {release: prometheus}}
env: [{name: SYNOD_VERIFY_EVERY, value: 1h}]
podAnnotations: {example.com/a: b}
podLabels: {team: sync}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{key: dedicated, operator: Exists}]
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, preference: {matchExpressions: [{key: disk, operator: In, values: [ssd]}]}}
priorityClassName: storage
runAs: 1000123456
jobs:
  resources: {limits: {memory: 256Mi}}
  podAnnotations: {sidecar.istio.io/inject: "false"}
