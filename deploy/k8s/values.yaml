# docs/kubernetes.md is the guide. values.schema.json refuses unknown keys.

image:
  # No image is published: build one with `make image`, and push it.
  repository: synod
  tag: dev
  pullPolicy: IfNotPresent
  pullSecrets: []

# The number of pods. Unset, an upgrade keeps the present number, whatever
# `kubectl scale` has made it, and a new cluster has cluster.copies.
replicas: null
# For `helm template` and Argo CD, which cannot see the present number: give it
# here while you lower replicas, and the leaving pods are drained first.
scaleDownFrom: null

cluster:
  # Fixed at founding: the copies of each shard, and the shards. The first
  # `copies` pods are the founders.
  copies: 3
  shards: 6
  # How long a pod may be down before its replicas are moved to others.
  deadAfter: 5m
  cacheSize: 128MiB
  logLevel: info
  # How long a stopping pod serves on. Raise it for a slow load balancer.
  stopDelaySeconds: 5

secret:
  # A Secret of yours, with the cluster secret under the key `secret`. Without
  # one, the chart creates RELEASE-secret once, and never changes or deletes it.
  existing: ""

storage:
  # Kubernetes does not let these change after the install.
  size: 20Gi
  className: ""

# Go's memory limit is set to 80% of limits.memory. Raise both with cluster.cacheSize.
resources:
  requests: {cpu: 500m, memory: 1Gi}
  limits: {memory: 1Gi}

spread:
  # DoNotSchedule or ScheduleAnyway. With DoNotSchedule, zones need every
  # Kubernetes node to have a zone label.
  nodes: DoNotSchedule
  zones: ScheduleAnyway
  # The label of the pod that gives Synod its zone.
  zoneLabel: topology.kubernetes.io/zone

service:
  type: ClusterIP
  annotations: {}

networkPolicy:
  enabled: true
  # Who may reach the API, as NetworkPolicy peers. Empty is everyone.
  clients: []

tls:
  # A kubernetes.io/tls Secret, to serve the API over HTTPS.
  secret: ""
  # How the chart's jobs and Prometheus check the certificate: a name that it
  # has (by default RELEASE.NAMESPACE.svc), and the key of its authority in that
  # Secret (empty for a public authority).
  serverName: ""
  authorityKey: ca.crt

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  # /metrics needs no token, so it is left out.
  paths: [/v1]
  annotations: {}

tokens:
  # A Secret with your backend's HS256 secret under the key `secret`.
  jwtSecret: ""
  # Your identity provider's keys. This needs issuer and audience.
  jwksURL: ""
  issuer: ""
  audience: ""

app:
  # A ConfigMap with app.yaml and its files, deployed at each install and upgrade.
  configMap: ""
  # For an app with subfolders: every file, as {key, path}.
  items: []

backup:
  enabled: false
  # A PersistentVolumeClaim of yours, for this cluster's backups alone.
  claim: ""
  schedule: "17 3 * * *"
  keep: 7

restore:
  # At install: serve no space until you have run `synod restore`.
  await: false
  # At install: restore this file from backup.claim, or `latest`.
  from: ""

monitoring:
  # These two need the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # Labels by which your Prometheus selects the monitor and the alerts.
  labels: {}

clusterDomain: cluster.local
# More variables for the nodes. Every flag of `synod serve` is SYNOD_<FLAG>.
env: []
podAnnotations: {}
podLabels: {}

# These apply to the chart's jobs too.
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
# The user and group. Set it to null where the platform assigns them.
runAs: 65532

jobs:
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}
  podAnnotations: {}
