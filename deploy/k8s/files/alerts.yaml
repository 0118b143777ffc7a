# The chart puts in the labels that select one cluster's pods.
groups:
  - name: synod
    rules:
      - alert: SynodUnavailable
        expr: absent(synod_ready{CLUSTER} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No pod is ready, or none can be scraped.
      - alert: SynodShardHasNoLeader
        expr: max by (namespace, job, shard) (synod_shard_leads{CLUSTER}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Shard {{ $labels.shard }} has no leader. A majority of its pods may be down.
      - alert: SynodReplicasDiffer
        expr: increase(synod_checksum_mismatches_total{CLUSTER}[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: A shard's replicas differed. Run synod verify, and read the log of {{ $labels.pod }}.
      - alert: SynodDiskFull
        expr: synod_disk_short{CLUSTER} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The volume of {{ $labels.pod }} is too full for new writes.
      - alert: SynodRequestsFail
        expr: >-
          sum by (namespace, job) (rate(synod_requests_total{CLUSTER, route=~"/v1.*", status=~"5.."}[5m]))
          / sum by (namespace, job) (rate(synod_requests_total{CLUSTER, route=~"/v1.*"}[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 1% of requests fail.
      - alert: SynodNodeDown
        expr: max by (namespace, job) (synod_nodes_dead{CLUSTER}) > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: A member is down. One more failure may stop a shard.
      - alert: SynodNodeNotReady
        expr: synod_ready{CLUSTER} == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The pod {{ $labels.pod }} runs, but is not in the cluster. Its log says what it waits for.
      - alert: SynodDiskFilling
        expr: synod_disk_free_bytes{CLUSTER} / synod_disk_total_bytes{CLUSTER} < 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The volume of {{ $labels.pod }} is more than 80% full.
      - alert: SynodDiskSlow
        expr: histogram_quantile(0.99, rate(synod_log_sync_duration_seconds_bucket{CLUSTER}[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Syncs take more than 250 ms on {{ $labels.pod }}.
      - alert: SynodMoveStuck
        expr: max by (namespace, job) (synod_moves_active{CLUSTER}) > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: Replicas have been moving for two hours.
